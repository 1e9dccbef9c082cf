package simplify

import "github.com/scenebatch/scenebatch/internal/vec"

// quadric is a weighted sum of squared distances to planes, xᵀAx + 2b·x + c. Its x is an offset from the
// quadric's own point, so float32 resolves an error however small that is beside the whole mesh.
type quadric struct {
	xx, yy, zz, xy, xz, yz float32
	b                      vec.F32
	c, weight              float32
}

// addPlane adds the plane through the point that has a normal. It leaves the weight to the caller.
func (q *quadric) addPlane(normal vec.F32, weight float32) {
	n := normal.Scale(weight)
	q.xx += n.X * normal.X
	q.yy += n.Y * normal.Y
	q.zz += n.Z * normal.Z
	q.xy += n.X * normal.Y
	q.xz += n.X * normal.Z
	q.yz += n.Y * normal.Z
}

// slope returns Ax + b.
func (q *quadric) slope(x vec.F32) vec.F32 {
	return vec.F32{
		X: q.xx*x.X + q.xy*x.Y + q.xz*x.Z + q.b.X,
		Y: q.xy*x.X + q.yy*x.Y + q.yz*x.Z + q.b.Y,
		Z: q.xz*x.X + q.yz*x.Y + q.zz*x.Z + q.b.Z,
	}
}

func (q *quadric) at(x vec.F32) float32 {
	return x.X*(q.xx*x.X+2*(q.xy*x.Y+q.xz*x.Z+q.b.X)) + x.Y*(q.yy*x.Y+2*(q.yz*x.Z+q.b.Y)) +
		x.Z*(q.zz*x.Z+2*q.b.Z) + q.c
}

// mean returns the mean squared distance.
func (q *quadric) mean(x vec.F32) float32 { return q.at(x) / (q.weight + tiny) }

// tiny keeps a divisor from zero.
const tiny = 1e-30

// move makes x the quadric's own point.
func (q *quadric) move(x vec.F32) { q.b, q.c = q.slope(x), q.at(x) }

func (q *quadric) add(other *quadric) {
	q.xx += other.xx
	q.yy += other.yy
	q.zz += other.zz
	q.xy += other.xy
	q.xz += other.xz
	q.yz += other.yz
	q.b = q.b.Add(other.b)
	q.c += other.c
	q.weight += other.weight
}

const maxWidth = 4

// attribute holds, for each vertex, how far values depart from those that its original triangles interpolate. For a
// move by x and a change by d that is the sum of weight × (gradient·x + offset − d)² over triangles and components.
type attribute struct {
	Attribute
	width     int
	quadrics  []quadric  // the terms without d
	gradients []gradient // the sums that multiply d, for each component
	areas     []float32  // of all triangles for UVs; otherwise the weight of those whose values vary
}

type gradient struct {
	vec.F32
	offset float32
}

func newAttribute(a Attribute, vertices int) *attribute {
	return &attribute{
		Attribute: a, width: len(a.Values) / max(vertices, 1),
		quadrics: make([]quadric, vertices), gradients: make([]gradient, len(a.Values)),
		areas: make([]float32, vertices),
	}
}

func (a *attribute) of(vertex uint32) []float32 { return a.Values[int(vertex)*a.width:][:a.width] }

func (a *attribute) gradientsOf(vertex uint32) []gradient {
	return a.gradients[int(vertex)*a.width:][:a.width]
}

// addTriangle takes the gradients of the barycentric coordinates of the sector's other two corners.
func (a *attribute) addTriangle(s *sector, toNext, toPrevious vec.F32, area float32) {
	var slopes [maxWidth]vec.F32
	var steepness float32
	next, previous := a.of(s.nextVertex), a.of(s.previousVertex)
	for k, own := range a.of(s.vertex) {
		slopes[k] = toNext.Scale(next[k] - own).Add(toPrevious.Scale(previous[k] - own))
		steepness += slopes[k].LenSqr()
	}
	weight := area * a.Weight * a.Weight
	if a.IsUV {
		a.areas[s.vertex] += area
		if steepness < 1e-12 { // it reads one texel, wherever it is
			return
		}
		weight = area * float32(a.width) / steepness
	} else if steepness > 0 {
		a.areas[s.vertex] += weight
	}
	q, gradients := &a.quadrics[s.vertex], a.gradientsOf(s.vertex)
	q.weight += weight
	for k := range gradients {
		q.addPlane(slopes[k], weight)
		gradients[k].F32 = gradients[k].Add(slopes[k].Scale(weight))
	}
}

// cost returns the squared error of moving a vertex by x and giving it the values of another.
func (a *attribute) cost(from, to uint32, x vec.F32) float32 {
	q, own, other := &a.quadrics[from], a.of(from), a.of(to)
	sum, change := q.at(x), float32(0)
	for k, g := range a.gradientsOf(from) {
		d := other[k] - own[k]
		sum += d * (q.weight*d - 2*(g.Dot(x)+g.offset))
		change += d * d
	}
	if a.IsUV {
		return sum / (a.areas[from] + tiny)
	}
	// Gradients extrapolate without bound, but normals and colours can only differ so much.
	if most := 2*a.areas[from] + q.weight*change; sum > most {
		return most
	}
	return sum
}

// merge does what cost weighs. The two vertices may be the same.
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
	a.quadrics[to].add(q)
	sums := a.gradientsOf(to)
	for k, g := range gradients {
		sums[k] = gradient{sums[k].Add(g.F32), sums[k].offset + g.offset}
	}
	a.areas[to] += a.areas[from]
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
