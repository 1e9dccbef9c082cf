package pipeline

import (
	"strings"
	"testing"
)

func TestAPanicFailsOnlyItsModel(t *testing.T) {
	r := &multiImport{sources: []source{{Path: "a.mu"}, {Path: "b.mu"}, {Path: "c.mu"}}, advance: func(int64) {}}
	r.Models = make([]Imported, len(r.sources))
	err := r.each(t.Context(), 0, len(r.sources), func(i int) (*Imported, error) {
		if i == 1 {
			panic("a bug")
		}
		return &Imported{Output: "done"}, nil
	})
	a, b, c := r.Models[0], r.Models[1], r.Models[2]
	named := b.Err != nil && strings.HasPrefix(b.Err.Error(), "b.mu: internal error")
	if err != nil || a.Output != "done" || c.Output != "done" || !named {
		t.Errorf("got %v, and for the models %v, %v and %v", err, a.Err, b.Err, c.Err)
	}
}
