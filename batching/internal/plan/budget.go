package plan

import (
	"slices"

	"github.com/scenebatch/scenebatch/aabb"
	"github.com/scenebatch/scenebatch/batching/internal/classify"
)

var overLimit = classify.Reason{Code: SizeLimit, Detail: "shared, since copying its mesh would pass the size limit"}

// budget bounds the copies that are made.
type budget struct {
	bytes     int64
	minSaving float64 // per byte
}

// refuses reports whether c saves too little for its bytes.
func (p *Planner) refuses(c *candidate, minSaving float64) bool {
	return c.bytes > 0 && c.savingPerByte() < minSaving || p.AutoInstancing && c.saving <= 0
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
		reason := overLimit
		if p.refuses(&c, b.minSaving) {
			taken = 0
			reason = classify.Reason{Code: Shared, Detail: "shared, since copying its mesh would save too little"}
		} else if c.bytes > b.bytes-spent {
			objects, taken = p.affordable(&c, b.bytes-spent)
		}
		spent += max(c.bytes, 0) * int64(taken) / int64(len(objects))
		if c.draw != nil && taken == 0 {
			home := &chosen.classes[c.draw.Class.Index]
			home.instanced = append(home.instanced, *c.draw)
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
// many of them some bytes can copy. Part of an instanced draw, or of the engine's own, saves nothing.
func (p *Planner) affordable(c *candidate, bytes int64) ([]*classify.Object, int) {
	count := int(float64(bytes) / float64(c.bytes) * float64(len(c.objects)))
	if c.draw != nil || p.AutoInstancing || count < 2 {
		return c.objects, 0
	}
	worldBox := func(o **classify.Object) aabb.Box { return (*o).World }
	return alongCurve(p.level.Extent.Bounds, c.objects, worldBox), count
}
