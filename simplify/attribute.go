package simplify

import (
	"github.com/scenebatch/scenebatch/internal/raw"
	"github.com/scenebatch/scenebatch/internal/vec"
)

const maxWidth = 4

// attribute is an [Attribute] with three components, of which the last ones may be unused and zero.
type attribute struct {
	values   [][3]float32
	quadrics []vertexQuadric
	width    float32
	weight   float32 // squared
	isUV     bool
}

// vertexQuadric is how far values depart from those that a vertex's original triangles interpolate. For a move by x
// and a change by d that is the sum of weight × (gradient·x + offset − d)² over triangles and components.
type vertexQuadric struct {
	quadric         // the terms without d
	area    float32 // of all triangles for UVs; otherwise the weight of those whose values vary
	// The sums that multiply d.
	gradients matrix
	offsets   vec.F32
}

// newAttributes divides one with four components in two.
func newAttributes(given []Attribute, vertices int) (attributes []attribute) {
	for _, a := range given {
		stride := len(a.Values) / max(vertices, 1)
		width := stride
		if stride == maxWidth {
			width /= 2
		}
		for first := 0; first < stride; first += width {
			attributes = append(attributes, attribute{
				values: threes(a.Values[first:], vertices, width, stride), quadrics: make([]vertexQuadric, vertices),
				width: float32(width), weight: a.Weight * a.Weight, isUV: a.IsUV,
			})
		}
	}
	return attributes
}

func threes(values []float32, count, width, stride int) [][3]float32 {
	if width == 3 {
		return raw.Cast[[3]float32](values)
	}
	padded := make([][3]float32, count)
	for i := range padded {
		copy(padded[i][:width], values[i*stride:])
	}
	return padded
}

func (a *attribute) of(vertex uint32) vec.F32 { return vec.Load(&a.values[vertex]) }

// addTriangle adds to some vertices of a triangle. It takes the gradients of the barycentric coordinates of the
// second and third corner.
func (a *attribute) addTriangle(vertices []uint32, t *triangle, toNext, toPrevious vec.F32, area float32) {
	own := a.of(t.corners[0].vertex)
	next, previous := a.of(t.corners[1].vertex).Sub(own), a.of(t.corners[2].vertex).Sub(own)
	// The change of all components along each axis.
	x := next.Scale(toNext.X).Add(previous.Scale(toPrevious.X))
	y := next.Scale(toNext.Y).Add(previous.Scale(toPrevious.Y))
	z := next.Scale(toNext.Z).Add(previous.Scale(toPrevious.Z))
	steepness, weight := x.LenSqr()+y.LenSqr()+z.LenSqr(), area*a.weight
	switch {
	case a.isUV && steepness < 1e-12: // it reads one texel, wherever it is
		weight = 0
	case a.isUV:
		weight = area * a.width / steepness
	case steepness > 0:
		area = weight
	default:
		area = 0
	}
	gradients := matrix{x.Scale(weight), y.Scale(weight), z.Scale(weight)}
	squares := form{
		xx: gradients.x.Dot(x), yy: gradients.y.Dot(y), zz: gradients.z.Dot(z),
		xy: gradients.x.Dot(y), xz: gradients.x.Dot(z), yz: gradients.y.Dot(z),
	}
	for _, vertex := range vertices {
		q := &a.quadrics[vertex]
		q.form.add(&squares)
		q.gradients.add(&gradients)
		q.weight += weight
		q.area += area
	}
}

// weigh charges each candidate the squared error of moving a vertex there and giving it the successor's values.
func (a *attribute) weigh(vertex uint32, candidates []candidate) {
	q, own := &a.quadrics[vertex], a.of(vertex)
	for i := range candidates {
		c := &candidates[i]
		d := a.of(c.successor).Sub(own)
		departure := q.at(c.offset) - 2*d.Dot(q.gradients.times(c.offset).Add(q.offsets))
		change := q.weight * d.LenSqr()
		if a.isUV {
			c.distance = larger(c.distance, (departure+change)/(q.area+tiny))
			continue
		}
		// Gradients extrapolate without bound, but normals and colours can only differ so much.
		if departure > 2*q.area {
			departure = 2 * q.area
		}
		c.shading += larger(departure+change, 0)
	}
}

// merge does what weigh charges for. The two vertices may be the same.
func (a *attribute) merge(from, to uint32, x vec.F32) {
	q, d := &a.quadrics[from], a.of(to).Sub(a.of(from))
	q.move(x)
	offsets := q.gradients.times(x).Add(q.offsets)
	q.c += q.weight*d.LenSqr() - 2*d.Dot(offsets)
	q.b = q.b.Sub(q.gradients.transposedTimes(d))
	q.offsets = offsets.Sub(d.Scale(q.weight))
	if from == to {
		return
	}
	sum := &a.quadrics[to]
	sum.add(&q.quadric)
	sum.gradients.add(&q.gradients)
	sum.offsets = sum.offsets.Add(q.offsets)
	sum.area += q.area
}

// contrast returns how plainly a step between the values of two vertices shows, squared and from 0 to 1.
func (a *attribute) contrast(u, v uint32) float32 {
	step := a.of(v).Sub(a.of(u)).LenSqr()
	if a.isUV && step > 0 { // the texture may hold anything there
		return 1
	}
	return min(step*a.weight, 1)
}
