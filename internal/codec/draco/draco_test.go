package draco

import (
	"cmp"
	"crypto/sha256"
	"flag"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/scenebatch/scenebatch/internal/raw"
)

// To try every shape at every level: node testdata/generate.mjs STREAMS --sweep,
// then go test -run Reference -bench Decode -streams STREAMS.
var folder = flag.String("streams", "testdata", "a folder that testdata/generate.mjs has filled")

type sample struct {
	name, want string
	stream     []byte
}

// samples returns the test streams, with what the reference decoder made of each.
func samples(tb testing.TB) (all []sample) {
	tb.Helper()
	for line := range strings.Lines(string(readFile(tb, "reference.txt"))) {
		name, want, _ := strings.Cut(strings.TrimSpace(line), " ")
		all = append(all, sample{name, want, readFile(tb, name)})
	}
	if len(all) == 0 {
		tb.Fatal("reference.txt lists no streams")
	}
	return all
}

func readFile(tb testing.TB, name string) []byte {
	tb.Helper()
	data, err := os.ReadFile(filepath.Join(*folder, name))
	if err != nil {
		tb.Fatal(err)
	}
	return data
}

// describe gives a mesh in the form of reference.txt.
func describe(mesh Mesh) string {
	hash := sha256.New()
	hash.Write(raw.Bytes(mesh.Indices))
	byID := func(a, b Attribute) int { return cmp.Compare(a.ID, b.ID) }
	for _, a := range slices.SortedFunc(slices.Values(mesh.Attributes), byID) {
		hash.Write([]byte{byte(a.ID), byte(a.Type), byte(a.Components)})
		hash.Write(a.Data)
	}
	return fmt.Sprintf("%d %d %x", len(mesh.Indices)/3, mesh.Vertices, hash.Sum(nil)[:8])
}

// One decoder reads all the streams before any is checked, so a mesh that
// shared its memory, or depended on what it read before, would show.
func TestDecodeMatchesReference(t *testing.T) {
	var d Decoder
	all := samples(t)
	meshes := make([]Mesh, len(all))
	for i, s := range all {
		var err error
		meshes[i], err = d.Decode(s.stream, Limits{})
		if err != nil {
			t.Errorf("%s: %v", s.name, err)
		}
		clear(s.stream)
	}
	for i, s := range all {
		if got := describe(meshes[i]); got != s.want {
			t.Errorf("%s: triangles, vertices and digest are %s, want %s", s.name, got, s.want)
		}
	}
}

func TestDecodeGivesPlainSlices(t *testing.T) {
	mesh, err := new(Decoder).Decode(readFile(t, "coded-indices.drc"), Limits{Triangles: 2})
	if err != nil {
		t.Fatal(err)
	}
	if want := []uint32{0, 1, 2, 1, 1, 3}; !slices.Equal(mesh.Indices, want) {
		t.Errorf("indices are %v, want %v", mesh.Indices, want)
	}
	a, want := mesh.Attribute(0), []int16{0, 0, 0, 300, 0, 0, 0, -300, 0, 300, -300, -1}
	if a.Type != Int16 || a.Components != 3 || !slices.Equal(raw.As[int16](a.Data), want) {
		t.Errorf("attribute 0 is %+v, want triples of %v", a, want)
	}
	if a := mesh.Attribute(1); a != nil {
		t.Errorf("attribute 1 is %+v, want none", a)
	}
}

func TestFloorSqrt(t *testing.T) {
	for _, root := range []uint64{1, 2, 94906266, 1<<31 + 1, math.MaxUint32} {
		square := root * root
		got := [3]int64{floorSqrt(square - 1), floorSqrt(square), floorSqrt(square + 2*root)}
		if want := [3]int64{int64(root) - 1, int64(root), int64(root)}; got != want {
			t.Errorf("roots round %d are %v, want %v", square, got, want)
		}
	}
}

func BenchmarkDecode(b *testing.B) {
	all := samples(b)
	var d Decoder
	triangles := 0
	for b.Loop() {
		for _, s := range all {
			mesh, err := d.Decode(s.stream, Limits{})
			if err != nil {
				b.Fatal(err)
			}
			triangles += len(mesh.Indices) / 3
		}
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(triangles), "ns/triangle")
}
