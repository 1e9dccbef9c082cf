package tangents_test

import (
	"runtime"
	"testing"

	"github.com/scenebatch/scenebatch/internal/dev/testmesh"
	"github.com/scenebatch/scenebatch/tangents"
)

// benchmark allocates the output anew each time, as the peers do.
func benchmark(b *testing.B, options tangents.Options, meshes ...testmesh.Mesh) {
	b.ReportAllocs()
	for b.Loop() {
		for _, m := range meshes {
			if _, err := tangents.Generate(nil, tangents.Mesh(m), options); err != nil {
				b.Fatal(err)
			}
		}
	}
}

func torus() testmesh.Mesh { return testmesh.Torus(testmesh.BenchmarkSide) }

func BenchmarkGenerateTorus(b *testing.B) { benchmark(b, tangents.Options{}, torus()) }

func BenchmarkGenerateOneThread(b *testing.B) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	benchmark(b, tangents.Options{}, torus())
}

func BenchmarkGenerateByArea(b *testing.B) {
	benchmark(b, tangents.Options{Weighting: tangents.ByAngleAndArea}, torus())
}

func BenchmarkGenerateUnindexed(b *testing.B) { benchmark(b, tangents.Options{}, torus().Unindexed()) }

func BenchmarkGenerateShuffled(b *testing.B) {
	shuffled, _ := torus().Shuffled(1)
	benchmark(b, tangents.Options{}, shuffled)
}

func BenchmarkGenerateHardSurface(b *testing.B) {
	benchmark(b, tangents.Options{}, testmesh.Load(b, "corpus/models/big-mesh.glb")...)
}

func BenchmarkGenerateTinyMeshes(b *testing.B) {
	meshes := make([]testmesh.Mesh, 10_000)
	for i := range meshes {
		meshes[i] = testmesh.Torus(3)
	}
	benchmark(b, tangents.Options{}, meshes...)
}

func BenchmarkGenerateFan(b *testing.B) { benchmark(b, tangents.Options{}, testmesh.Fan(100_000)) }

func BenchmarkForVertices(b *testing.B) {
	mesh := tangents.Mesh(torus())
	b.ReportAllocs()
	for b.Loop() {
		if _, err := tangents.ForVertices(mesh, tangents.Options{}); err != nil {
			b.Fatal(err)
		}
	}
}
