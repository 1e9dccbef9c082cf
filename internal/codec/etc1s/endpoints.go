package etc1s

import (
	"cmp"
	"math"
	"slices"
)

const (
	maxEndpoints = 4096

	// endpointEntryBits is what an entry must be worth. Besides its own bits, it makes neighbours agree less often.
	endpointEntryBits = 90
)

// A point is an endpoint in a space where squared distance is about the error of one block that takes another.
type point [4]int32

func (e endpoint) point() point {
	var mean [3]int32 // four times
	shades := e.shades()
	for _, shade := range shades {
		for c := range mean {
			mean[c] += int32(shade[c])
		}
	}
	r, g, b := mean[0], mean[1], mean[2]
	spread := modifiers[e.intensity][3]
	// Brightness and contrast count for less than hue, since selectors make up for part of them.
	orange, purple, luma := r-b, r-2*g+b, r+g+b
	return point{orange * 181 / 256, purple * 105 / 256, luma / 2, spread * 5 / 2}
}

func (p *point) distance(q *point) int32 {
	a, b, c, d := p[0]-q[0], p[1]-q[1], p[2]-q[2], p[3]-q[3]
	return a*a + b*b + c*c + d*d
}

func pointsOf(endpoints []endpoint) []point {
	points := make([]point, len(endpoints))
	for i, e := range endpoints {
		points[i] = e.point()
	}
	return points
}

func (p *point) nearest(points []point) (index int, distance int32) {
	distance = math.MaxInt32
	for i := range points {
		d := p.distance(&points[i])
		if d < distance {
			index, distance = i, d
		}
	}
	return index, distance
}

func (e endpoint) key() int {
	return int(e.intensity)<<15 | int(e.color[0])<<10 | int(e.color[1])<<5 | int(e.color[2])
}

// clusterEndpoints makes the first codebook from the endpoints that the blocks would like. From the most
// common down, one enters if that saves its blocks more error than its bits are worth.
func (e *encoder) clusterEndpoints(wanted []endpoint) {
	counts := make([]int32, 1<<18)
	var distinct []endpoint
	for _, own := range wanted {
		if counts[own.key()] == 0 {
			distinct = append(distinct, own)
		}
		counts[own.key()]++
	}
	slices.SortFunc(distinct, func(a, b endpoint) int {
		return cmp.Or(cmp.Compare(counts[b.key()], counts[a.key()]), a.key()-b.key())
	})
	candidates := pointsOf(distinct)
	var points []point
	for price := int64(e.lambda) * endpointEntryBits; ; price *= 3 {
		e.endpoints, points = nil, nil
		for i := 0; i < len(distinct) && len(points) <= maxEndpoints; i++ {
			_, distance := candidates[i].nearest(points)
			if int64(distance)*int64(counts[distinct[i].key()]) > price {
				e.endpoints = append(e.endpoints, distinct[i])
				points = append(points, candidates[i])
			}
		}
		if len(points) <= maxEndpoints {
			break
		}
	}
	indices := counts // which are no longer needed
	each(len(distinct), 256, func(i int) {
		index, _ := candidates[i].nearest(points)
		indices[distinct[i].key()] = int32(index)
	})
	for i, own := range wanted {
		e.blocks[i].endpoint = uint16(indices[own.key()])
	}
	e.palettes = palettesOf(e.endpoints)
}

func palettesOf(endpoints []endpoint) []palette {
	palettes := make([]palette, len(endpoints))
	for i, e := range endpoints {
		palettes[i] = e.palette()
	}
	return palettes
}

// refitEndpoints moves each endpoint to where it suits its blocks best, and drops those that are unused or equal.
func (e *encoder) refitEndpoints() {
	users := group(len(e.endpoints), len(e.blocks), func(i int) uint16 { return e.blocks[i].endpoint })
	each(len(users), 8, func(index int) {
		var sum totals
		var t target
		var y tally
		for _, i := range users[index] {
			t.set(&e.texels[i])
			y.set(&t, e.selectors[e.blocks[i].selector])
			sum.add(&y)
		}
		e.endpoints[index] = sum.bestEndpoint(0, len(modifiers))
	})
	e.endpoints = compact(e.endpoints, users, func(i int32, index uint16) { e.blocks[i].endpoint = index })
	e.orderEndpoints()
	e.palettes = palettesOf(e.endpoints)
}

// orderEndpoints makes the steps between the indices of neighbouring blocks short. It grows a chain at both ends,
// each time by the endpoint that is most often next to the latest ones there.
func (e *encoder) orderEndpoints() {
	var steps [][2]uint16
	for _, s := range e.slices {
		blocks := s.of(e.blocks)
		for y := range s.down {
			for x := 1; x < s.across; x++ {
				if s.predict(e.blocks, x, y) == fromDelta {
					from, to := blocks[y*s.across+x-1].endpoint, blocks[y*s.across+x].endpoint
					steps = append(steps, [2]uint16{from, to}, [2]uint16{to, from})
				}
			}
		}
	}
	stepsFrom := group(len(e.endpoints), len(steps), func(i int) uint16 { return steps[i][0] })
	remaining := make([]uint16, len(e.endpoints))
	for i := range remaining {
		remaining[i] = uint16(i)
	}
	slices.SortStableFunc(remaining, func(a, b uint16) int { return len(stepsFrom[b]) - len(stepsFrom[a]) })

	var chains [2][]uint16
	pulls := make([][2]int64, len(e.endpoints))
	for at, end := 0, 0; len(remaining) > 0; {
		next := remaining[at]
		remaining = slices.Delete(remaining, at, at+1)
		chains[end] = append(chains[end], next)
		for _, i := range stepsFrom[next] {
			pull := &pulls[steps[i][1]]
			pull[end] += 1 << 16
			if len(chains[0])+len(chains[1]) == 1 {
				pull[1] = pull[0]
			}
		}
		grown, strongest := end, int64(-1)
		for i, index := range remaining {
			pull := &pulls[index]
			pull[grown] -= pull[grown] >> 4
			for side, strength := range pull {
				if strength > strongest {
					strongest, at, end = strength, i, side
				}
			}
		}
	}
	slices.Reverse(chains[1])
	ordered, indices := make([]endpoint, len(e.endpoints)), make([]uint16, len(e.endpoints))
	for index, old := range slices.Concat(chains[1], chains[0]) {
		ordered[index], indices[old] = e.endpoints[old], uint16(index)
	}
	e.endpoints = ordered
	for i := range e.blocks {
		e.blocks[i].endpoint = indices[e.blocks[i].endpoint]
	}
}

const similarCount = 12

// similarEndpoints lists the nearest others for each endpoint. Where there are too few, index 0 fills the list.
func similarEndpoints(endpoints []endpoint) [][similarCount]uint16 {
	points := pointsOf(endpoints)
	similar := make([][similarCount]uint16, len(points))
	each(len(points), 64, func(i int) {
		nearest := slices.Repeat([]rank{noRank}, similarCount)
		for j := range points {
			r := rankOf(points[i].distance(&points[j]), j)
			if r < nearest[similarCount-1] && j != i {
				at, _ := slices.BinarySearch(nearest, r)
				nearest = slices.Insert(nearest[:similarCount-1], at, r)
			}
		}
		for k, r := range nearest[:min(similarCount, len(points)-1)] {
			similar[i][k] = r.index()
		}
	})
	return similar
}
