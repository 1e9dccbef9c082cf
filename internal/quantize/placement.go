package quantize

import (
	"math"
	"slices"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/scenebatch/scenebatch/aabb"
	"github.com/scenebatch/scenebatch/internal/marks"
	"github.com/scenebatch/scenebatch/scene"
)

// The default precision is a millimetre, glTF's unit being the metre, and finer for a small model.
const (
	defaultPrecision = 0.001
	defaultShare     = 1.0 / (1 << 14) // of the scene's longest side
)

// scaling bounds how much a transform lengthens a vector, at any time.
type scaling struct {
	stretch    float64 // at most
	anisotropy float64 // the ratio of the most to the least, which magnifies errors in directions
}

func (s scaling) times(other scaling) scaling {
	return scaling{s.stretch * other.stretch, s.anisotropy * other.anisotropy}
}

func (s scaling) or(other scaling) scaling {
	return scaling{max(s.stretch, other.stretch), max(s.anisotropy, other.anisotropy)}
}

// scalingOf takes a scale of zero for one: such an object waits for the game to show it.
func scalingOf(x, y, z float64) scaling {
	x, y, z = math.Abs(x), math.Abs(y), math.Abs(z)
	if most := max(x, y, z); most > 0 {
		return scaling{most, most / min(x, y, z)}
	}
	return scaling{1, 1}
}

// orEach widens s by every x, y, z of scales.
func (s scaling) orEach(scales []float32) scaling {
	for ; len(scales) >= 3; scales = scales[3:] {
		s = s.or(scalingOf(float64(scales[0]), float64(scales[1]), float64(scales[2])))
	}
	return s
}

// placement sums up how the nodes of a scene use one mesh.
type placement struct {
	scaling
	bounds aabb.Box // in its own space
	users  int
	offset mgl64.Vec3 // of its origin in the parent's space, if its only node just translates it
	marked bool       // a game may rely on a node's transform
	rigid  bool       // something else of a node would follow a change in its transform
	exact  bool       // it deforms, or where it is drawn is not known
}

// place finds the placement of each mesh, and settles the precision.
func (p *planner) place() ([]placement, error) {
	s, tree := p.source, p.source.Tree()
	level, err := marks.Find(s, tree, p.Rules)
	if err != nil {
		return nil, err
	}
	placements, scalings, worlds, extent := p.measureMeshes(), nodeScalings(s, tree), s.Worlds(tree), aabb.Empty()
	for i := range s.Nodes {
		node := &s.Nodes[i]
		if node.Mesh == scene.None {
			continue
		}
		at, primitives := &placements[node.Mesh], s.Meshes[node.Mesh].Primitives
		at.add(node, scalings[i])
		// A batch is ours, whatever its name or extensions look like.
		if len(primitives) == 0 || len(primitives[0].Ranges) == 0 {
			unselected := func(p scene.Primitive) bool { return !level.Selected(i, p.Material) }
			at.marked = at.marked || level.Marks[i].Reason != "" || slices.ContainsFunc(primitives, unselected)
			at.exact = at.exact || level.Marks[i].Reason == marks.LOD
		}
		extent.Add(new(at.bounds.Transformed(&worlds[i])))
	}
	for m := range placements {
		if at := &placements[m]; at.users == 0 {
			at.scaling, at.marked = scaling{1, 1}, true
			extent.Add(&at.bounds)
		}
	}
	p.settlePrecision(extent.Extent())
	return placements, nil
}

// DefaultPrecision returns the precision that [Options.Auto] picks for s.
func DefaultPrecision(s *scene.Scene) (float64, error) {
	p := planner{Options: Options{Auto: true}, source: s, Result: new(Result)}
	_, err := p.place()
	return p.Result.Precision, err
}

func (p *planner) settlePrecision(extent float64) {
	switch {
	case p.Grid > 0:
		p.Result.Precision = p.Grid * halfDiagonal
	case p.Options.Precision > 0:
		p.Result.Precision = p.Options.Precision
	case p.Auto && extent > 0:
		p.Result.Precision = min(defaultPrecision, extent*defaultShare)
	case p.Auto:
		p.Result.Precision = defaultPrecision
	}
}

// measureMeshes returns placements that know only what the meshes themselves say.
func (p *planner) measureMeshes() []placement {
	// The thickness of a volume is in the mesh's space, so a node's scale changes the look.
	thick := make([]bool, len(p.source.Materials))
	for i, material := range p.source.Materials {
		thick[i] = material.Extensions().Get("KHR_materials_volume").Exists()
	}
	placements, bounds := make([]placement, len(p.source.Meshes)), p.source.Bounds()
	for m, mesh := range p.source.Meshes {
		at := &placements[m]
		at.bounds = aabb.Empty()
		for _, primitive := range mesh.Primitives {
			at.bounds.Add(new(bounds[primitive.Geometry]))
			at.exact = at.exact || len(primitive.Targets) > 0
			at.rigid = at.rigid || slices.ContainsFunc(primitive.Materials(), func(i int) bool { return i != scene.None && thick[i] })
		}
	}
	return placements
}

func (at *placement) add(node *scene.Node, s scaling) {
	if scales := node.Instances.Floats("SCALE"); len(scales) > 0 {
		s = s.times(scaling{}.orEach(scales))
	}
	at.scaling, at.offset = at.or(s), mgl64.Vec3{}
	if local := node.Mat4(); at.users == 0 && local.Mat3() == mgl64.Ident3() {
		at.offset = local.Col(3).Vec3()
	}
	at.users++
	at.exact = at.exact || node.Skin != scene.None
	at.rigid = at.rigid || len(node.Children) > 0 || node.Camera != scene.None || node.Extensions.Get(scene.ExtLights).Exists()
}

// nodeScalings returns the scaling from each node's space into the world, over all its keyframes.
func nodeScalings(s *scene.Scene, tree scene.Tree) []scaling {
	scalings := make([]scaling, len(s.Nodes))
	for i := range s.Nodes {
		if m := s.Nodes[i].Matrix; m != nil {
			scalings[i] = scalingOf(mgl64.Extract3DScale(*m))
		} else {
			scalings[i] = scalingOf(s.Nodes[i].Scale.Elem())
		}
	}
	keys := map[*scene.Accessor]scaling{} // many channels may share one long accessor
	for _, animation := range s.Animations {
		for _, channel := range animation.Channels {
			if kind, node, property, ok := channel.Drives(); ok && kind == scene.KindNode && property == "scale" {
				output := animation.Samplers[channel.Sampler].Output
				if _, known := keys[output]; !known {
					keys[output] = scaling{}.orEach(output.Floats())
				}
				scalings[node] = scalings[node].or(keys[output])
			}
		}
	}
	for _, i := range tree.Order {
		if parent := tree.Parents[i]; parent != scene.None {
			scalings[i] = scalings[i].times(scalings[parent])
		}
	}
	return scalings
}
