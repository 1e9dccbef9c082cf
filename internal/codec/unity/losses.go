package unity

import (
	"fmt"
	"slices"
	"strings"

	"github.com/scenebatch/scenebatch/diag"
	"github.com/scenebatch/scenebatch/internal/codec/unityfs"
	"github.com/scenebatch/scenebatch/internal/gltfext"
	"github.com/scenebatch/scenebatch/internal/marks"
	"github.com/scenebatch/scenebatch/internal/refs"
	"github.com/scenebatch/scenebatch/scene"
)

// losses is what a bundle cannot carry, each listed once however many objects have it.
type losses struct {
	list   []*loss
	byWhat map[string]*loss
}

type loss struct {
	what, object string
	others       int
	last         refs.Object
}

func (c *compiler) lose(kind refs.Kind, index int, what string) {
	object := refs.Object{Kind: kind, Index: index}
	switch known := c.losses.byWhat[what]; {
	case known == nil:
		known = &loss{what: what, object: refs.Describe(kind, index, c.nameOf(kind, index)), last: object}
		c.losses.byWhat[what] = known
		c.losses.list = append(c.losses.list, known)
	case known.last != object:
		known.others++
		known.last = object
	}
}

func (c *compiler) nameOf(kind refs.Kind, index int) string {
	switch kind {
	case refs.Root:
		if index < len(c.Roots) {
			return c.Roots[index].Name
		}
	case refs.Node:
		return c.Nodes[index].Name
	case refs.Mesh:
		return c.Meshes[index].Name
	case refs.Skin:
		return c.Skins[index].Name
	case refs.Image:
		return c.Images[index].Name
	case refs.Animation:
		return c.Animations[index].Name
	}
	return ""
}

var carriedExtensions = []string{gltfext.Lights, extVisibility, marks.ExtLightmap, "KHR_animation_pointer"}

// loseMembers reports the extensions of an object that no step holds, and its members that glTF does not define.
func (c *compiler) loseMembers(kind refs.Kind, index int, p *scene.Properties) {
	for name := range p.Extensions.Members() {
		if !slices.Contains(carriedExtensions, name) {
			c.lose(kind, index, "the extension "+name)
		}
	}
	if p.Unknown != "" {
		c.lose(kind, index, "members that glTF does not define")
	}
}

// loseAll is loseMembers for an object whose extras have no place in the steps either.
func (c *compiler) loseAll(kind refs.Kind, index int, p *scene.Properties) {
	c.loseMembers(kind, index, p)
	if p.Extras != "" {
		c.lose(kind, index, "the extras of skins, images, animations and batches")
	}
}

// findLostJSON passes over materials, textures, samplers, cameras and lights, which the steps hold whole.
func (c *compiler) findLostJSON() {
	root := max(c.Default, 0)
	c.loseMembers(refs.Root, root, &c.Properties)
	if len(c.Roots) > 0 {
		c.loseMembers(refs.Root, root, &c.Roots[root].Properties)
	}
	for _, node := range c.tree.Order {
		if !c.objects[node].written {
			continue
		}
		c.loseMembers(refs.Node, node, &c.Nodes[node].Properties)
		for _, a := range c.Nodes[node].Instances {
			if strings.HasPrefix(a.Semantic, "_") {
				c.lose(refs.Node, node, "the instance attribute "+a.Semantic)
			}
		}
	}
	for i, m := range c.Meshes {
		report := c.loseMembers
		if m.Culled != scene.Whole { // static renderers hold no extras
			report = c.loseAll
		}
		report(refs.Mesh, i, &m.Properties)
		for _, p := range m.Primitives {
			report(refs.Mesh, i, &p.Properties)
			if slices.ContainsFunc(p.Targets, morphsColorsOrUVs) {
				c.lose(refs.Mesh, i, "morphing of colours and UVs")
			}
		}
	}
	for i := range c.Skins {
		c.loseAll(refs.Skin, i, &c.Skins[i].Properties)
	}
	for i := range c.Images {
		c.loseAll(refs.Image, i, &c.Images[i].Properties)
	}
	for i, animation := range c.Animations {
		if marks.IsProxy(animation.Extras) {
			continue
		}
		c.loseAll(refs.Animation, i, &animation.Properties)
		for _, channel := range animation.Channels {
			c.loseAll(refs.Animation, i, &channel.Properties)
			c.loseAll(refs.Animation, i, &channel.Target)
			c.loseAll(refs.Animation, i, &animation.Samplers[channel.Sampler].Properties)
		}
	}
}

// morphsColorsOrUVs relies on the order of attributes, in which positions, normals and tangents come first.
func morphsColorsOrUVs(target scene.Attributes) bool {
	return len(target) > 0 && !slices.Contains(semantics[:unityfs.VertexColor], target[len(target)-1].Semantic)
}

func (l *losses) messages() (messages []diag.Message) {
	for _, loss := range l.list {
		object := loss.object
		if loss.others > 0 {
			object += fmt.Sprintf(" and %d more", loss.others)
		}
		text := "a Unity bundle cannot carry " + loss.what
		messages = append(messages, diag.Message{ID: "unity-not-carried", Object: object, Text: text})
	}
	return messages
}
