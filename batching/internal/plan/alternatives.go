package plan

import (
	"github.com/scenebatch/scenebatch/batching/internal/classify"
	"github.com/scenebatch/scenebatch/internal/cluster"
	"github.com/scenebatch/scenebatch/internal/partition"
)

// Alternatives estimates the cost of a plan under each looser rule for materials
// that would lower it, by clustering once more with the plan's draws as the items.
func (p *Planner) Alternatives(plan *Plan) (costs map[classify.MaterialMerge]float64) {
	if p.copiesAll {
		return nil
	}
	for _, rule := range p.level.Materials.LooserRules() {
		loosen, saving := p.level.Materials.KeysUnder(rule), 0.0
		for _, classes := range partition.By(p.level.Classes, loosen) {
			if len(classes) > 1 {
				saving += p.savingByJoining(plan, classes)
			}
		}
		if saving > 0 {
			if costs == nil {
				costs = map[classify.MaterialMerge]float64{}
			}
			costs[rule] = plan.Cost - saving
		}
	}
	return costs
}

func (p *Planner) savingByJoining(plan *Plan, classes []*classify.Class) (saving float64) {
	var items []cluster.Item
	for _, c := range classes {
		for _, draw := range plan.draws[c.Index] {
			if !draw.Instanced {
				items = append(items, sumOf(draw.Pieces...))
				saving += draw.cost
			}
		}
	}
	model := p.costModel(classes[0])
	for _, group := range cluster.Sketch(items, model) {
		saving -= model.Cost(&group)
	}
	return max(saving, 0)
}
