package meshopt

import (
	"encoding/binary"
	"slices"
)

// triangleEncoder finds edges and vertices in the FIFOs without searching: a
// hash table says in which slot of the ring each was put, and the ring says
// whether it is still there. A collision only costs a longer code.
type triangleEncoder struct {
	history
	edgeSlots   [1 << 13]uint8
	vertexSlots [1 << 10]uint8

	// The table is filled as pairs turn up. Its first entry is the pair of two
	// next vertices, which in the data would mean a restart.
	table   [tableSize]byte
	entries byte
	codes   [256]byte // of each pair in the table, else 0

	out []byte
}

func appendTriangles[I index](dst []byte, indices []I) []byte {
	count := len(indices) / 3
	dst = append(dst, trianglesV1)
	codesAt := len(dst)
	e := triangleEncoder{out: slices.Grow(dst, count)[:codesAt+count], entries: 1}
	e.codes[pairRestart] = codeTable
	for t := range count {
		corners := indices[3*t : 3*t+3]
		code := e.triangle(uint32(corners[0]), uint32(corners[1]), uint32(corners[2]))
		e.out[codesAt+t] = code
	}
	return append(e.out, e.table[:]...)
}

// triangle writes a triangle's extra data and returns its code.
func (e *triangleEncoder) triangle(a, b, c uint32) (code byte) {
	const maxAge = codeTable>>4 - 1
	if a == 0 && b == 1 && c == 2 && e.next > 0 {
		return e.restart()
	}
	ab, bc, ca := e.edgeAge(edgeOf(a, b)), e.edgeAge(edgeOf(b, c)), e.edgeAge(edgeOf(c, a))
	if age := min(ab, bc, ca); age <= maxAge {
		a, b, c = rotate(a, b, c, bc == age, ca == age)
		code = byte(age)<<4 | e.withEdge(c)
	} else {
		a, b, c = rotate(a, b, c, b == e.next, c == e.next)
		code = e.withoutEdge(a, b, c)
		e.pushEdge(edgeOf(b, a))
	}
	e.pushEdge(edgeOf(c, b))
	e.pushEdge(edgeOf(a, c))
	return code
}

// restart encodes the first triangle of another mesh in the same stream. It
// forgets the last mesh, whose edges would match by chance and hold next back.
func (e *triangleEncoder) restart() (code byte) {
	e.history = history{last: e.last}
	e.triangle(0, 1, 2)
	e.out = append(e.out, pairRestart)
	return codeNext
}

// rotate starts a triangle at another corner, which keeps its winding.
func rotate(a, b, c uint32, atB, atC bool) (_, _, _ uint32) {
	if atB {
		return b, c, a
	}
	if atC {
		return c, a, b
	}
	return a, b, c
}

func (e *triangleEncoder) withEdge(c uint32) (corner byte) {
	if c == e.next {
		e.next++
		e.pushVertex(c)
		return cornerNext
	}
	if age := e.vertexAge(c); age > 0 && age < cornerBefore {
		return byte(age)
	}
	switch c {
	case e.last - 1:
		corner, e.last = cornerBefore, c
	case e.last + 1:
		corner, e.last = cornerAfter, c
	default:
		corner = cornerExplicit
		e.explicit(c)
	}
	e.pushVertex(c)
	return corner
}

// withoutEdge encodes a triangle in which a is the next vertex, if any is.
func (e *triangleEncoder) withoutEdge(a, b, c uint32) (code byte) {
	code = codeExplicit
	if a == e.next {
		code = codeNext
		e.next++
	}
	second := e.corner(b)
	third := e.corner(c)
	pair := second<<4 | third
	if code == codeNext && second != cornerExplicit && third != cornerExplicit {
		code = e.codeOf(pair)
	}
	if code >= codeNext {
		e.out = append(e.out, pair)
	}
	if code == codeExplicit {
		e.explicit(a)
	}
	e.pushVertex(a)
	e.finishCorner(b, second)
	e.finishCorner(c, third)
	return code
}

// corner returns the half of a pair that names a vertex.
func (e *triangleEncoder) corner(vertex uint32) byte {
	if vertex == e.next {
		e.next++
		return cornerNext
	}
	return byte(min(e.vertexAge(vertex)+1, cornerExplicit))
}

func (e *triangleEncoder) finishCorner(vertex uint32, corner byte) {
	if corner == cornerExplicit {
		e.explicit(vertex)
	}
	if !isRecent(corner) {
		e.pushVertex(vertex)
	}
}

// codeOf returns the code of a pair in the table, or codeNext if there is no room for it.
func (e *triangleEncoder) codeOf(pair byte) byte {
	if e.codes[pair] == 0 {
		if codeTable+e.entries == codeNext {
			return codeNext
		}
		e.table[e.entries], e.codes[pair] = pair, codeTable+e.entries
		e.entries++
	}
	return e.codes[pair]
}

func (e *triangleEncoder) explicit(vertex uint32) {
	e.out = binary.AppendUvarint(e.out, uint64(zigzag(vertex-e.last)))
	e.last = vertex
}

func (e *triangleEncoder) edgeSlot(of edge) *uint8 {
	return &e.edgeSlots[of*0x9e3779b97f4a7c15>>(64-13)]
}

func (e *triangleEncoder) vertexSlot(of uint32) *uint8 {
	return &e.vertexSlots[of%uint32(len(e.vertexSlots))]
}

func (e *triangleEncoder) pushEdge(pushed edge) {
	*e.edgeSlot(pushed) = uint8(e.edges.pushed)
	e.edges.push(pushed)
}

func (e *triangleEncoder) pushVertex(pushed uint32) {
	*e.vertexSlot(pushed) = uint8(e.vertices.pushed)
	e.vertices.push(pushed)
}

func (e *triangleEncoder) edgeAge(of edge) uint { return e.edges.age(of, *e.edgeSlot(of)) }

func (e *triangleEncoder) vertexAge(of uint32) uint { return e.vertices.age(of, *e.vertexSlot(of)) }

// age returns how many values were pushed after the one in slot if that is
// value, and otherwise fifoSize.
func (f *fifo[T]) age(value T, slot uint8) uint {
	age := (f.pushed - 1 - uint(slot)) % fifoSize
	if f.ring[slot%fifoSize] != value || age >= f.pushed {
		return fifoSize
	}
	return age
}
