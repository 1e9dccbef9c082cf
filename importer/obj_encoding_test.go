package importer

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/scenebatch/scenebatch/internal/codec/obj"
)

func TestOBJIsReadInTheCodePageThatIsNamed(t *testing.T) {
	large := objCorners + strings.Repeat("# as long as a file that is read in pieces\n", 1<<17)
	for _, c := range []struct {
		encoding     obj.Encoding
		start, saved string
		want         string
	}{
		{"windows-1252", "", "T\xfcr", "Tür"},
		{"shift_jis", "", "\x95\\", "表"}, // its second byte would continue the line
		{"gbk", large, "\xca\xaf", "石"},
		{"gbk", "\ufeff", "Tür", "Tür"},
	} {
		folder := t.TempDir()
		for name, text := range map[string]string{
			"a.obj": c.start + objCorners + "mtllib m.mtl\nusemtl " + c.saved + "\nf 1 2 3\n",
			"m.mtl": c.start + "newmtl " + c.saved + "\nKd 1 0 0\n",
		} {
			if err := os.WriteFile(filepath.Join(folder, name), []byte(text), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		result, err := Load(t.Context(), filepath.Join(folder, "a.obj"), Options{Encoding: c.encoding})
		if err != nil {
			t.Fatal(err)
		}
		printsAs(t, result.Messages, "[]")
		printsAs(t, result.Scene.Materials[0].Name(), c.want)
	}
}
