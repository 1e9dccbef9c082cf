package pipeline_test

import (
	"math"
	"slices"
	"testing"

	"github.com/scenebatch/scenebatch/pipeline"
)

func TestFollowingTheStepsSavesWhatTheySay(t *testing.T) {
	for _, target := range []pipeline.Target{"", pipeline.Web} {
		options := pipeline.Options{DryRun: true, Target: target}
		summarize := func() pipeline.Summary {
			result, err := pipeline.Batch(t.Context(), "../testdata/estate.glb", "out.glb", options)
			if err != nil {
				t.Fatal(err)
			}
			return result.Summary
		}
		first := summarize()
		draws, cost := first.After.DrawsPerView, first.After.FrameCost
		var flags []string
		for _, step := range first.NextSteps {
			flags = append(flags, step.Flags)
			if step.Args[0] == "--merge" {
				options.Merge = append(options.Merge, step.Args[1])
			} else {
				options.MergeBlended = true
			}
			draws -= step.DrawsSaved
			cost -= step.CostSaved * first.After.FrameCost
			got := summarize().After
			if math.Abs(draws/got.DrawsPerView-1) > 0.3 || math.Abs(cost/got.FrameCost-1) > 0.3 {
				t.Errorf("%q %v: expected %.1f draws and a cost of %.0f, got %+v", target, flags, draws, cost, got)
			}
		}
		want := []string{
			"--merge 'property:snap tool'", "--merge property:asset_library",
			"--merge-blended", "--merge property:loot",
		}
		if !slices.Equal(slices.Sorted(slices.Values(flags)), slices.Sorted(slices.Values(want))) {
			t.Errorf("%q: got %q", target, flags)
		}
		if left := summarize().NextSteps; len(left) > 0 {
			t.Errorf("%q: still advises %v", target, left)
		}
	}
}
