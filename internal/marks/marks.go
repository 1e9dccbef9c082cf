// Package marks finds the nodes that a game may rely on, which must keep their
// own mesh, name and place, and reads the instructions that a level carries.
// Batching obeys it and verifying checks by it.
package marks

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/go-gl/mathgl/mgl64"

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
	// Subject is the property, extension or convention, for a mark that can be lifted.
	Subject string
}

// Level is what [Find] learns about each node of a scene.
type Level struct {
	Marks        []Mark          // the first of each node
	Instructions []*Instructions // never nil, and shared with the parent where a node adds none
	Messages     []diag.Message
	// Driven says that a channel targets a node. If that never moves it, its mesh
	// may merge, but the node stays with its transform so that the clip stays valid.
	Driven []bool

	further map[int][]Mark
	only    *Matches // nil selects everything
}

// All returns every mark of a node.
func (l *Level) All(node int) []Mark {
	if l.Marks[node].Reason == "" {
		return nil
	}
	return distinct(append([]Mark{l.Marks[node]}, l.further[node]...))
}

func distinct(marks []Mark) []Mark {
	if len(marks) < 2 {
		return marks
	}
	seen := map[Mark]bool{}
	return slices.DeleteFunc(marks, func(mark Mark) bool {
		repeated := seen[mark]
		seen[mark] = true
		return repeated
	})
}

// Selected reports whether the user's rules let a node's primitive in some material merge.
func (l *Level) Selected(node, material int) bool {
	return l.only == nil || l.only.Nodes[node] || l.Instructions[node].Static ||
		material != scene.None && l.only.Materials[material]
}

// Find returns the marks and instructions of s. It fails on a malformed pattern or instruction.
func Find(s *scene.Scene, tree scene.Tree, rules scene.Patterns) (*Level, error) {
	level := &Level{Marks: make([]Mark, len(s.Nodes)), Driven: make([]bool, len(s.Nodes)), further: map[int][]Mark{}}
	if err := level.readInstructions(s, tree); err != nil {
		return nil, err
	}
	match := func(flag string, patterns []string) (*Matches, error) {
		matches, err := Match(s, tree, patterns)
		if err != nil {
			return nil, fmt.Errorf("--%s: %w", flag, err)
		}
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

	f := finder{level, s, merge, newSubjects(rules.Merge)}
	f.markAnimated()
	f.markBehaviour()
	f.markStructure()
	for i := range s.Nodes {
		if keep.Has(s, i) || level.Instructions[i].Keep {
			f.mark(i, Mark{Reason: Kept, Detail: "kept on request"})
		}
	}
	f.markContent(merge.properties)
	f.markTargets()
	f.markNames(!rules.NoGodotHints)
	f.markInteractive(only)
	merge.Unmatched = f.subjects.dropUsed(merge.Unmatched)
	level.Messages = slices.Concat(level.Messages,
		keep.Warnings("keep"), only.Warnings("only"), merge.Warnings("merge"))
	return level, nil
}

// finder gives each node its marks, except those that the user has lifted.
type finder struct {
	*Level
	s        *scene.Scene
	merge    *Matches
	subjects *subjects
}

func (f finder) mark(node int, mark Mark) {
	if node < 0 || node >= len(f.Marks) {
		return
	}
	if mark.Subject != "" && (f.subjects.lift(mark.Subject) || f.merge.named[node] || f.merge.draws(f.s, node)) {
		return
	}
	switch first := &f.Marks[node]; {
	case first.Reason == "":
		*first = mark
	case *first != mark:
		f.further[node] = append(f.further[node], mark)
	}
}

func (f finder) markInteractive(only *Matches) {
	if !f.s.Extensions.Get("KHR_interactivity").Exists() {
		return
	}
	// Its subject is not the extension, so that the nodes which that plainly names stay when this is lifted.
	mark := Mark{Interactive, "within reach of KHR_interactivity, which may address any node", "interactivity"}
	for i := range f.s.Nodes {
		if !only.Has(f.s, i) && !f.Instructions[i].Static {
			f.mark(i, mark)
		}
	}
}

// markBehaviour marks what deforms, repeats, hides or is swapped.
func (f finder) markBehaviour() {
	for i, skin := range f.s.Skins {
		mark := Mark{Reason: Joint, Detail: "a joint of " + refs.Describe(refs.Skin, i, skin.Name)}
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
		node := &f.s.Nodes[i]
		if node.Skin != scene.None {
			f.mark(i, Mark{Reason: Skinned, Detail: "skinned"})
		}
		if node.Mesh != scene.None && morphed[node.Mesh] {
			f.mark(i, Mark{Reason: Morphed, Detail: "morphed"})
		}
		if len(node.Instances) > 0 {
			f.mark(i, Mark{Reason: Instanced, Detail: "instanced on the GPU"})
		}
		if node.Extensions.Get("KHR_node_visibility").Exists() {
			f.mark(i, Mark{Reason: Hidden, Detail: "shown or hidden by KHR_node_visibility"})
		}
		if hasZeroScale(&node.Transform) {
			f.mark(i, Mark{Reason: Hidden, Detail: "hidden by a scale of zero"})
		}
		if levels := node.Extensions.Get("MSFT_lod.ids"); levels.Exists() {
			mark := Mark{Reason: LOD, Detail: "a level of detail by MSFT_lod"}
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
		f.mark(0, Mark{Reason: Root, Detail: "the only root that Godot builds, by " + gltfext.SingleRoot})
	}
	if !f.s.Extensions.Get("VRM").Exists() && !f.s.Extensions.Get("VRMC_vrm").Exists() {
		return
	}
	mark := Mark{Reason: Avatar, Detail: "part of a VRM avatar, which shows and hides each mesh by itself"}
	// Even a mesh that VRM does not list is shown or hidden in first person, by the bone that it follows.
	for i := range f.s.Nodes {
		if f.s.Nodes[i].Mesh != scene.None {
			f.mark(i, mark)
		}
	}
}
