package cli

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/scenebatch/scenebatch/internal/guide"
	"github.com/scenebatch/scenebatch/internal/viewset"
)

// printSteps lists what would save most, each with the draws that a view would then need.
func printSteps(w io.Writer, steps []guide.Step, drawsPerView float64) {
	fmt.Fprintln(w, "\nnext steps, with estimates that build on each other:")
	var all []string
	remaining := 1.0 // of the frame cost
	for i, step := range steps {
		var cautions []string
		for k, obstacle := range step.Obstacles {
			label := fmt.Sprint(i+1, ".")
			if k > 0 {
				label = "and"
			}
			fmt.Fprintf(w, "%5s %s\n", label, obstacle.Text)
			if !slices.Contains(cautions, obstacle.Caution) {
				cautions = append(cautions, obstacle.Caution)
			}
		}
		before := drawsPerView
		drawsPerView = max(before-step.DrawsSaved, 0)
		fmt.Fprintf(w, "      %s, pass: %s\n", strings.Join(cautions, ", and "), step.Flags)
		fmt.Fprintf(w, "      draws per view %s → %s, frame cost -%.0f%%\n",
			number(before), number(drawsPerView), min(100*step.CostSaved/remaining, 99))
		remaining -= step.CostSaved
		all = append(all, step.Flags)
	}
	if len(all) > 1 {
		fmt.Fprintln(w, "  all of them:", strings.Join(all, " "))
	}
}

// printRemainder says where the cost lies once no mark or blended material is worth lifting.
func printRemainder(w io.Writer, after viewset.Mean, lodRefused bool) {
	if after.FrameCost == 0 {
		return
	}
	const lead = "next step: lifting marks would save little;"
	remedy := "--lod or --simplify"
	if lodRefused {
		remedy = "--simplify"
	}
	if triangles := 100 * after.TrianglesPerView / after.FrameCost; triangles > 50 {
		fmt.Fprintf(w, "%s triangles are %.0f%% of the frame cost, so try %s\n", lead, triangles, remedy)
	} else {
		fmt.Fprintf(w, "%s draws are %.0f%% of the frame cost, and --explain says why each is apart\n",
			lead, 100-triangles)
	}
}
