// Package listing finds the files whose names differ from a wanted one only as file systems let them.
package listing

import (
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/scenebatch/scenebatch/internal/usertext"
)

// Cache lists each folder once, however many models search it for a side file.
// It never looks again, so it serves for one run. The zero value is ready for concurrent use.
type Cache struct{ folders sync.Map }

type folder struct {
	once  sync.Once
	names map[string][]string // by their folded form
}

// Alike returns the other names in path's folder that differ from its own only
// in letter case or the form of accents.
func (c *Cache) Alike(path string) []string {
	dir, name := filepath.Split(path)
	stored, _ := c.folders.LoadOrStore(dir, new(folder))
	list := stored.(*folder)
	list.once.Do(func() {
		list.names = map[string][]string{}
		entries, _ := os.ReadDir(filepath.Clean(dir)) // a folder that cannot be read holds no match
		for _, entry := range entries {
			folded := usertext.Fold(entry.Name())
			list.names[folded] = append(list.names[folded], entry.Name())
		}
	})
	return slices.DeleteFunc(slices.Clone(list.names[usertext.Fold(name)]), func(other string) bool {
		return other == name
	})
}
