package frame

import (
	"cmp"
	"slices"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/scenebatch/scenebatch/aabb"
)

const (
	strayGap      = 5  // a stray is this many times as far from the level's middle as anything nearer reaches
	backdropScale = 16 // a backdrop, such as a sky, is this many times as large as the bulk of the level
)

// withoutOutliers returns the objects that make up the level proper, and the indices of the
// strays: the few that lie far beyond all others. Backdrops and empty objects are in neither list.
func withoutOutliers(objects []Object) (level []Object, strays []int) {
	middle, bulk := bulkOf(objects)
	elements := 0
	for i := range objects {
		elements += objects[i].Geometry.Elements()
	}
	ignored, reach := make([]bool, len(objects)), 0.0
	distance := func(i int) float64 { return distanceTo(objects[i].Box, middle) }
	include := func(i int) {
		box := objects[i].Box
		reach = max(reach, box.Centre().Sub(middle).Len()+box.Diagonal()/2)
	}
	for i, o := range objects {
		switch {
		case o.Box.IsEmpty():
			ignored[i] = true
		case distance(i) > bulk:
			strays = append(strays, i)
		case o.Box.Diagonal() > 2*backdropScale*bulk && 10*o.Geometry.Elements() < elements:
			ignored[i] = true
		default:
			include(i)
		}
	}
	// More than these are a place of their own.
	most := max(len(objects)/50, min(len(objects)/2, 8))
	slices.SortStableFunc(strays, func(a, b int) int { return cmp.Compare(distance(a), distance(b)) })
	for len(strays) > most || len(strays) > 0 && !(reach > 0 && distance(strays[0]) > strayGap*reach) {
		include(strays[0])
		strays = strays[1:]
	}
	slices.Sort(strays)
	for _, i := range strays {
		ignored[i] = true
	}
	if !slices.Contains(ignored, true) {
		return objects, nil
	}
	for i, o := range objects {
		if !ignored[i] {
			level = append(level, o)
		}
	}
	return level, strays
}

// bulkOf returns the median of the objects' centres, and a radius around it that holds most of them.
// No few objects can move either.
func bulkOf(objects []Object) (middle mgl64.Vec3, radius float64) {
	const enough = 1024
	var boxes []*aabb.Box
	for i := 0; i < len(objects); i += len(objects)/enough + 1 {
		if !objects[i].Box.IsEmpty() {
			boxes = append(boxes, objects[i].Box)
		}
	}
	if len(boxes) == 0 {
		return middle, 0
	}
	if len(boxes)%2 == 0 { // the largest breaks a tie
		bySize := func(a, b *aabb.Box) int { return cmp.Compare(a.Diagonal(), b.Diagonal()) }
		boxes = append(boxes, slices.MaxFunc(boxes, bySize))
	}
	values := make([]float64, len(boxes))
	median := func(of func(*aabb.Box) float64) float64 {
		for i, box := range boxes {
			values[i] = of(box)
		}
		slices.Sort(values)
		return values[len(values)/2]
	}
	for axis := range middle {
		middle[axis] = median(func(b *aabb.Box) float64 { return b.Centre()[axis] })
	}
	return middle, 2 * median(func(b *aabb.Box) float64 { return b.Centre().Sub(middle).Len() + b.Diagonal()/2 })
}

func distanceTo(box *aabb.Box, point mgl64.Vec3) float64 {
	for axis, at := range point {
		point[axis] = max(box.Min[axis]-at, at-box.Max[axis], 0)
	}
	return point.Len()
}
