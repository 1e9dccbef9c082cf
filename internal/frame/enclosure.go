package frame

import (
	"math"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/scenebatch/scenebatch/aabb"
)

// probes is how many points lie along each side of the lattice that looks for an inside.
const probes = 16

// hit is where a line of the lattice crosses a triangle.
type hit struct {
	at     float64
	facing int // +1 if the triangle's front looks up the line, -1 if down it, 0 for no hit
}

// probeLine holds, for each gap around the probes of a line, the hits at its two ends.
type probeLine [probes + 1]struct{ lowest, highest hit }

// lattice holds the lines along each axis, by the two axes that follow it. Probes lie at whole coordinates.
type lattice [3][probes][probes]probeLine

// enclosesSpace reports whether a fair part of bounds is in rooms: places that see the fronts of surfaces in five of
// the six axis directions. Within a solid they would see backs, and beside one the sky.
func enclosesSpace(objects []Object, bounds *aabb.Box) bool {
	const fairPart, mostElements = 0.04, 1 << 24
	elements := 0
	for _, o := range objects {
		elements += o.Geometry.Elements()
	}
	if elements > mostElements {
		return true // no prop is that heavy
	}
	size := bounds.Size()
	if min(size[0], size[1], size[2]) == 0 {
		return false
	}
	// The odd offsets keep lines off the edges of a level that is built on a grid.
	toLattice := mgl64.Translate3D(-0.513, -0.479, -0.531).
		Mul4(mgl64.Scale3D(probes/size[0], probes/size[1], probes/size[2])).
		Mul4(mgl64.Translate3D(bounds.Min.Mul(-1).Elem()))
	l, lists := new(lattice), elementLists{}
	for _, o := range objects {
		if o.World == nil || o.Geometry.Triangles() == 0 {
			continue
		}
		list, m := lists.of(o.Geometry), toLattice.Mul4(*o.World)
		second, third := 1, 2
		if o.World.Mat3().Det() < 0 {
			second, third = third, second
		}
		for i := range o.Geometry.Triangles() {
			l.add(list.corner(i, 0, &m), list.corner(i, second, &m), list.corner(i, third, &m))
		}
	}
	return l.enclosedShare() >= fairPart
}

// add rasterizes a triangle along each axis.
func (l *lattice) add(a, b, c mgl64.Vec3) {
	var first, last [3]int
	for axis := range first {
		first[axis] = max(int(math.Ceil(min(a[axis], b[axis], c[axis]))), 0)
		last[axis] = min(int(math.Floor(max(a[axis], b[axis], c[axis]))), probes-1)
	}
	for axis := range l {
		u, v := (axis+1)%3, (axis+2)%3
		for i := first[u]; i <= last[u]; i++ {
			for k := first[v]; k <= last[v]; k++ {
				x, y := float64(i), float64(k)
				edge := func(p, q *mgl64.Vec3) float64 { return (p[u]-x)*(q[v]-y) - (p[v]-y)*(q[u]-x) }
				wa, wb, wc := edge(&b, &c), edge(&c, &a), edge(&a, &b)
				area := wa + wb + wc
				if area != 0 && min(wa*area, wb*area, wc*area) >= 0 {
					at := (wa*a[axis] + wb*b[axis] + wc*c[axis]) / area
					l[axis][i][k].add(hit{at, int(math.Copysign(1, area))})
				}
			}
		}
	}
}

func (line *probeLine) add(h hit) {
	gap := &line[min(max(int(math.Ceil(h.at)), 0), probes)]
	// Of two faces back to back, each side sees the front of one.
	const tie = 1e-6
	h.at += tie * float64(h.facing)
	if gap.lowest.facing == 0 || h.at < gap.lowest.at {
		gap.lowest = h
	}
	if gap.highest.facing == 0 || h.at > gap.highest.at {
		gap.highest = h
	}
}

// fronts returns in how many of its two directions a probe sees the front of a surface.
func (line *probeLine) fronts(probe int) (count int) {
	below, above := 0, 0
	for gap := probe; gap >= 0 && below == 0; gap-- {
		below = line[gap].highest.facing
	}
	for gap := probe + 1; gap <= probes && above == 0; gap++ {
		above = line[gap].lowest.facing
	}
	return max(below, 0) + max(-above, 0)
}

func (l *lattice) enclosedShare() float64 {
	enclosed := 0
	for x := range probes {
		for y := range probes {
			for z := range probes {
				if l[0][y][z].fronts(x)+l[1][z][x].fronts(y)+l[2][x][y].fronts(z) >= 5 {
					enclosed++
				}
			}
		}
	}
	return float64(enclosed) / (probes * probes * probes)
}
