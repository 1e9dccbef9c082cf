package report

import (
	"cmp"
	"math"
	"slices"
)

// storey is a floor with something over it. Its heights are the world's.
type storey struct {
	Floor   float64 `json:"floor"`
	Cut     float64 `json:"cut"` // its plan shows what lies below this
	ceiling float64
}

// findStoreys returns the storeys of a level, from the lowest up.
func findStoreys(slabs []slab) []storey {
	const (
		headroom = 2.0 // glTF's unit is the metre
		cutAt    = 0.7 // of the way to the ceiling, which is over furniture and under lamps and beams
		roofed   = 0.1 // of a floor's area
	)
	storeys := []storey{}
	if len(slabs) == 0 {
		return storeys
	}
	// The level's own height takes over where it was made in another unit.
	tall := slabs[len(slabs)-1].height - slabs[0].height
	gap := min(max(headroom, tall/30), tall/3)
	floors := largestFloors(slabs, gap)
	for i, floor := range floors {
		ceiling, cover := math.Inf(1), 0.0
		if i+1 < len(floors) {
			ceiling = floors[i+1].height
		}
		for _, s := range slabs {
			if s.height > floor.height+gap {
				cover += s.cover
			}
			if cover >= roofed*floor.floor {
				ceiling = min(ceiling, s.height)
			}
		}
		if !math.IsInf(ceiling, 1) {
			cut := floor.height + cutAt*(ceiling-floor.height)
			storeys = append(storeys, storey{Floor: floor.height, Cut: cut, ceiling: ceiling})
		}
	}
	return storeys
}

// largestFloors returns slabs that hold much floor and lie more than a gap apart, from the lowest up.
func largestFloors(slabs []slab, gap float64) (floors []slab) {
	const most, least = 12, 0.06 // of the largest floor
	byArea := slices.Clone(slabs)
	slices.SortStableFunc(byArea, func(a, b slab) int { return cmp.Compare(b.floor, a.floor) })
	for _, s := range byArea {
		near := slices.ContainsFunc(floors, func(f slab) bool { return math.Abs(f.height-s.height) <= gap })
		if !near && s.floor > least*byArea[0].floor && len(floors) < most {
			floors = append(floors, s)
		}
	}
	slices.SortFunc(floors, func(a, b slab) int { return cmp.Compare(a.height, b.height) })
	return floors
}

// storeyAt returns the storey that a height belongs to, or their number if it is above them all.
func storeyAt(storeys []storey, height float64) int {
	const slabDepth = 0.1 // of a storey's height, so that a floor belongs to what stands on it
	if len(storeys) == 0 || height > storeys[len(storeys)-1].ceiling {
		return len(storeys)
	}
	above := slices.IndexFunc(storeys[1:], func(s storey) bool {
		return height < s.Floor-slabDepth*(s.ceiling-s.Floor)
	})
	if above < 0 {
		return len(storeys) - 1
	}
	return above
}
