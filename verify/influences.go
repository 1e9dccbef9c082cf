package verify

import "strings"

// checkInfluences makes c accept a vertex's joints in any order, since Unity
// wants them sorted by weight. What counts is the weight that each joint gets.
func (p *plan) checkInfluences(c *check) {
	_, set, _ := strings.Cut(c.name, "_")
	source := influences{p.source.reader("JOINTS_" + set), p.source.reader("WEIGHTS_" + set)}
	output := influences{p.output.reader("JOINTS_" + set), p.output.reader("WEIGHTS_" + set)}
	if source.joints == nil || source.weights == nil || output.joints == nil || output.weights == nil {
		return
	}
	tolerance := p.Tolerance.ofFamily("WEIGHTS")
	c.agrees = func(cr *comparer, c *check, a, b uint32) bool {
		if cr.sameNumbers(c, a, b) {
			return true
		}
		for slot := range 4 {
			for _, joint := range [...]float64{source.joints.at(a, slot), output.joints.at(b, slot)} {
				if !agree(source.weightOf(a, joint), output.weightOf(b, joint), tolerance) {
					return false
				}
			}
		}
		return true
	}
}

type influences struct{ joints, weights *reader }

func (in influences) weightOf(vertex uint32, joint float64) (weight float64) {
	for slot := range 4 {
		if in.joints.at(vertex, slot) == joint {
			weight += in.weights.at(vertex, slot)
		}
	}
	return weight
}
