package process

import (
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/scenebatch/scenebatch/internal/marks"
)

// A miss is a side file that was not found as written, with the names in its
// folder that might have been meant. Other files may come and go there.
type miss struct {
	Path  string   `json:"path"`
	Alike []string `json:"alike,omitempty"`
}

// holds reports whether a search would end as it did.
func (m miss) holds(root string, folders *listings) bool {
	path := within(root, m.Path)
	if _, err := os.Stat(path); err == nil {
		return false
	}
	folder, name := filepath.Split(path)
	alike := slices.Clone(folders.of(folder)[marks.Fold(name)])
	return slices.Equal(m.Alike, slices.DeleteFunc(alike, func(other string) bool { return other == name }))
}

// listings lists each folder once, however many sources search it.
type listings struct{ folders sync.Map }

// of returns the names in a folder by their folded form.
func (l *listings) of(folder string) map[string][]string {
	list, _ := l.folders.LoadOrStore(folder, sync.OnceValue(func() map[string][]string {
		names := map[string][]string{}
		entries, _ := os.ReadDir(folder) // a folder that cannot be read holds no match
		for _, entry := range entries {
			folded := marks.Fold(entry.Name())
			names[folded] = append(names[folded], entry.Name())
		}
		return names
	}))
	return list.(func() map[string][]string)()
}
