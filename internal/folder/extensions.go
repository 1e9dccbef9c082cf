package folder

import (
	"cmp"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/scenebatch/scenebatch/scene"
)

// withoutExtensions returns s without the named extensions on anything that a
// mesh, a material or a clip takes along.
func withoutExtensions(s *scene.Scene, names []string) *scene.Scene {
	s = s.Clone()
	s.Frozen = nil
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
