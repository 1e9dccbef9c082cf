// Package confine decides where the paths may lead that are written in files
// which came from elsewhere: models, and the settings beside them.
package confine

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Resolve returns name as an absolute path without links. Its last steps need not exist.
func Resolve(name string) (string, error) {
	name, err := filepath.Abs(name)
	if err != nil {
		return "", err
	}
	resolved, err := filepath.EvalSymlinks(name)
	if errors.Is(err, fs.ErrNotExist) && name != filepath.Dir(name) {
		resolved, err = Resolve(filepath.Dir(name))
		resolved = filepath.Join(resolved, filepath.Base(name))
	}
	return resolved, err
}

// Repository returns the working copy that holds a resolved folder, or "".
func Repository(folder string) string {
	for ; folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
		for _, marker := range []string{".git", ".hg", ".svn", ".plastic"} {
			if _, err := os.Lstat(filepath.Join(folder, marker)); err == nil {
				return folder
			}
		}
	}
	return ""
}

// Within reports whether path is root or lies under it. Both must be resolved.
func Within(root, path string) bool {
	route, err := filepath.Rel(root, path)
	return err == nil && filepath.IsLocal(route)
}

// Hidden reports whether the way from folder to path enters a name that starts with a dot.
func Hidden(folder, path string) bool {
	route, _ := filepath.Rel(folder, path) // there is none to another drive
	return slices.ContainsFunc(strings.Split(route, string(filepath.Separator)), func(step string) bool {
		return strings.HasPrefix(step, ".") && step != "." && step != ".."
	})
}

// Remote reports whether merely looking at path could make Windows ask a server or open a device.
func Remote(path string) bool {
	path = strings.ReplaceAll(path, `\`, "/")
	return strings.HasPrefix(path, "//") || strings.HasPrefix(path, "/??/")
}
