package quantize

import (
	"math"
	"slices"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/scenebatch/scenebatch/aabb"
	"github.com/scenebatch/scenebatch/scene"
)

// extents is the sizes of a scene and of its objects, in scene units.
type extents struct {
	bounds  aabb.Box
	objects []float64
}

func (s *extents) add(mesh *scene.Mesh, at *placement, world *mgl64.Mat4) {
	s.bounds.Add(new(at.bounds.Transformed(world)))
	before := len(s.objects)
	for _, p := range mesh.Primitives {
		for _, r := range p.Ranges {
			s.objects = append(s.objects, r.Extent*at.Stretch)
		}
	}
	if len(s.objects) == before && !at.bounds.IsEmpty() {
		s.objects = append(s.objects, at.bounds.Extent()*at.Stretch)
	}
}

// precision returns the default: a millimetre, glTF's unit being the metre. A
// small model gets less. A level gets more only if both it and its small objects
// are large, which is how one that was built in centimetres looks.
func (s *extents) precision() float64 {
	const (
		millimetre  = 0.001
		modelShare  = 1.0 / (1 << 14)
		levelShare  = 1.0 / 50_000 // which comes to a grid of about 16 bits across
		objectShare = 1.0 / (1 << 7)
	)
	extent := s.bounds.Extent()
	switch {
	case !(extent > 0):
		return millimetre
	case extent*levelShare <= millimetre:
		return min(extent*modelShare, millimetre)
	}
	slices.Sort(s.objects)
	return max(min(extent*levelShare, s.objects[len(s.objects)/20]*objectShare), millimetre)
}

// coarsestDefault returns the most that the default precision can be for s,
// however its meshes are cut and merged.
func coarsestDefault(s *scene.Scene) (float64, error) {
	_, sizes, err := newPlanner(s, Options{}).place()
	if err != nil {
		return 0, err
	}
	sizes.objects = []float64{math.Inf(1)}
	return sizes.precision(), nil
}
