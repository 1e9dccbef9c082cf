package meshlet_test

import (
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/scenebatch/scenebatch/internal/dev/testmesh"
	"github.com/scenebatch/scenebatch/internal/meshlet"
	"github.com/scenebatch/scenebatch/internal/raw"
)

// triangle returns the stored words for one triangle of a mesh with four vertices.
func triangle(tb testing.TB) []uint32 {
	m := testmesh.Mesh{Positions: []float32{9, 9, 9, 0, 0, 5, 6, 0, 5, 0, 8, 5}, Indices: []uint32{3, 1, 2}}
	return raw.As[uint32](build(tb, m, meshlet.Limits{}).Bytes())
}

func TestLayout(t *testing.T) {
	words := triangle(t)
	if got, want := string(raw.Bytes(words[:1])), "MLET"; got != want {
		t.Errorf("magic is %q, want %q", got, want)
	}
	integers := []uint32{1, 64, 124, 1, 3, 1, 0, 0, 3, 0, 1, 3, 1, 2, 0x020100}
	if got, want := slices.Concat(words[1:8], words[16:]), integers; !slices.Equal(got, want) {
		t.Errorf("integers are %v, want %v", got, want)
	}
	near := func(a, b float32) bool { return math.Abs(float64(a-b)) < 1e-5 }
	got, want := raw.Cast[float32](words[8:16]), []float32{3, 4, 5, 5, 0, 0, 1, 0}
	if !slices.EqualFunc(got, want, near) {
		t.Errorf("bounds are %v, want %v", got, want)
	}
}

func TestDecodeReadsWhatWasWritten(t *testing.T) {
	for seed := range uint64(50) {
		m, limits := randomCase(seed)
		want := build(t, m, limits)
		if got, err := meshlet.Decode(want.Bytes(), len(m.Positions)/3); err != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("seed %d: decoding gives other meshlets (%v)", seed, err)
		}
	}
}

func TestDecodeErrors(t *testing.T) {
	for want, change := range map[string]struct{ word, value uint32 }{
		"does not start":     {0, 0},
		"version 2":          {1, 2},
		"of 300 vertices":    {2, 300},
		"but there are 96":   {4, math.MaxUint32},
		"out of place":       {16, 1},
		"in no meshlet":      {19, 0},
		"has vertex 4":       {20, 4},
		"a vertex beyond it": {23, 0x030100},
	} {
		words := triangle(t)
		words[change.word] = change.value
		if _, err := meshlet.Decode(raw.Bytes(words), 4); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

func FuzzDecode(f *testing.F) {
	f.Add(raw.Bytes(triangle(f)))
	f.Add(build(f, testmesh.Torus(2), meshlet.Limits{Vertices: 5}).Bytes())
	f.Fuzz(func(t *testing.T, data []byte) {
		const vertices = 9
		if set, err := meshlet.Decode(data, vertices); err == nil {
			indices := set.Indices()
			if len(indices) != 3*len(set.Triangles) || slices.Max(append(indices, 0)) >= vertices {
				t.Errorf("accepted indices %v", indices)
			}
		}
	})
}
