package plan

import (
	"slices"

	"github.com/scenebatch/scenebatch/aabb"
	"github.com/scenebatch/scenebatch/batching/internal/classify"
	"github.com/scenebatch/scenebatch/internal/frame"
	"github.com/scenebatch/scenebatch/internal/geometry"
	"github.com/scenebatch/scenebatch/internal/partition"
)

// calls says which objects an engine that instances by itself draws in one call, if they stay on their nodes.
type calls struct {
	of     []int                      // for each object, the index of the first in its call
	pinned map[int][]*classify.Object // of each call, the objects that stay whatever the plan
}

func (p *Planner) findCalls() *calls {
	type key struct {
		mesh, primitive int
		reversed        bool
	}
	s := p.level.Source
	found := &calls{of: make([]int, len(p.level.Objects)), pinned: map[int][]*classify.Object{}}
	worlds, firstMirrors, firsts := s.Worlds(p.level.Tree), map[int]bool{}, map[key]int{}
	for _, o := range p.shown(func(int) bool { return true }) {
		mesh, mirrors := p.meshes[s.Nodes[o.Node].Mesh], geometry.Mirrors(&worlds[o.Node])
		if _, known := firstMirrors[mesh]; !known {
			firstMirrors[mesh] = mirrors
		}
		k := key{mesh, o.Primitive, mirrors != firstMirrors[mesh]}
		if _, known := firsts[k]; !known || !p.SharesCall(p.level.Materials.At(o.Material).Blended, k.reversed) {
			firsts[k] = o.Index
		}
		found.of[o.Index] = firsts[k]
		if p.level.Reasons[o.Index].Code != "" {
			found.pinned[firsts[k]] = append(found.pinned[firsts[k]], o)
		}
	}
	return found
}

func (c *calls) group(objects []*classify.Object) [][]*classify.Object {
	return partition.By(objects, func(o *classify.Object) int { return c.of[o.Index] })
}

// shown returns the objects that are in a scene, and whose index passes a test.
func (p *Planner) shown(test func(object int) bool) (objects []*classify.Object) {
	for i := range p.level.Objects {
		if o := &p.level.Objects[i]; test(i) && p.level.Scenes[o.Node] != "" {
			objects = append(objects, o)
		}
	}
	return objects
}

// frameCost returns the cost of the whole mean frame, given some batches and the reasons of what is in none.
func (p *Planner) frameCost(batches []Batch, reasons []classify.Reason) float64 {
	left := p.shown(func(i int) bool { return reasons[i].Code != "" })
	return costOf(batches) + p.costOnNodes(left, nil)
}

// Cost returns the cost of the whole mean frame under a plan.
func (p *Planner) Cost(plan *Plan) float64 { return p.frameCost(plan.Batches, plan.Reasons) }

// SourceCost returns the cost of the whole mean frame without batching.
func (p *Planner) SourceCost() float64 {
	return p.costOnNodes(p.shown(func(int) bool { return true }), nil)
}

func costOf(batches []Batch) (cost float64) {
	for i := range batches {
		cost += batches[i].cost
	}
	return cost
}

// costIfLeft returns what some objects that may merge add to the mean frame if they stay on their nodes.
func (p *Planner) costIfLeft(objects []*classify.Object) float64 {
	if p.calls == nil {
		return p.costOnNodes(objects, nil)
	}
	return p.costOnNodes(objects, p.calls.pinned)
}

// costOnNodes leaves out the draws that others, listed by call, have paid for.
func (p *Planner) costOnNodes(objects []*classify.Object, others map[int][]*classify.Object) float64 {
	draws, triangles := p.meanLoad(objects)
	if p.calls == nil {
		return p.DrawCost*draws + triangles
	}
	draws = 0
	for _, call := range p.calls.group(objects) {
		paid := others[p.calls.of[call[0].Index]]
		draws += max(p.probabilityOfAny(slices.Concat(call, paid))-p.probabilityOfAny(paid), 0)
	}
	return p.DrawCost*draws + triangles
}

// meanLoad returns how many of some objects the mean view sees, and their triangles.
// Of many light objects it asks about a sample.
func (p *Planner) meanLoad(objects []*classify.Object) (seen, triangles float64) {
	const samples = 256
	share := min(samples/float64(len(objects)), 1)
	var light, lightTriangles, asked, probabilities float64
	for i, o := range objects {
		elements := float64(o.Geometry.Elements())
		if share == 1 || elements >= p.DrawCost {
			probability := p.visibleProbability(&o.World, nil)
			seen += probability
			triangles += probability * elements
			continue
		}
		light++
		lightTriangles += elements
		// Multiples of the golden ratio fall in step with no pattern in the list.
		if asked == 0 || float64(uint32(i)*0x9e3779b9) < share*(1<<32) {
			asked++
			probabilities += p.visibleProbability(&o.World, nil)
		}
	}
	mean := probabilities / max(asked, 1)
	return seen + mean*light, triangles + mean*lightTriangles
}

// probabilityOfAny returns the probability that a view sees at least one of some objects.
func (p *Planner) probabilityOfAny(objects []*classify.Object) float64 {
	sum, _ := p.meanLoad(objects)
	if len(objects) < 2 {
		return sum
	}
	all, draws, group := aabb.Empty(), make([]frame.Draw, len(objects)), make([]int, len(objects))
	for i, o := range objects {
		all.Add(&o.World)
		draws[i].Bounds, group[i] = frame.BoundsOf(&o.World, nil), i
	}
	counts, views := p.frusta.Distinct(draws, p.Culling, [][]int{group}), 0
	for _, count := range counts {
		views += count
	}
	// That count has hard edges, and batches are judged with soft ones. It must not lose to them by that alone.
	return min(float64(views)/float64(len(counts)), sum, p.visibleProbability(&all, nil))
}
