package simplify

import (
	"math"

	"github.com/scenebatch/scenebatch/aabb"
	"github.com/scenebatch/scenebatch/internal/geometry"
	"github.com/scenebatch/scenebatch/internal/vec"
	"github.com/scenebatch/scenebatch/vertexfmt"
)

// findPoints numbers the distinct positions by the cells of a grid in Morton order, and returns each vertex's number.
func (t *topology) findPoints(xyz []float32) []uint32 {
	bounds := aabb.Of(xyz)
	_, exponent := math.Frexp(max(bounds.Extent(), 0))
	t.scale = math.Ldexp(1, -exponent) // a power of two rounds nothing
	at := func(vertex int) vec.F64 { return vec.Widen((*[3]float32)(xyz[3*vertex:])) }
	if len(xyz) == 0 {
		return nil
	}

	keys := make([]float32, len(xyz))
	for i, x := range xyz {
		keys[i] = x + 0 // makes 0 of −0, which the two halves of a mirrored mesh differ in
	}
	firsts, _ := new(geometry.Scratch).FirstEqual(vertexfmt.FloatArray(keys, 3))
	bits := min(int(math.Log2(float64(len(firsts))))/3, 6)
	low := vec.New(bounds.Min[0], bounds.Min[1], bounds.Min[2]).F64()
	pointOf, starts := make([]uint32, len(firsts)), make([]uint32, 1<<(3*bits)+1)
	for vertex, first := range firsts {
		if first == uint32(vertex) {
			cell := at(vertex).Sub(low).Scale(t.scale * float64(int(1)<<bits))
			pointOf[vertex] = spread[int(cell.X)] | spread[int(cell.Y)]<<1 | spread[int(cell.Z)]<<2
			starts[pointOf[vertex]+1]++
		}
	}
	for cell := 1; cell < len(starts); cell++ {
		starts[cell] += starts[cell-1]
	}
	count := starts[len(starts)-1]
	t.positions, t.firstVertex = make([]vec.F32, count), make([]uint32, count)
	for vertex, first := range firsts {
		if first != uint32(vertex) {
			pointOf[vertex] = pointOf[first]
			continue
		}
		cell := pointOf[vertex]
		p := starts[cell]
		starts[cell]++
		pointOf[vertex], t.firstVertex[p], t.positions[p] = p, first, at(vertex).Scale(t.scale).F32()
	}
	return pointOf
}

// spread puts two zeros between the six bits of its index.
var spread = func() (table [64]uint32) {
	for i := range table {
		for bit := range 6 {
			table[i] |= uint32(i) >> bit & 1 << (3 * bit)
		}
	}
	return table
}()
