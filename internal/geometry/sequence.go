package geometry

import (
	"math"
	"math/bits"
	"slices"

	"github.com/scenebatch/scenebatch/internal/raw"
)

// Signature holds a byte for each component of a vertex: x, y and z, three of
// the normal, then u and v. Components that would be stored alike have equal bytes.
type Signature uint64

// differences counts the components that differ. Each costs a delta coder about a byte.
func (s Signature) differences(other Signature) int {
	const low7 = 0x7f7f7f7f7f7f7f7f
	x := uint64(s ^ other)
	return bits.OnesCount64((x&low7 + low7 | x) &^ low7)
}

// Sequencer orders triangles so that vertices, numbered by first use, differ
// little from one to the next. Its zero value is ready, and keeps its memory.
//
// Hard edges and UV seams cut a mesh into patches that share no vertex, and to
// the vertex cache their order means nothing. So the next patch is one that
// touches the last, and a lone triangle or quad is entered at its best corner.
type Sequencer struct {
	indices    []uint32
	signatures []Signature
	places     []uint32

	patchOf     []uint32 // of each vertex
	keys        []uint32 // the patch of each triangle
	patches     buckets
	done        []bool   // of each patch
	first, next []uint32 // lists of the vertices at each place
	out         []uint32
}

const noVertex = math.MaxUint32

// Order reorders indices. places gives each vertex the number of the first one at its position.
func (q *Sequencer) Order(indices []uint32, signatures []Signature, places []uint32) {
	q.indices, q.signatures, q.places = indices, signatures, places
	patches := q.findPatches()
	if patches == 1 {
		return
	}
	q.listPlaces()
	q.done, q.out = raw.Resize(q.done, patches), raw.Resize(q.out, len(indices))[:0]
	clear(q.done)
	last := indices[0]
	for fallback := uint32(0); len(q.out) < len(indices); {
		best := q.bestNeighbour(last)
		if best.cost == math.MaxInt {
			for q.done[fallback] {
				fallback++
			}
			q.consider(&best, fallback, last)
		}
		last = q.emit(&best)
	}
	copy(indices, q.out)
}

// findPatches groups the triangles that share vertices, keeping their order, and returns the number of groups.
func (q *Sequencer) findPatches() int {
	q.first, q.patchOf = raw.Resize(q.first, len(q.places)), raw.Resize(q.patchOf, len(q.places))
	connected := Forest(q.first).reset()
	for v := range q.patchOf {
		q.patchOf[v] = noVertex
	}
	for t := range slices.Chunk(q.indices, 3) {
		connected.JoinTriangle(t)
	}
	count := 0
	q.keys = raw.Resize(q.keys, len(q.indices)/3)
	for i := range q.keys {
		t := q.indices[3*i:][:3]
		patch := &q.patchOf[connected.Root(t[0])]
		if *patch == noVertex {
			*patch = uint32(count)
			count++
		}
		q.keys[i], q.patchOf[t[0]], q.patchOf[t[1]], q.patchOf[t[2]] = *patch, *patch, *patch, *patch
	}
	q.patches.sort(q.keys, count)
	return count
}

func (q *Sequencer) listPlaces() {
	q.next = raw.Resize(q.next, len(q.places))
	for v := range q.first {
		q.first[v] = noVertex
	}
	for v := len(q.places) - 1; v >= 0; v-- {
		if q.patchOf[v] != noVertex {
			q.next[v], q.first[q.places[v]] = q.first[q.places[v]], uint32(v)
		}
	}
}

// entry is a way into a patch.
type entry struct {
	patch   uint32
	indices [6]uint32 // of a lone triangle or quad; any other patch keeps its order
	length  int
	cost    int // in components that change, beyond those that must
}

// bestNeighbour looks for a patch at the last vertex, and then at those before it.
func (q *Sequencer) bestNeighbour(last uint32) entry {
	const lookBack, maxTries = 48, 4 // bounds on the work for each patch
	best := entry{cost: math.MaxInt}
	at := last
	for i := len(q.out); best.cost == math.MaxInt && i >= max(len(q.out)-lookBack, 1); i-- {
		tries := 0
		for link := &q.first[q.places[at]]; *link != noVertex && tries < maxTries; {
			if v := *link; q.done[q.patchOf[v]] {
				*link = q.next[v]
			} else {
				q.consider(&best, q.patchOf[v], last)
				link = &q.next[v]
				tries++
			}
		}
		at = q.out[i-1]
	}
	return best
}

// consider improves best, if some way into a patch from the vertex last can.
func (q *Sequencer) consider(best *entry, patch, last uint32) {
	triangles, from := q.patches.of(patch), q.signatures[last]
	try := func(detour int, indices ...uint32) {
		if cost := from.differences(q.signatures[indices[0]]) + detour; cost < best.cost {
			best.patch, best.cost = patch, cost
			best.length = copy(best.indices[:], indices)
		}
	}
	step := func(u, v uint32) int { return q.signatures[u].differences(q.signatures[v]) }
	t := q.indices[3*triangles[0]:][:3]
	if len(triangles) == 1 {
		a, b, c := t[0], t[1], t[2]
		ab, bc, ca := step(a, b), step(b, c), step(c, a)
		longest := max(ab, bc, ca) // the best path leaves it out
		try(longest-ca, a, b, c)
		try(longest-ab, b, c, a)
		try(longest-bc, c, a, b)
		return
	}
	if a, b, c, d, ok := quadOf(t, q.indices[3*triangles[1]:]); ok && len(triangles) == 2 {
		ab, bc, cd, da, ac := step(a, b), step(b, c), step(c, d), step(d, a), step(a, c)
		fromA, fromB, fromC, fromD := ab+bc+cd, bc+ac+da, cd+da+ab, da+ac+bc
		least := min(fromA, fromB, fromC)
		try(fromA-least, a, b, c, a, c, d)
		try(fromC-least, c, d, a, c, a, b)
		try(fromB-least, b, c, a, a, c, d)
		try(fromD-least, d, a, c, c, a, b)
	} else {
		try(0, t[0])
	}
}

// quadOf reports whether two triangles are a, b, c and a, c, d.
func quadOf(s, t []uint32) (a, b, c, d uint32, ok bool) {
	a, b, c = s[0], s[1], s[2]
	for range 3 {
		switch [2]uint32{a, c} {
		case [2]uint32{t[0], t[1]}:
			return a, b, c, t[2], true
		case [2]uint32{t[1], t[2]}:
			return a, b, c, t[0], true
		case [2]uint32{t[2], t[0]}:
			return a, b, c, t[1], true
		}
		a, b, c = b, c, a
	}
	return 0, 0, 0, 0, false
}

// emit appends a patch and returns its last vertex.
func (q *Sequencer) emit(e *entry) uint32 {
	q.done[e.patch] = true
	if e.length >= 3 {
		q.out = append(q.out, e.indices[:e.length]...)
	} else {
		for _, t := range q.patches.of(e.patch) {
			q.out = append(q.out, q.indices[3*t:][:3]...)
		}
	}
	return q.out[len(q.out)-1]
}
