package quantize

import (
	"cmp"
	"math"
	"slices"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/scenebatch/scenebatch/internal/attrib"
	"github.com/scenebatch/scenebatch/internal/codec/meshopt"
	"github.com/scenebatch/scenebatch/internal/vec"
	"github.com/scenebatch/scenebatch/internal/vertexstore"
	"github.com/scenebatch/scenebatch/scene"
)

// halfDiagonal is how far a point can be from the nearest corner of a unit cell: √3/2.
const halfDiagonal = 0.8660254037844387

// grid is the lattice that a mesh's positions are rounded to. It lies in the
// parent's space, so that siblings round a shared vertex alike. The zero grid
// leaves positions as they are.
type grid struct {
	step   float64
	offset mgl64.Vec3 // of the mesh's origin from the lattice's

	// A scaled grid stores int16 steps from the lattice point origin, and the node scales them back.
	scaled bool
	origin mgl64.Vec3
	// An aligned grid stores multiples of a power of two, which meshopt's filter holds exactly up to some reach.
	aligned bool
	reach   float64 // in steps from the point that is stored as zero

	// With a refinement, some positions lie between the steps. A scaled grid then stores its steps as floats.
	fine *refinement
}

// powerOfTwo returns the exponent of the largest power of two that is at most x, which must be positive.
func powerOfTwo(x float64) int {
	const mantissaBits, bias = 52, 1023
	return int(math.Float64bits(x)>>mantissaBits) - bias
}

func (p *planner) chooseGrids(placements []placement) []grid {
	grids := make([]grid, len(placements))
	encoding := cmp.Or(p.Storage.Encoding(attrib.Position), vertexstore.AsFloat32)
	if p.Grid == 0 && (!p.Auto || encoding != vertexstore.AsFloat32) {
		return grids
	}
	for m, at := range placements {
		unroundable := func(primitive scene.Primitive) bool {
			a := primitive.Attributes.Get(attrib.Position)
			return a == nil || p.frozen[a] || p.Grid == 0 && !a.Format.Component.IsFloat()
		}
		// Rounding a marked mesh gains nothing unless a filter follows, or a crack would open beside it.
		gains := !at.marked || p.Filters || p.joinsNeighbours(&at)
		if p.selected(m) && !at.exact && !at.bounds.IsEmpty() && gains &&
			!slices.ContainsFunc(p.source.Meshes[m].Primitives, unroundable) {
			grids[m] = p.chooseGrid(&at)
		}
	}
	return grids
}

// joinsNeighbours reports whether a marked mesh is rounded to its parent's grid, so that no crack opens around it.
func (p *planner) joinsNeighbours(at *placement) bool {
	return p.Grid == 0 && at.onParentGrid && len(at.worlds) > 0
}

func (p *planner) chooseGrid(at *placement) grid {
	// Powers of two make the arithmetic of a loader exact, and nest in one another.
	g := grid{step: math.Ldexp(1, powerOfTwo(p.Result.Precision/halfDiagonal/at.Stretch))}
	if p.Grid > 0 {
		const roundingInScale = 1 + 1e-6
		g.step = math.Ldexp(p.Grid, powerOfTwo(roundingInScale/at.Stretch))
	}
	if !at.marked || p.joinsNeighbours(at) {
		g.offset = at.offset
	}
	low, high := g.cell(at.bounds.Min), g.cell(at.bounds.Max)
	reach := func(origin mgl64.Vec3) (most float64) {
		for axis := range origin {
			most = max(most, origin[axis]-low[axis], high[axis]-origin[axis])
		}
		return most
	}
	pivot := g.cell(mgl64.Vec3{})
	if !(reach(pivot) < 1<<40 && g.step > 0x1p-100 && g.step < 0x1p100) {
		return grid{} // far finer than the floats themselves
	}
	if p.Auto && !at.marked && !at.rigid && !p.KeepTransforms && p.Storage.Encoding(attrib.Position) == "" {
		// The node's pivot stays where it can.
		for _, origin := range []mgl64.Vec3{pivot, g.cell(at.bounds.Centre())} {
			if reach(origin) <= math.MaxInt16 {
				g.scaled, g.origin, g.reach = true, origin, reach(origin)
				return g
			}
		}
	}
	g.aligned = pivot.Mul(g.step) == g.offset && g.step == math.Ldexp(1, powerOfTwo(g.step))
	g.reach = reach(pivot)
	return g
}

// storesIntegers reports whether positions are stored as int16.
func (g *grid) storesIntegers() bool { return g.scaled && g.fine == nil }

// exponent returns the power of two whose multiples g stores, if meshopt's exponential filter holds them all.
func (g *grid) exponent() (exponent int, ok bool) {
	if !g.scaled {
		exponent = powerOfTwo(g.step)
	}
	reach := g.reach
	if g.fine != nil {
		exponent, reach = exponent-fineBits, (reach+0.5)*fineSteps
	}
	return exponent, (g.scaled || g.aligned) && reach <= meshopt.MaxMantissa && exponent >= -100
}

// cell returns the lattice point nearest to a point of the mesh, in steps.
func (g *grid) cell(point mgl64.Vec3) mgl64.Vec3 {
	for axis := range point {
		point[axis] = math.RoundToEven((point[axis] + g.offset[axis]) * (1 / g.step))
	}
	return point
}

// exact returns the first of some positions in steps.
func (g *grid) exact(xyz []float32) vec.F64 {
	return vec.Widen((*[3]float32)(xyz)).Add(vec.New(g.offset[0], g.offset[1], g.offset[2])).Scale(1 / g.step)
}

// round moves positions to the lattice.
func (g *grid) round(xyz []float32) {
	for ; len(xyz) >= 3; xyz = xyz[3:] {
		for axis, steps := range g.fine.round(g.exact(xyz)).Array() {
			xyz[axis] = float32(float64(steps*g.step) - g.offset[axis])
		}
	}
}

// toSteps turns positions into the steps of a scaled grid, and returns the farthest that one moved.
func (g *grid) toSteps(xyz []float32) float64 {
	worst := 0.0
	for ; len(xyz) >= 3; xyz = xyz[3:] {
		exact := g.exact(xyz)
		at := g.fine.round(exact)
		if moved := squaredLength(at.Sub(exact)); moved > worst {
			worst = moved
		}
		xyz[0], xyz[1], xyz[2] = float32(at.X-g.origin[0]), float32(at.Y-g.origin[1]), float32(at.Z-g.origin[2])
	}
	return math.Sqrt(worst) * g.step
}

// store is [grid.toSteps] for integers.
func (g *grid) store(dst []int16, stride int, xyz []float32) float64 {
	perStep, worst := 1/g.step, 0.0
	for at := 0; len(xyz) >= 3; at, xyz = at+stride, xyz[3:] {
		x := float64((float64(xyz[0]) + g.offset[0]) * perStep)
		y := float64((float64(xyz[1]) + g.offset[1]) * perStep)
		z := float64((float64(xyz[2]) + g.offset[2]) * perStep)
		i, j, k := math.RoundToEven(x), math.RoundToEven(y), math.RoundToEven(z)
		out := dst[at : at+3 : at+3]
		out[0], out[1], out[2] = int16(i-g.origin[0]), int16(j-g.origin[1]), int16(k-g.origin[2])
		if moved := squaredLength(vec.New(x-i, y-j, z-k)); moved > worst {
			worst = moved
		}
	}
	return math.Sqrt(worst) * g.step
}

// squaredLength rounds each product, so that no processor fuses it with the sum.
func squaredLength(v vec.F64) float64 { return float64(v.X*v.X) + float64(v.Y*v.Y) + float64(v.Z*v.Z) }

// moveNodes makes each node scale the steps of its mesh back.
func (p *planner) moveNodes(grids []grid) {
	for i := range p.Scene.Nodes {
		node := &p.Scene.Nodes[i]
		if node.Mesh == scene.None || !grids[node.Mesh].scaled {
			continue
		}
		g := &grids[node.Mesh]
		shift := g.origin.Mul(g.step).Sub(g.offset)
		matrix := node.Mat4().Mul4(mgl64.Translate3D(shift.Elem())).Mul4(mgl64.Scale3D(g.step, g.step, g.step))
		if node.Matrix != nil {
			node.Matrix = &matrix
		} else {
			node.Translation, node.Scale = matrix.Col(3).Vec3(), node.Scale.Mul(g.step)
		}
	}
}
