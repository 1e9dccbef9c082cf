package simplify

import "github.com/scenebatch/scenebatch/internal/vec"

const maxWidth = 4

// attribute holds, for each vertex, how far values depart from those that its original triangles interpolate. For a
// move by x and a change by d that is the sum of weight × (gradient·x + offset − d)² over triangles and components.
type attribute struct {
	Attribute
	width     int
	quadrics  []vertexQuadric
	gradients []gradient // the sums that multiply d, for each component
}

type vertexQuadric struct {
	quadric         // the terms without d
	area    float32 // of all triangles for UVs; otherwise the weight of those whose values vary
}

type gradient struct {
	vec.F32
	offset float32
}

func newAttribute(a Attribute, vertices int) *attribute {
	return &attribute{
		Attribute: a, width: len(a.Values) / max(vertices, 1),
		quadrics: make([]vertexQuadric, vertices), gradients: make([]gradient, len(a.Values)),
	}
}

func (a *attribute) of(vertex uint32) []float32 { return a.Values[int(vertex)*a.width:][:a.width] }

func (a *attribute) gradientsOf(vertex uint32) []gradient {
	return a.gradients[int(vertex)*a.width:][:a.width]
}

// addTriangle adds to some vertices of a triangle. It takes the gradients of the barycentric coordinates of the
// second and third corner.
func (a *attribute) addTriangle(vertices []uint32, corners *[3]corner, toNext, toPrevious vec.F32, area float32) {
	var slopes [maxWidth]vec.F32
	var steepness float32
	next, previous := a.of(corners[1].vertex), a.of(corners[2].vertex)
	for k, own := range a.of(corners[0].vertex) {
		slope := toNext.Scale(next[k] - own).Add(toPrevious.Scale(previous[k] - own))
		slopes[k] = slope
		steepness += slope.LenSqr()
	}
	weight := area * a.Weight * a.Weight
	switch {
	case a.IsUV && steepness < 1e-12: // it reads one texel, wherever it is
		weight = 0
	case a.IsUV:
		weight = area * float32(a.width) / steepness
	case steepness > 0:
		area = weight
	default:
		area = 0
	}
	var squares form
	for k, slope := range slopes[:a.width] {
		squares.addSquare(slope, weight)
		slopes[k] = slope.Scale(weight)
	}
	for _, vertex := range vertices {
		q, gradients := &a.quadrics[vertex], a.gradientsOf(vertex)
		q.form.add(&squares)
		q.weight += weight
		q.area += area
		for k := range gradients {
			gradients[k].F32 = gradients[k].Add(slopes[k])
		}
	}
}

// weigh charges each candidate the squared error of moving a vertex there and giving it the successor's values.
func (a *attribute) weigh(vertex uint32, candidates []candidate) {
	q, own, gradients := &a.quadrics[vertex], a.of(vertex), a.gradientsOf(vertex)
	for i := range candidates {
		c := &candidates[i]
		x, other := c.offset, a.of(c.successor)
		var change, cross float32
		for k := range gradients {
			g, d := &gradients[k], other[k]-own[k]
			change += d * d
			cross += d * (g.Dot(x) + g.offset)
		}
		departure := q.at(x) - 2*cross
		if a.IsUV {
			c.cost = larger(c.cost, (departure+q.weight*change)/(q.area+tiny))
			continue
		}
		// Gradients extrapolate without bound, but normals and colours can only differ so much.
		if departure > 2*q.area {
			departure = 2 * q.area
		}
		c.shading += departure + q.weight*change
	}
}

// merge does what weigh charges for. The two vertices may be the same.
func (a *attribute) merge(from, to uint32, x vec.F32) {
	q, own, other, gradients := &a.quadrics[from], a.of(from), a.of(to), a.gradientsOf(from)
	q.move(x)
	for k := range gradients {
		g, d := &gradients[k], other[k]-own[k]
		g.offset += g.Dot(x)
		q.c += d * (q.weight*d - 2*g.offset)
		q.b = q.b.Sub(g.Scale(d))
		g.offset -= q.weight * d
	}
	if from == to {
		return
	}
	a.quadrics[to].add(&q.quadric)
	a.quadrics[to].area += q.area
	sums := a.gradientsOf(to)
	for k, g := range gradients {
		sums[k] = gradient{sums[k].Add(g.F32), sums[k].offset + g.offset}
	}
}

// contrast returns how plainly a step between the values of two vertices shows, squared and from 0 to 1.
func (a *attribute) contrast(u, v uint32) float32 {
	var sum float32
	other := a.of(v)
	for k, own := range a.of(u) {
		sum += (other[k] - own) * (other[k] - own)
	}
	if a.IsUV && sum > 0 { // the texture may hold anything there
		return 1
	}
	return min(sum*a.Weight*a.Weight, 1)
}
