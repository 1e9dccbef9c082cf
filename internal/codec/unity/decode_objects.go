package unity

import (
	"encoding/json"
	"fmt"

	"github.com/qmuntal/gltf"

	"github.com/scenebatch/scenebatch/diag"
	"github.com/scenebatch/scenebatch/internal/codec/unityfs"
	"github.com/scenebatch/scenebatch/internal/gamma"
	"github.com/scenebatch/scenebatch/scene"
)

// An objectReader rebuilds the prefabs or scenes in a bundle from Unity's editor.
type objectReader struct {
	*decoder
	builder
	nodes     map[*unityfs.Object]int // by Transform, and by GameObject
	filters   map[int]*storedMesh     // by node
	materials map[*unityfs.Object]int
	missing   int // renderers whose mesh is elsewhere
}

func (d *decoder) rebuildObjects() (*scene.Scene, error) {
	r := &objectReader{
		decoder: d, builder: newBuilder(),
		nodes: map[*unityfs.Object]int{}, filters: map[int]*storedMesh{}, materials: map[*unityfs.Object]int{},
	}
	for _, read := range []func() error{
		each(d.bundle, r.addTransform),
		each(d.bundle, r.linkTransform),
		each(d.bundle, r.addMaterial),
		each(d.bundle, r.addFilter),
		each(d.bundle, r.addRenderer),
	} {
		if err := read(); err != nil {
			return nil, err
		}
	}
	if len(r.Nodes) == 0 && len(d.meshes) > 0 {
		d.messages = append(d.messages, diag.Message{
			ID: "unity-steps-missing",
			Text: "it has no objects and no steps beside it, " +
				"so each mesh stands once at the origin, without materials",
			Remedy: "if scenebatch wrote it, put back its " + StepsSuffix,
		})
	}
	for i := range d.meshes {
		if m := &d.meshes[i]; !m.used {
			node := scene.NewNode(m.Name)
			node.Mesh = r.addWholeMesh(m)
			r.addNode(node, scene.None)
		}
	}
	if r.missing > 0 {
		d.messages = append(d.messages, diag.Message{
			ID: "unity-mesh-elsewhere",
			Text: fmt.Sprintf("%d of its renderers draw nothing here: "+
				"their meshes are built into Unity or lie in other bundles", r.missing),
		})
	}
	d.reportUnread()
	return r.Scene, nil
}

func (d *decoder) reportUnread() {
	textures, clips := len(objectsOf[unityfs.Texture](d.bundle)), len(objectsOf[unityfs.AnimationClip](d.bundle))
	if textures+clips > 0 {
		d.messages = append(d.messages, diag.Message{
			ID:   "unity-not-read",
			Text: fmt.Sprintf("its textures (%d) and clips (%d) cannot be read, and are left out", textures, clips),
		})
	}
}

func objectsOf[T unityfs.Class](bundle *unityfs.Bundle) (objects []*unityfs.Object) {
	for _, object := range bundle.Objects {
		if unityfs.Is[T](object) {
			objects = append(objects, object)
		}
	}
	return objects
}

// each returns a function that visits every object of a class.
func each[T unityfs.Class](bundle *unityfs.Bundle, visit func(*unityfs.Object, *T) error) func() error {
	return func() error {
		for _, object := range objectsOf[T](bundle) {
			value, err := unityfs.Decode[T](object)
			if err == nil {
				err = visit(object, value)
			}
			if err != nil {
				return err
			}
		}
		return nil
	}
}

func (r *objectReader) addTransform(o *unityfs.Object, t *unityfs.Transform) error {
	node := scene.NewNode("")
	node.Transform = Transform(t.Position, t.Rotation, t.Scale)
	if owner := o.Follow(t.Owner); owner != nil && r.nodeOf(owner) == scene.None {
		object, err := unityfs.Decode[unityfs.GameObject](owner)
		if err != nil {
			return err
		}
		node.Name = object.Name
		r.nodes[owner] = len(r.Nodes)
		if !object.Active {
			node.Extensions = hidden
		}
	}
	r.nodes[o] = len(r.Nodes)
	r.Nodes = append(r.Nodes, node)
	return nil
}

func (r *objectReader) linkTransform(o *unityfs.Object, t *unityfs.Transform) error {
	node := r.nodes[o]
	if r.nodeOf(o.Follow(t.Parent)) == scene.None {
		r.Roots[0].Nodes = append(r.Roots[0].Nodes, node)
	}
	for _, pointer := range t.Children {
		if child := r.nodeOf(o.Follow(pointer)); child != scene.None {
			r.Nodes[node].Children = append(r.Nodes[node].Children, child)
		}
	}
	return nil
}

func (r *objectReader) nodeOf(o *unityfs.Object) int { return lookUp(r.nodes, o) }

func lookUp(indices map[*unityfs.Object]int, o *unityfs.Object) int {
	if index, known := indices[o]; known {
		return index
	}
	return scene.None
}

// addMaterial takes the name and the main colour, which is all that shaders have in common.
func (r *objectReader) addMaterial(o *unityfs.Object, m *unityfs.Material) error {
	surface := &gltf.PBRMetallicRoughness{MetallicFactor: new(0.0)}
	for _, color := range m.Properties.Colors {
		if color.Key == "_Color" {
			surface.BaseColorFactor = linearColor(color.Value)
		}
	}
	text, err := json.Marshal(&gltf.Material{Name: m.Name, PBRMetallicRoughness: surface})
	r.materials[o] = len(r.Materials)
	r.Materials = append(r.Materials, scene.Material{JSON: scene.JSON(text)})
	return err
}

func linearColor(srgb unityfs.Color) *[4]float64 {
	var color [4]float64
	for i, value := range srgb {
		color[i] = min(1, max(0, float64(narrow(float64(value)))))
		if i < 3 {
			color[i] = gamma.Decode(color[i])
		}
	}
	return &color
}

func (r *objectReader) addFilter(o *unityfs.Object, filter *unityfs.MeshFilter) error {
	r.filters[r.nodeOf(o.Follow(filter.Owner))] = r.byObject[o.Follow(filter.Mesh)]
	return nil
}

func (r *objectReader) addRenderer(o *unityfs.Object, renderer *unityfs.Renderer) error {
	node, m := r.nodeOf(o.Follow(renderer.Owner)), r.byObject[o.Follow(renderer.Mesh)]
	if m == nil {
		m = r.filters[node]
	}
	if node == scene.None || m == nil {
		r.missing++
		return nil
	}
	var materials, joints []int
	for _, material := range renderer.Materials {
		materials = append(materials, lookUp(r.materials, o.Follow(material)))
	}
	for _, bone := range renderer.Bones {
		joints = append(joints, r.nodeOf(o.Follow(bone)))
	}
	if batch := renderer.Batch; batch.Count > 0 {
		// The vertices are in the space of the batch's root, wherever the object is.
		node = r.addNode(scene.NewNode(r.Nodes[node].Name), r.nodeOf(o.Follow(renderer.BatchRoot)))
		materials = materials[:min(len(materials), int(batch.Count))]
	}
	r.Nodes[node].Mesh = r.addMesh(m, int(renderer.Batch.First), materials)
	r.addSkin(node, m, joints)
	return nil
}
