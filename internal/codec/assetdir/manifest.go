// Package assetdir reads and replaces asset folders: flat folders of files that
// a manifest lists by sub-asset. It knows which files are ours and how they refer
// to each other, but nothing of scenes. docs/asset-folder.md gives the format.
//
// A published folder never changes. A [Stage] builds its successor beside it and
// swaps the two, and [Read] sees one or the other.
package assetdir

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/goccy/go-json"
	"github.com/zeebo/xxh3"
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

// Manifest lists the sub-assets of a folder, and its root scene as one more.
type Manifest struct {
	Format  string  `json:"format"`
	Version int     `json:"version"`
	Root    string  `json:"root"`
	Assets  []Asset `json:"assets"`
}

// Asset is one sub-asset.
type Asset struct {
	Label string `json:"label"`
	Type  string `json:"type"`
	Name  string `json:"name,omitempty"`
	// Source is set on the root of a processed folder: its path in the tree of sources.
	Source string `json:"source,omitempty"`
	// File is the one to open. It is among Files, unless an equal image owns it.
	File string `json:"file"`
	// Files are those that this sub-asset owns.
	Files []File `json:"files,omitempty"`
	// Needs gives the type of each sub-asset that its file refers to, by label.
	Needs map[string]string `json:"needs,omitempty"`
	// Steps have been applied to it, in this order.
	Steps []string `json:"steps,omitempty"`
	// Key stands for everything that the files were made from. It is set where
	// making them is costly, for [Stage.Reuse].
	Key string `json:"key,omitempty"`

	Chains   []Chain    `json:"chains,omitempty"`
	Meshlets []Meshlets `json:"meshlets,omitempty"`
	// Attached are the files that a program's own steps added.
	Attached []string `json:"attached,omitempty"`
}

// Names returns every file that the asset's record names, once.
func (a *Asset) Names() []string {
	names := a.roles()
	for _, file := range a.Files {
		names = append(names, file.Name)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// roles returns the files that the record gives a purpose. A glTF file names the rest.
func (a *Asset) roles() []string {
	names := append([]string{a.File}, a.Attached...)
	for _, chain := range a.Chains {
		names = append(names, chain.File)
	}
	for _, meshlets := range a.Meshlets {
		names = append(names, meshlets.File)
	}
	return names
}

// kind returns the type that the asset had before any step: "mesh" for Mesh7.
func (a *Asset) kind() string {
	return strings.ToLower(strings.TrimRight(a.Label, "0123456789"))
}

// File is a file that we wrote.
type File struct {
	Name string `json:"name"`
	Size int64  `json:"size"`
	Hash string `json:"hash"`
}

// Chain describes a KTX2 mip chain, and the use that it was filtered for.
type Chain struct {
	File   string `json:"file"`
	Format string `json:"format"`
	Width  int    `json:"width"`
	Height int    `json:"height"`
	Levels int    `json:"levels"`
	Kind   string `json:"kind"`
	Alpha  string `json:"alpha"`
	Cutoff int    `json:"cutoff,omitempty"`
	WrapS  string `json:"wrapS"`
	WrapT  string `json:"wrapT"`
}

// Meshlets describes the meshlets of one primitive.
type Meshlets struct {
	Primitive int    `json:"primitive"`
	File      string `json:"file"`
	Count     int    `json:"count"`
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

// ErrNotAssetFolder is the cause when a folder has no manifest of ours.
var ErrNotAssetFolder = errors.New("not an asset folder")

var errDamaged = errors.New(ManifestName + " is damaged")

func readManifest(dir string) (Manifest, error) {
	text, err := os.ReadFile(filepath.Join(dir, ManifestName))
	if errors.Is(err, os.ErrNotExist) {
		return Manifest{}, fmt.Errorf("%w: it has no %s", ErrNotAssetFolder, ManifestName)
	}
	if err != nil {
		return Manifest{}, err
	}
	return decodeManifest(text)
}

func decodeManifest(text []byte) (Manifest, error) {
	if !bytes.Contains(text, []byte(formatName)) {
		return Manifest{}, fmt.Errorf("%w: its %s is another program's", ErrNotAssetFolder, ManifestName)
	}
	var m Manifest
	err := json.Unmarshal(bytes.TrimPrefix(text, []byte("\ufeff")), &m)
	if err := checkVersion(m.Version); err != nil {
		return Manifest{}, err
	}
	if err == nil && (m.Format != formatName || m.Version < 1 || !isPlainName(m.Root)) {
		err = errors.New("its header is wrong")
	}
	for i := 0; err == nil && i < len(m.Assets); i++ {
		err = m.Assets[i].check()
	}
	if err != nil {
		return Manifest{}, fmt.Errorf("%w (%w): restore it, or delete the folder and make it again", errDamaged, err)
	}
	return m, nil
}

func checkVersion(found int) error {
	if found > version {
		return fmt.Errorf("%s has version %d, and this scenebatch reads up to %d: upgrade it", ManifestName, found, version)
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
func (m Manifest) files() map[string]File {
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
