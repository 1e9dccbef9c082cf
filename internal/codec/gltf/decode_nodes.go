package gltf

import (
	"context"
	"errors"
	"fmt"
	"unsafe"

	"github.com/go-gl/mathgl/mgl64"
	"github.com/goccy/go-json"
	"github.com/tidwall/gjson"

	"github.com/scenebatch/scenebatch/internal/gltfext"
	"github.com/scenebatch/scenebatch/internal/parallel"
	"github.com/scenebatch/scenebatch/internal/refs"
	"github.com/scenebatch/scenebatch/scene"
)

// nodeList decodes straight into a scene's nodes, a run at a time on all cores.
// In a big level they are most of the JSON.
type nodeList []scene.Node

func (list *nodeList) UnmarshalJSON(text []byte) error {
	const runLength = 512
	array := gjson.Parse(unsafe.String(unsafe.SliceData(text), len(text)))
	if !array.IsArray() && array.Type != gjson.Null {
		return errors.New("nodes must be an array")
	}
	var starts []int // of each run, and then just past the closing bracket
	count := 0
	for _, element := range array.ForEach {
		if count%runLength == 0 {
			starts = append(starts, element.Index)
		}
		count++
	}
	if !array.IsArray() || count == 0 {
		return json.Unmarshal(text, new([]node))
	}
	starts = append(starts, len(text))
	*list = make(nodeList, count)
	type scratch struct {
		text  []byte
		nodes []node
	}
	return parallel.ForWith(context.Background(), len(starts)-1, func(s *scratch, run int) error {
		s.text = append(append(s.text[:0], '['), text[starts[run]:starts[run+1]]...)
		want := count - run*runLength
		if want > runLength {
			s.text = append(s.text, "{}]"...) // the run ends in a comma
			want = runLength + 1
		}
		clear(s.nodes)
		if err := json.Unmarshal(s.text, &s.nodes); err != nil {
			return fmt.Errorf("nodes: %w", explain(s.text, err, new([]node)))
		} else if len(s.nodes) != want {
			return errors.New("the array of nodes is damaged")
		}
		for k := range min(want, runLength) {
			if i := run*runLength + k; !s.nodes[k].read(&(*list)[i]) {
				return fmt.Errorf("%s: translation and scale need 3 numbers each, rotation 4 and a matrix 16",
					refs.Describe(refs.Node, i, s.nodes[k].Name))
			}
		}
		return nil
	})
}

// read reports whether each part of the transform has its length.
func (n *node) read(dst *scene.Node) bool {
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
	return whole
}

func (d *decoder) readNodes(s *scene.Scene) error {
	for _, source := range d.Scenes {
		s.Roots = append(s.Roots, scene.Root{Name: source.Name, Nodes: ints(source.Nodes), Properties: source.scene()})
	}
	s.Nodes = d.Nodes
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
