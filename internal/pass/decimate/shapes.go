package decimate

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/go-gl/mathgl/mgl64"
	"gonum.org/v1/gonum/mat"

	"github.com/scenebatch/scenebatch/internal/attrib"
	"github.com/scenebatch/scenebatch/internal/frame"
	"github.com/scenebatch/scenebatch/internal/gltfext"
	"github.com/scenebatch/scenebatch/internal/graph"
	"github.com/scenebatch/scenebatch/internal/lodmesh"
	"github.com/scenebatch/scenebatch/internal/marks"
	"github.com/scenebatch/scenebatch/internal/refs"
	"github.com/scenebatch/scenebatch/scene"
	"github.com/scenebatch/scenebatch/simplify"
)

// shape is the geometry of all the meshes that have the same.
type shape struct {
	mesh       int // the first of them
	primitives []*scene.Geometry
	worlds     []*mgl64.Mat4 // of each placement
	whyLeft    string        // as it is, or ""

	joined simplify.Mesh
	parts  []part
}

func (sh *shape) describe(s *scene.Scene) string {
	return refs.Describe(refs.Mesh, sh.mesh, s.Meshes[sh.mesh].Name)
}

// findShapes returns the distinct shapes, and that of each mesh.
func findShapes(s *scene.Scene, patterns scene.Patterns) (shapes, shapeOf []*shape, err error) {
	tree := s.Tree()
	level, err := marks.Find(s, tree, patterns)
	if err != nil {
		return nil, nil, err
	}
	worlds, rescaled := s.Worlds(tree), findRescaled(s, tree)
	shapeOf = make([]*shape, len(s.Meshes))
	for i := range s.Meshes {
		shapeOf[i] = &shape{mesh: i, whyLeft: whyLeftByMesh(&s.Meshes[i])}
	}
	for i := range s.Nodes {
		if s.Nodes[i].Mesh == scene.None {
			continue
		}
		sh, placements := shapeOf[s.Nodes[i].Mesh], graph.Placements(s, worlds, i)
		for k := range placements {
			sh.worlds = append(sh.worlds, &placements[k])
		}
		sh.whyLeft = cmp.Or(sh.whyLeft, whyLeftByMarks(level.All(i)))
		if rescaled[i] {
			sh.whyLeft = cmp.Or(sh.whyLeft, "its scale is animated")
		}
	}

	type content struct {
		geometries string
		left       bool // a collider does not hold back the visible mesh that it shares its triangles with
	}
	known := map[content]*shape{}
	for i, sh := range shapeOf {
		key := content{left: sh.whyLeft != ""}
		for _, p := range s.Meshes[i].Primitives {
			sh.primitives = append(sh.primitives, p.Geometry)
			key.geometries += fmt.Sprintf("%p", p.Geometry)
		}
		if first := known[key]; first != nil {
			first.worlds = append(first.worlds, sh.worlds...)
			shapeOf[i] = first
			continue
		}
		known[key] = sh
		shapes = append(shapes, sh)
	}
	return shapes, shapeOf, nil
}

// findRescaled returns for each node whether an animation scales it or one above it.
func findRescaled(s *scene.Scene, tree scene.Tree) []bool {
	rescaled := make([]bool, len(s.Nodes))
	for _, animation := range s.Animations {
		for i := range animation.Channels {
			kind, node, property, ok := refs.Target(&animation.Channels[i])
			if ok && kind == refs.Node && property == "scale" {
				rescaled[node] = true
			}
		}
	}
	for _, node := range tree.Order {
		if parent := tree.Parents[node]; parent != scene.None && rescaled[parent] {
			rescaled[node] = true
		}
	}
	return rescaled
}

func whyLeftByMesh(mesh *scene.Mesh) string {
	for i := range mesh.Primitives {
		switch p := &mesh.Primitives[i]; {
		case len(p.Targets) > 0 || p.Attributes.Get(attrib.Joints0) != nil:
			return "a skin or morph targets change its shape"
		case gltfext.FixedOrder(p) || len(p.Ranges) > 0:
			return "the file refers to its vertices or triangles by number"
		}
	}
	return ""
}

// whyLeftByMarks spares what a game may use as more than a picture, and levels of detail, whose errors are settled.
func whyLeftByMarks(all []marks.Mark) string {
	sparing := []marks.Reason{marks.Kept, marks.Convention, marks.Extension, marks.Target, marks.LOD}
	for _, mark := range all {
		if slices.Contains(sparing, mark.Reason) {
			return "its node is " + mark.Detail
		}
	}
	return ""
}

// largestScale returns the most that any placement stretches a distance. A shape that none shows counts as unscaled.
func (sh *shape) largestScale() (largest float64) {
	for _, world := range sh.worlds {
		linear := world.Mat3()
		// This bounds the stretch from above, and is exact unless the matrix shears.
		squared := linear.Transpose().Mul3(linear)
		largest = max(largest, mat.Norm(mat.NewDense(3, 3, squared[:]), 1))
	}
	return math.Sqrt(cmp.Or(largest, 1))
}

// lockSeams locks the open edges along which placements touch.
func lockSeams(ctx context.Context, shapes []*shape, distance float64) error {
	var placed []lodmesh.Placed
	var locked []*shape
	for _, sh := range shapes {
		if len(sh.parts) == 0 || !frame.IsLength(sh.largestScale()) {
			continue
		}
		g := &scene.Geometry{Indices: scene.IndexAccessor(sh.joined.Indices, len(sh.joined.Positions)/3)}
		g.Attributes = g.Attributes.With(attrib.Position, scene.FloatAccessor(sh.joined.Positions, 3))
		placed = append(placed, lodmesh.Placed{Geometry: g, Worlds: sh.worlds})
		locked = append(locked, sh)
	}
	const touching = 0.25 // of the distance
	locks, err := lodmesh.Seams(ctx, placed, touching*distance)
	for i := range locks {
		locked[i].joined.Locked = locks[i]
	}
	return err
}
