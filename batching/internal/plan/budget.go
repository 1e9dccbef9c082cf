package plan

import (
	"context"
	"math"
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

// worthwhileSaving returns the least that a byte of copies must save when no size limit is to be filled.
func (p *Planner) worthwhileSaving(cs *candidates) float64 {
	switch {
	case !p.Instancing:
		return 0
	case p.Prepare.ForCompression:
		return p.exchangeRate(cs)
	}
	// A candidate that is 1% of all the bytes must save 3% of the frame.
	return 3 * cs.mergedCost / float64(cs.bytes+1)
}

// geometryShare is the part of a download that a level's geometry is taken to be. The rest is its
// textures, whose final size is not known yet, and the engine and the game that come with it.
const geometryShare = 0.25

// exchangeRate returns the saving per byte at which 1% more download buys a frame that is 1% cheaper. Copying
// down to that rate makes the product of the two least, whatever the size of the level and the units of either.
func (p *Planner) exchangeRate(cs *candidates) float64 {
	cost, bytes := cs.mergedCost+p.frameCost(nil, p.start.reasons), float64(p.uncopiedBytes(cs))
	for _, c := range p.start.classes {
		cost += costOf(c.instanced)
	}
	for _, c := range cs.list {
		cost += c.saving
	}
	least, rate := cost*math.Pow(bytes, geometryShare), geometryShare*cost/bytes
	for _, c := range cs.list {
		cost -= c.saving
		bytes += float64(c.bytes)
		if cost*math.Pow(bytes, geometryShare) < least {
			least, rate = cost*math.Pow(bytes, geometryShare), geometryShare*cost/bytes
		}
	}
	return rate
}

// chooseWorthwhile makes the copies that pay. Each was judged as if all the others were made and bore their part
// of the draws, so those that were chosen are judged again in the company that they really have.
func (p *Planner) chooseWorthwhile(ctx context.Context, cs *candidates) (selection, error) {
	rounds := 0
	if p.AutoInstancing || p.Prepare.ForCompression {
		rounds = 2
	}
	b := budget{bytes: math.MaxInt64, minSaving: p.worthwhileSaving(cs)}
	chosen, spent := p.choose(cs, b)
	shares := make([]float64, len(p.level.Objects))
	for before := cs.bytes; rounds > 0 && spent < before; rounds-- {
		if err := chosen.eachClass(ctx, func(_ *scratch, c *class) { c.sketch(shares) }); err != nil {
			return chosen, err
		}
		for i := range cs.list {
			if c := &cs.list[i]; !p.refuses(c, b.minSaving) {
				c.compareWith(shares)
			}
		}
		before = spent
		chosen, spent = p.choose(cs, b)
	}
	return chosen, nil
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
