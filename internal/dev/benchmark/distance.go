package main

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/scenebatch/scenebatch/aabb"
	"github.com/scenebatch/scenebatch/internal/geometry"
	"github.com/scenebatch/scenebatch/internal/raw"
	"github.com/scenebatch/scenebatch/internal/vec"
)

// surface measures how far apart two meshes are. It shares no code with a simplifier.
type surface struct {
	triangles []geometry.Triangle
	tree      *geometry.BoxTree
	spacing   float64 // the side of a triangle of mean area
	// Samples are spread evenly by area. Landmarks are corners and middles of edges, where the worst spots tend to be.
	samples, landmarks []vec.F64
}

// newSurface takes about so many points of each kind.
func newSurface(positions []float32, indices []uint32, count int) *surface {
	s, points := &surface{}, raw.Cast[[3]float32](positions)
	var boxes []aabb.Box
	var total float64
	for c := range slices.Chunk(indices, 3) {
		t := geometry.TriangleOf(&points[c[0]], &points[c[1]], &points[c[2]])
		if t.Area() > 0 {
			low, high := t.Bounds(0)
			boxes = append(boxes, aabb.Box{Min: low.Array(), Max: high.Array()})
			s.triangles = append(s.triangles, t)
			total += t.Area()
		}
	}
	s.tree = geometry.NewBoxTree(boxes)
	s.spacing = math.Sqrt(2 * total / float64(len(boxes)))

	random, due := rand.New(rand.NewPCG(1, 1)), 0.5
	for _, t := range s.triangles {
		for due += t.Area() / total * float64(count); due >= 1; due-- {
			u, v := math.Sqrt(random.Float64()), random.Float64()
			s.samples = append(s.samples, between(t.A, between(t.B, t.C, v), u))
		}
		if random.IntN(2*len(s.triangles)) < count {
			s.landmarks = append(s.landmarks, t.A, t.B, t.C,
				between(t.A, t.B, 0.5), between(t.B, t.C, 0.5), between(t.C, t.A, 0.5))
		}
	}
	return s
}

func between(a, b vec.F64, share float64) vec.F64 { return a.Add(b.Sub(a).Scale(share)) }

// distances are from each of two surfaces to the other.
type distances struct{ largest, rms float64 }

func (s *surface) distancesTo(other *surface) distances {
	if len(s.triangles) == 0 || len(other.triangles) == 0 {
		return distances{math.Inf(1), math.Inf(1)}
	}
	var worst, sum float64
	for _, pair := range [2][2]*surface{{s, other}, {other, s}} {
		from, to := pair[0], pair[1]
		for _, p := range from.samples {
			squared := to.squaredDistance(p, 0)
			worst = max(worst, squared)
			sum += squared
		}
		for _, p := range from.landmarks {
			worst = max(worst, to.squaredDistance(p, worst))
		}
	}
	return distances{math.Sqrt(worst), math.Sqrt(sum / float64(len(s.samples)+len(other.samples)))}
}

// squaredDistance returns that to the nearest triangle, or to any that is near enough.
func (s *surface) squaredDistance(p vec.F64, enough float64) float64 {
	var reach aabb.Box
	setReach := func(radius float64) {
		by := vec.New(radius, radius, radius)
		reach = aabb.Box{Min: p.Sub(by).Array(), Max: p.Add(by).Array()}
	}
	least := math.Inf(1)
	for radius := s.spacing / 8; ; radius *= 2 {
		setReach(min(radius, math.Sqrt(least)))
		s.tree.Touching(&reach, func(i int) bool {
			if squared := squaredDistance(p, &s.triangles[i]); squared < least {
				least = squared
				setReach(min(radius, math.Sqrt(least)))
			}
			return least > enough
		})
		if least <= max(enough, radius*radius) {
			return least
		}
	}
}

func squaredDistance(p vec.F64, t *geometry.Triangle) float64 {
	normal, outside := t.Normal(), math.Inf(1)
	for _, ends := range [3][2]vec.F64{{t.A, t.B}, {t.B, t.C}, {t.C, t.A}} {
		edge, x := ends[1].Sub(ends[0]), p.Sub(ends[0])
		if edge.Cross(x).Dot(normal) < 0 {
			along := min(max(x.Dot(edge)/edge.LenSqr(), 0), 1)
			outside = min(outside, x.Sub(edge.Scale(along)).LenSqr())
		}
	}
	if !math.IsInf(outside, 1) {
		return outside
	}
	height := p.Sub(t.A).Dot(normal)
	return height * height / normal.LenSqr()
}
