package meshlet_test

import (
	"testing"

	"github.com/scenebatch/scenebatch/internal/dev/testmesh"
	"github.com/scenebatch/scenebatch/internal/meshlet"
)

func benchmark(b *testing.B, meshes ...testmesh.Mesh) {
	var all []meshlet.Meshlet
	for _, m := range meshes {
		all = append(all, build(b, m, meshlet.Limits{}).Meshlets...)
	}
	for b.Loop() {
		for _, m := range meshes {
			if _, err := meshlet.Build(b.Context(), m.Positions, m.Indices, meshlet.Limits{}); err != nil {
				b.Fatal(err)
			}
		}
	}
	b.ReportMetric(float64(len(all)), "meshlets")
	b.ReportMetric(meanRadius(all), "radius")
}

func BenchmarkBuildTorus(b *testing.B) { benchmark(b, testmesh.Torus(testmesh.BenchmarkSide)) }

func BenchmarkBuildUnindexed(b *testing.B) { benchmark(b, testmesh.Torus(300).Unindexed()) }

func BenchmarkBuildFan(b *testing.B) { benchmark(b, testmesh.Fan(100_000)) }

func BenchmarkBuildOnePlace(b *testing.B) {
	benchmark(b, testmesh.Mesh{Positions: make([]float32, 9*100_000)})
}

func BenchmarkBuildCorpus(b *testing.B) {
	for _, name := range []string{"models/big-mesh.glb", "models/normal-tangent-test.glb", "levels/museum.glb"} {
		b.Run(name, func(b *testing.B) { benchmark(b, testmesh.Load(b, "corpus/"+name)...) })
	}
}
