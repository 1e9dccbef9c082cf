package simplify

import (
	"slices"

	"github.com/scenebatch/scenebatch/internal/branchless"
	"github.com/scenebatch/scenebatch/internal/vec"
)

// outlier is the removed point that lies farthest from the triangles around a remaining one. A quadric is a mean over
// planes without edges, so it misses a tip that is worn down in small steps. Remembering that tip does not.
type outlier struct {
	position vec.F32
	distance float32 // squared
}

func (w *worker) noteOutlier(p uint32, o outlier) {
	if w.flags[p]&hasOutlier == 0 || o.distance > w.outliers.at(p).distance {
		w.flags[p] |= hasOutlier
		*w.outliers.at(p) = o
	}
}

// deviation tests a collapse of the point in hand against the triangles themselves. It returns never if the edge is
// gone or a triangle would flip. Otherwise it returns the largest squared distance from the surface to a point that it
// loses, and that point. Distances below a floor, or below the cost of flattening a plate, give none.
func (w *worker) deviation(p, target uint32, floor float32) (worst float32, farthest *vec.F32) {
	w.divide(target)
	if len(w.lost) == 0 || w.flips(p, target) || w.dropsLockedEdge(target) {
		return never, nil
	}
	worst = max(floor, w.flattening(p, target))
	lose := func(position *vec.F32) {
		if d := w.distanceAfter(*position, p, target, worst); d > worst {
			worst, farthest = d, position
		}
	}
	lose(&w.positions[p])
	if w.flags[p]&hasOutlier != 0 {
		lose(&w.outliers.at(p).position)
	}
	for i := range w.lost {
		if third := w.lost[i].besides(target); !w.survives(third) {
			lose(&w.positions[third])
		}
	}
	return worst, farthest
}

// divide sorts the sectors into those that a collapse onto target keeps and loses.
func (w *worker) divide(target uint32) {
	divided := w.divided[:len(w.sectors)]
	kept, lost := 0, len(divided)
	for i := range w.sectors {
		s := &w.sectors[i]
		divided[kept], divided[lost-1] = *s, *s
		step := branchless.OneIf(s.has(target))
		kept, lost = kept+1-step, lost-step
	}
	w.kept, w.lost = divided[:kept], divided[kept:]
}

// survives reports whether a point has a triangle that the collapse does not remove.
func (w *worker) survives(p uint32) bool {
	left := len(w.fans[p])
	for i := range w.lost {
		left -= branchless.OneIf(w.lost[i].has(p))
	}
	return left > 0
}

// flips reports whether a triangle would turn too far from how it faces now or faced at first, or lose its area.
func (w *worker) flips(p, target uint32) bool {
	const leastCosine = 0.2
	for i := range w.kept {
		s := &w.kept[i]
		original := w.triangles[s.corner.triangle()].normal
		if original == (vec.F32{}) {
			continue
		}
		next := w.positions[s.next]
		edge, reach := w.positions[s.previous].Sub(next), w.positions[target].Sub(next)
		before, after := edge.Cross(w.positions[p].Sub(next)).F64(), edge.Cross(reach).F64()
		size, now, first := after.LenSqr(), after.Dot(before), after.Dot(original.F64())
		if now <= 0 || first <= 0 || size < 1e-10*float64(edge.LenSqr())*float64(reach.LenSqr()) {
			return true
		}
		if least := leastCosine * leastCosine * size; first*first < least || now*now < least*before.LenSqr() {
			return true
		}
	}
	return false
}

// dropsLockedEdge reports whether an edge between locked points would go with a triangle, and no other take it over.
func (w *worker) dropsLockedEdge(target uint32) bool {
	for i := range w.lost {
		third := w.lost[i].besides(target)
		if w.flags[third]&locked != 0 && !slices.ContainsFunc(w.kept, func(s sector) bool { return s.has(third) }) {
			return true
		}
	}
	return false
}

// distanceAfter returns the squared distance from x to the triangles that target would have. It may stop at a floor.
func (w *worker) distanceAfter(x vec.F32, p, target uint32, floor float32) float32 {
	apex, nearest := w.positions[target], float32(never)
	near := func(fan []sector) bool {
		for i := range fan {
			if s := &fan[i]; !s.has(p) {
				a, b := w.positions[s.next].Sub(apex), w.positions[s.previous].Sub(apex)
				nearest = min(nearest, distanceToTriangle(x.Sub(apex), a, b))
			}
			if nearest <= floor {
				return true
			}
		}
		return false
	}
	if !near(w.kept) {
		fan := w.fans[target]
		w.targetSectors = w.sectorsOf(w.targetSectors, fan[:min(len(fan), maxValence)])
		near(w.targetSectors)
	}
	return nearest
}

// distanceToTriangle returns the squared distance from x to the triangle of the origin, a and b.
func distanceToTriangle(x, a, b vec.F32) float32 {
	normal := a.Cross(b).F64() // whose square is too small for float32
	size := normal.LenSqr()
	u, v := x.Cross(b).F64().Dot(normal), a.Cross(x).F64().Dot(normal)
	if u >= 0 && v >= 0 && u+v < size {
		height := x.F64().Dot(normal)
		return float32(height * height / size)
	}
	return min(distanceToSegment(x, a), distanceToSegment(x, b), distanceToSegment(x.Sub(a), b.Sub(a)))
}

// distanceToSegment returns the squared distance from x to the segment from the origin to end.
func distanceToSegment(x, end vec.F32) float32 {
	along := x.Dot(end) / (end.LenSqr() + tiny)
	if along <= 0 {
		return x.LenSqr()
	}
	if along > 1 {
		along = 1
	}
	return x.Sub(end.Scale(along)).LenSqr()
}
