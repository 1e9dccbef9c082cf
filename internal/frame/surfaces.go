package frame

import (
	"math"
	"math/rand/v2"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/scenebatch/scenebatch/internal/meshdata"
	"github.com/scenebatch/scenebatch/scene"
)

// elementList is the points, lines or triangles of a geometry.
type elementList struct {
	positions []float32
	indices   []uint32
	corners   int
}

// elementLists reads each geometry once.
type elementLists map[*scene.Geometry]*elementList

func (lists elementLists) of(g *scene.Geometry) *elementList {
	if lists[g] == nil {
		loaded := g.Load(nil)
		lists[g] = &elementList{loaded.Positions(), meshdata.List(loaded), g.Corners()}
	}
	return lists[g]
}

func (l *elementList) corner(element, corner int, m *mgl64.Mat4) mgl64.Vec3 {
	xyz := l.positions[3*int(l.indices[element*l.corners+corner]):]
	return transform(m, mgl64.Vec3{float64(xyz[0]), float64(xyz[1]), float64(xyz[2])})
}

// surfacePoints returns places on the surfaces of objects. An object's share goes by about the
// length of its edges: by area a bare plane would take them all, and by triangles a statue.
func surfacePoints(objects []Object) []mgl64.Vec3 {
	const count = 2048
	weight := func(o Object) float64 { return o.Box.Diagonal() * math.Sqrt(float64(o.Geometry.Elements())) }
	total := 0.0
	for _, o := range objects {
		total += weight(o)
	}
	points, lists, random := make([]mgl64.Vec3, 0, count), elementLists{}, rand.New(rand.NewPCG(0, 2))
	due := 0.0
	for _, o := range objects {
		if total > 0 {
			due += count * weight(o) / total
		} else {
			due++
		}
		for float64(len(points))+0.5 < due {
			points = append(points, lists.pointOn(o, random))
		}
	}
	return points
}

// pointOn returns a point on any of an object's elements, or in its box if they cannot be placed.
func (lists elementLists) pointOn(o Object, random *rand.Rand) (point mgl64.Vec3) {
	if o.World == nil || o.Geometry.Elements() == 0 {
		for axis, side := range o.Box.Size() {
			point[axis] = o.Box.Min[axis] + side*random.Float64()
		}
		return point
	}
	list, element, total := lists.of(o.Geometry), random.IntN(o.Geometry.Elements()), 0.0
	for corner := range list.corners {
		weight := random.ExpFloat64() // normalized, these are uniform over a triangle
		point = point.Add(list.corner(element, corner, o.World).Mul(weight))
		total += weight
	}
	return point.Mul(1 / total)
}
