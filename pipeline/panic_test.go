package pipeline_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/scenebatch/scenebatch/internal/codec/mu/mutest"
	"github.com/scenebatch/scenebatch/pipeline"
)

func TestAPanicFailsOnlyItsModel(t *testing.T) {
	models := writeTree(t, map[string][]byte{"a.mu": mutest.Part(), "b.mu": mutest.Part(), "c.mu": mutest.Part()})
	bad := filepath.Join(models, "b.mu")
	var options pipeline.Options
	options.Observe = func(path string, _ []byte) {
		if path == bad {
			panic("a bug")
		}
	}
	for _, output := range []string{"/out/", "/parts.unity3d"} {
		result, err := pipeline.ImportAll(t.Context(), []string{models}, t.TempDir()+output, options)
		if err != nil {
			t.Fatal(err)
		}
		a, b, c := result.Models[0], result.Models[1], result.Models[2]
		named := b.Err != nil && strings.HasPrefix(b.Err.Error(), bad+": internal error")
		if a.Output == "" || c.Output == "" || !named {
			t.Errorf("%s: got %v, %v and %v", output, a.Err, b.Err, c.Err)
		}
	}
}
