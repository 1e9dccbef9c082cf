// Package gltfext knows the glTF extensions that scenebatch understands, and which of them a scene uses.
package gltfext

import (
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/scenebatch/scenebatch/scene"
)

// The extensions that scenes hold in a form of their own or make themselves.
const (
	Instancing   = "EXT_mesh_gpu_instancing"
	Quantization = "KHR_mesh_quantization"
	Variants     = "KHR_materials_variants"
	Lights       = "KHR_lights_punctual"
	Features     = "EXT_mesh_features"
	SingleRoot   = "GODOT_single_root"
)

// renumberable lists the extensions in which refs.Compact finds every index.
var renumberable = []string{
	Instancing, Quantization, Lights, Features, SingleRoot,
	"KHR_animation_pointer", "KHR_texture_transform", "KHR_xmp_json_ld",
	"KHR_node_visibility", "KHR_node_selectability", "KHR_node_hoverability",
	"KHR_texture_basisu", "EXT_texture_webp", "EXT_texture_avif", "EXT_texture_astc", "MSFT_texture_dds",
	"MSFT_lod", "MOZ_lightmap", "EXT_lightmap", "MX_lightmap", "MX_static", "CESIUM_RTC",
}

// renumberableFamilies start the names of more such extensions. Those of materials hold only texture slots.
var renumberableFamilies = []string{"KHR_materials_", "ADOBE_materials_", "MSFT_packing_", lightsPrefix}

// Understood reports whether objects can be renumbered under an extension.
func Understood(extension string) bool {
	inFamily := func(prefix string) bool { return strings.HasPrefix(extension, prefix) }
	return slices.ContainsFunc(renumberableFamilies, inFamily) || slices.Contains(renumberable, extension)
}

// Used returns the names of the extensions that the JSON of s holds, sorted.
// It does not include those that depend on how s is written, such as quantization.
func Used(s *scene.Scene) []string {
	used := map[string]bool{}
	if s.SingleRoot {
		used[SingleRoot] = true
	}
	collect := func(extensions scene.JSON) { collectExtensions(used, gjson.Parse(string(extensions)), true) }
	VisitGraph(s, collect)
	for i := range s.Images {
		collect(s.Images[i].Extensions)
	}
	for i := range s.Skins {
		collect(s.Skins[i].Extensions)
	}
	for _, animation := range s.Animations {
		for i := range animation.Samplers {
			collect(animation.Samplers[i].Extensions)
		}
	}
	for _, list := range [][]scene.JSON{{s.Asset}, s.Textures, s.Samplers, s.Cameras} {
		for _, object := range list {
			collectExtensions(used, gjson.Parse(string(object)), false)
		}
	}
	for _, material := range s.Materials {
		collectExtensions(used, gjson.Parse(string(material.JSON)), false)
	}
	return slices.Sorted(maps.Keys(used))
}

// collectExtensions adds the keys of every "extensions" object within value, which may itself be one.
func collectExtensions(used map[string]bool, value gjson.Result, isExtensions bool) {
	if !isExtensions && !strings.Contains(value.Raw, `"extensions"`) || value.Type != gjson.JSON {
		return
	}
	value.ForEach(func(key, member gjson.Result) bool {
		if isExtensions && key.Type == gjson.String {
			used[key.Str] = true
		}
		if key.Str != "extras" {
			collectExtensions(used, member, key.Str == "extensions")
		}
		return true
	})
}

// VisitGraph calls visit for the extensions, where there are any, of the file and of each root, node, mesh,
// primitive, material, animation and channel.
func VisitGraph(s *scene.Scene, visit func(extensions scene.JSON)) {
	add := func(extensions scene.JSON) {
		if extensions != "" {
			visit(extensions)
		}
	}
	add(s.Extensions)
	for i := range s.Roots {
		add(s.Roots[i].Extensions)
	}
	for i := range s.Nodes {
		add(s.Nodes[i].Extensions)
	}
	for _, mesh := range s.Meshes {
		add(mesh.Extensions)
		for i := range mesh.Primitives {
			add(mesh.Primitives[i].Extensions)
		}
	}
	for _, material := range s.Materials {
		if strings.Contains(string(material.JSON), `"extensions"`) {
			add(scene.JSON(material.Get("extensions").Raw))
		}
	}
	for _, animation := range s.Animations {
		add(animation.Extensions)
		for i := range animation.Channels {
			add(animation.Channels[i].Extensions)
			add(animation.Channels[i].Target.Extensions)
		}
	}
}

// Materials returns the material of p, then those of its variants.
func Materials(p *scene.Primitive) []int {
	materials := []int{p.Material}
	for _, material := range p.Extensions.Get(Variants + ".mappings.#.material").Array() {
		materials = append(materials, int(material.Int()))
	}
	return materials
}

// FixedOrder reports whether p carries an extension that may count on the order of its vertices or indices.
func FixedOrder(p *scene.Primitive) bool {
	for name := range p.Extensions.Members() {
		if name != Variants {
			return true
		}
	}
	return false
}

// Hidden reports whether KHR_node_visibility hides n, and with it its descendants.
func Hidden(n *scene.Node) bool {
	visible := n.Extensions.Get("KHR_node_visibility.visible")
	return visible.Exists() && !visible.Bool()
}
