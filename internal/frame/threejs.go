package frame

import (
	"github.com/go-gl/mathgl/mgl64"
	"github.com/qmuntal/gltf"

	"github.com/scenebatch/scenebatch/aabb"
	"github.com/scenebatch/scenebatch/scene"
)

// Culling by [CullSphere] stands for three.js, whose counts follow from this file.

// surface is how often three.js draws a material.
type surface struct {
	extraPasses  uint8 // for back faces that show through
	opaque       bool  // drawn once more in a view that has anything transmissive, as its backdrop
	transmissive bool
}

// surfacesOf returns the surface of the default material, and then of each of the scene's.
func surfacesOf(s *scene.Scene) []surface {
	surfaces := make([]surface, len(s.Materials)+1)
	for i := range surfaces {
		material := s.Material(i - 1)
		extensions, blended := material.Extensions(), material.AlphaMode() == gltf.AlphaBlend
		transmissive := extensions.Get("KHR_materials_transmission.transmissionFactor").Num > 0 && !extensions.Get("KHR_materials_unlit").Exists()
		surfaces[i] = surface{opaque: !blended && !transmissive, transmissive: transmissive}
		for _, showsThrough := range []bool{blended, transmissive} {
			if showsThrough && material.Get("doubleSided").Bool() {
				surfaces[i].extraPasses++
			}
		}
	}
	return surfaces
}

// ball is a sphere that grows just enough for each thing added. It depends on their
// order and is not the smallest, but it is what instances and skins are culled by.
type ball struct {
	centre mgl64.Vec3
	radius float64
}

var noBall = ball{radius: -1}

func (b *ball) add(centre mgl64.Vec3, radius float64) {
	offset := centre.Sub(b.centre)
	switch distance := offset.Len(); {
	case b.radius < 0 || distance+b.radius <= radius:
		*b = ball{centre, radius}
	case distance+radius > b.radius:
		growth := (distance + radius - b.radius) / 2
		*b = ball{b.centre.Add(offset.Mul(growth / distance)), b.radius + growth}
	}
}

func (b *ball) bounds(m *mgl64.Mat4) *Bounds {
	// A box that is only a diameter has this very sphere around it.
	along := mgl64.Vec3{b.radius}
	bounds := BoundsOf(&aabb.Box{Min: b.centre.Sub(along), Max: b.centre.Add(along)}, m)
	return &bounds
}
