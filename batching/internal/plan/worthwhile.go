package plan

import (
	"context"
	"math"
	"slices"
)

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

// geometryWeight is what 1% more geometry costs, in percent. A copy adds both to the download and to GPU memory, and
// geometry is taken to be a quarter of each. The rest is textures, whose final size is not known yet, and the game.
const geometryWeight = 0.25 + 0.25

// exchangeRate returns the saving per byte at which 1% more download or GPU memory buys a frame that is 1% cheaper.
// Copying down to that rate makes the product of the three least, whatever the size of the level.
func (p *Planner) exchangeRate(cs *candidates) float64 {
	cost, bytes := cs.mergedCost+p.frameCost(nil, p.start.reasons), float64(p.uncopiedBytes(cs))
	for _, c := range p.start.classes {
		cost += costOf(c.instanced)
	}
	for _, c := range cs.list {
		cost += c.saving
	}
	least, rate := cost*math.Pow(bytes, geometryWeight), geometryWeight*cost/bytes
	for _, c := range cs.list {
		cost -= c.saving
		bytes += float64(c.bytes)
		if cost*math.Pow(bytes, geometryWeight) < least {
			least, rate = cost*math.Pow(bytes, geometryWeight), geometryWeight*cost/bytes
		}
	}
	return rate
}

// chooseWorthwhile makes the copies that pay.
func (p *Planner) chooseWorthwhile(ctx context.Context, cs *candidates) (selection, error) {
	b := budget{bytes: math.MaxInt64, minSaving: p.worthwhileSaving(cs)}
	if p.AutoInstancing || p.Prepare.ForCompression {
		if err := p.judgeTogether(ctx, cs, b); err != nil {
			return selection{}, err
		}
	}
	chosen, _ := p.choose(cs, b)
	return chosen, nil
}

// judgeTogether corrects the savings of candidates. Each was charged its part of a batch in which all are copied.
// That is too much where the batch is drawn anyway, and too little where the others leave it. So the choice
// is sketched with several charges, and each material keeps the one under which frames and bytes cost least.
func (p *Planner) judgeTogether(ctx context.Context, cs *candidates, b budget) error {
	materials := make([]int, len(p.level.Objects))
	for _, c := range p.level.Classes {
		for _, o := range c.Objects {
			materials[o.Index] = c.Material + 1 // after none
		}
	}
	first, trial := slices.Clone(cs.list), &candidates{list: slices.Clone(cs.list)}
	least := slices.Repeat([]float64{math.Inf(1)}, len(p.level.Source.Materials)+1)
	for round, charge := range []float64{1e3, 1.5, 1, 0.7, 0.4} {
		changed := round == 0
		for i := range trial.list {
			c := &trial.list[i]
			refused := p.refuses(c, b.minSaving)
			c.saving = c.cost - charge*(c.cost-first[i].saving)
			changed = changed || refused != p.refuses(c, b.minSaving)
		}
		if !changed {
			continue
		}
		totals, err := p.totalsByMaterial(ctx, trial, b, materials)
		if err != nil {
			return err
		}
		for i, c := range trial.list {
			if material := materials[c.objects[0].Index]; totals[material] < least[material] {
				cs.list[i].saving = c.saving
			}
		}
		for material, total := range totals {
			least[material] = min(least[material], total)
		}
	}
	return nil
}

// totalsByMaterial sketches a choice, and returns its frame cost plus the price of its bytes.
func (p *Planner) totalsByMaterial(ctx context.Context, cs *candidates, b budget, materials []int) ([]float64, error) {
	chosen, _ := p.choose(cs, b)
	shares, totals := make([]float64, len(p.level.Objects)), make([]float64, len(p.level.Source.Materials)+1)
	err := chosen.eachClass(ctx, func(_ *scratch, c *class) { c.sketch(shares) })
	for object, share := range shares {
		totals[materials[object]] += share
	}
	for i := range cs.list {
		c := &cs.list[i]
		if material := materials[c.objects[0].Index]; p.refuses(c, b.minSaving) {
			totals[material] += c.cost
		} else {
			totals[material] += b.minSaving * float64(c.bytes)
		}
	}
	return totals, err
}
