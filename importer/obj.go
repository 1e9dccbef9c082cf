package importer

import (
	"context"
	"fmt"
	"io"
	"runtime"
	"strings"
	"sync"

	"github.com/qmuntal/gltf"

	"github.com/scenebatch/scenebatch/diag"
	"github.com/scenebatch/scenebatch/internal/attrib"
	"github.com/scenebatch/scenebatch/internal/codec/obj"
	"github.com/scenebatch/scenebatch/internal/gamma"
	"github.com/scenebatch/scenebatch/internal/parallel"
	"github.com/scenebatch/scenebatch/internal/raw"
	"github.com/scenebatch/scenebatch/scene"
)

// objImport builds a scene from an OBJ model and its side files.
type objImport struct {
	scene    *scene.Scene
	files    *sideFiles
	messages []diag.Message
	err      error // the first side file that was refused or could not be read

	warnedOfNames bool

	nodes       map[[2]string]int // by object and group
	definitions map[string]mtlDefinition
	materials   map[string]int
	images      map[imageSpec]objImage
	interned    map[scene.JSON]int // textures and samplers
	greys       map[imageFile]bool
}

// decodeOBJ gives each object a node, and each of its groups a child of that. The file must be Unicode.
func decodeOBJ(ctx context.Context, file *io.SectionReader, files *sideFiles) (*scene.Scene, []diag.Message, error) {
	model, err := obj.Decode(ctx, file)
	if err != nil {
		return nil, nil, err
	}
	if file.Size() > 64<<20 {
		runtime.GC() // so that the next steps reuse the decoder's memory instead of faulting in new pages
	}
	o := &objImport{
		scene: scene.New(), files: files,
		nodes: map[[2]string]int{}, definitions: map[string]mtlDefinition{}, materials: map[string]int{},
		images: map[imageSpec]objImage{}, interned: map[scene.JSON]int{}, greys: map[imageFile]bool{},
	}
	if model.FreeForms > 0 {
		o.warn("obj-free-form", "", fmt.Sprintf("free-form curves and surfaces are left out (%d)", model.FreeForms),
			"export them as polygons")
	}
	if err := o.readLibraries(model); err != nil {
		return nil, nil, err
	}
	for i := range model.Primitives {
		if err := ctx.Err(); err != nil {
			return nil, nil, err
		}
		o.addPrimitive(&model.Primitives[i])
		if o.err != nil {
			return nil, nil, o.err
		}
	}
	for _, root := range o.scene.Roots[0].Nodes {
		o.scene.Nodes[root].Translation = model.Origin
	}
	return o.scene, o.messages, o.useDiffuseAlpha(ctx)
}

func (o *objImport) warn(id, object, text, remedy string) {
	o.messages = append(o.messages, diag.Message{ID: id, Object: object, Text: text, Remedy: remedy})
}

// validName returns name as UTF-8, which is all that glTF can hold. One warning
// covers all names, since they have one cause.
func (o *objImport) validName(name string) string {
	valid := strings.ToValidUTF8(name, "\uFFFD")
	if valid != name && !o.warnedOfNames {
		o.warnedOfNames = true
		o.warn("name-not-utf8", "", fmt.Sprintf("its names are not UTF-8, so that %q becomes %q", name, valid),
			"name its code page with --encoding, such as windows-1252 or gbk")
	}
	return valid
}

func (o *objImport) addPrimitive(p *obj.Primitive) {
	s, material := o.scene, o.material(p.Material)
	if p.UVs == nil && len(s.Material(material).Slots()) > 0 {
		p.UVs = make([][2]float32, len(p.Positions)) // glTF demands the set that a texture reads
	}
	index := o.node(p.Object, p.Group)
	node := &s.Nodes[index]
	if node.Mesh == scene.None {
		node.Mesh = len(s.Meshes)
		s.Meshes = append(s.Meshes, scene.Mesh{Name: node.Name})
	}
	mesh := &s.Meshes[node.Mesh]
	mesh.Primitives = append(mesh.Primitives, scene.Primitive{Geometry: objGeometry(p), Material: material})
}

// node returns the node of a group, or with no group that of the object itself.
func (o *objImport) node(object, group string) int {
	if group == object {
		group = ""
	}
	key, s := [2]string{object, group}, o.scene
	if index, known := o.nodes[key]; known {
		return index
	}
	name, siblings := object, &s.Roots[0].Nodes
	if group != "" {
		name = group
		if object != "" {
			parent := o.node(object, "")
			siblings = &s.Nodes[parent].Children
		}
	}
	o.nodes[key] = len(s.Nodes)
	*siblings = append(*siblings, len(s.Nodes))
	s.Nodes = append(s.Nodes, scene.NewNode(o.validName(name)))
	return o.nodes[key]
}

var objModes = [...]gltf.PrimitiveMode{
	obj.Triangles: gltf.PrimitiveTriangles, obj.Lines: gltf.PrimitiveLines, obj.Points: gltf.PrimitivePoints,
}

// objGeometry takes over p's memory, and brings it to glTF's conventions: UVs
// that start at the top left, and linear colours.
func objGeometry(p *obj.Primitive) *scene.Geometry {
	for i := range p.UVs {
		p.UVs[i][1] = 1 - p.UVs[i][1]
	}
	colors := raw.Cast[float32](p.Colors)
	parallel.Ranges(len(colors), 1<<16, func(lo, hi int) { linearize(colors[lo:hi]) })

	g := &scene.Geometry{Mode: objModes[p.Mode], Indices: scene.IndexAccessor(p.Indices, len(p.Positions))}
	add := func(semantic string, values []float32, dimension int) {
		if len(values) > 0 {
			g.Attributes = g.Attributes.With(semantic, scene.FloatAccessor(values, dimension))
		}
	}
	add(attrib.Position, raw.Cast[float32](p.Positions), 3)
	add(attrib.Normal, raw.Cast[float32](p.Normals), 3)
	add(attrib.TexCoord0, raw.Cast[float32](p.UVs), 2)
	add(attrib.Color0, colors, 3)
	return g
}

// linearize decodes sRGB values in [0, 1]. Interpolating between the 8-bit ones
// is off by less than a 16-bit step, at a fraction of the cost of a power.
func linearize(values []float32) {
	table := linearOfByte()
	for i, value := range values {
		below := int(value * 255)
		values[i] = table[below] + (value*255-float32(below))*(table[min(below+1, 255)]-table[below])
	}
}

var linearOfByte = sync.OnceValue(func() *[256]float32 {
	var table [256]float32
	for i := range table {
		table[i] = float32(gamma.Decode(float64(i) / 255))
	}
	return &table
})
