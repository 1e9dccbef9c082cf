package frame

import (
	"slices"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/scenebatch/scenebatch/aabb"
	"github.com/scenebatch/scenebatch/scene"
)

// Object is a geometry at one place in a level.
type Object struct {
	Box      *aabb.Box // in world space
	Geometry *scene.Geometry
	World    *mgl64.Mat4 // nil where no matrix says where its vertices are, as under a skin
}

// Survey returns the extent of a level: where views stand in it, or that it is seen from outside.
func Survey(objects []Object) *Extent {
	objects, strays := withoutOutliers(objects)
	e := NewExtent(len(objects), func(i int) *aabb.Box { return objects[i].Box })
	e.Strays = strays
	if len(objects) > 0 {
		e.whole = aabb.Empty()
	}
	for i := range objects {
		e.whole.Add(objects[i].Box)
	}
	if !IsLength(e.whole.Diagonal()) || e.whole.Diagonal() == 0 {
		return e
	}
	small, smallShare := smallObjects(objects, e.Bounds.Diagonal())
	if 4*small > 3*len(objects) && smallShare > 0.25 {
		e.Orbit = e.whole.Extent() < smallestScatter && !isGround(e.Bounds.Size())
		return e
	}
	// Much of it reaches across it all, as when each material has a mesh. Such boxes tell of no place.
	const furnished = 32
	e.standOn(surfacePoints(objects))
	e.Orbit = e.whole.Extent() < smallestMap ||
		small < furnished && !isGround(e.Bounds.Size()) && !isGround(trimmedSize(e.centres)) &&
			!enclosesSpace(objects, &e.Bounds)
	return e
}

// Shape alone cannot tell a cup from a courtyard, so glTF's metres decide below these lengths.
const (
	smallestScatter = 3 // for many separate objects: a machine
	smallestMap     = 6 // for a few that span it all: a car
)

// smallObjects counts the objects that are small beside the spread of their centres, and their share of the triangles.
func smallObjects(objects []Object, spread float64) (count int, share float64) {
	var small, all float64
	for _, o := range objects {
		elements := float64(o.Geometry.Elements())
		all += elements
		if o.Box.Diagonal() <= spread/3 {
			count++
			small += elements
		}
	}
	return count, small / max(all, 1)
}

// trimmedSize returns the size of points without the outer tenths, where a lone tower would lie.
func trimmedSize(points []mgl64.Vec3) (size mgl64.Vec3) {
	values, tenth := make([]float64, len(points)), len(points)/10
	for axis := range size {
		for i := range points {
			values[i] = points[i][axis]
		}
		slices.Sort(values)
		size[axis] = values[len(values)-1-tenth] - values[tenth]
	}
	return size
}

// isGround reports whether something of this size is low enough to walk over.
// Lying in another plane than glTF's ground, it must be flatter: it may be a door.
func isGround(size mgl64.Vec3) bool {
	height, width, length := size[1], min(size[0], size[2]), max(size[0], size[2])
	slices.Sort(size[:])
	return 3*height <= width || height <= width && 6*height <= length || 6*size[0] <= size[1]
}

// standOn makes points the places of views.
func (e *Extent) standOn(points []mgl64.Vec3) {
	const stepsAcross = 40 // how far from a surface a view stands, for want of objects to tell
	e.Bounds, e.centres = aabb.Empty(), points
	for _, point := range points {
		e.Bounds.AddPoint(point)
	}
	e.ObjectSize = e.Bounds.Diagonal() / stepsAcross
	e.upProbability = upProbability(points, e.ObjectSize)
}

// ExtentOf surveys the level that the draws of s make up. Its Strays index [Objects] of the draws.
func ExtentOf(s *scene.Scene, draws []Draw) *Extent {
	draws = Objects(FullDetail(draws))
	objects := make([]Object, len(draws))
	for i := range draws {
		objects[i] = Object{&draws[i].Box, draws[i].Of(s).Geometry, draws[i].world}
	}
	return Survey(objects)
}
