// Package refs knows where the objects of a scene refer to each other by index. On that it builds
// reachability, and the renumbering that follows when objects are dropped.
package refs

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/scenebatch/scenebatch/internal/gltfext"
	"github.com/scenebatch/scenebatch/scene"
)

// Kind is one of the lists that objects refer into.
type Kind uint8

// The kinds of object.
const (
	Root Kind = iota
	Node
	Mesh
	Material
	Texture
	Sampler
	Image
	Camera
	Skin
	Animation
	kinds
)

var kindNames = [kinds]string{
	"scene", "node", "mesh", "material", "texture", "sampler", "image", "camera", "skin", "animation",
}

func (k Kind) String() string { return kindNames[k] }

// List returns glTF's name for the list, such as "meshes".
func (k Kind) List() string {
	if k == Mesh {
		return "meshes"
	}
	return kindNames[k] + "s"
}

// Describe names an object in a message: `node 17 "Door"`, or `node 17` without a name.
func Describe(kind Kind, index int, name string) string {
	if name == "" {
		return fmt.Sprintf("%s %d", kind, index)
	}
	return fmt.Sprintf("%s %d %q", kind, index, name)
}

// Count returns the number of objects of a kind.
func Count(s *scene.Scene, kind Kind) int {
	return [kinds]int{
		len(s.Roots), len(s.Nodes), len(s.Meshes), len(s.Materials), len(s.Textures),
		len(s.Samplers), len(s.Images), len(s.Cameras), len(s.Skins), len(s.Animations),
	}[kind]
}

// Visit calls visit for every object that object i of a kind refers to directly.
func Visit(s *scene.Scene, kind Kind, i int, visit func(kind Kind, index int)) {
	relink(s, kind, i, func(kind Kind, index int) int {
		visit(kind, index)
		return index
	})
}

// linker maps a reference to its new value. Its methods write only what
// changes, and copy shared slices first, so they serve for reading too.
type linker func(kind Kind, index int) int

// relink passes every reference of one object through link. It is the one place
// that knows where indices are held.
func relink(s *scene.Scene, kind Kind, i int, link linker) {
	switch kind {
	case Root:
		link.list(Node, &s.Roots[i].Nodes)
	case Node:
		node := &s.Nodes[i]
		link.list(Node, &node.Children)
		link.one(Mesh, &node.Mesh)
		link.one(Camera, &node.Camera)
		link.one(Skin, &node.Skin)
		link.unity(&node.Extras)
		link.json(Node, &node.Extensions, "MSFT_lod.ids.#")
		link.json(Texture, &node.Extensions, "MX_lightmap.lightMapTexture.index", "MX_lightmap.index")
	case Mesh:
		editEach(&s.Meshes[i].Primitives, func(p *scene.Primitive) bool {
			material, extensions := p.Material, p.Extensions
			link.one(Material, &p.Material)
			link.json(Material, &p.Extensions, gltfext.Variants+".mappings.#.material")
			link.json(Texture, &p.Extensions, gltfext.Features+".featureIds.#.texture.index")
			return p.Material != material || p.Extensions != extensions
		})
	case Material:
		material := &s.Materials[i]
		for _, slot := range material.Slots() {
			link.json(Texture, &material.JSON, slot.Path+".index")
		}
		link.json(Material, &material.JSON, "extensions.MSFT_lod.ids.#")
	case Texture:
		link.json(Sampler, &s.Textures[i], "sampler")
		link.json(Image, &s.Textures[i], "source")
		edit := splice{source: s.Textures[i]}
		for _, extension := range s.Textures[i].Get("extensions").ForEach {
			edit.link(link, Image, extension.Get("source"))
		}
		edit.store(&s.Textures[i])
	case Skin:
		link.list(Node, &s.Skins[i].Joints)
		link.one(Node, &s.Skins[i].Skeleton)
	case Animation:
		editEach(&s.Animations[i].Channels, link.channel)
	}
}

func (link linker) one(kind Kind, index *int) {
	if *index == scene.None {
		return
	}
	if linked := link(kind, *index); linked != *index {
		*index = linked
	}
}

// list drops the references that become None.
func (link linker) list(kind Kind, indices *[]int) {
	changed := editEach(indices, func(index *int) bool {
		old := *index
		*index = link(kind, old)
		return *index != old
	})
	if changed {
		*indices = slices.DeleteFunc(*indices, func(index int) bool { return index == scene.None })
	}
}

// json links the numbers at some paths, in which "#" stands for every element of an array.
func (link linker) json(kind Kind, object *scene.JSON, paths ...string) {
	if *object == "" {
		return
	}
	for _, path := range paths {
		edit := splice{source: *object}
		if array, rest, found := strings.Cut(path, ".#"); !found {
			edit.link(link, kind, object.Get(path))
		} else if list := object.Get(array); list.IsArray() {
			for _, element := range list.ForEach {
				if rest != "" {
					element = element.Get(rest[1:])
				}
				edit.link(link, kind, element)
			}
		}
		edit.store(object)
	}
}

// splice rewrites numbers in JSON in one pass. It must be given them in order.
type splice struct {
	source scene.JSON
	edited []byte
	copied int
}

func (s *splice) link(link linker, kind Kind, old gjson.Result) {
	if old.Type != gjson.Number {
		return
	}
	if linked := link(kind, int(old.Int())); linked != int(old.Int()) {
		s.edited = strconv.AppendInt(append(s.edited, s.source[s.copied:old.Index]...), int64(linked), 10)
		s.copied = old.Index + len(old.Raw)
	}
}

// store writes nothing if no number changed.
func (s *splice) store(dst *scene.JSON) {
	if s.edited != nil {
		*dst = scene.JSON(append(s.edited, s.source[s.copied:]...))
	}
}

func (link linker) channel(c *scene.Channel) (changed bool) {
	kind, index, property, ok := Target(c)
	if !ok {
		return false
	}
	linked := link(kind, index)
	if c.Node != scene.None {
		c.Node = linked
	} else if linked != index {
		pointer := fmt.Sprintf("/%s/%d/%s", kind.List(), linked, property)
		c.Target.Extensions = c.Target.Extensions.With(pointerPath, scene.Quote(pointer))
	}
	return linked != index
}

// editEach offers a copy of each element to edit, and replaces *list by a new
// slice if edit changes any.
func editEach[T any](list *[]T, edit func(*T) (changed bool)) (changed bool) {
	if len(*list) == 0 {
		return false
	}
	var element T
	for i := range *list {
		element = (*list)[i]
		if edit(&element) {
			if !changed {
				*list, changed = slices.Clone(*list), true
			}
			(*list)[i] = element
		}
	}
	return changed
}

const pointerPath = "KHR_animation_pointer.pointer"

// Target returns the object that c animates, by node or by pointer, and the
// property's path within it, such as "rotation". It reports false for targets
// that are in none of the scene's lists, such as lights.
func Target(c *scene.Channel) (kind Kind, index int, property string, ok bool) {
	if c.Node != scene.None {
		return Node, c.Node, c.Path, true
	}
	parts := strings.SplitN(c.Target.Extensions.Get(pointerPath).Str, "/", 4)
	if len(parts) < 4 {
		return 0, scene.None, "", false
	}
	index, err := strconv.Atoi(parts[2])
	for kind := range kinds {
		if kind.List() == parts[1] && err == nil {
			return kind, index, parts[3], true
		}
	}
	return 0, scene.None, "", false
}
