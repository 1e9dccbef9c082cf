package draco

import (
	"cmp"
	"crypto/sha256"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/scenebatch/scenebatch/internal/raw"
)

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
		if meshes[i], err = d.Decode(s.stream, Limits{}); err != nil {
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
