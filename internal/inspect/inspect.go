// Package inspect lists what a scene holds, as plain data. The lists are flat
// and refer to each other by index, so any depth of hierarchy is safe to encode.
package inspect

import (
	"encoding/json"
	"maps"
	"slices"

	"github.com/scenebatch/scenebatch/internal/codec/gltf"
	"github.com/scenebatch/scenebatch/internal/gltfext"
	"github.com/scenebatch/scenebatch/internal/refs"
	"github.com/scenebatch/scenebatch/scene"
)

// Contents is what a scene holds. An absent reference is scene.None.
type Contents struct {
	Generator  string      `json:"generator,omitempty"`
	Copyright  string      `json:"copyright,omitempty"`
	Scenes     []Root      `json:"scenes"`
	Nodes      []Node      `json:"nodes"`
	Meshes     []Mesh      `json:"meshes"`
	Materials  []Material  `json:"materials"`
	Textures   []Texture   `json:"textures"`
	Animations []Animation `json:"animations"`
	Extensions []Extension `json:"extensions"`
}

// Root is one of glTF's scenes.
type Root struct {
	Name    string `json:"name"`
	Default bool   `json:"default"`
	Nodes   []int  `json:"nodes"`
}

// Node is a place in the hierarchy.
type Node struct {
	Name        string          `json:"name"`
	Parent      int             `json:"parent"`
	Children    []int           `json:"children,omitempty"`
	Descendants int             `json:"descendants"`
	Position    [3]float64      `json:"position"` // in world space
	Mesh        int             `json:"mesh"`
	Instances   int             `json:"instances,omitempty"`
	Traits      []string        `json:"traits,omitempty"` // such as camera or joint, and its extensions
	Extras      json.RawMessage `json:"extras,omitempty"`
}

// Animation is a clip.
type Animation struct {
	Name     string  `json:"name"`
	Channels int     `json:"channels"`
	Seconds  float32 `json:"seconds"`
}

// Extension is one that the file uses.
type Extension struct {
	Name string `json:"name"`
	Role string `json:"role"` // required, optional or compression
}

// Scene lists the contents of a valid scene.
func Scene(s *scene.Scene) *Contents {
	c := &Contents{
		Generator: s.Asset.Get("generator").Str, Copyright: s.Asset.Get("copyright").Str,
		Scenes: make([]Root, len(s.Roots)), Nodes: nodes(s), Meshes: meshes(s), Materials: materials(s),
		Textures: textures(s), Animations: animations(s), Extensions: extensions(s),
	}
	for i, root := range s.Roots {
		c.Scenes[i] = Root{root.Name, i == s.Default, append([]int{}, root.Nodes...)}
	}
	return c
}

func nodes(s *scene.Scene) []Node {
	tree := s.Tree()
	list, worlds := make([]Node, len(s.Nodes)), s.Worlds(tree)
	mark := func(node int, trait string, holds bool) {
		if holds && !slices.Contains(list[node].Traits, trait) {
			list[node].Traits = append(list[node].Traits, trait)
		}
	}
	for i := range s.Nodes {
		node := &s.Nodes[i]
		list[i] = Node{
			Name: node.Name, Parent: tree.Parents[i], Children: node.Children, Mesh: node.Mesh,
			Extras: json.RawMessage(node.Extras),
		}
		// Nested scales can overflow, and JSON has no infinity.
		if at := worlds[i].Col(3).Vec3(); at.Sub(at).Len() == 0 {
			list[i].Position = at
		}
		if len(node.Instances) > 0 {
			list[i].Instances = node.Instances[0].Count
		}
		mark(i, "camera", node.Camera != scene.None)
		mark(i, "skinned", node.Skin != scene.None)
		mark(i, "hidden", gltfext.Hidden(node))
		for name := range node.Extensions.Members() {
			list[i].Traits = append(list[i].Traits, name)
		}
	}
	for _, skin := range s.Skins {
		for _, joint := range skin.Joints {
			mark(joint, "joint", true)
		}
	}
	for _, animation := range s.Animations {
		for _, channel := range animation.Channels {
			kind, index, _, ok := refs.Target(&channel)
			mark(index, "animated", ok && kind == refs.Node && uint(index) < uint(len(list)))
		}
	}
	for _, i := range slices.Backward(tree.Order) {
		if parent := tree.Parents[i]; parent != scene.None {
			list[parent].Descendants += 1 + list[i].Descendants
		}
	}
	return list
}

func animations(s *scene.Scene) []Animation {
	list := make([]Animation, len(s.Animations))
	for i, animation := range s.Animations {
		list[i] = Animation{Name: animation.Name, Channels: len(animation.Channels)}
		for _, sampler := range animation.Samplers {
			if times := sampler.Input.Floats(); len(times) > 0 && times[len(times)-1] > list[i].Seconds {
				list[i].Seconds = times[len(times)-1]
			}
		}
	}
	return list
}

// extensions includes those that reading has turned into a scene's own forms.
func extensions(s *scene.Scene) []Extension {
	roles := map[string]string{}
	for _, name := range gltfext.Used(s) {
		roles[name] = "optional"
	}
	if slices.ContainsFunc(s.Nodes, func(node scene.Node) bool { return len(node.Instances) > 0 }) {
		roles[gltfext.Instancing] = "optional"
	}
	for _, name := range s.Required {
		roles[name] = "required"
	}
	quantized := func(a scene.Attribute) bool { return gltf.NeedsQuantization(a.Semantic, a.Format) }
	for _, g := range s.Geometries() {
		if slices.ContainsFunc(g.Attributes, quantized) {
			roles[gltfext.Quantization] = "required"
		}
	}
	if s.Compression != "" {
		roles[s.Compression] = "compression"
	}
	list := []Extension{}
	for _, name := range slices.Sorted(maps.Keys(roles)) {
		list = append(list, Extension{name, roles[name]})
	}
	return list
}
