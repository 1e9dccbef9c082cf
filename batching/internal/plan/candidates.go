package plan

import (
	"cmp"
	"context"
	"slices"

	"github.com/scenebatch/scenebatch/batching/internal/classify"
	"github.com/scenebatch/scenebatch/internal/cluster"
	"github.com/scenebatch/scenebatch/internal/parallel"
)

// candidate is some placements of a shared mesh that could be copied into batches: one instanced
// draw, one call of an engine that instances by itself, or all in a class that are neither.
type candidate struct {
	objects []*classify.Object
	draw    *Batch  // nil if they would stay on their nodes
	cost    float64 // in the frame, if they are not copied
	bytes   int64   // that copying them adds
	saving  float64 // in frame cost
}

func (c *candidate) savingPerByte() float64 { return c.saving / float64(max(c.bytes, 1)) }

// candidates is every copy that could be made, those that save most per byte first.
type candidates struct {
	storage    // by which their bytes are counted
	list       []candidate
	bytes      int64   // of them all
	mergedCost float64 // of the objects that may be copied, were all copied
}

// findCandidates finds what each copy would add and save, against a sketch in which all are made.
func (p *Planner) findCandidates(ctx context.Context, sizes storage) (*candidates, error) {
	shares, byClass := make([]float64, len(p.level.Objects)), make([][]candidate, len(p.start.classes))
	shareable := make([][]*classify.Object, len(p.start.classes))
	err := p.start.eachClass(ctx, func(_ *scratch, c *class) {
		c.sketch(shares)
		shareable[c.Index], _ = classify.Partition(c.copied, func(o *classify.Object) bool {
			return p.placements[o.Geometry] > 1 && p.canShare(o)
		})
		if p.calls == nil {
			byClass[c.Index] = p.candidatesOf(c, shareable[c.Index])
		}
	})
	cs := &candidates{storage: sizes, list: slices.Concat(byClass...)}
	if p.calls != nil { // the engine's calls know nothing of classes
		for _, call := range p.calls.group(slices.Concat(shareable...)) {
			cs.list = append(cs.list, candidate{objects: call, cost: (1 - sampleError) * p.costIfLeft(call)})
		}
	}
	for i := range cs.list {
		c := &cs.list[i]
		c.bytes = cs.added(c, p.placements[c.objects[0].Geometry])
		c.saving = c.cost
		for _, o := range c.objects {
			c.saving -= shares[o.Index]
		}
		cs.bytes += max(c.bytes, 0)
	}
	for _, share := range shares {
		cs.mergedCost += share
	}
	slices.SortStableFunc(cs.list, func(x, y candidate) int {
		return cmp.Compare(y.savingPerByte(), x.savingPerByte())
	})
	return cs, err
}

// sketch sets the share that each object to be copied would have in the cost of its batch.
func (c *class) sketch(shares []float64) {
	items := itemsOf(c.copied)
	for _, group := range cluster.Sketch(items, c.model) {
		for _, i := range group.Members {
			shares[c.copied[i].Index] = c.model.Cost(&group) * items[i].Triangles / group.Triangles
		}
	}
}

// candidatesOf takes the meshes side by side, since a level with merged materials may have only one class.
func (p *Planner) candidatesOf(c *class, shareable []*classify.Object) []candidate {
	meshes := byMesh(shareable)
	lists := make([][]candidate, len(meshes))
	parallel.Ranges(len(meshes), 1+len(meshes)/16, func(lo, hi int) {
		for k := lo; k < hi; k++ {
			draws, rest := p.instance(c, meshes[k])
			for i, draw := range draws {
				objects := objectsOf(draws[i : i+1])
				lists[k] = append(lists[k], candidate{objects: objects, draw: &draws[i], cost: draw.cost})
			}
			if len(rest) > 0 {
				lists[k] = append(lists[k], candidate{objects: rest, cost: p.costIfLeft(rest)})
			}
		}
	})
	return slices.Concat(lists...)
}
