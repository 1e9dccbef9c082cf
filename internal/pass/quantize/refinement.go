package quantize

import "math"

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
}

const sieveBits = 15

func (r *refinement) isEmpty() bool { return len(r.places) == 0 }

// add refines the corners of a triangle. For one that is at right angles to an
// axis it refines the whole plane, so that what lay in that plane stays in it.
func (r *refinement) add(corners [3]vec) {
	for axis := range 3 {
		a, b, c := corners[0].axes()[axis], corners[1].axes()[axis], corners[2].axes()[axis]
		const margin = 0.5 / slabsPerStep
		if low, high := min(a, b, c), max(a, b, c); high-low < margin {
			for _, steps := range []float64{low - margin, low, high + margin} {
				r.insert(slabKey(axis, steps))
			}
			return
		}
	}
	for _, corner := range corners {
		r.insert(cellKey(corner.rounded()))
	}
}

func (r *refinement) insert(key uint64) {
	if r.places == nil {
		r.places, r.sieve = map[uint64]bool{}, make([]uint64, 1<<sieveBits/64)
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
func (r *refinement) round(exact vec) vec {
	point := exact.rounded()
	if r == nil {
		return point
	}
	inFineCell := r.has(cellKey(point))
	if inFineCell || r.has(slabKey(0, exact.x)) {
		point.x = roundFinely(exact.x)
	}
	if inFineCell || r.has(slabKey(1, exact.y)) {
		point.y = roundFinely(exact.y)
	}
	if inFineCell || r.has(slabKey(2, exact.z)) {
		point.z = roundFinely(exact.z)
	}
	return point
}

func roundFinely(steps float64) float64 { return math.RoundToEven(steps*fineSteps) / fineSteps }

// Keys are hashes. Two places with one key would only be refined together.
func cellKey(cell vec) uint64 {
	return mix(mix(mix(3, int64(cell.x)), int64(cell.y)), int64(cell.z))
}

func slabKey(axis int, steps float64) uint64 {
	return mix(uint64(axis), int64(math.Floor(steps*slabsPerStep)))
}
