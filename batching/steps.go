package batching

import (
	"context"
	"slices"

	"github.com/scenebatch/scenebatch/aabb"
	"github.com/scenebatch/scenebatch/batching/internal/classify"
	"github.com/scenebatch/scenebatch/batching/internal/plan"
	"github.com/scenebatch/scenebatch/internal/cluster"
	"github.com/scenebatch/scenebatch/internal/frame"
	"github.com/scenebatch/scenebatch/internal/gltfext"
	"github.com/scenebatch/scenebatch/internal/guide"
	"github.com/scenebatch/scenebatch/internal/marks"
	"github.com/scenebatch/scenebatch/internal/opacity"
	"github.com/scenebatch/scenebatch/internal/viewset"
	"github.com/scenebatch/scenebatch/scene"
)

// NextSteps says which marks and blended materials cost most in some views, where the output has a frame cost.
// It is for package pipeline, whose summary holds the result.
func (p *Plan) NextSteps(ctx context.Context, views *viewset.Set, frameCost float64) ([]guide.Step, error) {
	liftable := func(mark marks.Mark) bool { return mark.Subject != "" }
	blended := func(o Object) bool { return o.Reason == classify.Blended }
	if !slices.ContainsFunc(p.level.Marks.Marks, liftable) && !slices.ContainsFunc(p.Objects, blended) {
		return []guide.Step{}, nil
	}
	draws, objects := p.liftableDraws(views)
	level := &guide.Level{Tree: p.level.Tree, Marks: p.level.Marks, Draws: draws, Views: views, FrameCost: frameCost}
	stepsGiven := func(needless []bool) []guide.Step {
		for i, o := range objects {
			draws[i].Opaque = draws[i].Blended && p.blendsOnlyBy(o, needless)
		}
		return guide.Steps(level)
	}
	// Images are decoded only if the answer would be worth a step.
	possible, err := opacity.PossiblyNeedless(p.level.Source, p.options.Keep)
	if err != nil {
		return nil, err
	}
	steps := stepsGiven(possible)
	if !slices.ContainsFunc(steps, func(step guide.Step) bool { return step.Lifts(guide.OpaqueBlend) }) {
		return steps, nil
	}
	proven, err := opacity.WithSolidTextures(ctx, p.level.Source, possible)
	if err != nil || slices.Equal(proven, possible) {
		return steps, err
	}
	return stepsGiven(proven), nil
}

// blendsOnlyBy reports whether o would merge if some materials were OPAQUE.
func (p *Plan) blendsOnlyBy(o *classify.Object, materials []bool) bool {
	return !slices.ContainsFunc(gltfext.Materials(o.Source), func(material int) bool {
		return material != scene.None && p.level.Materials.At(material).SortedByDepth(materials[material])
	})
}

// liftableDraws returns the objects that might merge and then the batches, and for each draw one object in it.
func (p *Plan) liftableDraws(views *viewset.Set) (draws []guide.Draw, objects []*classify.Object) {
	classes, keyOf := map[classify.Key]int{}, p.level.UnmarkedKeys()
	add := func(o *classify.Object, item cluster.Item, blended bool) {
		key := keyOf(o)
		if _, known := classes[key]; !known {
			classes[key] = len(classes)
		}
		draws = append(draws, guide.Draw{Item: item, Class: classes[key], Node: o.Node, Blended: blended})
		objects = append(objects, o)
	}
	wouldBeCopied, shown := p.copyTest(), make([]bool, len(p.level.Source.Nodes))
	for _, node := range p.level.Source.Shown() {
		shown[node] = true
	}
	for i := range p.Objects {
		o := &p.level.Objects[i]
		if p.Objects[i].Reason != "" && shown[o.Node] && p.level.Liftable(o) && wouldBeCopied(o) {
			g := o.Geometry
			add(o, cluster.Item{Box: o.World, Triangles: float64(g.Elements()), Vertices: g.VertexCount()},
				p.level.WhyBlended(i) != "")
		}
	}
	alone := len(draws)
	for _, batch := range p.Batches {
		if batch.Instanced || !shown[p.Objects[batch.Objects[0]].Node] {
			continue
		}
		item := cluster.Item{Box: aabb.Empty(), Triangles: float64(batch.Triangles), Vertices: batch.Vertices}
		for _, object := range batch.Objects {
			item.Box.Add(&p.level.Objects[object].World)
		}
		add(&p.level.Objects[batch.Objects[0]], item, false)
	}
	guide.Measure(draws, views)
	if views.AutoInstancing || views.Culling == frame.CullSphere {
		takeSourceLoads(draws[:alone], objects, p.level.Source, views)
	}
	return draws, objects
}

// copyTest tells the objects that the planner would leave on their nodes even without a mark:
// heavy meshes that are placed often and, once the size limit is reached, all shared ones.
func (p *Plan) copyTest() func(*classify.Object) bool {
	s := p.level.Source
	placements := make([]int, len(s.Meshes))
	for i := range s.Nodes {
		if mesh := s.Nodes[i].Mesh; mesh != scene.None {
			placements[mesh]++
		}
	}
	full := slices.ContainsFunc(p.Objects, func(o Object) bool { return o.Reason == plan.SizeLimit })
	drawCost := p.options.drawCost()
	return func(o *classify.Object) bool {
		placed := placements[s.Nodes[o.Node].Mesh]
		return placed == 1 || !full && !plan.IsHeavy(o.Geometry, placed, drawCost)
	}
}

// takeSourceLoads corrects the loads of objects that are not one call each: an engine may
// instance them by itself, and three.js draws the two sides of what is blended apart.
func takeSourceLoads(draws []guide.Draw, objects []*classify.Object, source *scene.Scene, views *viewset.Set) {
	at := make(map[[2]int]*guide.Draw, len(draws))
	for i := range draws {
		if views.AutoInstancing || draws[i].Blended {
			at[[2]int{objects[i].Node, objects[i].Primitive}] = &draws[i]
		}
	}
	if len(at) == 0 {
		return
	}
	all := views.Draws(source)
	for i, load := range views.Frusta.Shares(all, views.Culling, frame.AllViews) {
		if d := at[[2]int{all[i].Node, all[i].Primitive}]; d != nil {
			d.Load = load
		}
	}
}
