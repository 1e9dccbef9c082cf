// Package transcoder lets tests run the Basis Universal transcoder that three.js ships.
package transcoder

import (
	"bytes"
	"encoding/json"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/scenebatch/scenebatch/internal/dev/corpus"
)

// Format is what a texture is transcoded to, by the transcoder's own numbers.
type Format int

const (
	ETC1 Format = 0  // 8 bytes a block
	ETC2 Format = 1  // 8 bytes of EAC alpha, then 8 of ETC1
	BC7  Format = 7  // 16 bytes a block
	ASTC Format = 10 // 16 bytes a block of 4×4
	RGBA Format = 13 // 4 bytes a texel, rows without padding
)

const script = `
const fs = require("fs"), [folder] = process.argv.slice(1);
const source = fs.readFileSync(folder + "/basis_transcoder.js", "utf8");
const load = new Function("require", "__dirname", source + "; return BASIS")(require, folder);
load({ wasmBinary: fs.readFileSync(folder + "/basis_transcoder.wasm") }).then(basis => {
	basis.initializeBasis();
	const { File, Formats } = JSON.parse(fs.readFileSync(0, "utf8"));
	const file = new basis.KTX2File(new Uint8Array(Buffer.from(File, "base64")));
	if (!file.isValid()) throw "the transcoder finds the file invalid";
	if (!file.startTranscoding()) throw "the transcoder cannot start on the file";
	const transcode = format => Array.from({ length: file.getLevels() }, (_, level) => {
		const data = new Uint8Array(file.getImageTranscodedSizeInBytes(level, 0, 0, format));
		if (!file.transcodeImage(data, level, 0, 0, format, 0, -1, -1)) throw "level " + level + " fails as " + format;
		return Buffer.from(data).toString("base64");
	});
	process.stdout.write(JSON.stringify(Object.fromEntries(Formats.map(format => [format, transcode(format)]))));
});`

// Run returns every level of a KTX2 file, from the largest down, in each of the
// formats. It fails the test if the transcoder refuses the file.
func Run(tb testing.TB, file []byte, formats ...Format) map[Format][][]byte {
	tb.Helper()
	folder := filepath.Join(corpus.NodePackage(tb, "three"), "examples", "jsm", "libs", "basis")
	request, err := json.Marshal(struct {
		File    []byte
		Formats []Format
	}{file, formats})
	if err != nil {
		tb.Fatal(err)
	}
	var stderr bytes.Buffer
	cmd := exec.CommandContext(tb.Context(), "node", "-e", script, folder)
	cmd.Stdin, cmd.Stderr = bytes.NewReader(request), &stderr
	reply, err := cmd.Output()
	if err != nil {
		tb.Fatalf("transcoder: %v\n%s", err, &stderr)
	}
	var levels map[Format][][]byte
	if err := json.Unmarshal(reply, &levels); err != nil {
		tb.Fatal(err)
	}
	return levels
}
