package pipeline

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
)

func (r *run) addDepfile(context.Context) error {
	if r.Depfile == "" {
		return nil
	}
	text, err := depfile(r.job.Output, slices.Concat(r.inputs, awaited(r.source.Missing)))
	if err != nil {
		return err
	}
	return r.output.Add(r.Depfile, text)
}

// awaited returns the prerequisites that stand for missing side files: each file, and the nearest folder that exists.
// The folder's date changes even if the file arrives with an old one, as from an archive.
func awaited(missing []string) []string {
	var paths []string
	for _, path := range missing {
		// The name is the model's choice. It must not be a pattern, or a target such as "clean" or ".IGNORE".
		name := filepath.Base(path)
		hasEnding := strings.LastIndexByte(name, '.') > 0 && name[0] != '.'
		if hasEnding && !strings.ContainsAny(path, "%*?[") && !strings.ContainsAny(name[len(name)-1:], ")& ") {
			paths = append(paths, path)
		}
		paths = append(paths, nearestFolder(path)+string(filepath.Separator)+".") // the dot, too, keeps it from targets
	}
	slices.Sort(paths)
	return slices.DeleteFunc(slices.Compact(paths), func(path string) bool {
		return !listable(path) || strings.ContainsFunc(path, unicode.IsControl)
	})
}

func nearestFolder(path string) string {
	for {
		folder := filepath.Dir(path)
		if info, err := os.Stat(folder); err == nil && info.IsDir() || folder == path {
			return folder
		}
		path = folder
	}
}

// listable reports whether path is free of what would end the list or start a command. No escape suits every reader.
func listable(path string) bool { return !strings.ContainsAny(filepath.ToSlash(path), "\n\r\t;=|\\") }

// depfile returns one rule in the syntax that Make, Ninja and Bazel all read. Each
// input also gets an empty rule, so that Make goes on when one has been removed.
func depfile(target string, inputs []string) ([]byte, error) {
	escaper := strings.NewReplacer(" ", `\ `, "#", `\#`, "$", "$$", ":", `\:`)
	var names []string
	for i, path := range append([]string{target}, inputs...) {
		if !listable(path) || i == 0 && strings.Contains(path, "%") {
			return nil, fmt.Errorf("--depfile cannot list %q: "+
				"rename it without ; = | %% \\ or control characters", path)
		}
		volume := filepath.VolumeName(path)
		names = append(names, volume+escaper.Replace(filepath.ToSlash(path[len(volume):])))
	}
	text := []byte(names[0] + ":")
	for _, name := range names[1:] {
		text = append(text, " \\\n  "+name...)
	}
	text = append(text, '\n')
	for _, name := range names[1:] {
		text = append(text, "\n"+name+":\n"...)
	}
	return text, nil
}
