package tangents

import (
	"math"
	"runtime"
	"sync/atomic"

	"github.com/scenebatch/scenebatch/internal/parallel"
	"github.com/scenebatch/scenebatch/internal/raw"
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

// surface is a welded mesh that knows the corners at each vertex.
type surface struct {
	Options
	positions, normals [][3]float32
	uvs                [][2]float32

	triangles    [][3]uint32 // of welded vertices
	orientations []orientation
	// The corners at vertex v are corners[first[v]:first[v+1]], in rising order.
	first, corners []uint32

	// Working memory.
	welded, table, indices, cursors []uint32
	repeats                         atomic.Bool
}

func (s *surface) build(mesh Mesh, options Options) {
	s.Options = options
	s.positions = raw.Cast[[3]float32](mesh.Positions)
	s.normals = raw.Cast[[3]float32](mesh.Normals)
	s.uvs = raw.Cast[[2]float32](mesh.UVs)

	indices := mesh.Indices
	if repeats := s.weld(); indices == nil {
		indices = s.welded
	} else if repeats {
		indices = s.renumber(indices)
	}
	s.triangles = raw.Cast[[3]uint32](indices)
	s.orientations = raw.Resize(s.orientations, len(s.triangles))
	parallel.Ranges(len(s.triangles), grain, s.orient)
	s.listCorners(indices)
}

// release returns s to the pool without the caller's memory.
func (s *surface) release() {
	s.positions, s.normals, s.uvs, s.triangles = nil, nil, nil, nil
	surfaces.Put(s)
}

// renumber returns indices in terms of welded vertices.
func (s *surface) renumber(indices []uint32) []uint32 {
	s.indices = raw.Resize(s.indices, len(indices))
	parallel.Ranges(len(indices), 3*grain, func(lo, hi int) {
		dst, welded := s.indices[lo:hi], s.welded
		for i, v := range indices[lo:hi] {
			dst[i] = welded[v]
		}
	})
	return s.indices
}

func (s *surface) orient(lo, hi int) {
	positions, uvs := s.positions, s.uvs
	for i := lo; i < hi; i++ {
		t := &s.triangles[i]
		a, b, c := &uvs[t[0]], &uvs[t[1]], &uvs[t[2]]
		// Products of float32 values are exact in float64, so a fused multiply-add
		// cannot find area where there is none.
		area := float64(b[0]-a[0])*float64(c[1]-a[1]) - float64(b[1]-a[1])*float64(c[0]-a[0])
		p, q, r := &positions[t[0]], &positions[t[1]], &positions[t[2]]
		pq, qr, rp := gap(p, q), gap(q, r), gap(r, p)
		switch {
		case pq == 0 || qr == 0 || rp == 0 || !(float64(pq+qr)+math.Abs(area) <= math.MaxFloat64):
			s.orientations[i] = collapsed
		case area > 0:
			s.orientations[i] = upright
		case area < 0:
			s.orientations[i] = mirrored
		default:
			s.orientations[i] = flat
		}
	}
}

// gap is zero only for equal points, and finite only for finite ones.
func gap(p, q *[3]float32) float64 {
	x, y, z := float64(p[0]-q[0]), float64(p[1]-q[1]), float64(p[2]-q[2])
	return x*x + y*y + z*z
}

// maxShares bounds the memory of listCorners, which is a count per vertex and share.
const maxShares = 8

// listCorners sorts the corners by vertex. It is a counting sort in which each
// goroutine counts and places a share of the corners, with cursors of its own.
func (s *surface) listCorners(indices []uint32) {
	vertices, shares := len(s.positions), 1
	if len(indices) > 16*grain {
		shares = min(runtime.GOMAXPROCS(0), maxShares)
	}
	share := len(indices)/shares + 1
	s.first = raw.Resize(s.first, vertices+1)
	s.corners = raw.Resize(s.corners, len(indices))
	s.cursors = raw.Resize(s.cursors, shares*vertices)
	clear(s.cursors)

	parallel.Ranges(len(indices), share, func(lo, hi int) {
		counts := s.cursors[lo/share*vertices:]
		for _, v := range indices[lo:hi] {
			counts[v]++
		}
	})
	first, cursors, total := s.first, s.cursors, uint32(0)
	for v := range vertices {
		first[v] = total
		for i := v; i < len(cursors); i += vertices {
			cursors[i], total = total, total+cursors[i]
		}
	}
	first[vertices] = total
	parallel.Ranges(len(indices), share, func(lo, hi int) {
		cursors, corners := s.cursors[lo/share*vertices:], s.corners
		for i, v := range indices[lo:hi] {
			corners[cursors[v]] = uint32(lo + i)
			cursors[v]++
		}
	})
}
