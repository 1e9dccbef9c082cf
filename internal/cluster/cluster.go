// Package cluster divides things that could share a draw into the groups that
// cost least per frame. It sees boxes and counts, never glTF. Equal input gives
// equal groups on any number of CPUs.
//
// A group costs the probability that its box is in view, times the cost of a draw
// plus its triangles. Groups are first found from the top down, and then
// improved by moving items between neighbours.
package cluster

import (
	"math"

	"github.com/scenebatch/scenebatch/aabb"
)

// Item is an object, or a part of one, that goes into one group whole.
type Item struct {
	Box       aabb.Box
	Triangles float64
	Vertices  int
}

// Add makes a the sum of itself and b.
func (a *Item) Add(b *Item) {
	a.Box.Add(&b.Box)
	a.Triangles += b.Triangles
	a.Vertices += b.Vertices
}

// Nothing returns the sum of no items.
func Nothing() Item { return Item{Box: aabb.Empty()} }

// Model says what a group costs and how large it may be. An item that is too
// large by itself becomes a group of its own.
type Model struct {
	DrawCost           float64                    // in triangles
	VisibleProbability func(box aabb.Box) float64 // of being in view
	MaxVertices        int
	Fits               func(box aabb.Box) bool // nil for no limit
	// Cancelled, if set, ends a search early when it is true. The groups are then of no use.
	Cancelled func() bool
}

// IsCancelled asks Cancelled, if there is one.
func (m *Model) IsCancelled() bool { return m.Cancelled != nil && m.Cancelled() }

// Group is items that are drawn together.
type Group struct {
	Item               // their sum
	Members            []int32
	VisibleProbability float64
}

// Cost returns what g adds to the mean frame.
func (m *Model) Cost(g *Group) float64 { return g.VisibleProbability * (m.DrawCost + g.Triangles) }

// WorthSplitting reports whether so many triangles could repay a second draw.
// Fewer are divided only where a limit demands it, however far apart they lie.
func (m *Model) WorthSplitting(triangles float64) bool { return triangles*8 >= m.DrawCost }

// Allows reports whether a sum of items is within the limits of one group.
func (m *Model) Allows(sum *Item) bool {
	return sum.Vertices <= m.MaxVertices && (m.Fits == nil || m.Fits(sum.Box))
}

// estimate is Cost for a sum that may still need several draws.
func (m *Model) estimate(sum *Item, probability float64) float64 {
	draws := max(math.Ceil(float64(sum.Vertices)/float64(m.MaxVertices)), 1)
	return probability * (draws*m.DrawCost + sum.Triangles)
}

type planner struct {
	Model
	items []Item
}

// Split returns groups that hold every item once.
func Split(items []Item, model Model) []Group {
	p, groups := divide(items, model)
	return p.refine(groups)
}

// Sketch is a quicker [Split], whose groups cost a few percent more.
func Sketch(items []Item, model Model) []Group {
	_, groups := divide(items, model)
	return groups
}

func divide(items []Item, model Model) (*planner, []Group) {
	p := &planner{Model: model, items: items}
	if len(items) == 0 {
		return p, nil
	}
	all := Whole(items, model)
	if !p.WorthSplitting(all.Triangles) {
		if p.Allows(&all.Item) {
			return p, []Group{all}
		}
		// Only the number of draws matters now, and compactness breaks ties.
		p.VisibleProbability = func(box aabb.Box) float64 { return 1 + model.VisibleProbability(box)/1024 }
		all.VisibleProbability = p.VisibleProbability(all.Box)
	}
	groups, _ := p.descend(nil, all)
	return p, groups
}

func (p *planner) sum(members []int32) Item {
	sum := Nothing()
	for _, i := range members {
		sum.Add(&p.items[i])
	}
	return sum
}

func (p *planner) group(members []int32) Group {
	g := Group{Item: p.sum(members), Members: members}
	if len(members) > 0 {
		g.VisibleProbability = p.VisibleProbability(g.Box)
	}
	return g
}
