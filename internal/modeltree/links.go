package modeltree

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// ErrUnreachable is the cause of a link whose target cannot be seen, as on a drive that is not mounted.
var ErrUnreachable = errors.New("cannot be reached; bring that back, or delete the link")

// CheckLinks fails if path is missing only because it, or a folder above it, is a link that leads nowhere.
func CheckLinks(path string) error {
	for path = filepath.Clean(path); path != filepath.Dir(path); path = filepath.Dir(path) {
		if _, err := os.Stat(path); err == nil {
			break
		}
		if target, err := os.Readlink(path); err == nil {
			return fmt.Errorf("%s is a link to %s, which %w", path, target, ErrUnreachable)
		}
	}
	return nil
}

// isLink counts the junctions and mounted volumes of Windows, which are irregular files.
func isLink(entry fs.DirEntry) bool { return entry.Type()&(fs.ModeSymlink|fs.ModeIrregular) != 0 }

// fileEnding tells "wood.png" from "props" and "Mod-1.2", where only the name is left to go by.
var fileEnding = regexp.MustCompile(`\.[A-Za-z][A-Za-z0-9]{0,3}$`)

// MayHoldModels reports whether something of this name that cannot be seen is likely a model or a folder.
func MayHoldModels(name string) bool {
	return slices.Contains(Endings, strings.ToLower(filepath.Ext(name))) || !fileEnding.MatchString(name)
}
