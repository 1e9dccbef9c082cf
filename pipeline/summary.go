package pipeline

import (
	"fmt"
	"slices"

	"github.com/scenebatch/scenebatch/batching"
	"github.com/scenebatch/scenebatch/bundle"
	"github.com/scenebatch/scenebatch/scene"
	"github.com/scenebatch/scenebatch/stats"
)

// Summary is what batching gained, and what it left alone.
type Summary struct {
	Before    Totals     `json:"before"`
	After     Totals     `json:"after"`
	Objects   int        `json:"objects"`
	Merged    int        `json:"merged"` // objects in batches, instanced ones included
	Batches   int        `json:"batches"`
	LeftAlone []Leftover `json:"leftAlone"` // the commonest reason first
	Hints     []string   `json:"hints"`     // options that would gain much

	Rounding *bundle.Rounding `json:"rounding,omitempty"`
}

// Totals is what a file costs. The figures per view are means over views placed in the source.
type Totals struct {
	stats.Mean
	Bytes int64 `json:"bytes"`
}

// Leftover is the objects that were left alone for one reason.
type Leftover struct {
	Reason  string            `json:"reason"`
	Count   int               `json:"count"`
	Objects []batching.Object `json:"objects"`
}

func (r *run) summarize(before, after stats.Mean) Summary {
	s := Summary{
		Before: Totals{before, r.source.Size}, After: Totals{after, r.size},
		Objects: len(r.report.Plan.Objects), Merged: len(r.report.Plan.Objects), Batches: len(r.report.Plan.Batches), LeftAlone: []Leftover{},
		Rounding: r.rounding(),
	}
	for _, o := range r.report.Plan.Objects {
		if o.Reason == "" {
			continue
		}
		i := slices.IndexFunc(s.LeftAlone, func(l Leftover) bool { return l.Reason == o.Reason })
		if i < 0 {
			i, s.LeftAlone = len(s.LeftAlone), append(s.LeftAlone, Leftover{Reason: o.Reason})
		}
		s.LeftAlone[i].Objects = append(s.LeftAlone[i].Objects, o)
		s.LeftAlone[i].Count++
		s.Merged--
	}
	slices.SortStableFunc(s.LeftAlone, func(a, b Leftover) int { return b.Count - a.Count })
	s.Hints = r.hints(&s)
	return s
}

func (r *run) hints(s *Summary) []string {
	const worthSaying = 0.1
	hints, said := []string{}, 0.0
	for _, rule := range []batching.MaterialMerge{"copies", "equal", "colors"} {
		cost, found := r.report.Plan.Alternatives[rule]
		if saving := (r.report.Plan.Cost - cost) / max(s.After.FrameCost, r.report.Plan.Cost); found && saving >= said+worthSaying {
			hints, said = append(hints, fmt.Sprintf("--merge-materials %s would save about %.0f%% more of the frame cost", rule, min(100*saving, 99))), saving
		}
	}
	if compression := r.source.Scene.Compression; compression != "" && !r.Compress && !r.job.Engine.CoreOnly {
		hints = append(hints, fmt.Sprintf("the input was compressed with %s and the output is not; --compress writes EXT_meshopt_compression", compression))
	}
	if r.Target == Godot && len(r.report.Plan.Batches) > 0 {
		hints = append(hints, `in Godot's import settings, turn on Meshes > "Force Disable Compression": `+
			"it otherwise rounds each batch to its own bounds, which can open seams")
	}
	if growth := float64(s.After.Bytes) / float64(s.Before.Bytes); growth >= 3 && r.SizeLimit == (Size{}) && r.grewByCopies() {
		remedy := "--size-limit 2x or --instancing"
		if r.Instancing {
			remedy = "--size-limit 2x"
		}
		hints = append(hints, fmt.Sprintf("the output is %.0f times the input, since batches hold copies of shared meshes; %s trades frame cost for size", growth, remedy))
	}
	return hints
}

// grewByCopies tells that cause of a large output from others, such as decoding or embedded images.
func (r *run) grewByCopies() bool {
	vertices := func(s *scene.Scene) (count int) {
		for _, g := range s.Geometries() {
			count += g.VertexCount()
		}
		return count
	}
	return vertices(r.scene) >= 2*vertices(r.source.Scene)
}
