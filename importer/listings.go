package importer

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"golang.org/x/text/unicode/norm"
)

// Listings lists each folder once, however many models search it for a side file.
// It never looks again, so it serves for one run. The zero value is ready for concurrent use.
type Listings struct{ folders sync.Map }

type listing struct {
	once  sync.Once
	names map[string][]string // by their folded form
}

// Alike returns the other names in path's folder that differ from its own only
// in letter case or the form of accents.
func (l *Listings) Alike(path string) []string {
	folder, name := filepath.Split(path)
	stored, _ := l.folders.LoadOrStore(folder, new(listing))
	list := stored.(*listing)
	list.once.Do(func() {
		list.names = map[string][]string{}
		entries, _ := os.ReadDir(filepath.Clean(folder)) // a folder that cannot be read holds no match
		for _, entry := range entries {
			folded := foldName(entry.Name())
			list.names[folded] = append(list.names[folded], entry.Name())
		}
	})
	return slices.DeleteFunc(slices.Clone(list.names[foldName(name)]), func(other string) bool { return other == name })
}

func foldName(name string) string { return strings.ToLower(norm.NFC.String(name)) }
