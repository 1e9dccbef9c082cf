package frame

import (
	"github.com/go-gl/mathgl/mgl64"

	"github.com/scenebatch/scenebatch/aabb"
	"github.com/scenebatch/scenebatch/scene"
)

// Culling by [CullSphere] stands for three.js, whose counts follow from this file.

// surface is how often three.js draws a material.
type surface struct {
	extraPasses  uint8 // for back faces that show through
	opaque       bool  // drawn again in the transmission pass of a view that has anything transmissive
	backdrop     bool  // drawn in that pass even when out of view, as Babylon.js draws all that is not transmissive
	transmissive bool
	blended      bool
}

// surfacesOf returns the surface of the default material, and then of each of the scene's.
func (e Engine) surfacesOf(s *scene.Scene) []surface {
	surfaces := make([]surface, len(s.Materials)+1)
	for i := range surfaces {
		material := s.Material(i - 1).View()
		transmissive := material.Transmissive && !material.Unlit
		surfaces[i] = surface{opaque: !material.Blended && !transmissive, transmissive: transmissive}
		surfaces[i].blended = material.Blended
		surfaces[i].backdrop = e.isBabylon() && !transmissive
		for _, showsThrough := range []bool{material.Blended, transmissive} {
			if showsThrough && material.DoubleSided && !e.isBabylon() {
				surfaces[i].extraPasses++
			}
		}
	}
	return surfaces
}

// sphere is a bounding sphere that grows just enough for each thing added. It depends on
// their order and is not the smallest, but it is what instances and skins are culled by.
type sphere struct {
	centre mgl64.Vec3
	radius float64
}

var emptySphere = sphere{radius: -1}

func (s *sphere) add(centre mgl64.Vec3, radius float64) {
	offset := centre.Sub(s.centre)
	switch distance := offset.Len(); {
	case s.radius < 0 || distance+s.radius <= radius:
		*s = sphere{centre, radius}
	case distance+radius > s.radius:
		growth := (distance + radius - s.radius) / 2
		*s = sphere{s.centre.Add(offset.Mul(growth / distance)), s.radius + growth}
	}
}

func (s *sphere) bounds(m *mgl64.Mat4) *Bounds {
	// A box that is only a diameter has this very sphere around it.
	along := mgl64.Vec3{s.radius}
	return new(BoundsOf(&aabb.Box{Min: s.centre.Sub(along), Max: s.centre.Add(along)}, m))
}
