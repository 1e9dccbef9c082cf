package browser_test

import (
	"reflect"
	"testing"

	"github.com/scenebatch/scenebatch/pipeline"
	"github.com/scenebatch/scenebatch/scene"
)

func orFail(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func expect[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s: got %+v, want %+v", what, got, want)
	}
}

func batch(t *testing.T, input, output string, options pipeline.Options) {
	t.Helper()
	_, err := pipeline.Batch(t.Context(), input, output, options)
	orFail(t, err)
}

// store writes a scene as it is.
func store(t *testing.T, s *scene.Scene, output string, options pipeline.Options) {
	t.Helper()
	_, err := pipeline.Write(t.Context(), s, output, options)
	orFail(t, err)
}
