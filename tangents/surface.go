package tangents

import (
	"math"
	"runtime"
	"sync/atomic"

	"github.com/scenebatch/scenebatch/internal/parallel"
	"github.com/scenebatch/scenebatch/internal/raw"
	"github.com/scenebatch/scenebatch/internal/vec"
)

// orientation is how a triangle lies in UV space. As bits, the orientations of
// several triangles can be merged with |.
type orientation uint8

const (
	flat      orientation = 0 // no area in UV space: fits either of the next two
	upright   orientation = 1
	mirrored  orientation = 2
	collapsed orientation = 4 // no triangle at all: fits nothing
)

// oriented reports whether there is a triangle that is not degenerate.
func (o orientation) oriented() bool { return o&(upright|mirrored) != 0 }

// surface is a welded mesh that knows the corners at each vertex.
type surface struct {
	Options
	positions, normals [][3]float32
	uvs                [][2]float32

	out [][4]float32 // a tangent for each corner

	indices      []uint32 // of welded vertices
	orientations []orientation
	areas        []float64 // for ByAngleAndArea: doubled, and 0 for degenerate triangles
	// The corners at vertex v are corners[first[v]:first[v+1]], in rising order.
	first, corners []uint32

	// Working memory.
	welded, table, renumbered, cursors []uint32
	repeats                            atomic.Bool
	share                              int
}

func (s *surface) build(mesh Mesh, options Options) {
	s.Options = options
	s.positions = raw.Cast[[3]float32](mesh.Positions)
	s.normals = raw.Cast[[3]float32](mesh.Normals)
	s.uvs = raw.Cast[[2]float32](mesh.UVs)

	s.indices = mesh.Indices
	if repeats := s.weld(); s.indices == nil {
		s.indices = s.welded
	} else if repeats {
		s.renumbered = raw.Resize(s.renumbered, len(s.indices))
		s.spread(len(s.indices), 3*grain, (*surface).renumber)
		s.indices = s.renumbered
	}
	s.orientations = raw.Resize(s.orientations, len(s.indices)/3)
	s.spread(len(s.orientations), grain, (*surface).orient)
	if s.Weighting == ByAngleAndArea {
		s.areas = raw.Resize(s.areas, len(s.orientations))
		s.spread(len(s.areas), grain, (*surface).measure)
	}
	s.listCorners()
}

// release returns s to the pool without the caller's memory.
func (s *surface) release() {
	s.positions, s.normals, s.uvs, s.indices, s.out = nil, nil, nil, nil, nil
	surfaces.Put(s)
}

// spread is [parallel.Ranges] without its allocations where one range is enough.
func (s *surface) spread(n, size int, step func(s *surface, lo, hi int)) {
	if n <= size {
		step(s, 0, n)
		return
	}
	parallel.Ranges(n, size, func(lo, hi int) { step(s, lo, hi) })
}

func (s *surface) renumber(lo, hi int) {
	dst, welded := s.renumbered[lo:hi], s.welded
	for i, v := range s.indices[lo:hi] {
		dst[i] = welded[v]
	}
}

func (s *surface) orient(lo, hi int) {
	positions, uvs := s.positions, s.uvs
	for i := lo; i < hi; i++ {
		t := (*[3]uint32)(s.indices[3*i:])
		a, b, c := &uvs[t[0]], &uvs[t[1]], &uvs[t[2]]
		// Products of float32 values are exact in float64, so a fused multiply-add
		// cannot find area where there is none.
		area := float64(b[0]-a[0])*float64(c[1]-a[1]) - float64(b[1]-a[1])*float64(c[0]-a[0])
		p, q, r := &positions[t[0]], &positions[t[1]], &positions[t[2]]
		edges := gap(p, q) * gap(q, r) * gap(r, p)
		o := bit(area > 0)*upright | bit(area < 0)*mirrored
		if !(edges > 0 && edges+area*area <= math.MaxFloat64) {
			o = collapsed
		}
		s.orientations[i] = o
	}
}

// bit compiles to no branch, which mixed orientations would make unpredictable.
func bit(condition bool) orientation {
	if condition {
		return 1
	}
	return 0
}

// gap is zero only for equal points, and finite only for finite ones.
func gap(p, q *[3]float32) float64 {
	x, y, z := float64(p[0]-q[0]), float64(p[1]-q[1]), float64(p[2]-q[2])
	return x*x + y*y + z*z
}

func (s *surface) measure(lo, hi int) {
	for i := lo; i < hi; i++ {
		s.areas[i] = 0
		if !s.orientations[i].oriented() {
			continue
		}
		t := (*[3]uint32)(s.indices[3*i:])
		origin := vec.Widen(&s.positions[t[0]])
		n := vec.Widen(&s.positions[t[1]]).Sub(origin).Cross(vec.Widen(&s.positions[t[2]]).Sub(origin))
		s.areas[i] = math.Sqrt(n.LenSqr())
	}
}

// maxShares bounds the memory of listCorners, which is a count per vertex and share.
const maxShares = 8

// listCorners sorts the corners by vertex. It is a counting sort in which each
// goroutine counts and places a share of the corners, with cursors of its own.
func (s *surface) listCorners() {
	vertices, shares := len(s.positions), 1
	if len(s.indices) > 16*grain {
		shares = min(runtime.GOMAXPROCS(0), maxShares)
	}
	s.share = len(s.indices)/shares + 1
	s.first = raw.Resize(s.first, vertices+1)
	s.corners = raw.Resize(s.corners, len(s.indices))
	s.cursors = raw.Resize(s.cursors, shares*vertices)
	clear(s.cursors)

	s.spread(len(s.indices), s.share, (*surface).countShare)
	first, cursors, total := s.first, s.cursors, uint32(0)
	for v := range vertices {
		first[v] = total
		for i := v; i < len(cursors); i += vertices {
			cursors[i], total = total, total+cursors[i]
		}
	}
	first[vertices] = total
	s.spread(len(s.indices), s.share, (*surface).placeShare)
}

func (s *surface) countShare(lo, hi int) {
	counts := s.cursors[lo/s.share*len(s.positions):]
	for _, v := range s.indices[lo:hi] {
		counts[v]++
	}
}

func (s *surface) placeShare(lo, hi int) {
	cursors, corners := s.cursors[lo/s.share*len(s.positions):], s.corners
	for i, v := range s.indices[lo:hi] {
		at := cursors[v]
		corners[at], cursors[v] = uint32(lo+i), at+1
	}
}
