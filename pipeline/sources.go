package pipeline

import (
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/scenebatch/scenebatch/internal/codec/assetdir"
	"github.com/scenebatch/scenebatch/internal/modeltree"
)

// source is a model that [ImportAll] has found.
type source = modeltree.Model

// findSources lists sources in the order of the inputs, and within a folder by name.
func findSources(ctx context.Context, inputs []string, output string) ([]source, error) {
	var sources []source
	var named []int
	for _, input := range inputs {
		info, err := os.Stat(input)
		if err == nil && info.IsDir() && !assetdir.Is(input) {
			sources = append(sources, modeltree.Walk(ctx, input, output).Models...)
			continue
		}
		named = append(named, len(sources))
		sources = append(sources, source{Path: input, Info: info}) // what is wrong with it shows when it is read
	}
	if len(named) > 0 {
		nameBelowCommonFolder(sources, named)
	}
	if !slices.ContainsFunc(sources, func(s source) bool { return s.Skipped == "" }) && ctx.Err() == nil {
		return nil, fmt.Errorf("%s: found no model that ends in %s (%d in other formats)",
			strings.Join(inputs, ", "), strings.Join(modeltree.Endings, ", "), len(sources))
	}
	return sources, ctx.Err()
}

// nameBelowCommonFolder names some sources from the deepest folder that holds
// them all, which keeps a/model.mu and b/model.mu apart.
func nameBelowCommonFolder(sources []source, chosen []int) {
	steps, shared := make([][]string, len(chosen)), 0
	for k, i := range chosen {
		steps[k] = strings.Split(strings.Replace(filepath.ToSlash(absolute(sources[i].Path)), ":/", "/", 1), "/")
		if k == 0 {
			shared = len(steps[0]) - 1
		}
		for shared = min(shared, len(steps[k])-1); !slices.Equal(steps[k][:shared], steps[0][:shared]); {
			shared--
		}
	}
	for k, i := range chosen {
		sources[i].Name = path.Join(steps[k][shared:]...)
	}
}

func absolute(file string) string {
	if whole, err := filepath.Abs(file); err == nil {
		return whole
	}
	return file
}
