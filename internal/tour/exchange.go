package tour

import "slices"

// maxEdges is the most edges that one exchange replaces. Two make a 2-opt move,
// and three can move a stretch elsewhere, as Or-opt does.
const maxEdges = 5

// breadth is how many neighbours are tried for each new edge of an exchange but the last, which closes the ring.
var breadth = [maxEdges - 1]int{8, 5, 3, 2}

// rounding is the share of the removed length that an exchange must gain, so that none can undo another.
const rounding = 1e-5

// exchanger shortens a round trip.
type exchanger struct {
	stops []stop
	near  []neighbours
	ring  []int32
	place []int32 // of each stop in the ring

	// The exchange being built removes the edges 0–1, 2–3, … between these
	// stops, and adds 1–2, 3–4, … and one from the last back to 0.
	chain [2 * maxEdges]int32

	waiting   []int32 // the stops near which an exchange may be found
	isWaiting []bool
	moved     []int32
}

// shorten exchanges edges of a round trip until it finds no shorter ones.
func shorten(ring []int32, stops []stop, near []neighbours) {
	e := exchanger{
		stops: stops, near: near, ring: ring, place: make([]int32, len(ring)),
		waiting: slices.Clone(ring), isWaiting: slices.Repeat([]bool{true}, len(ring)),
	}
	for i, stop := range ring {
		e.place[stop] = int32(i)
	}
	for len(e.waiting) > 0 && len(ring) > 3 {
		first := e.waiting[0]
		e.waiting = e.waiting[1:]
		e.isWaiting[first] = false
		for _, second := range e.adjacent(first) {
			length := e.distance(first, second)
			e.chain[0], e.chain[1] = first, second
			if e.extend(1, length, length) {
				break
			}
		}
	}
}

func (e *exchanger) distance(a, b int32) float64 { return e.stops[a].distance(&e.stops[b].Point) }

// adjacent returns the stops before and after one.
func (e *exchanger) adjacent(stop int32) [2]int32 {
	before, after := int(e.place[stop])-1, int(e.place[stop])+1
	if before < 0 {
		before = len(e.ring) - 1
	}
	if after == len(e.ring) {
		after = 0
	}
	return [2]int32{e.ring[before], e.ring[after]}
}

// extend adds an edge to a chain that has removed some, and removes another. Any
// exchange that gains has an order in which it gains at every step, so no other is followed.
func (e *exchanger) extend(removed int, removedLength, gain float64) (exchanged bool) {
	last := e.chain[2*removed-1]
	for _, next := range e.near[last][:breadth[removed-1]] {
		left := gain - float64(next.distance)
		if left <= removedLength*rounding {
			break
		}
		around := e.adjacent(next.stop)
		if around[0] == last || around[1] == last {
			continue
		}
		for _, end := range around {
			if e.removes(removed, next.stop, end) {
				continue
			}
			e.chain[2*removed], e.chain[2*removed+1] = next.stop, end
			length := e.distance(next.stop, end)
			open := left + length
			if open-e.distance(end, e.chain[0]) > (removedLength+length)*rounding && e.apply(removed+1) {
				return true
			}
			if removed+1 < maxEdges && e.extend(removed+1, removedLength+length, open) {
				return true
			}
		}
	}
	return false
}

func (e *exchanger) removes(removed int, a, b int32) bool {
	for i, stop := range e.chain[:2*removed] {
		if stop == a && e.chain[i^1] == b {
			return true
		}
	}
	return false
}

// stretches is what removing the chain's edges leaves of the ring. Their ends
// are named by their links: their places in the chain.
type stretches struct {
	across [2 * maxEdges]int // the other end of each end's stretch
	isHead [2 * maxEdges]bool
	kept   int // the tail of the longest, which need not move
}

func (e *exchanger) cut(edges int) (s stretches) {
	type gap struct{ place, tail int }
	var gaps [maxEdges]gap // in the order of the ring
	for k := range edges {
		tail := 2 * k
		if e.adjacent(e.chain[tail])[1] != e.chain[tail+1] {
			tail++
		}
		g, i := gap{int(e.place[e.chain[tail]]), tail}, k
		for ; i > 0 && gaps[i-1].place > g.place; i-- {
			gaps[i] = gaps[i-1]
		}
		gaps[i] = g
	}
	before, longest := gaps[edges-1], 0
	before.place -= len(e.ring)
	for _, g := range gaps[:edges] {
		head := before.tail ^ 1
		s.across[head], s.across[g.tail], s.isHead[head] = g.tail, head, true
		if length := g.place - before.place; length > longest {
			s.kept, longest = g.tail, length
		}
		before = g
	}
	return s
}

// apply makes the exchange of the first edges of the chain, unless that would leave several rings.
func (e *exchanger) apply(edges int) bool {
	s := e.cut(edges)
	joined := func(link int) int { return ((link + 1) ^ 1 + 2*edges - 1) % (2 * edges) } // 1–2, 3–4, …, last–0
	reached := 1
	for link := joined(s.kept); s.across[link] != s.kept; link = joined(s.across[link]) {
		reached++
	}
	if reached < edges {
		return false
	}
	e.moved = e.moved[:0]
	for link := joined(s.kept); s.across[link] != s.kept; link = joined(s.across[link]) {
		if from := len(e.moved); s.isHead[link] {
			e.take(e.chain[link], e.chain[s.across[link]])
		} else {
			e.take(e.chain[s.across[link]], e.chain[link])
			slices.Reverse(e.moved[from:])
		}
	}
	e.putAfter(e.chain[s.kept])
	for _, stop := range e.chain[:2*edges] {
		if !e.isWaiting[stop] {
			e.waiting = append(e.waiting, stop)
			e.isWaiting[stop] = true
		}
	}
	return true
}

// take adds a stretch of the ring to the stops that move.
func (e *exchanger) take(head, tail int32) {
	from, to := e.place[head], e.place[tail]+1
	if from >= to {
		e.moved = append(e.moved, e.ring[from:]...)
		from = 0
	}
	e.moved = append(e.moved, e.ring[from:to]...)
}

func (e *exchanger) putAfter(stop int32) {
	ring, place, at := e.ring, e.place, e.place[stop]
	for _, stop := range e.moved {
		at++
		if int(at) == len(ring) {
			at = 0
		}
		ring[at], place[stop] = stop, at
	}
}
