package obj

import (
	"errors"
	"io"
	"strings"
	"testing"
)

// rewritten is a file that is saved again after some reads.
type rewritten struct {
	before, after string
	reads         int
}

func (f *rewritten) ReadAt(dst []byte, offset int64) (int, error) {
	f.reads--
	if f.reads < 0 {
		f.before = f.after
	}
	return strings.NewReader(f.before).ReadAt(dst, offset)
}

func TestFileThatChangesBetweenPasses(t *testing.T) {
	const text = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"
	for _, after := range []string{strings.Repeat("v 0 0 0\n", 4), "v 0"} {
		file := &rewritten{before: text, after: after, reads: 2} // the head, and the first pass
		if _, err := Decode(t.Context(), io.NewSectionReader(file, 0, int64(len(text)))); !errors.Is(err, errChanged) {
			t.Errorf("%q: got %v", after, err)
		}
	}
}
