package meshlet

// item is a triangle as the k-d tree sees it.
type item struct {
	centre   [3]float32
	triangle uint32
}

type box struct{ min, max [3]float32 }

func boxOf(items []item) box {
	if len(items) == 0 {
		return box{}
	}
	b := box{items[0].centre, items[0].centre}
	for i := range items {
		for axis, x := range &items[i].centre {
			if x < b.min[axis] {
				b.min[axis] = x
			}
			if x > b.max[axis] {
				b.max[axis] = x
			}
		}
	}
	return b
}

// cell is some items and a box around their centres, not always a tight one.
type cell struct {
	items []item
	box
}

// halve cuts a cell of several items across the middle of its longest side.
// Neither half is empty.
func (c cell) halve() (low, high cell, axis int) {
	axis, at := c.middle()
	n := partition(c.items, axis, at)
	if n == 0 || n == len(c.items) {
		c.box = boxOf(c.items)
		axis, at = c.middle()
		n = partition(c.items, axis, at)
		if n == 0 || n == len(c.items) {
			n = len(c.items) / 2 // the centres coincide
		}
	}
	low, high = cell{c.items[:n], c.box}, cell{c.items[n:], c.box}
	low.max[axis], high.min[axis] = at, at
	return low, high, axis
}

func (b *box) middle() (axis int, at float32) {
	for other := 1; other < 3; other++ {
		if b.max[other]-b.min[other] > b.max[axis]-b.min[axis] {
			axis = other
		}
	}
	return axis, b.min[axis]/2 + b.max[axis]/2
}

// partition moves the items below a plane to the front and counts them. It always
// swaps, which costs less than a branch that cannot be predicted.
func partition(items []item, axis int, at float32) (below int) {
	for i := range items {
		step := 0
		if items[i].centre[axis] < at {
			step = 1
		}
		items[i], items[below] = items[below], items[i]
		below += step
	}
	return below
}

// appendRegions appends cells of at most regionSize items.
func appendRegions(regions []cell, items []item, b box) []cell {
	if len(items) <= regionSize {
		return append(regions, cell{items, b})
	}
	low, high, _ := cell{items, b}.halve()
	return appendRegions(appendRegions(regions, low.items, low.box), high.items, high.box)
}

// node is a node of a k-d tree in which the low child follows its parent.
type node struct {
	first, end uint32 // of the items
	high       uint32 // the other child, or 0 in a leaf
	at         float32
	axis       uint8
	exhausted  bool // known to hold no free triangle
}

const leafSize = 32

// appendTree sorts the items of c, which start at first, into a k-d tree.
func appendTree(nodes []node, c cell, first uint32) []node {
	self := len(nodes)
	nodes = append(nodes, node{first: first, end: first + uint32(len(c.items))})
	if len(c.items) <= leafSize {
		return nodes
	}
	low, high, axis := c.halve()
	nodes = appendTree(nodes, low, first)
	n := &nodes[self]
	n.high, n.at, n.axis = uint32(len(nodes)), low.max[axis], uint8(axis)
	return appendTree(nodes, high, first+uint32(len(low.items)))
}
