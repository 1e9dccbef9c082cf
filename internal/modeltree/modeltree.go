// Package modeltree finds the models below a folder, by their endings.
package modeltree

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/scenebatch/scenebatch/internal/codec/assetdir"
)

var (
	// Endings are those of the files that count as models.
	Endings        = []string{".glb", ".gltf", ".mu", ".obj"}
	foreignEndings = []string{
		".3ds", ".abc", ".blend", ".dae", ".fbx", ".max", ".ply", ".stl", ".usd", ".usda", ".usdc", ".usdz", ".x3d",
	}
)

// Model is a model's file, or an asset folder.
type Model struct {
	Path    string
	Name    string      // its path below the folder that was named, with slashes
	Info    fs.FileInfo // nil if there is no such file
	Skipped string      // why it is none of ours to read
	Err     error       // set for a folder that could not be listed, or a link that leads nowhere
}

// Tree is what lies below a folder, by name. Hidden files and folders are left out.
type Tree struct {
	Models   []Model
	Settings []string // the names of .toml files
	Folders  []string // the paths of the folder, those below it and the asset folders
	Links    []Model  // every link, to whatever it leads

	output fs.FileInfo // nil until it exists
	above  []fs.FileInfo
}

// Walk lists a folder, but for the output within it.
func Walk(ctx context.Context, folder, output string) *Tree {
	t := new(Tree)
	t.output, _ = os.Stat(output)
	info, _ := os.Stat(folder) // listing it gives the same error
	t.addFolder(ctx, folder, "", info)
	return t
}

// addFolder follows links, by which mods are often installed, but never in a circle.
func (t *Tree) addFolder(ctx context.Context, folder, name string, info fs.FileInfo) {
	isThis := func(above fs.FileInfo) bool { return os.SameFile(above, info) }
	if ctx.Err() != nil || slices.ContainsFunc(t.above, isThis) {
		return
	}
	t.above, t.Folders = append(t.above, info), append(t.Folders, folder)
	defer func() { t.above = t.above[:len(t.above)-1] }()
	entries, err := os.ReadDir(folder)
	if err != nil {
		t.Models = append(t.Models, Model{Path: folder, Name: name, Err: err})
	}
	for _, entry := range entries {
		// Archives made on macOS hold a "._" file beside every other.
		if !strings.HasPrefix(entry.Name(), ".") {
			t.addEntry(ctx, filepath.Join(folder, entry.Name()), path.Join(name, entry.Name()), entry)
		}
	}
}

func (t *Tree) addEntry(ctx context.Context, file, name string, entry fs.DirEntry) {
	ending := strings.ToLower(path.Ext(name))
	model, foreign := slices.Contains(Endings, ending), slices.Contains(foreignEndings, ending)
	if ending == ".toml" {
		t.Settings = append(t.Settings, name)
	}
	if entry.Type().IsRegular() && !model && !foreign {
		return
	}
	info, err := os.Stat(file)
	if isLink(entry) {
		if err != nil {
			err = cmp.Or(CheckLinks(file), err)
		}
		t.Links = append(t.Links, Model{Path: file, Name: name, Info: info, Err: err})
	}
	switch isFolder := err == nil && info.IsDir(); {
	case errors.Is(err, ErrUnreachable) && MayHoldModels(name),
		entry.IsDir() && err != nil && !errors.Is(err, fs.ErrNotExist):
		t.Models = append(t.Models, Model{Path: file, Name: name, Err: err})
	case isFolder && os.SameFile(info, t.output):
	case isFolder && !assetdir.Is(file):
		t.addFolder(ctx, file, name, info)
	case isFolder:
		t.Folders = append(t.Folders, file)
		fallthrough
	case model:
		t.Models = append(t.Models, Model{Path: file, Name: name, Info: info})
	case foreign:
		why := "scenebatch does not read " + ending + " files"
		t.Models = append(t.Models, Model{Path: file, Name: name, Skipped: why})
	}
}

// IsModel reports whether path is a file or an asset folder, as opposed to a folder of models.
func IsModel(path string) bool {
	info, err := os.Stat(path)
	return err == nil && (!info.IsDir() || assetdir.Is(path))
}

// SplitAddress cuts an address such as "house.gltf#Mesh0" at its #.
// Since paths and names may hold one too, it takes the first that follows an existing file, or else the last.
func SplitAddress(address string) (path, key string, ok bool) {
	last := strings.LastIndex(address, "#")
	for at := range last + 1 {
		if address[at] == '#' && (at == last || IsModel(address[:at])) {
			return address[:at], address[at+1:], true
		}
	}
	return address, "", false
}
