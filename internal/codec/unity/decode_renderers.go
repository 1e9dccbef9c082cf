package unity

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/scenebatch/scenebatch/internal/arrays"
	"github.com/scenebatch/scenebatch/internal/codec/unityfs"
	"github.com/scenebatch/scenebatch/scene"
)

func (r *stepReader) addRenderer(step *rendererStep, text scene.JSON) error {
	node, err := r.object(step.Object)
	if err != nil {
		return err
	}
	r.parts[step.Object].Renderer = json.RawMessage(rendererSettings(step, text))
	if step.Mesh == "" {
		return nil
	}
	m, err := r.mesh(step.Mesh)
	if err != nil {
		return err
	}
	materials := step.Materials
	for !m.used && len(materials) < len(m.SubMeshes) {
		materials = append(materials, r.undrawnMaterial())
	}
	node.Mesh = r.addMesh(m, 0, materials)
	if node.Mesh == scene.None {
		return nil
	}
	mesh := &r.Meshes[node.Mesh]
	mesh.Extras = scene.JSON(step.MeshExtras)
	for i, extras := range step.SubMeshExtras {
		if len(step.SubMeshExtras) == len(mesh.Primitives) && string(extras) != "null" {
			mesh.Primitives[i].Extras = scene.JSON(extras)
		}
	}
	r.addSkin(step.Object, m, step.Joints)
	if len(step.ShapeWeights) == len(m.targets) {
		for _, weight := range step.ShapeWeights {
			node.Weights = append(node.Weights, float64(weight)/fullShapeWeight)
		}
	}
	node.Instances = instancesOf(step.Instances)
	return nil
}

func (r *stepReader) undrawnMaterial() int {
	if r.undrawn == nil {
		r.undrawn = new(len(r.Materials))
		r.Materials = append(r.Materials, scene.Material{JSON: UndrawnMaterial})
	}
	return *r.undrawn
}

// rendererSettings returns what a renderer's step has taken from extras.unity.
func rendererSettings(step *rendererStep, text scene.JSON) scene.JSON {
	var members []string
	for key, value := range text.Members() {
		switch key {
		case "type", "object", "mesh", "materials", "joints", "rootBone", "reach", "lightmap",
			"blendShapeWeights", "instances", "meshExtras", "subMeshExtras":
		default:
			members = append(members, member(key, value.Raw))
		}
	}
	if members == nil && step.Mesh != "" {
		return ""
	}
	materials := make([]string, len(step.Materials))
	for i, material := range step.Materials {
		materials[i] = string(indexJSON(material))
	}
	return objectOf(append(members, member("materials", "["+strings.Join(materials, ",")+"]")))
}

func instancesOf(placements []placement) (instances scene.Attributes) {
	if len(placements) == 0 {
		return nil
	}
	var translations, rotations, scales []float32
	for _, p := range placements {
		t := p.transform()
		translations = appendNarrowed(translations, t.Translation[:])
		rotations = appendNarrowed(rotations, t.Rotation[:])
		scales = appendNarrowed(scales, t.Scale[:])
	}
	return instances.With("TRANSLATION", scene.FloatAccessor(translations, 3)).
		With("ROTATION", scene.FloatAccessor(rotations, 4)).With("SCALE", scene.FloatAccessor(scales, 3))
}

func appendNarrowed(dst []float32, values []float64) []float32 {
	for _, value := range values {
		dst = append(dst, float32(value))
	}
	return dst
}

// A batch is the run of static renderers that one primitive became.
type batch struct {
	batchKey
	subMeshes
	names []string
}

// batchKey is what the renderers of a batch have in common.
type batchKey struct {
	mesh                   *storedMesh
	root, material, number int
	topology               unityfs.Topology
}

func (r *stepReader) addStaticRenderer(step *rendererStep) error {
	_, noObject := r.object(step.Object)
	m, noMesh := r.mesh(step.Mesh)
	if err := errors.Join(noObject, noMesh); err != nil {
		return err
	}
	if step.FirstSubMesh == nil || step.SubMeshCount != 1 || len(step.Materials) != 1 {
		return errors.New("a static renderer needs one material and one submesh")
	}
	first, b := *step.FirstSubMesh, &r.batch
	if first < m.drawn || first >= len(m.SubMeshes) {
		return fmt.Errorf("submesh %d of %q does not exist or is out of turn", first, step.Mesh)
	}
	key := batchKey{m, step.Object, step.Materials[0], step.Batch, m.SubMeshes[first].Topology}
	if b.batchKey != key || b.first+b.count != first {
		r.finishBatch()
		b.batchKey, b.first = key, first
	}
	b.count++
	b.names = append(b.names, step.Name)
	m.drawn = first + 1
	return nil
}

func (r *stepReader) finishBatch() {
	b := r.batch
	r.batch = batch{}
	if b.mesh == nil {
		return
	}
	g := b.mesh.geometry(b.subMeshes)
	if g == nil {
		return
	}
	root := &r.Nodes[b.root]
	if root.Mesh == scene.None {
		root.Mesh = len(r.Meshes)
		r.Meshes = append(r.Meshes, scene.Mesh{Name: b.mesh.Name})
	}
	mesh := &r.Meshes[root.Mesh]
	mesh.Primitives = append(mesh.Primitives, scene.Primitive{Geometry: g, Material: b.material, Ranges: b.ranges(g)})
}

// ranges returns the objects within g, so that they can be culled as Unity would.
func (b *batch) ranges(g *scene.Geometry) []scene.Range {
	indices := arrays.AppendIndices(nil, g.Indices.Array)
	ranges, first := make([]scene.Range, 0, b.count), 0
	for i, sub := range b.mesh.SubMeshes[b.first:][:b.count] {
		count := min(int(sub.IndexCount), len(indices)-first)
		if count > 0 {
			low, high := span(indices[first:][:count])
			ranges = append(ranges, scene.Range{
				Node: scene.None, Name: b.names[i], First: first, Count: count,
				FirstVertex: low, Vertices: high - low + 1,
			})
		}
		first += count
	}
	return ranges
}
