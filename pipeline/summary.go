package pipeline

import (
	"context"
	"fmt"
	"slices"

	"github.com/scenebatch/scenebatch/batching"
	"github.com/scenebatch/scenebatch/bundle"
	"github.com/scenebatch/scenebatch/internal/codec/batchmap"
	"github.com/scenebatch/scenebatch/internal/gpumemory"
	"github.com/scenebatch/scenebatch/internal/guide"
	"github.com/scenebatch/scenebatch/internal/pass/textures"
	"github.com/scenebatch/scenebatch/internal/sizing"
	"github.com/scenebatch/scenebatch/internal/viewset"
	"github.com/scenebatch/scenebatch/scene"
)

// Summary is what batching gained, and what it left alone.
type Summary struct {
	// Before and After each hold a [stats.Mean], over views placed in the source, the file's Bytes,
	// and the GPUGeometryBytes and GPUTextureBytes that it takes once loaded.
	Before  totals `json:"before"`
	After   totals `json:"after"`
	Orbit   bool   `json:"orbit,omitempty"` // the views circle the source
	Objects int    `json:"objects"`
	Merged  int    `json:"merged"` // objects in batches, instanced ones included
	Batches int    `json:"batches"`
	// LeftAlone holds each Reason with its Count and its Objects, the commonest first.
	LeftAlone []leftover `json:"leftAlone"`
	// NextSteps holds the marks and blended materials that cost most, each with its Flags and what they would save.
	NextSteps []guide.Step `json:"nextSteps"`
	Hints     []string     `json:"hints"` // options that would gain much

	// Materials holds the Name and the Sources of each material that was made of several.
	Materials []batchmap.Material `json:"mergedMaterials,omitempty"`

	Rounding *bundle.Rounding `json:"rounding,omitempty"`

	// These two are from [Optimize]. Passes holds the name of each Pass, with the figures of After as it left them.
	Passes      []effect `json:"passes,omitempty"`
	LoaderNeeds []string `json:"loaderNeeds,omitempty"`
}

type totals struct {
	viewset.Mean
	Bytes            int64 `json:"bytes"`
	GPUGeometryBytes int64 `json:"gpuGeometryBytes"`
	GPUTextureBytes  int64 `json:"gpuTextureBytes"`
}

func totalsOf(s *scene.Scene, mean viewset.Mean, bytes int64, texels gpumemory.Format) totals {
	return totals{mean, bytes, gpumemory.OfGeometry(s).Total(), gpumemory.OfTextures(s, texels)}
}

// texelFormat returns what the output's PNG and JPEG images are on a GPU.
func (r *run) texelFormat() gpumemory.Format {
	if r.job.Form == bundle.Folder && r.Textures == textures.BC {
		return gpumemory.BC7
	}
	return gpumemory.RGBA8
}

type leftover struct {
	Reason  string            `json:"reason"`
	Count   int               `json:"count"`
	Objects []batching.Object `json:"objects"`
}

func (r *run) summarize(before, after viewset.Mean) Summary {
	plan := r.report.Plan
	s := Summary{
		Before: totalsOf(r.source.Scene, before, r.source.Size, gpumemory.RGBA8),
		After:  totalsOf(r.scene, after, r.size, r.texelFormat()), Rounding: r.rounding(),
		Objects: len(plan.Objects), Merged: len(plan.Objects), Batches: len(plan.Batches), LeftAlone: []leftover{},
	}
	for _, o := range plan.Objects {
		if o.Reason == "" {
			continue
		}
		i := slices.IndexFunc(s.LeftAlone, func(l leftover) bool { return l.Reason == o.Reason })
		if i < 0 {
			i = len(s.LeftAlone)
			s.LeftAlone = append(s.LeftAlone, leftover{Reason: o.Reason})
		}
		s.LeftAlone[i].Objects = append(s.LeftAlone[i].Objects, o)
		s.LeftAlone[i].Count++
		s.Merged--
	}
	slices.SortStableFunc(s.LeftAlone, func(a, b leftover) int { return b.Count - a.Count })
	s.Materials = r.report.Materials
	s.Hints = append(r.hints(&s), r.withheldHints(&s.After)...)
	s.NextSteps = r.steps
	return s
}

// afterMean measures the output, once.
func (r *run) afterMean(views *viewset.Set) viewset.Mean {
	if r.after == nil {
		r.after = new(views.Mean(r.scene))
	}
	return *r.after
}

// nextSteps finds what the user could lift, once.
func (r *run) nextSteps(ctx context.Context) ([]guide.Step, error) {
	views, err := r.viewSet()
	if r.steps == nil && err == nil {
		r.steps, err = r.report.Plan.NextSteps(ctx, views, r.afterMean(views).FrameCost)
	}
	return r.steps, err
}

func (r *run) hints(s *Summary) []string {
	const worthSaying = 0.1
	hints := []string{}
	hint := func(format string, args ...any) { hints = append(hints, fmt.Sprintf(format, args...)) }
	plan, said := r.report.Plan, 0.0
	for _, rule := range []batching.MaterialMerge{"copies", "equal", "colors"} {
		cost, found := plan.Alternatives[rule]
		saving := (plan.Cost - cost) / max(s.After.FrameCost, plan.Cost)
		if found && saving >= said+worthSaying {
			hint("--merge-materials %s would save about %.0f%% more of the frame cost", rule, min(100*saving, 99))
			said = saving
		}
	}
	if compression := r.source.Scene.Compression; compression != "" && !r.Compress && !r.job.Engine.CoreOnly {
		hint("the input was compressed with %s and the output is not; --compress writes EXT_meshopt_compression",
			compression)
	}
	if r.Target == Godot && len(plan.Batches) > 0 {
		hint(`in Godot's import settings, turn on Meshes > "Force Disable Compression": ` +
			"it otherwise rounds each batch to its own bounds, which can open seams")
	}
	growth := float64(s.After.Bytes) / float64(s.Before.Bytes)
	if growth >= 3 && r.SizeLimit == (sizing.Size{}) && r.grewByCopies() {
		remedy := "--size-limit 2x or --instancing"
		if r.Instancing {
			remedy = "--size-limit 2x"
		}
		hint("the output is %.0f times the input, since batches hold copies of shared meshes; "+
			"%s trades frame cost for size", growth, remedy)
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
