package verify

import (
	"fmt"

	"github.com/scenebatch/scenebatch/internal/detail"
	"github.com/scenebatch/scenebatch/internal/graph"
	"github.com/scenebatch/scenebatch/scene"
)

// withoutGainedLevels returns the output without the levels of detail that the source lacks, and the nodes that
// owned them. Every node keeps its index.
func withoutGainedLevels(source, output *scene.Scene) (fullDetail *scene.Scene, owners []int) {
	key := func(s *scene.Scene, owner *detail.Owner) string {
		text := s.Nodes[owner.Node].Name
		for _, standIn := range owner.StandIns {
			text += fmt.Sprint(" ", float32(standIn.Error))
		}
		return text
	}
	all := detail.Owners(output)
	if len(all) == 0 {
		return output, nil
	}
	inherited := map[string]bool{}
	for _, owner := range detail.Owners(source) {
		inherited[key(source, &owner)] = true
	}
	tree := output.Tree()
	shownBy, standsIn := graph.ShownBy(output, tree), make([]bool, len(output.Nodes))
	fullDetail = output.Clone()
	for _, owner := range all {
		if inherited[key(output, &owner)] {
			continue
		}
		owners = append(owners, owner.Node)
		owner.Erase(fullDetail)
		for _, standIn := range owner.StandIns {
			standsIn[standIn.Node] = shownBy[standIn.Node] == "" // any other is drawn, and must be found out
		}
	}
	for _, node := range tree.Order {
		if parent := tree.Parents[node]; parent != scene.None {
			standsIn[node] = standsIn[parent]
		}
		if standsIn[node] {
			fullDetail.Nodes[node] = scene.NewNode("")
		}
	}
	return fullDetail, owners
}

// compareReplaced checks that no new stand-in takes the place of something that a game relies on.
func (c *comparison) compareReplaced() {
	if len(c.gainedOwners) == 0 {
		return
	}
	v := c.output
	replaced := make([]bool, len(v.Nodes))
	for _, owner := range c.gainedOwners {
		replaced[owner] = true
	}
	for _, node := range v.tree.Order {
		if parent := v.tree.Parents[node]; parent != scene.None && replaced[parent] {
			replaced[node] = true
		}
		partner := v.partners[node]
		if replaced[node] && partner != scene.None && (v.drawsAnything(node) || attachment(&v.Nodes[node]) != "") {
			c.differ(c.source.describe(partner), "node", "gives way to a stand-in from afar, although it is %s",
				c.source.whyKept(partner))
		}
	}
}
