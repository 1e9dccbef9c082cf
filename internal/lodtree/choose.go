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

// HasStandIns reports whether any of its cells has one.
func (c *Choice) HasStandIns() bool {
	return slices.ContainsFunc(c.Cells, func(cell Cell) bool { return cell.StandIns != nil })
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

// offer is a stand-in to decide for. Its total lacks only its cost times the exposure at the reach.
type offer struct {
	decision
	cost float32
}

type chooser struct {
	*Tree
	price  float32
	offers []offer // of the node in hand
	best   [][Levels + 1]decision
	Choice
}

// Choose returns the best choice if a byte costs as much as a number of triangles in every frame.
func (t *Tree) Choose(price float64) Choice {
	c := &chooser{Tree: t, price: float32(price), best: make([][Levels + 1]decision, len(t.nodes))}
	for i := range slices.Backward(t.nodes) {
		c.offers = c.offers[:0]
		for reach := 1; reach <= Levels; reach++ {
			c.best[i][reach] = c.decide(i, reach)
			if reach < Levels {
				c.offer(i, reach)
			}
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
		total := c.totalBelow(n.low, reach) + c.totalBelow(n.high, reach)
		if total < best.total || len(n.forms[0]) == 0 {
			best = decision{total: total, descends: true}
		}
	}
	for _, o := range c.offers {
		if total := o.total + n.exposure[reach]*o.cost; total < best.total {
			best = decision{total: total, level: o.level, form: o.form}
		}
	}
	return best
}

// offer lists the stand-ins of a level for the reaches beyond it, once the best for nearer views is known.
func (c *chooser) offer(i, level int) {
	n, nearer := &c.nodes[i], &c.best[i][level]
	for k, f := range n.forms[level] {
		cost, bytes := c.standIn(n, level, k, nearer, 0)
		o := offer{decision{total: nearer.total + cost + c.price*bytes, level: uint8(level), form: uint8(k)}, f.cost}
		// Totals are linear in the exposure, so an offer that loses at both ends of its range loses all along.
		if first, last := n.exposure[level+1], n.exposure[Levels]; !c.isBeaten(&o, first, last) {
			c.offers = slices.DeleteFunc(c.offers, func(other offer) bool { return o.beats(&other, first, last) })
			c.offers = append(c.offers, o)
		}
	}
}

func (c *chooser) isBeaten(o *offer, first, last float32) bool {
	for i := range c.offers {
		if c.offers[i].beats(o, first, last) {
			return true
		}
	}
	return false
}

// beats reports whether o is no worse than another at two exposures.
func (o *offer) beats(other *offer, first, last float32) bool {
	total, cost := o.total-other.total, o.cost-other.cost
	return total+first*cost <= 0 && total+last*cost <= 0
}

// standIn returns what one adds, given the decision for nearer views and the exposure at its reach.
func (c *chooser) standIn(n *node, level, form int, nearer *decision, exposure float32) (cost, bytes float32) {
	const upkeep = 1.0 / 256 // of a draw: the game tests and walks past it even when it is not drawn
	f := &n.forms[level][form]
	bytes = f.bytes + float32(c.NodeBytes)
	if nearer.level != 0 {
		bytes -= min(f.instanceBytes, n.forms[nearer.level][nearer.form].instanceBytes)
	}
	return (exposure-n.exposure[level])*f.cost + upkeep*float32(c.DrawCost), bytes
}

func (c *chooser) totalBelow(child, reach int) float32 {
	own := c.nodes[child].reaches[reach]
	lower := int(own)
	near, far := c.best[child][lower].total, c.best[child][min(lower+1, Levels)].total
	return near + (own-float32(lower))*(far-near)
}

// collect adds the cells of a node and of those below it. The reach keeps its fraction, since it grows by less than
// half a level from one node to the next.
func (c *chooser) collect(i int, reach float32, above int) {
	n, cell := &c.nodes[i], Cell{Above: above}
	d := c.best[i][int(reach+0.5)]
	for ; d.level != 0; d = c.best[i][d.level] {
		level := int(d.level)
		c.add(c.standIn(n, level, int(d.form), &c.best[i][level], n.exposure.at(reach)))
		cell.StandIns = slices.Insert(cell.StandIns, 0, Tier{level, n.forms[level][d.form].thrift})
		reach = float32(level)
	}
	if !d.descends {
		f := &n.forms[0][d.form]
		c.add(n.exposure.at(reach)*f.cost, f.bytes)
		cell.Members, cell.Full = n.members, Tier{Thrift: f.thrift}
		c.Cells = append(c.Cells, cell)
		return
	}
	if cell.StandIns != nil {
		above = len(c.Cells)
		c.Cells = append(c.Cells, cell)
	}
	for _, child := range [...]int{n.low, n.high} {
		c.collect(child, c.nodes[child].reaches.at(reach), above)
	}
}

func (c *chooser) add(cost, bytes float32) {
	c.Cost += float64(cost)
	c.Bytes += float64(bytes)
}
