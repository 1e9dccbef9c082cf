package etc1s

import "math"

// A rank is a cost with an index below it, so that min finds the cheapest without a branch.
type rank int64

const noRank = rank(math.MaxInt64)

func rankOf(cost int32, index int) rank { return rank(cost)<<16 | rank(index) }

func (r rank) index() uint16 { return uint16(r) }

// A selectorIndex finds selectors near a shape. It sorts them into cells, and searches the nearest few of those.
type selectorIndex struct {
	centres []centre // of each selector
	cells   []centre
	members [][]centre // of each cell, side by side for the cache
}

func newSelectorIndex(selectors []selector, bits []uint8) *selectorIndex {
	x := &selectorIndex{centres: make([]centre, len(selectors))}
	shapes := make([]shape, len(selectors))
	for i, s := range selectors {
		shapes[i] = s.shape()
		x.centres[i] = shapes[i].centre()
		x.centres[i].index, x.centres[i].bits = uint16(i), bits[i]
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
			cellOf[i] = x.nearestCells(&l)[0].index()
		})
	}
	x.members = make([][]centre, cellCount)
	for i, cell := range cellOf {
		x.members[cell] = append(x.members[cell], x.centres[i])
	}
	return x
}

// nearestCells returns the two nearest, or the only one and noRank.
func (x *selectorIndex) nearestCells(l *lanes) [2]rank {
	first, second := noRank, noRank
	for cell := range x.cells {
		r := rankOf(x.cells[cell].distance(l), cell)
		second = min(second, max(first, r))
		first = min(first, r)
	}
	return [2]rank{first, second}
}

// search returns a known selector or a better one from the nearest cells, by distance plus a price for each bit.
func (x *selectorIndex) search(l *lanes, known uint16, cellCount int, price int32) uint16 {
	best := cheapest(x.centres[known:][:1], l, price)
	cells := x.nearestCells(l)
	for _, cell := range cells[:min(cellCount, len(x.cells))] {
		best = min(best, cheapest(x.members[cell.index()], l, price))
	}
	return best.index()
}

func cheapest(centres []centre, l *lanes, price int32) rank {
	best := noRank
	for i := range centres {
		c := &centres[i]
		best = min(best, rankOf(c.distance(l)+price*int32(c.bits), int(c.index)))
	}
	return best
}
