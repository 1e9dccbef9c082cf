package verify_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/scenebatch/scenebatch/internal/dev/sample"
	"github.com/scenebatch/scenebatch/internal/frame"
	"github.com/scenebatch/scenebatch/scene"
	"github.com/scenebatch/scenebatch/verify"
)

func TestLevelsArePairedAtFullDetailAndDrawnAsChosen(t *testing.T) {
	var views []frame.View
	for _, distance := range []float64{30, 100, 400} {
		views = append(views, frame.View{
			Position: mgl64.Vec3{15, 8, distance}, Forward: mgl64.Vec3{0, 0, -1}, Up: mgl64.Vec3{0, 1, 0},
			FOV: 60, Aspect: 1,
		})
	}
	nudged := sample.Orchard(1)
	ball := slices.IndexFunc(nudged.Nodes, func(n scene.Node) bool { return n.Name == "Ball" })
	nudged.Nodes[ball].Translation[1] = 1e-3
	for _, c := range []struct {
		name           string
		source, output *scene.Scene
		keep           []string
		want           string
	}{
		{name: "true errors", source: sample.Orchard(0), output: sample.Orchard(1)},
		{name: "inherited levels", source: sample.Orchard(0.03), output: sample.Orchard(0.03)},
		{name: "low errors", source: sample.Orchard(0), output: sample.Orchard(0.03), want: "of the pixels differ"},
		{name: "low errors, up close", source: sample.Orchard(0), output: sample.Orchard(0.03), want: "too low"},
		{name: "moved full detail", source: sample.Orchard(0), output: nudged, want: "or has moved"},
		{name: "lost levels", source: sample.Orchard(1), output: sample.Orchard(0), want: "MSFT_lod was present"},
		{"a kept node", sample.Orchard(0), sample.Orchard(1), []string{"Ball"}, "gives way to a stand-in"},
	} {
		options := verify.Options{Views: views, Patterns: scene.Patterns{Keep: c.keep}}
		report, err := verify.Scenes(t.Context(), c.source, c.output, options)
		if err != nil {
			t.Fatal(err)
		}
		if report.Same() != (c.want == "") || !strings.Contains(report.String(), c.want) {
			t.Errorf("%s: want %q, got\n%v", c.name, c.want, report)
		}
	}
}
