package ksp

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/scenebatch/scenebatch/internal/codec/mu"
	"github.com/scenebatch/scenebatch/internal/codec/unity"
	"github.com/scenebatch/scenebatch/scene"
)

// objectExtras is a node's extras.unity, but for its components.
type objectExtras struct {
	Tag      string          `json:"tag,omitempty"`
	Layer    int32           `json:"layer"`
	Renderer *rendererExtras `json:"renderer,omitempty"`
}

type rendererExtras struct {
	// Materials holds all of the renderer's, which may be more or fewer than the primitives.
	Materials []*int `json:"materials"`
	mu.Renderer
}

// addContent gives a node its mesh, skin and extras. Clips make the extras long, so they are written into one buffer.
func (c *converter) addContent(node int) {
	o := &c.model.Objects[node]
	extras, components := objectExtras{Tag: o.Tag, Layer: o.Layer}, o.Components
	if o.Renderer != nil {
		extras.Renderer = c.addRenderer(node, o)
	} else if o.Mesh != nil {
		components = slices.Concat([]mu.Component{meshFilter{}}, components)
	}
	c.text.Reset()
	c.text.WriteString(`{"unity":`)
	c.writeMembers('{', &extras)
	separator := `,"components":[`
	for _, component := range components {
		c.text.WriteString(separator)
		c.writeComponent(o, component)
		separator = ","
	}
	if len(components) > 0 {
		c.text.WriteByte(']')
	}
	c.text.WriteString("}}")
	c.Nodes[node].Extras = scene.JSON(c.text.Bytes())
}

// meshFilter is the component of an object that has a mesh and no renderer.
type meshFilter struct{}

func (meshFilter) Type() string { return "meshFilter" }

func (c *converter) writeComponent(o *mu.Object, component mu.Component) {
	c.text.WriteString(`{"type":"` + component.Type() + `"`)
	defer c.text.WriteByte('}')
	switch v := component.(type) {
	case meshFilter:
		c.writeIndex("mesh", c.addMesh(o.Name, o.Mesh, attributes(o.Mesh), nil))
		return
	case *mu.MeshCollider:
		c.writeIndex("mesh", c.addMesh(o.Name+"_collider", v.Mesh, attributes(v.Mesh), nil))
		if !v.Convex { // The game makes it so all the same.
			c.text.WriteString(`,"sourceConvex":false`)
			component = &mu.MeshCollider{IsTrigger: v.IsTrigger, Convex: true}
		}
	case *mu.ParticleEmitter:
		c.writeIndex("material", c.material(v.Material))
	}
	c.writeMembers(',', component)
}

func (c *converter) writeIndex(key string, index int) {
	if index != scene.None {
		fmt.Fprintf(&c.text, `,"%s":%d`, key, index)
	}
}

// writeMembers writes a struct with another character in place of its opening brace, and without its closing one.
func (c *converter) writeMembers(opening byte, value any) {
	start := c.text.Len()
	if err := json.NewEncoder(&c.text).Encode(value); err != nil {
		panic(err) // as in marshal
	}
	c.text.Bytes()[start] = opening
	c.text.Truncate(c.text.Len() - len("}\n"))
}

func (c *converter) addRenderer(node int, o *mu.Object) *rendererExtras {
	extras := &rendererExtras{Renderer: *o.Renderer, Materials: []*int{}}
	drawn := o.Mesh != nil && hasTriangles(o.Mesh)
	materials := make([]int, len(o.Renderer.Materials))
	for i, material := range o.Renderer.Materials {
		materials[i] = c.material(material)
		switch {
		case drawn && i < len(o.Mesh.Submeshes) && len(o.Mesh.Submeshes[i]) == 0:
			// glTF has no empty primitives, and the others must keep their materials.
		case materials[i] == scene.None:
			extras.Materials = append(extras.Materials, nil)
		default:
			extras.Materials = append(extras.Materials, &materials[i])
		}
	}
	if !drawn {
		return extras
	}
	vertices := attributes(o.Mesh)
	if o.Renderer.Skin != nil {
		vertices = c.addSkin(node, o, vertices)
	}
	if !c.ForUnity {
		vertices = c.withTexCoords(vertices, materials)
	}
	for len(materials) < len(o.Mesh.Submeshes) {
		materials = append(materials, c.undrawnMaterial())
	}
	c.Nodes[node].Mesh = c.addMesh(o.Name, o.Mesh, vertices, materials)
	return extras
}

func (c *converter) undrawnMaterial() int {
	if c.undrawn == nil {
		c.undrawn = new(len(c.Materials))
		c.Materials = append(c.Materials, scene.Material{JSON: unity.UndrawnMaterial})
	}
	return *c.undrawn
}
