package verify

import (
	"fmt"
	"slices"
	"strings"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/scenebatch/scenebatch/aabb"
	"github.com/scenebatch/scenebatch/internal/attrib"
	"github.com/scenebatch/scenebatch/internal/gltfext"
	"github.com/scenebatch/scenebatch/scene"
)

// holding is all of some surfaces that a game may rely on and that no picture at rest shows.
type holding struct {
	class         // without what the surfaces look like
	traits string // see traitsOf
}

// compareHoldings stands in for pairing triangles where pictures judge them. Whatever moved with a marked node, or
// lay in a scene, or carried data, must still do so, and reach about as far.
func (c *comparison) compareHoldings() {
	const reach = 0.1 // of the size; simplifying blunts points and drops small parts
	type held struct {
		first [2]*object
		boxes [2]aabb.Box
	}
	type use struct {
		*surface
		skinned bool
	}
	var order []*held
	byHolding := map[holding]*held{}
	for which, v := range c.both() {
		traits := map[use]string{}
		for _, o := range v.objects {
			u := use{o.surface, v.Nodes[o.node].Skin != scene.None}
			if _, known := traits[u]; !known {
				traits[u] = c.traitsOf(o.draw)
			}
			key := holding{o.class, traits[u]}
			key.material, key.variants = class{}.material, class{}.variants
			h := byHolding[key]
			if h == nil {
				h = &held{boxes: [2]aabb.Box{aabb.Empty(), aabb.Empty()}}
				byHolding[key] = h
				order = append(order, h)
			}
			if h.first[which] == nil && o.hasArea() {
				h.first[which] = o
			}
			if o.frame != scene.None || o.corners < 3 {
				o.addCorners(&h.boxes[which])
			}
		}
	}
	for _, h := range order {
		was, is := h.first[0], h.first[1]
		switch {
		case was == nil: // what the output adds is left to the pictures
		case is == nil:
			c.differ(was.String(), was.noun()+"s", "are lost, or lack what a game may rely on: %s",
				c.describeHolding(was))
		case was.frame != scene.None || was.corners < 3:
			slack := reach*h.boxes[0].Diagonal() + was.tolerance
			a, b := &h.boxes[0], &h.boxes[1]
			if !new(padded(*a, slack)).Contains(b) || !new(padded(*b, slack)).Contains(a) {
				c.differ(was.String(), was.noun()+"s", "lay between %.5g and %.5g, and lie between %.5g and %.5g",
					a.Min, a.Max, b.Min, b.Max)
			}
		}
	}
}

// addCorners grows a box by what o draws. Its own bounds would not do: they grow when they are turned, and hold
// triangles without area, which either scene may leave out.
func (o *object) addCorners(box *aabb.Box) {
	var e element
	for i := range o.elements {
		if o.degenerate(i) {
			continue
		}
		e.load(o, i)
		for _, at := range e.at[:o.corners] {
			box.AddPoint(mgl64.Vec3{at.x, at.y, at.z})
		}
	}
}

func (o *object) hasArea() bool {
	for i := range o.elements {
		if !o.degenerate(i) {
			return true
		}
	}
	return false
}

// traitsOf lists what a draw has for the game's sake: skin weights, morph targets, custom attributes, variants, and
// its material's extras and animation.
func (c *comparison) traitsOf(d *draw) string {
	var traits []string
	for _, a := range d.Attributes {
		isCustom := strings.HasPrefix(a.Semantic, "_") && !strings.HasPrefix(a.Semantic, "_FEATURE_ID_")
		if isCustom || a.Semantic == attrib.Joints0 && d.info.Nodes[d.node].Skin != scene.None {
			traits = append(traits, a.Semantic)
		}
	}
	if len(d.Targets) > 0 {
		traits = append(traits, fmt.Sprint(len(d.Targets), " morph targets"))
	}
	p := &d.info.Meshes[d.info.Nodes[d.node].Mesh].Primitives[d.primitive]
	for _, variant := range p.Extensions.Get(gltfext.Variants + ".mappings.#.variants|@flatten").Array() {
		traits = append(traits, "variant "+variant.String())
	}
	for key, value := range d.material.fields {
		if key == "animation" || strings.HasPrefix(key, "extras") {
			traits = append(traits, "the material's "+key+" "+value)
		}
	}
	slices.Sort(traits)
	return strings.Join(traits, ", ")
}

func (c *comparison) describeHolding(o *object) string {
	parts := []string{"their place in " + o.info.describe(o.frame)}
	if o.lightmap != nil {
		parts = append(parts, "their lightmap")
	}
	if len(o.properties) > 0 && o.class.own {
		parts = append(parts, "their primitive's extras and extensions")
	}
	if traits := c.traitsOf(o.draw); traits != "" {
		parts = append(parts, traits)
	}
	return strings.Join(parts, ", ")
}
