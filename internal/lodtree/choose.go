package lodtree

import (
	"math"
	"slices"
)

// Choice is the cheapest way to store and draw a tree at one price.
type Choice struct {
	Cells       []Cell  // each after the one above it
	Cost, Bytes float64 // of the mean frame; in the file
}

// Cell is a node of the tree that has stand-ins, draws its items at full detail, or both.
type Cell struct {
	Above    int     // the nearest cell above it, or -1
	StandIns []Tier  // from fine to coarse
	Members  []int32 // nil if cells below it draw them
	Full     Tier    // how it draws its members
}

// Tier is a level, and how it is stored.
type Tier struct {
	Level  int
	Thrift Thrift
}

// A node is drawn only by views that are too near for the stand-ins above it. Its reach is the level that starts
// where those take over, or Levels if there are none. The best for a node at one reach is to draw it whole, to leave
// it to its children, or to add a stand-in of some level and do the best at that level's reach.
type decision struct {
	total    float32 // frame cost plus the price of the bytes
	level    uint8   // of the coarsest stand-in, or 0
	form     uint8   // of that stand-in, or of full detail
	descends bool    // without a stand-in, it is left to the children
}

type chooser struct {
	*Tree
	price    float32
	standIns bool
	best     [][Levels + 1]decision
	Choice
}

// Choose returns the best choice if a byte costs as much as a number of triangles in every frame.
func (t *Tree) Choose(price float64) Choice { return t.choose(price, true) }

// ChooseFullDetail is [Tree.Choose] without stand-ins.
func (t *Tree) ChooseFullDetail(price float64) Choice { return t.choose(price, false) }

func (t *Tree) choose(price float64, standIns bool) Choice {
	c := &chooser{Tree: t, price: float32(price), standIns: standIns, best: make([][Levels + 1]decision, len(t.nodes))}
	for i := range slices.Backward(t.nodes) {
		for reach := 1; reach <= Levels; reach++ {
			c.best[i][reach] = c.decide(i, reach)
		}
	}
	c.collect(0, Levels, -1)
	return c.Choice
}

func (c *chooser) decide(i, reach int) decision {
	n := &c.nodes[i]
	best := decision{total: math.MaxFloat32}
	for k, f := range n.forms[0] {
		if total := n.exposure[reach]*f.cost + c.price*f.bytes; k == 0 || total < best.total {
			best = decision{total: total, form: uint8(k)}
		}
	}
	if n.low != 0 {
		total := c.totalBelow(n, n.low, reach) + c.totalBelow(n, n.high, reach)
		if total < best.total || len(n.forms[0]) == 0 {
			best = decision{total: total, descends: true}
		}
	}
	for level := 1; level < reach && c.standIns; level++ {
		nearer := &c.best[i][level]
		for k := range n.forms[level] {
			cost, bytes := c.standIn(n, level, k, reach, nearer)
			if total := nearer.total + cost + c.price*bytes; total < best.total {
				best = decision{total: total, level: uint8(level), form: uint8(k)}
			}
		}
	}
	return best
}

// standIn returns what one adds, given the decision for nearer views.
func (c *chooser) standIn(n *node, level, form, reach int, nearer *decision) (cost, bytes float32) {
	const upkeep = 1.0 / 256 // of a draw: the game tests and walks past it even when it is not drawn
	f := &n.forms[level][form]
	bytes = f.bytes + float32(c.NodeBytes)
	if nearer.level != 0 {
		bytes -= min(f.instanceBytes, n.forms[nearer.level][nearer.form].instanceBytes)
	}
	return (n.exposure[reach]-n.exposure[level])*f.cost + upkeep*float32(c.DrawCost), bytes
}

// reachBelow returns the reach of a child, which lies between two levels: views are farther from it than from n.
func (c *chooser) reachBelow(n *node, child, reach int) (lower int, fraction float32) {
	if reach == Levels {
		return reach, 0
	}
	distance := c.starts[reach] + max(n.radius-c.nodes[child].radius, 0)
	for reach < Levels-1 && c.starts[reach+1] <= distance {
		reach++
	}
	ratio := distance / c.starts[reach]
	return reach, float32(min(ratio*ratio-1, 1))
}

func (c *chooser) totalBelow(n *node, child, reach int) float32 {
	lower, fraction := c.reachBelow(n, child, reach)
	near, far := c.best[child][lower].total, c.best[child][min(lower+1, Levels)].total
	return near + fraction*(far-near)
}

// collect adds the cells of a node and of those below it.
func (c *chooser) collect(i, reach, above int) {
	n, cell := &c.nodes[i], Cell{Above: above}
	d := c.best[i][reach]
	for ; d.level != 0; d = c.best[i][reach] {
		level := int(d.level)
		c.add(c.standIn(n, level, int(d.form), reach, &c.best[i][level]))
		cell.StandIns = slices.Insert(cell.StandIns, 0, Tier{level, n.forms[level][d.form].thrift})
		reach = level
	}
	if !d.descends {
		f := &n.forms[0][d.form]
		c.add(n.exposure[reach]*f.cost, f.bytes)
		cell.Members, cell.Full = n.members, Tier{Thrift: f.thrift}
		c.Cells = append(c.Cells, cell)
		return
	}
	if cell.StandIns != nil {
		above = len(c.Cells)
		c.Cells = append(c.Cells, cell)
	}
	for _, child := range [...]int{n.low, n.high} {
		lower, fraction := c.reachBelow(n, child, reach)
		c.collect(child, lower+int(fraction+0.5), above)
	}
}

func (c *chooser) add(cost, bytes float32) {
	c.Cost += float64(cost)
	c.Bytes += float64(bytes)
}
