package pipeline

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/scenebatch/scenebatch/internal/codec/assetdir"
)

// A file that is named is recognized by its content. In a folder, these endings pick the files.
var (
	modelEndings   = []string{".glb", ".gltf", ".mu", ".obj"}
	foreignEndings = []string{".3ds", ".abc", ".blend", ".dae", ".fbx", ".max", ".ply", ".stl", ".usd", ".usda", ".usdc", ".usdz", ".x3d"}
)

// source is a model that [ImportAll] has found.
type source struct {
	path    string
	name    string      // its path below the folder that was named, with slashes
	info    fs.FileInfo // nil if there is no such file
	skipped string
	err     error
}

// finder lists sources in the order of the inputs, and within a folder by name.
type finder struct {
	sources []source
	output  fs.FileInfo // nil until it exists
	above   []fs.FileInfo
}

func findSources(ctx context.Context, inputs []string, output string) ([]source, error) {
	var f finder
	f.output, _ = os.Stat(output)
	var named []int
	for _, input := range inputs {
		info, err := os.Stat(input)
		if err == nil && info.IsDir() && !assetdir.Is(input) {
			f.addFolder(ctx, input, "", info)
			continue
		}
		named = append(named, len(f.sources))
		f.sources = append(f.sources, source{path: input, info: info}) // what is wrong with it shows when it is read
	}
	if len(named) > 0 {
		nameBelowCommonFolder(f.sources, named)
	}
	if !slices.ContainsFunc(f.sources, func(s source) bool { return s.skipped == "" }) && ctx.Err() == nil {
		return nil, fmt.Errorf("%s: found no model that ends in %s (%d in other formats)",
			strings.Join(inputs, ", "), strings.Join(modelEndings, ", "), len(f.sources))
	}
	return f.sources, ctx.Err()
}

// addFolder follows links, by which mods are often installed, but never in a circle.
func (f *finder) addFolder(ctx context.Context, folder, name string, info fs.FileInfo) {
	if ctx.Err() != nil || slices.ContainsFunc(f.above, func(above fs.FileInfo) bool { return os.SameFile(above, info) }) {
		return
	}
	f.above = append(f.above, info)
	defer func() { f.above = f.above[:len(f.above)-1] }()
	entries, err := os.ReadDir(folder)
	if err != nil {
		f.sources = append(f.sources, source{path: folder, name: name, err: err})
	}
	for _, entry := range entries {
		// Archives made on macOS hold a "._" twin of every file.
		if !strings.HasPrefix(entry.Name(), ".") {
			f.addEntry(ctx, filepath.Join(folder, entry.Name()), path.Join(name, entry.Name()), entry)
		}
	}
}

func (f *finder) addEntry(ctx context.Context, file, name string, entry fs.DirEntry) {
	ending := strings.ToLower(path.Ext(name))
	model, foreign := slices.Contains(modelEndings, ending), slices.Contains(foreignEndings, ending)
	if entry.Type().IsRegular() && !model && !foreign {
		return
	}
	info, err := os.Stat(file)
	switch isFolder := err == nil && info.IsDir(); {
	case isFolder && os.SameFile(info, f.output):
	case isFolder && !assetdir.Is(file):
		f.addFolder(ctx, file, name, info)
	case isFolder || model:
		f.sources = append(f.sources, source{path: file, name: name, info: info})
	case foreign:
		f.sources = append(f.sources, source{path: file, name: name, skipped: "scenebatch does not read " + ending + " files"})
	}
}

// nameBelowCommonFolder names some sources from the deepest folder that holds
// them all, which keeps a/model.mu and b/model.mu apart.
func nameBelowCommonFolder(sources []source, chosen []int) {
	steps, shared := make([][]string, len(chosen)), 0
	for k, i := range chosen {
		steps[k] = strings.Split(strings.Replace(filepath.ToSlash(absolute(sources[i].path)), ":/", "/", 1), "/")
		if k == 0 {
			shared = len(steps[0]) - 1
		}
		for shared = min(shared, len(steps[k])-1); !slices.Equal(steps[k][:shared], steps[0][:shared]); {
			shared--
		}
	}
	for k, i := range chosen {
		sources[i].name = path.Join(steps[k][shared:]...)
	}
}

func absolute(file string) string {
	if whole, err := filepath.Abs(file); err == nil {
		return whole
	}
	return file
}
