package bundle

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/scenebatch/scenebatch/scene"
)

// object is one entry of a scene's lists.
type object struct {
	kind  scene.Kind
	index int
}

// A part is a scene of its own, cut out of a larger one.
type part struct {
	*scene.Scene
	// objects says where its objects came from, by kind and then index.
	objects []object
}

// cutter cuts sub-assets out of a scene, each in a time that follows its own size.
type cutter struct {
	whole *scene.Scene
	// plain lacks the extensions that may hide indices, which could not be renumbered.
	plain *scene.Scene
	// rig is plain with each node bare of all that no animation needs.
	rig     *scene.Scene
	parents []int
}

func newCutter(s *scene.Scene) *cutter {
	c := &cutter{whole: s, plain: s}
	if s.Pinned != nil {
		c.plain = withoutExtensions(s, s.Pinned.Extensions)
	}
	if len(s.Animations) == 0 {
		return c
	}
	c.parents, c.rig = s.Tree().Parents, c.plain.Clone()
	for i, node := range c.plain.Nodes {
		c.rig.Nodes[i] = scene.NewNode(node.Name)
		c.rig.Nodes[i].Transform = node.Transform
	}
	for _, animation := range s.Animations {
		for _, channel := range animation.Channels {
			kind, i, property, ok := channel.Drives()
			if ok && kind == scene.KindNode && !slices.Contains([]string{"translation", "rotation", "scale"}, property) {
				c.rig.Nodes[i] = c.plain.Nodes[i]
				c.rig.Nodes[i].Children = nil
			}
		}
	}
	return c
}

// cut returns an object with all that it needs to load alone.
func (c *cutter) cut(o object) part {
	switch o.kind {
	case scene.KindRoot:
		return c.root(o.index)
	case scene.KindAnimation:
		return c.clip(o.index)
	}
	p := extract(c.plain, reach(c.plain, o, nil))
	p.Properties = scene.Properties{Extensions: c.plain.Extensions.Without(scene.ExtLights)}
	if o.kind == scene.KindMesh {
		node := scene.NewNode(p.Meshes[0].Name)
		node.Mesh = 0
		p.Nodes, p.Roots, p.Default = []scene.Node{node}, []scene.Root{{Nodes: []int{0}}}, 0
	}
	return p
}

// root comes with the channels that animate it.
func (c *cutter) root(index int) part {
	s := c.whole
	reached := reach(s, object{scene.KindRoot, index}, nil)
	if s.Pinned != nil {
		whole := *s
		whole.Default = index
		return part{&whole, everything(s)}
	}
	animated := *s
	animated.Animations = slices.Clone(s.Animations)
	for i := range animated.Animations {
		animation := &animated.Animations[i]
		animation.Channels = slices.DeleteFunc(slices.Clone(animation.Channels), func(channel scene.Channel) bool {
			kind, index, _, ok := channel.Drives()
			return ok && !reached[object{kind, index}]
		})
		if len(animation.Channels) > 0 {
			reached[object{scene.KindAnimation, i}] = true
		}
	}
	p := extract(&animated, reached)
	p.Default = 0
	return p
}

// clip comes with the nodes that it drives and their ancestors, by whose names
// an engine binds it.
func (c *cutter) clip(index int) part {
	p := extract(c.rig, reach(c.rig, object{scene.KindAnimation, index}, c.parents))
	numbers := map[int]int{}
	for number, i := range p.sources(scene.KindNode) {
		numbers[i] = number
	}
	var tops []int
	for number, i := range p.sources(scene.KindNode) {
		if c.parents[i] == scene.None {
			tops = append(tops, number)
		} else {
			parent := &p.Nodes[numbers[c.parents[i]]]
			parent.Children = append(parent.Children, number)
		}
	}
	p.Roots, p.Default = []scene.Root{{Nodes: tops}}, 0
	return p
}

// sources returns the index that each of the part's objects of a kind had in the whole.
func (p part) sources(kind scene.Kind) []int {
	var indices []int
	for _, o := range p.objects {
		if o.kind == kind {
			indices = append(indices, o.index)
		}
	}
	return indices
}

func everything(s *scene.Scene) []object {
	var objects []object
	for kind := scene.KindRoot; kind <= scene.KindAnimation; kind++ {
		for i := range s.Len(kind) {
			objects = append(objects, object{kind, i})
		}
	}
	return objects
}

// reach returns start and all that it refers to, directly or not. Given parents,
// a node also refers to its own.
func reach(s *scene.Scene, start object, parents []int) map[object]bool {
	reached, pending := map[object]bool{start: true}, []object{start}
	visit := func(kind scene.Kind, index int) {
		if o := (object{kind, index}); index != scene.None && !reached[o] {
			reached[o], pending = true, append(pending, o)
		}
	}
	for len(pending) > 0 {
		next := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		s.References(next.kind, next.index, visit)
		if next.kind == scene.KindNode && parents != nil {
			visit(scene.KindNode, parents[next.index])
		}
	}
	return reached
}

// extract is [scene.Scene.Compact] for a few objects of a large scene.
func extract(s *scene.Scene, chosen map[object]bool) part {
	p := part{
		&scene.Scene{Asset: s.Asset, Default: scene.None, Properties: s.Properties, Required: s.Required},
		slices.SortedFunc(maps.Keys(chosen), func(a, b object) int { return cmp.Or(int(a.kind)-int(b.kind), a.index-b.index) }),
	}
	numbers := make(map[object]int, len(chosen))
	for _, o := range p.objects {
		numbers[o] = p.Len(o.kind)
		switch i := o.index; o.kind {
		case scene.KindRoot:
			p.Roots = append(p.Roots, s.Roots[i])
		case scene.KindNode:
			p.Nodes = append(p.Nodes, s.Nodes[i])
		case scene.KindMesh:
			p.Meshes = append(p.Meshes, s.Meshes[i])
		case scene.KindMaterial:
			p.Materials = append(p.Materials, s.Materials[i])
		case scene.KindTexture:
			p.Textures = append(p.Textures, s.Textures[i])
		case scene.KindSampler:
			p.Samplers = append(p.Samplers, s.Samplers[i])
		case scene.KindImage:
			p.Images = append(p.Images, s.Images[i])
		case scene.KindCamera:
			p.Cameras = append(p.Cameras, s.Cameras[i])
		case scene.KindSkin:
			p.Skins = append(p.Skins, s.Skins[i])
		case scene.KindAnimation:
			p.Animations = append(p.Animations, s.Animations[i])
		}
	}
	p.Relink(func(kind scene.Kind, index int) int { return numbers[object{kind, index}] })
	return p
}

// withoutExtensions returns s without the named extensions on anything that a
// mesh, a material or a clip takes along.
func withoutExtensions(s *scene.Scene, names []string) *scene.Scene {
	s = s.Clone()
	s.Pinned = nil
	strip := func(p *scene.Properties) { p.Extensions = stripExtensions(p.Extensions, names, true) }
	strip(&s.Properties)
	for i := range s.Nodes {
		strip(&s.Nodes[i].Properties)
	}
	for i := range s.Images {
		strip(&s.Images[i].Properties)
	}
	for i := range s.Animations {
		strip(&s.Animations[i].Properties)
	}
	for i := range s.Meshes {
		mesh := &s.Meshes[i]
		strip(&mesh.Properties)
		mesh.Primitives = slices.Clone(mesh.Primitives)
		for j := range mesh.Primitives {
			strip(&mesh.Primitives[j].Properties)
		}
	}
	for i := range s.Materials {
		s.Materials[i].JSON = stripExtensions(s.Materials[i].JSON, names, false)
	}
	for _, list := range [][]scene.JSON{s.Textures, s.Samplers, s.Cameras} {
		for i := range list {
			list[i] = cmp.Or(stripExtensions(list[i], names, false), "{}")
		}
	}
	return s
}

// stripExtensions removes names from every "extensions" object within object, which may itself be one.
func stripExtensions(object scene.JSON, names []string, isExtensions bool) scene.JSON {
	stripped := object
	for key, value := range object.Members() {
		if isExtensions && slices.Contains(names, key) {
			stripped = stripped.Without(gjson.Escape(key))
		} else if value.IsObject() && key != "extras" {
			inner := stripExtensions(scene.JSON(value.Raw), names, key == "extensions")
			if inner == "" && key == "extensions" {
				stripped = stripped.Without(key)
			} else if inner != scene.JSON(value.Raw) {
				stripped = stripped.With(gjson.Escape(key), cmp.Or(inner, "{}"))
			}
		}
	}
	return stripped
}

// label is how an asset folder names an object: "Mesh0".
func (o object) label() string {
	kind := o.kind.String()
	return strings.ToUpper(kind[:1]) + kind[1:] + strconv.Itoa(o.index)
}
