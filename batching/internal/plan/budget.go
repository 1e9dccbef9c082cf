package plan

import (
	"cmp"
	"context"
	"slices"

	"github.com/scenebatch/scenebatch/aabb"
	"github.com/scenebatch/scenebatch/batching/internal/classify"
	"github.com/scenebatch/scenebatch/internal/cluster"
)

// What a placement and a draw take in a file, roughly, when they are not copies.
const (
	bytesPerNode     = 150
	bytesPerInstance = 36
	bytesPerDraw     = 400
)

// candidate is some placements of a shared mesh that could be copied into batches:
// one instanced draw, or all that cannot be instanced.
type candidate struct {
	class   int
	objects []*classify.Object
	draw    *Batch  // nil if they cannot be instanced
	bytes   int64   // that copying them adds
	saving  float64 // in frame cost
}

func (c *candidate) savingPerByte() float64 { return c.saving / float64(max(c.bytes, 1)) }

// candidates is every copy that could be made, those that save most per byte first.
type candidates struct {
	list       []candidate
	bytes      int64   // of them all
	mergedCost float64 // of the frame, were all made
}

// worthwhileSaving is the least that a byte must save when there is no size limit:
// a candidate that is 1% of all the bytes must save 3% of the frame.
func (cs *candidates) worthwhileSaving() float64 { return 3 * cs.mergedCost / float64(cs.bytes+1) }

// findCandidates finds what each copy would add and save, against a sketch in which all are made.
func (p *Planner) findCandidates(ctx context.Context) (*candidates, error) {
	shares := make([]float64, len(p.level.Objects)) // each object's part of its batch's cost
	byClass := make([][]candidate, len(p.start.classes))
	err := p.start.eachClass(ctx, func(_ *scratch, c *class) {
		items := itemsOf(c.copied)
		for _, group := range cluster.Sketch(items, c.model) {
			for _, i := range group.Members {
				shares[c.copied[i].Index] = c.model.Cost(&group) * items[i].Triangles / group.Triangles
			}
		}
		shareable, _ := classify.Partition(c.copied, func(o *classify.Object) bool {
			return p.placements[o.Geometry] > 1 && p.canShare(o)
		})
		for _, placements := range byMesh(shareable) {
			byClass[c.Index] = append(byClass[c.Index], p.candidatesOf(c, placements, shares)...)
		}
	})
	cs := &candidates{list: slices.Concat(byClass...)}
	for _, c := range cs.list {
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

func (p *Planner) candidatesOf(c *class, placements []*classify.Object, shares []float64) (list []candidate) {
	mesh := placements[0].Geometry
	add := func(objects []*classify.Object, draw *Batch, cost float64, overhead int) {
		for _, o := range objects {
			cost -= shares[o.Index]
		}
		bytes := int64(len(objects))*int64(mesh.Size()) - int64(overhead)
		list = append(list, candidate{class: c.Index, objects: objects, draw: draw, bytes: bytes, saving: cost})
	}
	draws, rest := p.instance(c, placements)
	for i, draw := range draws {
		objects := make([]*classify.Object, len(draw.Pieces))
		for k, piece := range draw.Pieces {
			objects[k] = piece.Object
		}
		add(objects, &draws[i], draw.cost, bytesPerDraw+bytesPerInstance*len(objects))
	}
	if len(rest) > 0 {
		const samples = 16
		visible := 0.0
		for run := range slices.Chunk(rest, (len(rest)+samples-1)/samples) {
			visible += c.model.VisibleProbability(run[0].Box) * float64(len(run))
		}
		add(rest, nil, visible*(p.DrawCost+float64(mesh.Elements())), bytesPerNode*len(rest))
	}
	return list
}

// budget bounds the copies that are made.
type budget struct {
	bytes     int64
	minSaving float64 // per byte
}

// choose copies candidates for as long as a budget lasts, and has the rest go on sharing their mesh.
func (p *Planner) choose(cs *candidates, b budget) (chosen selection, spent int64) {
	chosen = selection{slices.Clone(p.start.classes), slices.Clone(p.start.reasons)}
	for i := range chosen.classes {
		chosen.classes[i].instanced = slices.Clone(chosen.classes[i].instanced)
	}
	shared := make([]bool, len(p.level.Objects))
	for _, c := range cs.list {
		objects, taken := c.objects, len(c.objects)
		reason := classify.Reason{Code: SizeLimit, Detail: "shared, since copying its mesh would pass the size limit"}
		if c.bytes > 0 && c.savingPerByte() < b.minSaving {
			taken = 0
			reason = classify.Reason{Code: Shared, Detail: "shared, since copying its mesh would save too little"}
		} else if c.bytes > b.bytes-spent {
			objects, taken = p.affordable(&c, b.bytes-spent)
		}
		spent += max(c.bytes, 0) * int64(taken) / int64(len(objects))
		if c.draw != nil && taken == 0 {
			chosen.classes[c.class].instanced = append(chosen.classes[c.class].instanced, *c.draw)
		}
		for _, o := range objects[taken:] {
			shared[o.Index] = true
			if c.draw == nil {
				chosen.reasons[o.Index] = reason
			}
		}
	}
	for i := range chosen.classes {
		c := &chosen.classes[i]
		_, c.copied = classify.Partition(c.copied, func(o *classify.Object) bool { return shared[o.Index] })
	}
	return chosen, spent
}

// affordable returns the objects of a candidate with neighbours together, and how
// many of them some bytes can copy. Part of an instanced draw saves nothing.
func (p *Planner) affordable(c *candidate, bytes int64) ([]*classify.Object, int) {
	count := int(float64(bytes) / float64(c.bytes) * float64(len(c.objects)))
	if c.draw != nil || count < 2 {
		return c.objects, 0
	}
	worldBox := func(o **classify.Object) aabb.Box { return (*o).World }
	return alongCurve(p.level.Extent.Bounds, c.objects, worldBox), count
}
