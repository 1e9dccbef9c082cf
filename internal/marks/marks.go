// Package marks finds the nodes that a game may rely on, which must keep their
// own mesh, name and place, and reads the instructions that a level carries.
// Batching obeys it and verifying checks by it.
package marks

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/go-gl/mathgl/mgl64"
	"github.com/tidwall/gjson"

	"github.com/scenebatch/scenebatch/diag"
	"github.com/scenebatch/scenebatch/internal/gltfext"
	"github.com/scenebatch/scenebatch/internal/refs"
	"github.com/scenebatch/scenebatch/scene"
)

// Reason is a kind of mark.
type Reason string

// The marks that always hold, since merging would change the picture or defy the user.
const (
	Animated  Reason = "animated"
	Skinned   Reason = "skinned"
	Morphed   Reason = "morphed"
	Joint     Reason = "joint"
	Instanced Reason = "instanced"
	Hidden    Reason = "hidden"
	LOD       Reason = "lod"
	Root      Reason = "root"
	Avatar    Reason = "avatar"
	Kept      Reason = "kept"
)

// The marks that [scene.Patterns.Merge] lifts.
const (
	Extras      Reason = "extras"
	Extension   Reason = "extension"
	Target      Reason = "target"
	Convention  Reason = "name"
	Interactive Reason = "interactivity"
)

// Mark says why a node stays. The zero Mark is none.
type Mark struct {
	Reason Reason
	Detail string // completes "stays because it is ...": `animated by "DoorOpen"`
}

// Level is what [Find] learns about each node of a scene.
type Level struct {
	Marks        []Mark
	Instructions []*Instructions // never nil, and shared with the parent where a node adds none
	Messages     []diag.Message

	only *Matches // nil selects everything
}

// Selected reports whether the user's rules let a node's primitive in some material merge.
func (l *Level) Selected(node, material int) bool {
	return l.only == nil || l.only.Nodes[node] || l.Instructions[node].Static ||
		material != scene.None && l.only.Materials[material]
}

// Find returns the marks and instructions of s. It fails on a malformed pattern or instruction.
func Find(s *scene.Scene, tree scene.Tree, rules scene.Patterns) (*Level, error) {
	level := &Level{Marks: make([]Mark, len(s.Nodes))}
	if err := level.readInstructions(s, tree); err != nil {
		return nil, err
	}
	match := func(flag string, patterns []string) (*Matches, error) {
		matches, err := Match(s, tree, patterns)
		if err != nil {
			return nil, fmt.Errorf("--%s: %w", flag, err)
		}
		level.Messages = append(level.Messages, matches.Warnings(flag)...)
		return matches, nil
	}
	keep, keepErr := match("keep", rules.Keep)
	only, onlyErr := match("only", rules.Only)
	merge, mergeErr := match("merge", rules.Merge)
	if err := cmp.Or(keepErr, onlyErr, mergeErr); err != nil {
		return nil, err
	}
	if len(rules.Only) > 0 {
		only.inherit(tree)
		level.only = only
	}

	f := finder{s, level.Marks, level.Instructions}
	f.markBehaviour()
	f.markStructure()
	for i := range s.Nodes {
		if keep.Has(s, i) || level.Instructions[i].Keep {
			f.mark(i, Mark{Kept, "kept on request"})
		}
	}
	unconditional := slices.Clone(level.Marks)
	f.markContent(merge.properties)
	f.markTargets()
	f.markNames()
	interactive := s.Extensions.Get("KHR_interactivity").Exists()
	for i := range s.Nodes {
		if merge.named[i] || merge.draws(s, i) {
			level.Marks[i] = unconditional[i]
		} else if interactive && !only.Has(s, i) && !level.Instructions[i].Static {
			f.mark(i, Mark{Interactive, "within reach of KHR_interactivity, which may address any node"})
		}
	}
	return level, nil
}

// finder gives each node the first mark that it finds.
type finder struct {
	s            *scene.Scene
	marks        []Mark
	instructions []*Instructions
}

func (f finder) mark(node int, mark Mark) {
	if node >= 0 && node < len(f.marks) && f.marks[node].Reason == "" {
		f.marks[node] = mark
	}
}

// markBehaviour marks what moves, deforms, repeats, hides or is swapped.
func (f finder) markBehaviour() {
	for i, animation := range f.s.Animations {
		mark := Mark{Animated, "animated by " + refs.Describe(refs.Animation, i, animation.Name)}
		if animation.Name != "" {
			mark.Detail = fmt.Sprintf("animated by %q", animation.Name)
		}
		for _, channel := range animation.Channels {
			if kind, node, _, ok := refs.Target(&channel); ok && kind == refs.Node {
				f.mark(node, mark)
			}
		}
	}
	for i, skin := range f.s.Skins {
		mark := Mark{Joint, "a joint of " + refs.Describe(refs.Skin, i, skin.Name)}
		for _, joint := range skin.Joints {
			f.mark(joint, mark)
		}
		f.mark(skin.Skeleton, mark)
	}
	morphed := make([]bool, len(f.s.Meshes))
	for i, mesh := range f.s.Meshes {
		morphed[i] = slices.ContainsFunc(mesh.Primitives, func(p scene.Primitive) bool { return len(p.Targets) > 0 })
	}
	for i := range f.s.Nodes {
		switch node := &f.s.Nodes[i]; {
		case node.Skin != scene.None:
			f.mark(i, Mark{Skinned, "skinned"})
		case node.Mesh != scene.None && morphed[node.Mesh]:
			f.mark(i, Mark{Morphed, "morphed"})
		case len(node.Instances) > 0:
			f.mark(i, Mark{Instanced, "instanced on the GPU"})
		case node.Extensions.Get("KHR_node_visibility").Exists():
			f.mark(i, Mark{Hidden, "shown or hidden by KHR_node_visibility"})
		case hasZeroScale(&node.Transform):
			f.mark(i, Mark{Hidden, "hidden by a scale of zero"})
		}
		if levels := f.s.Nodes[i].Extensions.Get("MSFT_lod.ids"); levels.Exists() {
			mark := Mark{LOD, "a level of detail by MSFT_lod"}
			f.mark(i, mark)
			for _, level := range levels.Array() {
				f.mark(int(level.Int()), mark)
			}
		}
	}
}

func hasZeroScale(t *scene.Transform) bool {
	if t.Matrix != nil {
		return t.Matrix.Mat3() == mgl64.Mat3{}
	}
	return t.Scale == mgl64.Vec3{}
}

// markStructure marks the nodes that an extension of the whole file counts on.
func (f finder) markStructure() {
	if f.s.SingleRoot {
		f.mark(0, Mark{Root, "the only root that Godot builds, by " + gltfext.SingleRoot})
	}
	if !f.s.Extensions.Get("VRM").Exists() && !f.s.Extensions.Get("VRMC_vrm").Exists() {
		return
	}
	// Even a mesh that VRM does not list is shown or hidden in first person, by the bone that it follows.
	for i := range f.s.Nodes {
		if f.s.Nodes[i].Mesh != scene.None {
			f.mark(i, Mark{Avatar, "part of a VRM avatar, which shows and hides each mesh by itself"})
		}
	}
}

// markContent marks the nodes that carry data for the game, themselves or in their mesh.
func (f finder) markContent(lifted properties) {
	meshes := make([]Mark, len(f.s.Meshes))
	for i := range f.s.Meshes {
		mesh := &f.s.Meshes[i]
		meshes[i] = content(&mesh.Properties, " on its mesh", lifted)
		for k := 0; k < len(mesh.Primitives) && meshes[i].Reason == ""; k++ {
			meshes[i] = content(&mesh.Primitives[k].Properties, " on a primitive", lifted, gltfext.Variants)
		}
	}
	for i := range f.s.Nodes {
		node := &f.s.Nodes[i]
		mergeable := []string{gltfext.Lights, extStatic, ExtLightmap}
		if lightmap := f.instructions[i].Lightmap; lightmap == nil || !lightmap.IsExtension {
			mergeable = mergeable[:2] // what cannot be baked would be lost
		}
		f.mark(i, content(&node.Properties, "", lifted, mergeable...))
		if node.Mesh != scene.None {
			f.mark(i, meshes[node.Mesh])
		}
	}
}

func content(p *scene.Properties, where string, lifted properties, mergeable ...string) Mark {
	if p.Extensions != "" || p.Unknown != "" {
		for _, members := range []scene.JSON{p.Extensions, p.Unknown} {
			for name := range members.Members() {
				if !slices.Contains(mergeable, name) {
					return Mark{Extension, fmt.Sprintf("carrying %q%s", name, where)}
				}
			}
		}
	}
	if key, found := customProperty(p.Extras, lifted); found {
		return Mark{Extras, fmt.Sprintf("carrying the custom property %q%s", key, where)}
	}
	return Mark{}
}

// CustomProperty returns the first key of extras that is neither exporter
// boilerplate nor an instruction, or "extras" for a value that is no object.
func CustomProperty(extras scene.JSON) (key string, found bool) { return customProperty(extras, nil) }

func customProperty(extras scene.JSON, lifted properties) (key string, found bool) {
	if extras == "" {
		return "", false
	}
	value := gjson.Parse(string(extras))
	if !value.IsObject() {
		empty := value.Type == gjson.Null || value.Raw == `""` || value.IsArray() && len(value.Array()) == 0
		return "extras", !empty
	}
	for key, value := range extras.Members() {
		boilerplate := key == "name" || key == "pivot" || key == "targetNames"
		if !boilerplate && !isInstruction(key, value) && !lifted.cover("", key, value, 0) {
			return key, true
		}
	}
	return "", false
}

// CarriesData reports whether a node holds anything of its own that would be lost with it, such as a light.
func CarriesData(node *scene.Node) bool {
	return content(&node.Properties, "", nil, extStatic, ExtLightmap).Reason != ""
}
