package quantize

import (
	"slices"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/scenebatch/scenebatch/aabb"
	"github.com/scenebatch/scenebatch/internal/detail"
	"github.com/scenebatch/scenebatch/internal/gltfext"
	"github.com/scenebatch/scenebatch/internal/graph"
	"github.com/scenebatch/scenebatch/internal/marks"
	"github.com/scenebatch/scenebatch/internal/scaling"
	"github.com/scenebatch/scenebatch/scene"
)

// placement sums up how the nodes of a scene use one mesh.
type placement struct {
	scaling.Bound
	bounds aabb.Box // in its own space
	users  int
	offset mgl64.Vec3 // of its origin in the parent's space, if its only node just translates it
	marked bool       // a game may rely on a node's transform
	rigid  bool       // changing a node's transform would affect more than the mesh
	exact  bool       // it deforms, or where it is drawn is not known

	onParentGrid bool          // its only node just translates it
	worlds       []*mgl64.Mat4 // where a scene draws it at rest
}

// place finds the placement of each mesh, and the sizes of things.
func (p *planner) place() ([]placement, *extents, error) {
	s, standsIn := detail.Unfold(p.source)
	tree := s.Tree()
	level, err := marks.Find(s, tree, p.Patterns)
	if err != nil {
		return nil, nil, err
	}
	placements, sizes := p.measureMeshes(scaling.OfMeshes(s, tree)), extents{bounds: aabb.Empty()}
	worlds, shownBy := s.Worlds(tree), graph.ShownBy(s, tree)
	for i := range s.Nodes {
		node := &s.Nodes[i]
		if node.Mesh == scene.None {
			continue
		}
		at, primitives := &placements[node.Mesh], s.Meshes[node.Mesh].Primitives
		at.add(node)
		shown, reason := shownBy[i] != "", level.Marks[i].Reason // the game places a node that no scene shows
		at.marked = at.marked || level.Driven[i]                 // a channel would overwrite a new transform
		// A batch is ours, whatever its name or extensions look like.
		if len(primitives) == 0 || len(primitives[0].Ranges) == 0 {
			unselected := func(p scene.Primitive) bool { return !level.Selected(i, p.Material) }
			at.marked = at.marked || !shown || reason != "" || slices.ContainsFunc(primitives, unselected)
			at.exact = at.exact || reason == marks.LOD
		}
		placed := graph.Placements(s, worlds, i)
		for k := range placed {
			if standsIn[i] { // it is never drawn with what it replaces, nor seen from as near
				break
			}
			sizes.add(&s.Meshes[node.Mesh], at, &placed[k])
			if shown && node.Skin == scene.None {
				at.worlds = append(at.worlds, &placed[k])
			}
		}
	}
	for m := range placements {
		if at := &placements[m]; at.users == 0 {
			at.marked = true
			sizes.add(&s.Meshes[m], at, new(mgl64.Ident4()))
		}
	}
	return placements, &sizes, nil
}

// measureMeshes returns placements that know nothing yet of the nodes but their scale.
func (p *planner) measureMeshes(scalings []scaling.Bound) []placement {
	// The thickness of a volume is in the mesh's space, so a node's scale changes the look.
	hasVolume := func(material int) bool { return p.material(material).HasVolume }
	placements, bounds := make([]placement, len(p.source.Meshes)), p.source.Bounds()
	for m, mesh := range p.source.Meshes {
		at := &placements[m]
		at.Bound, at.bounds = scalings[m], aabb.Empty()
		for _, primitive := range mesh.Primitives {
			at.bounds.Add(new(bounds[primitive.Geometry]))
			at.exact = at.exact || len(primitive.Targets) > 0
			at.rigid = at.rigid || slices.ContainsFunc(gltfext.Materials(&primitive), hasVolume)
		}
	}
	return placements
}

func (at *placement) add(node *scene.Node) {
	local := node.Mat4()
	at.offset = mgl64.Vec3{}
	at.onParentGrid = at.users == 0 && local.Mat3() == mgl64.Ident3()
	if at.onParentGrid {
		at.offset = local.Col(3).Vec3()
	}
	at.users++
	at.exact = at.exact || node.Skin != scene.None
	at.rigid = at.rigid || len(node.Children) > 0 || node.Camera != scene.None ||
		node.Extensions.Get(gltfext.Lights).Exists()
}
