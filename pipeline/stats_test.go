package pipeline_test

import (
	"path/filepath"
	"testing"

	"github.com/scenebatch/scenebatch/internal/viewset"
	"github.com/scenebatch/scenebatch/pipeline"
)

func TestTheSummaryEqualsStatsOfTheWrittenFile(t *testing.T) {
	const source = "../testdata/village.glb"
	dir := t.TempDir()
	for output, options := range map[string]pipeline.Options{
		"plain.glb":     {},
		"web.glb":       {Target: pipeline.Web, Batching: pipeline.Batching{Instancing: true}},
		"fog.glb":       {Viewing: viewset.Viewing{Far: 20, Seed: 3}},
		"ranges.glb":    {Map: filepath.Join(dir, "map.json"), Batching: pipeline.Batching{Culling: "range"}},
		"level.unity3d": {},
	} {
		result, err := pipeline.Batch(t.Context(), source, filepath.Join(dir, output), options)
		if err != nil {
			t.Fatal(err)
		}
		var maps []string
		if options.Map != "" {
			maps = append(maps, options.Map)
		}
		comparison, err := pipeline.Stats(t.Context(), []string{source, filepath.Join(dir, output)}, maps, options)
		if err != nil {
			t.Fatal(err)
		}
		summed := result.Summary.Before
		for i := range 2 {
			c := &comparison.Files[i]
			measured := viewset.Mean{
				Draws: c.Draws, DrawsPerView: c.PerView.Draws.Mean,
				TrianglesPerView: c.PerView.Triangles.Mean, FrameCost: c.PerView.FrameCost.Mean,
			}
			if summed.Mean != measured || summed.Bytes != c.Bytes {
				t.Errorf("%s, file %d: the summary has %+v, and stats %+v and %d bytes",
					output, i, summed, measured, c.Bytes)
			}
			summed = result.Summary.After
		}
	}
}
