package batching

import (
	"slices"

	"github.com/scenebatch/scenebatch/internal/cluster"
	"github.com/scenebatch/scenebatch/scene"
)

// weighAlternatives estimates what looser rules for materials would save, by
// planning once more with the finished batches as the items.
func (b *batcher) weighAlternatives() {
	for _, c := range b.classes {
		c.loners = b.lonersOf(c)
		for _, draws := range [][]batch{c.batches, c.loners} {
			for i := range draws {
				b.plan.Cost += draws[i].cost
			}
		}
	}
	if b.Bake || b.Culling == CullRange {
		return
	}
	rules := []MaterialMerge{MergeNone, MergeCopies, MergeEqual, MergeColors}
	for _, rule := range rules[slices.Index(rules, b.materials.rule)+1:] {
		if saving := b.savingUnder(rule); saving > 0 {
			if b.plan.Alternatives == nil {
				b.plan.Alternatives = map[MaterialMerge]float64{}
			}
			b.plan.Alternatives[rule] = b.plan.Cost - saving
		}
	}
}

// lonersOf returns the draws of the objects that the cut left alone, for which a looser rule may find company.
func (b *batcher) lonersOf(c *class) (loners []batch) {
	model := b.model(c)
	for _, o := range c.objects {
		if o.Reason != "" {
			cost := model.Cost(&cluster.Group{Item: o.item(), VisibleProbability: model.VisibleProbability(o.box)})
			loners = append(loners, batch{pieces: []piece{o.whole()}, box: o.box, cost: cost})
		}
	}
	return loners
}

func (b *batcher) savingUnder(rule MaterialMerge) (saving float64) {
	standIns := b.materials.standInsUnder(rule)
	var joined [][]*class
	numbers := map[Class]int{}
	for _, c := range b.classes {
		key := c.Class
		if c.Variants == "" {
			key.Material = standIn(standIns, c.Material)
		}
		if key.Material == scene.None && rule != MergeCopies {
			key.Stem = ""
		}
		if _, known := numbers[key]; !known {
			numbers[key], joined = len(joined), append(joined, nil)
		}
		joined[numbers[key]] = append(joined[numbers[key]], c)
	}
	for _, classes := range joined {
		if len(classes) > 1 {
			saving += b.savingByJoining(classes)
		}
	}
	return saving
}

func (b *batcher) savingByJoining(classes []*class) (saving float64) {
	var items []cluster.Item
	for _, c := range classes {
		for _, batch := range slices.Concat(c.batches, c.loners) {
			if batch.instanced {
				continue
			}
			item := cluster.Item{Box: batch.box}
			for _, p := range batch.pieces {
				item.Triangles += float64(p.geometry.Elements())
				item.Vertices += p.geometry.VertexCount()
			}
			items, saving = append(items, item), saving+batch.cost
		}
	}
	model := b.model(classes[0])
	for _, group := range cluster.Sketch(items, model) {
		saving -= model.Cost(&group)
	}
	return max(saving, 0)
}
