// Package scaling bounds how a scene's transforms scale each mesh, over all its
// placements and keyframes. That says how much an error in the mesh's own space
// grows on its way into the world.
package scaling

import (
	"math"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/scenebatch/scenebatch/internal/refs"
	"github.com/scenebatch/scenebatch/scene"
)

// Bound limits what some transforms do to a vector.
type Bound struct {
	Stretch    float64 // the most that one is lengthened
	Anisotropy float64 // the ratio of the most to the least, which magnifies an error in a direction
	Mirrors    bool    // one of them mirrors, even if another undoes that
}

// OfMeshes returns the bound of each mesh. One that no node draws counts as unscaled.
func OfMeshes(s *scene.Scene, tree scene.Tree) []Bound {
	meshes := make([]Bound, len(s.Meshes))
	for i, bound := range OfNodes(s, tree) {
		if node := &s.Nodes[i]; node.Mesh != scene.None {
			if scales := node.Instances.Floats("SCALE"); len(scales) > 0 {
				bound = bound.times(ofAll(scales))
			}
			meshes[node.Mesh] = meshes[node.Mesh].or(bound)
		}
	}
	for m := range meshes {
		if meshes[m] == (Bound{}) {
			meshes[m] = Bound{Stretch: 1, Anisotropy: 1}
		}
	}
	return meshes
}

// OfNodes returns the bound of each node's transform into the world.
func OfNodes(s *scene.Scene, tree scene.Tree) []Bound {
	bounds := make([]Bound, len(s.Nodes))
	for i := range s.Nodes {
		if m := s.Nodes[i].Matrix; m != nil {
			bounds[i] = of(mgl64.Extract3DScale(*m))
			bounds[i].Mirrors = m.Mat3().Det() < 0
		} else {
			bounds[i] = of(s.Nodes[i].Scale.Elem())
		}
	}
	keys := map[*scene.Accessor]Bound{} // many channels may share one long accessor
	for _, animation := range s.Animations {
		for _, channel := range animation.Channels {
			if kind, node, property, ok := refs.Target(&channel); ok && kind == refs.Node && property == "scale" {
				output := animation.Samplers[channel.Sampler].Output
				if _, known := keys[output]; !known {
					keys[output] = ofAll(output.Floats())
				}
				bounds[node] = bounds[node].or(keys[output])
			}
		}
	}
	for _, i := range tree.Order {
		if parent := tree.Parents[i]; parent != scene.None {
			bounds[i] = bounds[i].times(bounds[parent])
		}
	}
	return bounds
}

// of takes a scale of zero for one: such an object waits for the game to show it.
func of(x, y, z float64) Bound {
	mirrors := x < 0 != (y < 0) != (z < 0)
	x, y, z = math.Abs(x), math.Abs(y), math.Abs(z)
	if most := max(x, y, z); most > 0 {
		return Bound{most, most / min(x, y, z), mirrors}
	}
	return Bound{1, 1, mirrors}
}

// ofAll covers every x, y, z of scales.
func ofAll(scales []float32) (b Bound) {
	for ; len(scales) >= 3; scales = scales[3:] {
		b = b.or(of(float64(scales[0]), float64(scales[1]), float64(scales[2])))
	}
	return b
}

func (b Bound) times(other Bound) Bound {
	return Bound{b.Stretch * other.Stretch, b.Anisotropy * other.Anisotropy, b.Mirrors || other.Mirrors}
}

func (b Bound) or(other Bound) Bound {
	return Bound{max(b.Stretch, other.Stretch), max(b.Anisotropy, other.Anisotropy), b.Mirrors || other.Mirrors}
}
