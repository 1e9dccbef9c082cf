package process

import (
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/scenebatch/scenebatch/internal/codec/assetdir"
	"github.com/scenebatch/scenebatch/internal/listing"
)

// A stamp remembers a file's content, and how to tell without reading it that this is unchanged.
type stamp struct {
	Path string
	Hash string
	// Status is zero where it cannot vouch for the content.
	Status status
}

// status is a file's size, and the times in nanoseconds of the last change to its
// content and to its inode. Tools can put back the first time, but not the second.
type status [3]int64

// coarsestClock is FAT's. A file that changed more recently than this before it
// was read may change again and keep its times.
const coarsestClock = 2 * time.Second

// trusted returns s if it vouches for what was read after a moment, and otherwise zero.
func (s status) trusted(read time.Time) status {
	if max(s[1], s[2]) > read.Add(-coarsestClock).UnixNano() {
		return status{}
	}
	return s
}

// stampInput stamps a file that was read after start.
func stampInput(root, path string, data []byte, start time.Time) stamp {
	current, _ := statusOf(path) // zero is the right answer for a file that is gone
	return stamp{Path: relative(root, path), Hash: assetdir.Hash(data), Status: current.trusted(start)}
}

func relative(root, path string) string {
	root, _ = filepath.Abs(root)
	path, _ = filepath.Abs(path)
	if below, err := filepath.Rel(root, path); err == nil {
		return filepath.ToSlash(below)
	}
	return path
}

// within undoes relative.
func within(root, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(root, path)
}

// isCurrent reports whether the file has the stamp's content, and whether it has
// renewed the stamp's status to find that out sooner next time.
func (s *stamp) isCurrent(folder string) (same, renewed bool) {
	path := within(folder, s.Path)
	current, err := statusOf(path)
	if err != nil || current == s.Status {
		return err == nil, false
	}
	now := time.Now()
	if hash, err := assetdir.HashFile(path); err != nil || hash != s.Hash {
		return false, false
	}
	old := s.Status
	s.Status = current.trusted(now)
	return true, s.Status != old
}

// A miss is a side file that was not found as written, with the names in its
// folder that might have been meant. Other files may come and go there.
type miss struct {
	Path  string
	Alike []string
}

// isCurrent reports whether a search would end as it did.
func (m miss) isCurrent(root string, listings *listing.Cache) bool {
	path := within(root, m.Path)
	_, err := os.Stat(path)
	return err != nil && slices.Equal(m.Alike, listings.Alike(path))
}
