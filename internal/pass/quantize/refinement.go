package quantize

import (
	"cmp"
	"math"
	"slices"
	"sort"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/scenebatch/scenebatch/internal/vec"
)

const (
	// fineBits divide a step where a grid is refined. They are a whole byte,
	// which is zero in all other positions and so compresses to nothing.
	fineBits  = 8
	fineSteps = 1 << fineBits
	// A refined plane is a slab, which holds what only float32 has moved off it.
	slabsPerStep = 64
)

// refinement is the places where a grid has finer steps. Everything in such a
// place is rounded alike, so vertices that met still do. Positions are in steps.
type refinement struct {
	places map[uint64]bool // the keys of cells and slabs
	sieve  []uint64        // a bit for the top of each key, which spares most positions the map
	// layers has a bit for each axis across which a layer of cells may hold a place. It wraps around.
	layers []uint8

	cells []vec.F64    // by rising x, once sorted
	slabs [3][]float64 // rising positions across each axis, likewise
}

const sieveBits, layerCount = 15, 1 << 14

// add refines the corners of a triangle. For one that is at right angles to an
// axis it refines the whole plane, so that what lay in that plane stays in it.
func (r *refinement) add(corners [3]vec.F64) {
	for axis := range 3 {
		a, b, c := corners[0].Array()[axis], corners[1].Array()[axis], corners[2].Array()[axis]
		const margin = 0.5 / slabsPerStep
		if low, high := min(a, b, c), max(a, b, c); high-low < margin {
			for _, steps := range []float64{low - margin, low, high + margin} {
				r.insert(slabKey(axis, steps))
				r.layers[layerOf(math.RoundToEven(steps-2*margin))] |= 1 << axis
				r.layers[layerOf(math.RoundToEven(steps+2*margin))] |= 1 << axis
			}
			r.slabs[axis] = append(r.slabs[axis], low)
			return
		}
	}
	for _, corner := range corners {
		r.insert(cellKey(rounded(corner)))
		r.cells = append(r.cells, rounded(corner))
		for axis, steps := range rounded(corner).Array() {
			r.layers[layerOf(steps)] |= 1 << axis
		}
	}
}

// sort must come between adding places and [refinement.touches].
func (r *refinement) sort() {
	slices.SortFunc(r.cells, func(a, b vec.F64) int { return cmp.Compare(a.X, b.X) })
	for _, slabs := range r.slabs {
		slices.Sort(slabs)
	}
}

// touches reports whether a place may hold a position in a box, whose corners are points of the coarse grid.
func (r *refinement) touches(low, high mgl64.Vec3) bool {
	for axis, slabs := range r.slabs {
		i, _ := slices.BinarySearch(slabs, low[axis]-1)
		if i < len(slabs) && slabs[i] <= high[axis]+1 {
			return true
		}
	}
	i := sort.Search(len(r.cells), func(i int) bool { return r.cells[i].X >= low[0] })
	for ; i < len(r.cells) && r.cells[i].X <= high[0]; i++ {
		if c := r.cells[i]; c.Y >= low[1] && c.Y <= high[1] && c.Z >= low[2] && c.Z <= high[2] {
			return true
		}
	}
	return false
}

func (r *refinement) insert(key uint64) {
	if r.places == nil {
		r.places, r.sieve = map[uint64]bool{}, make([]uint64, 1<<sieveBits/64)
		r.layers = make([]uint8, layerCount)
	}
	bit := key >> (64 - sieveBits)
	r.places[key] = true
	r.sieve[bit/64] |= 1 << (bit % 64)
}

func (r *refinement) has(key uint64) bool {
	bit := key >> (64 - sieveBits)
	return r.sieve[bit/64]&(1<<(bit%64)) != 0 && r.places[key]
}

// round returns the nearest point of the grid, which a nil r leaves as it is.
func (r *refinement) round(exact vec.F64) vec.F64 {
	point := rounded(exact)
	if r == nil || !r.reaches(point) {
		return point
	}
	return r.refine(point, exact)
}

// refine takes a point of the coarse grid closer to the position that was rounded to it.
func (r *refinement) refine(point, exact vec.F64) vec.F64 {
	inFineCell := r.cells != nil && r.has(cellKey(point))
	if inFineCell || r.slabs[0] != nil && r.has(slabKey(0, exact.X)) {
		point.X = roundFinely(exact.X)
	}
	if inFineCell || r.slabs[1] != nil && r.has(slabKey(1, exact.Y)) {
		point.Y = roundFinely(exact.Y)
	}
	if inFineCell || r.slabs[2] != nil && r.has(slabKey(2, exact.Z)) {
		point.Z = roundFinely(exact.Z)
	}
	return point
}

func roundFinely(steps float64) float64 { return math.RoundToEven(steps*fineSteps) / fineSteps }

// Keys are hashes. Two places with one key would only be refined together.
func cellKey(cell vec.F64) uint64 {
	return mix(mix(mix(3, int64(cell.X)), int64(cell.Y)), int64(cell.Z))
}

func layerOf(steps float64) int64 { return int64(steps) & (layerCount - 1) }

// reaches reports whether any place may lie in the three layers of cells through a point of the coarse grid.
func (r *refinement) reaches(p vec.F64) bool {
	return r.layers[layerOf(p.X)]&1|r.layers[layerOf(p.Y)]&2|r.layers[layerOf(p.Z)]&4 != 0
}

func slabKey(axis int, steps float64) uint64 {
	return mix(uint64(axis), int64(math.Floor(steps*slabsPerStep)))
}

func rounded(p vec.F64) vec.F64 {
	return vec.New(math.RoundToEven(p.X), math.RoundToEven(p.Y), math.RoundToEven(p.Z))
}
