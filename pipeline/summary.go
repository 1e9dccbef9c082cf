package pipeline

import (
	"fmt"
	"slices"

	"github.com/scenebatch/scenebatch/batching"
	"github.com/scenebatch/scenebatch/bundle"
	"github.com/scenebatch/scenebatch/internal/frame"
	"github.com/scenebatch/scenebatch/scene"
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
	Draws            int     `json:"draws"`
	DrawsPerView     float64 `json:"drawsPerView"`
	TrianglesPerView float64 `json:"trianglesPerView"`
	FrameCost        float64 `json:"frameCost"`
	Bytes            int64   `json:"bytes"`
}

// Leftover is the objects that were left alone for one reason.
type Leftover struct {
	Reason  batching.Reason   `json:"reason"`
	Count   int               `json:"count"`
	Objects []batching.Object `json:"objects"`
}

// gauge measures scenes over the views of one source.
type gauge struct {
	frusta   *frame.Frusta
	shape    frame.Shape
	drawCost float64
	source   Totals
}

func newGauge(source *scene.Scene, options *batching.Options) *gauge {
	draws := frame.Draws(source)
	survey, views := frame.SurveyDraws(draws), options.Views
	if len(views) == 0 {
		views = survey.Views(frame.Sampling{})
	}
	g := &gauge{frusta: frame.NewFrusta(views, survey.Span()), shape: options.Culling.Shape(), drawCost: options.Cost()}
	g.source = g.measure(draws)
	return g
}

func (g *gauge) measure(draws []frame.Draw) Totals {
	perView, triangles := g.frusta.Mean(draws, g.shape)
	return g.totals(len(draws), perView, triangles)
}

func (g *gauge) totals(draws int, perView, triangles float64) Totals {
	return Totals{Draws: draws, DrawsPerView: perView, TrianglesPerView: triangles, FrameCost: g.drawCost*perView + triangles}
}

func (j *job) summarize(g *gauge) Summary {
	s := Summary{
		Before: g.source, After: j.measureOutput(g),
		Objects: len(j.plan.Objects), Merged: len(j.plan.Objects), Batches: len(j.plan.Batches), LeftAlone: []Leftover{},
		Rounding: j.rounding,
	}
	s.Before.Bytes, s.After.Bytes = j.source.Size, j.size
	for _, o := range j.plan.Objects {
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
	s.Hints = j.hints(&s)
	return s
}

func (j *job) hints(s *Summary) []string {
	const worthSaying = 0.1
	hints, said := []string{}, 0.0
	for _, rule := range []batching.MaterialMerge{batching.MergeCopies, batching.MergeEqual, batching.MergeColors} {
		cost, found := j.plan.Alternatives[rule]
		if saving := (j.plan.Cost - cost) / max(s.After.FrameCost, j.plan.Cost); found && saving >= said+worthSaying {
			hints, said = append(hints, fmt.Sprintf("--merge-materials %s would save about %.0f%% more of the frame cost", rule, 100*saving)), saving
		}
	}
	if compression := j.source.Scene.Compression; compression != "" && !j.Compress && !j.Target.preset().coreOnly {
		hints = append(hints, fmt.Sprintf("the input was compressed with %s and the output is not; --compress writes EXT_meshopt_compression", compression))
	}
	growth := float64(s.After.Bytes) / float64(s.Before.Bytes)
	if growth >= 3 && j.SizeLimit == (Size{}) && j.source.Scene.Compression == "" {
		hints = append(hints, fmt.Sprintf("the output is %.0f times the input, since batches hold copies of shared meshes; --size-limit 2x or --instancing trades frame cost for size", growth))
	}
	return hints
}
