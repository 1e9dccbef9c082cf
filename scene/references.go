package scene

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

// Kind is one of the lists that objects refer into.
type Kind uint8

// The kinds of object.
const (
	KindRoot Kind = iota
	KindNode
	KindMesh
	KindMaterial
	KindTexture
	KindSampler
	KindImage
	KindCamera
	KindSkin
	KindAnimation
	kinds
)

var kindNames = [kinds]string{"scene", "node", "mesh", "material", "texture", "sampler", "image", "camera", "skin", "animation"}

func (k Kind) String() string { return kindNames[k] }

// List returns glTF's name for the list, such as "meshes".
func (k Kind) List() string {
	if k == KindMesh {
		return "meshes"
	}
	return kindNames[k] + "s"
}

// Len returns the number of objects of a kind.
func (s *Scene) Len(kind Kind) int {
	return [kinds]int{
		len(s.Roots), len(s.Nodes), len(s.Meshes), len(s.Materials), len(s.Textures),
		len(s.Samplers), len(s.Images), len(s.Cameras), len(s.Skins), len(s.Animations),
	}[kind]
}

// References calls visit for every object that object i of a kind refers to directly.
func (s *Scene) References(kind Kind, i int, visit func(kind Kind, index int)) {
	s.relink(kind, i, func(kind Kind, index int) int {
		visit(kind, index)
		return index
	})
}

// linker maps a reference to its new value. Its methods write only what
// changes, and copy shared slices first, so they serve for reading too.
type linker func(kind Kind, index int) int

// relink passes every reference of one object through link. It is the one place
// that knows where indices are held.
func (s *Scene) relink(kind Kind, i int, link linker) {
	switch kind {
	case KindRoot:
		link.list(KindNode, &s.Roots[i].Nodes)
	case KindNode:
		node := &s.Nodes[i]
		link.list(KindNode, &node.Children)
		link.one(KindMesh, &node.Mesh)
		link.one(KindCamera, &node.Camera)
		link.one(KindSkin, &node.Skin)
		link.unity(&node.Extras)
		link.json(KindNode, &node.Extensions, "MSFT_lod.ids.#")
		link.json(KindTexture, &node.Extensions, "MX_lightmap.lightMapTexture.index", "MX_lightmap.index")
	case KindMesh:
		editEach(&s.Meshes[i].Primitives, func(p *Primitive) bool {
			material, extensions := p.Material, p.Extensions
			link.one(KindMaterial, &p.Material)
			link.json(KindMaterial, &p.Extensions, ExtVariants+".mappings.#.material")
			link.json(KindTexture, &p.Extensions, ExtFeatures+".featureIds.#.texture.index")
			return p.Material != material || p.Extensions != extensions
		})
	case KindMaterial:
		material := &s.Materials[i]
		for _, slot := range material.Slots() {
			link.json(KindTexture, &material.JSON, slot.Path+".index")
		}
		link.json(KindMaterial, &material.JSON, "extensions.MSFT_lod.ids.#")
	case KindTexture:
		link.json(KindSampler, &s.Textures[i], "sampler")
		link.json(KindImage, &s.Textures[i], "source")
		edit := splice{source: s.Textures[i]}
		for _, extension := range s.Textures[i].Get("extensions").ForEach {
			edit.link(link, KindImage, extension.Get("source"))
		}
		edit.store(&s.Textures[i])
	case KindSkin:
		link.list(KindNode, &s.Skins[i].Joints)
		link.one(KindNode, &s.Skins[i].Skeleton)
	case KindAnimation:
		editEach(&s.Animations[i].Channels, link.channel)
	}
}

func (link linker) one(kind Kind, index *int) {
	if *index == None {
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
		*indices = slices.DeleteFunc(*indices, func(index int) bool { return index == None })
	}
}

// json links the numbers at some paths, in which "#" stands for every element of an array.
func (link linker) json(kind Kind, object *JSON, paths ...string) {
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
	source JSON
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
func (s *splice) store(dst *JSON) {
	if s.edited != nil {
		*dst = JSON(append(s.edited, s.source[s.copied:]...))
	}
}

func (link linker) channel(c *Channel) (changed bool) {
	kind, index, property, ok := c.Drives()
	if !ok {
		return false
	}
	linked := link(kind, index)
	if c.Node != None {
		c.Node = linked
	} else if linked != index {
		c.Target.Extensions = c.Target.Extensions.With(pointerPath, Quote(fmt.Sprintf("/%s/%d/%s", kind.List(), linked, property)))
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
		if element = (*list)[i]; edit(&element) {
			if !changed {
				*list, changed = slices.Clone(*list), true
			}
			(*list)[i] = element
		}
	}
	return changed
}
