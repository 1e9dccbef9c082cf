package ksp

import (
	"fmt"
	"strings"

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

// addContent gives a node its mesh, skin and extras.
func (c *converter) addContent(node int) {
	o := &c.model.Objects[node]
	extras := objectExtras{Tag: o.Tag, Layer: o.Layer}
	var components []string
	if o.Renderer != nil {
		extras.Renderer = c.addRenderer(node, o)
	} else if o.Mesh != nil {
		components = append(components, join(`{"type":"meshFilter"}`, c.addUndrawn(o.Name, o.Mesh)))
	}
	for _, component := range o.Components {
		components = append(components, c.component(o, component))
	}
	var list scene.JSON
	if components != nil {
		list = scene.JSON(`{"components":[` + strings.Join(components, ",") + `]}`)
	}
	c.Nodes[node].Extras = scene.JSON(`{"unity":` + join(marshal(&extras), list) + `}`)
}

func (c *converter) component(o *mu.Object, component mu.Component) string {
	var reference scene.JSON
	switch v := component.(type) {
	case *mu.MeshCollider:
		reference = c.addUndrawn(o.Name+"_collider", v.Mesh)
		if !v.Convex { // The game makes it so all the same.
			reference = reference.With("sourceConvex", "false")
			component = &mu.MeshCollider{IsTrigger: v.IsTrigger, Convex: true}
		}
	case *mu.ParticleEmitter:
		if material := c.material(v.Material); material != scene.None {
			reference = scene.JSON(fmt.Sprintf(`{"material":%d}`, material))
		}
	}
	return join(`{"type":`+scene.Quote(component.Type())+`}`, reference, marshal(&component))
}

// join merges JSON objects that have members, and passes over absent ones.
func join(objects ...scene.JSON) string {
	var members []string
	for _, object := range objects {
		if object != "" {
			members = append(members, string(object[1:len(object)-1]))
		}
	}
	return "{" + strings.Join(members, ",") + "}"
}

// addUndrawn adds a mesh that no node draws, and returns the JSON that refers to it.
func (c *converter) addUndrawn(name string, m *mu.Mesh) scene.JSON {
	mesh := c.addMesh(name, m, attributes(m), nil)
	if mesh == scene.None {
		return ""
	}
	return scene.JSON(fmt.Sprintf(`{"mesh":%d}`, mesh))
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
