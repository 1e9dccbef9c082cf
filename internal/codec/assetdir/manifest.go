// Package assetdir reads and replaces asset folders: flat folders of files that
// a manifest lists by sub-asset. It knows which files are ours and how they refer
// to each other, but nothing of scenes. docs/asset-folder.md gives the format.
//
// A published folder never changes. A [Stage] builds its successor beside it and
// swaps the two, and [Read] sees one or the other.
package assetdir

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/scenebatch/scenebatch/internal/usertext"
)

const (
	// ManifestName lists the folder's other files.
	ManifestName = "manifest.json"
	// RootName is the glTF file that holds the whole model.
	RootName = "scene.gltf"
	// RootLabel is the label of that file.
	RootLabel = "Root"

	indexName  = "manifest.index"
	formatName = "scenebatch-assets"
	version    = 1
)

// A listing is a manifest: the sub-assets of a folder, and its root scene as one more.
type listing struct {
	Format  string  `json:"format"`
	Version float64 `json:"version"`
	Root    string  `json:"root"`
	Assets  []Asset `json:"assets"`
}

// Hash returns the digest by which a manifest knows content.
func Hash(data []byte) string {
	return hashText(xxh3.Hash128(data))
}

// HashFile is [Hash] for the content of a file.
func HashFile(path string) (string, error) {
	var sum digest
	err := copyFile(&sum, path)
	return sum.file("").Hash, err
}

func hashText(sum xxh3.Uint128) string {
	return fmt.Sprintf("%016x%016x", sum.Hi, sum.Lo)
}

// A span is where an asset's record lies in the manifest.
type span struct{ offset, length uint32 }

// encodeManifest puts each asset on a line of its own, which suits both version
// control and the index.
func encodeManifest(assets []Asset) ([]byte, []span, error) {
	text := fmt.Appendf(nil, `{"format":%q,"version":%d,"root":%q,"assets":[`, formatName, version, RootName)
	spans := make([]span, len(assets))
	for i := range assets {
		record, err := json.Marshal(&assets[i])
		if err != nil {
			return nil, nil, err
		}
		if i > 0 {
			text = append(text, ',')
		}
		text = append(text, '\n')
		spans[i] = span{uint32(len(text)), uint32(len(record))}
		text = append(text, record...)
	}
	return append(text, "\n]}\n"...), spans, nil
}

// errNotAssetFolder is the cause when a folder has no manifest of ours.
var errNotAssetFolder = errors.New("not an asset folder")

var errDamaged = errors.New(ManifestName + " is damaged")

func readManifest(dir string) (listing, error) {
	text, err := os.ReadFile(filepath.Join(dir, ManifestName))
	if errors.Is(err, os.ErrNotExist) {
		return listing{}, fmt.Errorf("%w: it has no %s", errNotAssetFolder, ManifestName)
	}
	if err != nil {
		return listing{}, err
	}
	return decodeManifest(text)
}

func decodeManifest(text []byte) (listing, error) {
	text = usertext.Decode(text)
	if !bytes.Contains(text, []byte(formatName)) {
		return listing{}, fmt.Errorf("%w: its %s is another program's", errNotAssetFolder, ManifestName)
	}
	var m listing
	err := json.Unmarshal(text, &m)
	if err := checkVersion(m.Version); err != nil {
		return listing{}, err
	}
	if err == nil && (m.Format != formatName || m.Version < 1 || !isPlainName(m.Root)) {
		err = errors.New("its header is wrong")
	}
	for i := 0; err == nil && i < len(m.Assets); i++ {
		err = m.Assets[i].check()
	}
	if err != nil {
		return listing{}, fmt.Errorf("%w (%w): restore it, or delete the folder and make it again", errDamaged, err)
	}
	return m, nil
}

func checkVersion(found float64) error {
	if found > version {
		return fmt.Errorf("%s has version %v, and this scenebatch reads up to %d: upgrade it",
			ManifestName, found, version)
	}
	return nil
}

func (a *Asset) check() error {
	for _, name := range a.Names() {
		if !isPlainName(name) {
			return fmt.Errorf("%s lists %q, which is not a file in the folder", a.Label, name)
		}
	}
	return nil
}

func isPlainName(name string) bool {
	return filepath.IsLocal(name) && name != "." && !strings.ContainsAny(name, `/\`)
}

// files returns every file of the folder that is ours, by name.
func (m listing) files() map[string]File {
	files := map[string]File{}
	if m.Format != "" {
		files[ManifestName], files[indexName] = File{}, File{}
	}
	for _, asset := range m.Assets {
		for _, file := range asset.Files {
			files[file.Name] = file
		}
	}
	return files
}
