package process

import (
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/scenebatch/scenebatch/internal/codec/assetdir"
)

// A stamp remembers a file's content, and how to tell without reading it that this is unchanged.
type stamp struct {
	Path   string `json:"path"`
	Hash   string `json:"hash"`
	Folder bool   `json:"folder,omitempty"`
	// Status is zero where it cannot vouch for the content.
	Status status `json:"status"`
}

// status is a file's size, and the times in nanoseconds of the last change to its
// content and to its inode. Tools can put back the first time, but not the second.
type status [3]int64

// coarsestClock is FAT's. A file that changed more recently than this before it
// was read may change again and keep its times.
const coarsestClock = 2 * time.Second

func (s status) changedAfter(t time.Time) bool { return max(s[1], s[2]) > t.UnixNano() }

// trusted returns s if it vouches for what was read after a moment, and otherwise zero.
func (s status) trusted(read time.Time) status {
	if s.changedAfter(read.Add(-coarsestClock)) {
		return status{}
	}
	return s
}

// stampInput stamps a file that was read after start, or with nil data a folder that was searched.
func stampInput(root, path string, data []byte, start time.Time) stamp {
	s := stamp{Path: relative(root, path), Hash: assetdir.Hash(data), Folder: data == nil}
	current, _ := statusOf(path) // zero is the right answer for a file that is gone
	if s.Status = current.trusted(start); s.Folder {
		// The search may have missed a name that this listing has.
		const tick = 20 * time.Millisecond
		if s.Hash, _ = hashOf(path); current.changedAfter(start.Add(-tick)) {
			s.Hash = ""
		}
	}
	return s
}

func relative(root, path string) string {
	root, _ = filepath.Abs(root)
	path, _ = filepath.Abs(path)
	if within, err := filepath.Rel(root, path); err == nil {
		return filepath.ToSlash(within)
	}
	return path
}

func (s *stamp) in(folder string) string {
	if filepath.IsAbs(s.Path) {
		return s.Path
	}
	return filepath.Join(folder, s.Path)
}

// holds reports whether the file has the stamp's content, and whether it has
// renewed the stamp's status to find that out sooner next time.
func (s *stamp) holds(folder string) (same, renewed bool) {
	path := s.in(folder)
	current, err := statusOf(path)
	if err != nil || current == s.Status {
		return err == nil, false
	}
	now := time.Now()
	if hash, err := hashOf(path); err != nil || hash != s.Hash {
		return false, false
	}
	old := s.Status
	s.Status = current.trusted(now)
	return true, s.Status != old
}

// hashOf takes the names in a folder for its content.
func hashOf(path string) (string, error) {
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
		return assetdir.HashFile(path)
	}
	entries, err := os.ReadDir(path)
	var names []byte
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), ".") {
			names = append(names, entry.Name()+"/"...)
		}
	}
	return assetdir.Hash(names), err
}
