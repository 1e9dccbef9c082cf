package gltf

import (
	"fmt"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/scenebatch/scenebatch/internal/gltfext"
	"github.com/scenebatch/scenebatch/internal/refs"
	"github.com/scenebatch/scenebatch/scene"
)

func readNode(i int, n *node, dst *scene.Node) error {
	*dst = scene.Node{
		Name: n.Name, Transform: scene.Identity(), Children: ints(n.Children), Weights: n.Weights,
		Properties: n.scene(),
		Mesh:       n.Mesh.optional(), Camera: n.Camera.optional(), Skin: n.Skin.optional(),
	}
	read := func(dst, src []float64) bool {
		copy(dst, src)
		return src == nil || len(src) == len(dst)
	}
	matrix := mgl64.Ident4()
	whole := read(dst.Translation[:], n.Translation) && read(dst.Rotation[:], n.Rotation) &&
		read(dst.Scale[:], n.Scale) && read(matrix[:], n.Matrix)
	if n.Matrix != nil && matrix != mgl64.Ident4() { // some exporters write the default beside a real translation
		dst.Matrix = new(matrix)
	}
	if !whole {
		return fmt.Errorf("%s: translation and scale need 3 numbers each, rotation 4 and a matrix 16",
			refs.Describe(refs.Node, i, n.Name))
	}
	return nil
}

func (d *decoder) readNodes(s *scene.Scene) error {
	for _, source := range d.Scenes {
		s.Roots = append(s.Roots, scene.Root{Name: source.Name, Nodes: ints(source.Nodes), Properties: source.scene()})
	}
	s.Nodes = d.nodes
	for i := range s.Nodes {
		if err := d.readInstances(&s.Nodes[i]); err != nil {
			return fmt.Errorf("%s: %w", refs.Describe(refs.Node, i, s.Nodes[i].Name), err)
		}
	}
	return nil
}

// readInstances moves the accessors of EXT_mesh_gpu_instancing out of the node's JSON.
func (d *decoder) readInstances(node *scene.Node) (err error) {
	if node.Extensions == "" {
		return nil
	}
	indices := map[string]integer{}
	for semantic, index := range scene.JSON(node.Extensions.Get(instancesPath).Raw).Members() {
		indices[semantic] = integer(jsonIndex(index))
	}
	if len(indices) == 0 {
		return nil
	}
	node.Instances, err = d.attributes(indices)
	if err != nil {
		return fmt.Errorf("instances: %w", err)
	}
	node.Extensions = node.Extensions.Without(instancesPath)
	if len(node.Extensions.Get(gltfext.Instancing).Map()) == 0 {
		node.Extensions = node.Extensions.Without(gltfext.Instancing)
	}
	return nil
}

const instancesPath = gltfext.Instancing + ".attributes"
