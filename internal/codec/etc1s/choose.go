package etc1s

import (
	"context"
	"math"
	"slices"

	"github.com/scenebatch/scenebatch/internal/codec/huffman"
	"github.com/scenebatch/scenebatch/internal/parallel"
)

// stripRows is the height in blocks of the strips that choose side by side. Each sees nothing of the others.
const stripRows = 16

func (e *encoder) strips() (strips []slice) {
	for _, s := range e.slices {
		for y := 0; y < s.down; y += stripRows {
			strips = append(strips, slice{s.first + y*s.across, s.across, min(stripRows, s.down-y)})
		}
	}
	return strips
}

// prices are the bits that symbols are expected to take.
type prices struct{ deltas, selectors, places []uint8 }

// guessPrices serves before any block has a selector.
func (e *encoder) guessPrices() prices {
	return prices{
		deltas:    slices.Repeat([]uint8{7}, len(e.endpoints)),
		selectors: slices.Repeat([]uint8{11}, len(e.selectors)),
		places:    slices.Repeat([]uint8{7}, historySize),
	}
}

// measurePrices returns the bits that symbols take with the present choices. Unused ones are dear but possible.
func (e *encoder) measurePrices() prices {
	_, counts := e.tokenize(e.strips())
	lengths := func(code int) []uint8 {
		for symbol, count := range counts[code] {
			counts[code][symbol] = 2*count + 1
		}
		return huffman.Lengths(counts[code], huffman.MaxLength)
	}
	selectors := lengths(selectorCode)
	places := selectors[len(e.selectors):][:historySize]
	places[0] = min(places[0], selectors[len(selectors)-1]/minRun+1)
	return prices{lengths(deltaCode), selectors[:len(e.selectors)], places}
}

// An effort says how widely blocks search.
type effort struct {
	cells  int  // of the index of selectors: 1 or 2
	rivals bool // whether the endpoints of neighbours get a search for selectors too
}

var (
	rough    = effort{cells: 1}
	thorough = effort{cells: 2, rivals: true}
)

// A chooser gives blocks the endpoint and selector with the lowest cost: squared error plus lambda for each bit.
type chooser struct {
	*encoder
	prices
	effort
	rulers  []ruler
	similar [][similarCount]uint16
	index   *selectorIndex

	// Each strip has its own copy of the rest.
	history    history
	target     target
	neighbours [fromDelta]int32 // their endpoints, or -1
	last       uint16           // the endpoint that a delta starts from
}

func (e *encoder) choose(ctx context.Context, p prices, how effort) error {
	shared := chooser{
		encoder: e, prices: p, effort: how, rulers: rulersOf(e.palettes),
		similar: similarEndpoints(e.endpoints), index: newSelectorIndex(e.selectors, p.selectors),
	}
	strips := e.strips()
	return parallel.For(ctx, len(strips), func(i int) error {
		c := shared
		c.chooseStrip(strips[i])
		return nil
	})
}

func (c *chooser) chooseStrip(s slice) {
	c.history = newHistory(historySize)
	blocks, source := s.of(c.blocks), c.texels[s.first:]
	for i := range blocks {
		x := i % s.across
		c.neighbours = [...]int32{-1, -1, -1}
		if x > 0 {
			c.neighbours[fromLeft] = int32(c.last)
		}
		if i >= s.across {
			c.neighbours[fromAbove] = int32(blocks[i-s.across].endpoint)
		}
		if i >= s.across && x > 0 {
			c.neighbours[fromAboveLeft] = int32(blocks[i-s.across-1].endpoint)
		}
		if i > 0 && source[i] == source[i-1] {
			blocks[i] = blocks[i-1]
		} else {
			c.target.set(&source[i])
			blocks[i] = c.chooseBlock(blocks[i])
		}
		c.history.record(blocks[i].selector)
		c.last = blocks[i].endpoint
	}
}

// endpointCost is that of the bits for an endpoint. The shares of the prediction symbol are typical ones.
func (c *chooser) endpointCost(index uint16) int32 {
	switch int32(index) {
	case c.neighbours[fromLeft]:
		return 0
	case c.neighbours[fromAbove]:
		return c.lambda / 2
	case c.neighbours[fromAboveLeft]:
		return c.lambda * 3 / 2
	}
	return c.lambda * int32(c.deltas[c.delta(c.last, index)])
}

// typicalSelectorCost is in bits: those of a selector, and as many again for its error.
const typicalSelectorCost = 18

// A choice is a block with its cost.
type choice struct {
	block
	tally        tally
	selectorCost int32 // of its bits
	cost         int32
}

// searchWithRival searches selectors for a block's endpoint and for the most promising one of its neighbours.
// The one that promises less is passed over if it can hardly win.
func (c *chooser) searchWithRival(best *choice, old block) {
	first, second := old, old
	firstCost, secondCost := c.leastCost(old.endpoint), int32(math.MaxInt32)
	for from, neighbour := range c.neighbours {
		if neighbour >= 0 && neighbour != int32(old.endpoint) && !slices.Contains(c.neighbours[:from], neighbour) {
			cost := c.leastCost(uint16(neighbour))
			if cost < secondCost {
				second.endpoint, secondCost = uint16(neighbour), cost
			}
		}
	}
	if secondCost < firstCost {
		first, second = second, first
		secondCost = firstCost
	}
	c.searchSelectors(best, first)
	if secondCost < best.cost-c.lambda*typicalSelectorCost {
		c.searchSelectors(best, second)
	}
}

// chooseBlock improves on a block. It finds the best selector, and then tries other endpoints with that.
func (c *chooser) chooseBlock(old block) block {
	best := choice{cost: math.MaxInt32}
	if c.rivals {
		c.searchWithRival(&best, old)
	} else {
		c.searchSelectors(&best, old)
	}
	try := func(index uint16) {
		cost := best.tally.error(&c.palettes[index]) + best.selectorCost
		if cost < best.cost && cost+c.endpointCost(index) < best.cost {
			best.endpoint, best.cost = index, cost+c.endpointCost(index)
		}
	}
	for _, index := range &c.similar[best.endpoint] {
		try(index)
	}
	for _, neighbour := range c.neighbours {
		if neighbour >= 0 {
			try(uint16(neighbour))
		}
	}
	return best.block
}

// leastCost is that of an endpoint if any selector could be had for nothing.
func (c *chooser) leastCost(index uint16) int32 {
	p := &c.palettes[index]
	var y tally
	y.set(&c.target, c.target.nearest(&p.lumas))
	return y.error(p) + c.endpointCost(index)
}

// cheapestRecent returns a place in the history.
func (c *chooser) cheapestRecent(l *lanes, price int32) uint16 {
	best, centres, places := noRank, c.index.centres, c.places
	for place, index := range c.history.selectors {
		best = min(best, rankOf(centres[index].distance(l)+price*int32(places[place]), place))
	}
	return best.index()
}

// searchSelectors finds the selectors of the nearest shape for an endpoint, and measures their true error.
func (c *chooser) searchSelectors(best *choice, start block) {
	var levels shape
	r := &c.rulers[start.endpoint]
	r.measure(&levels, &c.target)
	l := levels.lanes()
	price := c.lambda * weightUnit / r.weight

	recent := c.cheapestRecent(&l, price)
	endpointCost := c.endpointCost(start.endpoint)
	try := func(index uint16, bits uint8) {
		var y tally
		y.set(&c.target, c.encoder.selectors[index])
		selectorCost := c.lambda * int32(bits)
		cost := y.error(&c.palettes[start.endpoint]) + selectorCost + endpointCost
		if cost < best.cost {
			*best = choice{block{start.endpoint, index}, y, selectorCost, cost}
		}
	}
	try(c.history.selectors[recent], c.places[recent])

	index := c.index.search(&l, start.selector, c.cells, price)
	try(index, c.prices.selectors[index])
}
