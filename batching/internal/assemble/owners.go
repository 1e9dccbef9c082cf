package assemble

import (
	"fmt"

	"github.com/scenebatch/scenebatch/batching/internal/classify"
	"github.com/scenebatch/scenebatch/batching/internal/plan"
	"github.com/scenebatch/scenebatch/internal/detail"
	"github.com/scenebatch/scenebatch/internal/marks"
	"github.com/scenebatch/scenebatch/scene"
)

// addOwners adds an empty group for each owner.
func (a *assembler) addOwners(owners []*plan.Owner) {
	for _, o := range owners {
		a.owners[o] = a.addGroup(a.namer.name("tile", ""), o.Class)
		a.attach(a.owners[o], o.Class, o.Parent)
	}
}

func (a *assembler) addGroup(name string, c *classify.Class) int {
	node := scene.NewNode(name)
	if c.Group != "" {
		node.Extras = marks.WithGroup(node.Extras, c.Group)
	}
	a.out.Nodes = append(a.out.Nodes, node)
	return len(a.out.Nodes) - 1
}

// addStandIns builds the stand-ins of each owner from batches like any other, and records them on it.
func (a *assembler) addStandIns(owners []*plan.Owner) {
	a.IDs = false // they are numbers within the batches of the map, which has only full detail
	var planned []plan.Batch
	for _, o := range owners {
		for _, standIn := range o.StandIns {
			planned = append(planned, standIn.Batches...)
		}
	}
	batches := a.combineAll(planned)
	for _, o := range owners {
		record, placed := detail.Owner{Node: a.owners[o], Box: o.Box}, instanceLists{}
		for k, standIn := range o.StandIns {
			var nodes []int
			for _, b := range batches[:len(standIn.Batches)] {
				b.standsIn = true
				nodes = append(nodes, a.add(b, a.addOwnNode).Node)
				placed.share(&a.out.Nodes[nodes[len(nodes)-1]], b.Pieces)
			}
			batches = batches[len(nodes):]
			top := nodes[0]
			if len(nodes) > 1 {
				top = a.addGroup(fmt.Sprintf("%s_far_%d", a.out.Nodes[record.Node].Name, k), o.Class)
				a.out.Nodes[top].Children = nodes
			}
			record.StandIns = append(record.StandIns, detail.StandIn{Node: top, Error: standIn.Error})
		}
		record.Write(a.out, o.Class.Stretch())
	}
}

// instanceLists holds the instanced nodes among the stand-ins of one owner, by their first object.
// An object is instanced with the same others at every level.
type instanceLists map[*classify.Object]scene.Attributes

// share has a node use the instances of an earlier level, so that they are stored once.
func (l instanceLists) share(node *scene.Node, pieces []classify.Piece) {
	if len(node.Instances) == 0 {
		return
	}
	if l[pieces[0].Object] == nil {
		l[pieces[0].Object] = node.Instances
	}
	node.Instances = l[pieces[0].Object]
}
