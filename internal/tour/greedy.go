package tour

import (
	"math"
	"slices"
)

// fragments is a set of paths that grows into one.
type fragments struct {
	links    [][2]int32 // of each stop, filled from the front; -1 is none
	otherEnd []int32    // of the path that a stop ends
	count    int
}

// joinGreedily returns a path through all stops, made by taking each edge, from
// the shortest on, that joins the ends of two paths.
func joinGreedily(stops []stop, near []neighbours) []int32 {
	f := fragments{slices.Repeat([][2]int32{{-1, -1}}, len(stops)), make([]int32, len(stops)), len(stops)}
	ends := slices.Clone(stops)
	for i := range ends {
		ends[i].id, f.otherEnd[i] = int32(i), int32(i)
	}
	for {
		for _, edge := range edgesByLength(near) {
			from, k := edge/neighbourCount, edge%neighbourCount
			f.join(ends[from].id, ends[near[from][k].stop].id)
		}
		ends = slices.DeleteFunc(ends, func(end stop) bool { return !f.isEnd(end.id) })
		if f.count == 1 {
			return f.walk(ends[0].id)
		}
		near = findNeighbours(ends)
	}
}

// edgesByLength returns each edge as its stop × neighbourCount + its place among the neighbours.
func edgesByLength(near []neighbours) []uint32 {
	const considered = 4 // the others are seldom still free
	keys := make([]uint64, 0, considered*len(near))
	for from := range near {
		for k, to := range near[from][:min(considered, len(near)-1)] {
			if listedTwice := int(to.stop) < from && to.distance < near[to.stop][considered-1].distance; !listedTwice {
				keys = append(keys, uint64(math.Float32bits(to.distance))<<32|uint64(from*neighbourCount+k))
			}
		}
	}
	slices.Sort(keys)
	edges := make([]uint32, len(keys))
	for i, key := range keys {
		edges[i] = uint32(key)
	}
	return edges
}

func (f *fragments) isEnd(stop int32) bool { return f.links[stop][1] < 0 }

func (f *fragments) join(a, b int32) {
	if !f.isEnd(a) || !f.isEnd(b) || f.otherEnd[a] == b {
		return
	}
	f.links[a], f.links[b] = [2]int32{b, f.links[a][0]}, [2]int32{a, f.links[b][0]}
	first, last := f.otherEnd[a], f.otherEnd[b]
	f.otherEnd[first], f.otherEnd[last] = last, first
	f.count--
}

func (f *fragments) walk(end int32) []int32 {
	path := make([]int32, 0, len(f.links))
	for previous, at := int32(-1), end; at >= 0; previous, at = at, f.links[at][0]^f.links[at][1]^previous {
		path = append(path, at)
	}
	return path
}
