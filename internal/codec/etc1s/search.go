package etc1s

import "math"

// A shortlist keeps the indices with the lowest costs, lowest first.
type shortlist struct {
	costs   [similarCount]int32
	indices [similarCount]uint16
	last    int
	worst   int32
}

func newShortlist(length int) shortlist {
	list := shortlist{last: length - 1, worst: math.MaxInt32}
	for i := range length {
		list.costs[i] = math.MaxInt32
	}
	return list
}

func (l *shortlist) offer(cost int32, index uint16) {
	if cost < l.worst {
		l.insert(cost, index)
	}
}

func (l *shortlist) insert(cost int32, index uint16) {
	at := l.last
	for ; at > 0 && cost < l.costs[at-1]; at-- {
		l.costs[at], l.indices[at] = l.costs[at-1], l.indices[at-1]
	}
	l.costs[at], l.indices[at] = cost, index
	l.worst = l.costs[l.last]
}

// A selectorIndex finds selectors near a shape. It sorts them into cells, and searches the nearest few of those.
type selectorIndex struct {
	centres []centre // of each selector
	cells   []centre
	members [][]int32
	copies  [][]centre // of each cell's members, side by side for the cache
}

func newSelectorIndex(selectors []selector, bits []uint8) *selectorIndex {
	x := &selectorIndex{centres: make([]centre, len(selectors))}
	shapes := make([]shape, len(selectors))
	for i, s := range selectors {
		shapes[i] = s.shape()
		x.centres[i] = shapes[i].centre()
		x.centres[i].bits = int32(bits[i])
	}
	cellCount := 1
	for cellCount*cellCount < len(selectors) {
		cellCount++
	}
	x.cells = make([]centre, cellCount)
	cellOf := make([]uint16, len(selectors))
	for i := range cellOf {
		cellOf[i] = uint16(i * cellCount / len(selectors)) // similar selectors are neighbours in the codebook
	}
	for range 3 {
		means := make([]mean, cellCount)
		for i, cell := range cellOf {
			means[cell].add(&shapes[i], 1)
		}
		for cell := range means {
			middle := means[cell].shape()
			x.cells[cell] = middle.centre()
		}
		each(len(shapes), 512, func(i int) {
			l := shapes[i].lanes()
			cellOf[i] = x.nearestCells(&l, 1).indices[0]
		})
	}
	x.members = group(cellCount, len(selectors), func(i int) uint16 { return cellOf[i] })
	x.copies = make([][]centre, cellCount)
	for cell, members := range x.members {
		for _, i := range members {
			x.copies[cell] = append(x.copies[cell], x.centres[i])
		}
	}
	return x
}

func (x *selectorIndex) nearestCells(l *lanes, count int) shortlist {
	list := newShortlist(count)
	for cell := range x.cells {
		list.offer(x.cells[cell].distance(l), uint16(cell))
	}
	return list
}

// search returns a known selector or a better one from the nearest cells, by distance plus a price for each bit.
func (x *selectorIndex) search(l *lanes, known uint16, cellCount int, price int32) uint16 {
	best, least := known, x.centres[known].distance(l)+price*x.centres[known].bits
	cellCount = min(cellCount, len(x.cells))
	cells := x.nearestCells(l, cellCount)
	for _, cell := range cells.indices[:cellCount] {
		copies := x.copies[cell]
		for i := range copies {
			cost := copies[i].distance(l) + price*copies[i].bits
			if cost < least {
				best, least = uint16(x.members[cell][i]), cost
			}
		}
	}
	return best
}
