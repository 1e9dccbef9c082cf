package sizing_test

import (
	"math"
	"testing"

	"github.com/scenebatch/scenebatch/batching"
	"github.com/scenebatch/scenebatch/bundle"
	"github.com/scenebatch/scenebatch/importer"
	"github.com/scenebatch/scenebatch/internal/sizing"
	"github.com/scenebatch/scenebatch/internal/writer"
	"github.com/scenebatch/scenebatch/scene"
)

func TestEstimatesAreCloseToTheTruth(t *testing.T) {
	village, err := importer.Load(t.Context(), "../../testdata/village.glb", importer.Options{})
	if err != nil {
		t.Fatal(err)
	}
	batched, _, err := batching.Run(t.Context(), village.Scene, batching.Options{})
	if err != nil {
		t.Fatal(err)
	}
	for name, s := range map[string]*scene.Scene{"source": village.Scene, "batched": batched} {
		for _, path := range []string{"out.glb", "out.gltf", "out/", "out.unity3d"} {
			for _, compressed := range []bool{false, true} {
				model := sizing.Model{Finish: func(s *scene.Scene) (*scene.Scene, error) { return s, nil }}
				model.Form, _ = writer.FormOf(path)
				var options bundle.Options
				options.Compress, options.LZ4 = compressed && model.Form != bundle.Unity, compressed
				measure := func(s *scene.Scene) (int64, error) { return bundle.Measure(t.Context(), s, path, options) }
				if compressed {
					model.Compress = measure
				}
				model.Limit, err = measure(s)
				if err != nil {
					t.Fatal(err)
				}
				got, err := new(sizing.Calibration).Estimate(s, &model)
				if err != nil || math.Abs(float64(got)/float64(model.Limit)-1) > 0.05 {
					t.Errorf("%s as %s, compressed %t: got %d and %v, want about %d",
						name, path, compressed, got, err, model.Limit)
				}
			}
		}
	}
}
