package meshopt

import "errors"

// A triangle stream holds a code for each triangle, then the extra data of
// those that need it, then a table of corner pairs.
//
// A code whose high half is below 15 names a recent edge with it, and the third
// corner with its low half. Any other code starts a triangle that shares no edge, and takes
// a pair of halves for its second and third corner from the table or the data.
const (
	trianglesV1 = 0xe1
	tableSize   = 16

	cornerNext     = 0  // the lowest vertex that has not been used yet
	cornerBefore   = 13 // the last explicit vertex minus one; only beside an edge
	cornerAfter    = 14 // the last explicit vertex plus one; only beside an edge
	cornerExplicit = 15 // a delta from the last explicit vertex, in the data

	codeTable    = 0xf0 // plus an entry of the table; the first corner is next
	codeNext     = 0xfe // the pair is in the data; the first corner is next
	codeExplicit = 0xff // the pair is in the data; the first corner is explicit

	pairRestart = 0 // in the data, it also sets next to zero

	fifoSize = 16
)

var (
	errHistory = errors.New("the compressed data refers to a triangle before the first")
	errTable   = errors.New("the compressed data ends in an invalid table")
)

// fifo remembers the last values that were pushed.
type fifo[T uint32 | edge] struct {
	ring   [fifoSize]T
	pushed uint
}

func (f *fifo[T]) push(value T) {
	f.ring[f.pushed%fifoSize] = value
	f.pushed++
}

// at returns the value that was pushed before age others, if there was one.
func (f *fifo[T]) at(age byte) (value T, ok bool) {
	return f.ring[(f.pushed-1-uint(age))%fifoSize], uint(age) < f.pushed
}

// edge holds a directed edge's first vertex in its low half.
type edge uint64

func edgeOf(from, to uint32) edge { return edge(from) | edge(to)<<32 }

// history is the state that encoder and decoder keep in step.
type history struct {
	edges      fifo[edge]
	vertices   fifo[uint32]
	next, last uint32
}

type triangleDecoder struct {
	history
	reader
}

func decodeTriangles[I index](dst []I, src []byte) error {
	if src[0] != trianglesV1 {
		return errHeader(Triangles, src[0])
	}
	count := len(dst) / 3
	if len(src) < 1+count+tableSize {
		return errShort
	}
	table := (*[tableSize]byte)(src[len(src)-tableSize:])
	for _, pair := range table {
		if pair>>4 == cornerExplicit || pair&15 == cornerExplicit {
			return errTable
		}
	}
	d := triangleDecoder{reader: reader{data: src[1+count : len(src)-tableSize]}}
	for t, code := range src[1 : 1+count] {
		var a, b, c uint32
		if code < codeTable {
			a, b, c = d.withEdge(code)
		} else {
			a, b, c = d.withoutEdge(code, table)
			d.edges.push(edgeOf(b, a))
		}
		d.edges.push(edgeOf(c, b))
		d.edges.push(edgeOf(a, c))
		dst[3*t], dst[3*t+1], dst[3*t+2] = I(a), I(b), I(c)
	}
	return d.close()
}

func (d *triangleDecoder) withEdge(code byte) (a, b, c uint32) {
	shared, ok := d.edges.at(code >> 4)
	if !ok {
		d.fail(errHistory)
	}
	a, b = uint32(shared), uint32(shared>>32)
	switch corner := code & 15; corner {
	case cornerNext, cornerExplicit:
		c = d.corner(corner)
	case cornerBefore:
		d.last--
		c = d.last
	case cornerAfter:
		d.last++
		c = d.last
	default:
		return a, b, d.recentVertex(corner)
	}
	d.vertices.push(c)
	return a, b, c
}

func (d *triangleDecoder) withoutEdge(code byte, table *[tableSize]byte) (a, b, c uint32) {
	first, pair := byte(cornerNext), table[code%tableSize]
	if code >= codeNext {
		pair = d.byte()
		if pair == pairRestart {
			d.next = 0
		}
		if code == codeExplicit {
			first = cornerExplicit
		}
	}
	a, b, c = d.corner(first), d.corner(pair>>4), d.corner(pair&15)
	d.vertices.push(a)
	if !isRecent(pair >> 4) {
		d.vertices.push(b)
	}
	if !isRecent(pair & 15) {
		d.vertices.push(c)
	}
	return a, b, c
}

// isRecent reports whether half of a pair names a vertex in the FIFO.
func isRecent(corner byte) bool { return corner != cornerNext && corner != cornerExplicit }

// corner returns the vertex that half of a pair names.
func (d *triangleDecoder) corner(corner byte) uint32 {
	switch corner {
	case cornerNext:
		d.next++
		return d.next - 1
	case cornerExplicit:
		d.last += unzigzag(d.number())
		return d.last
	default:
		return d.recentVertex(corner - 1)
	}
}

func (d *triangleDecoder) recentVertex(age byte) uint32 {
	vertex, ok := d.vertices.at(age)
	if !ok {
		d.fail(errHistory)
	}
	return vertex
}
