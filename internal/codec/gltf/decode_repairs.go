package gltf

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/scenebatch/scenebatch/diag"
	"github.com/scenebatch/scenebatch/internal/refs"
	"github.com/scenebatch/scenebatch/internal/validate"
	"github.com/scenebatch/scenebatch/scene"
)

// repair mends the faults that exporters make and engines put up with, where it
// is plain what was meant. It runs before validation, so it trusts no reference.
func (d *decoder) repair(ctx context.Context, s *scene.Scene) error {
	d.detachRoots(s)
	d.repairLists(s)
	dropAbsentTextures(s)
	for i := range s.Nodes {
		if node := &s.Nodes[i]; len(node.Instances) > 0 && node.Instances[0].Count == 0 {
			node.Mesh, node.Instances = scene.None, nil
			d.warn(diag.Message{ID: "no-instances", Object: refs.Describe(refs.Node, i, node.Name), Text: "it has no instances, so its mesh is left off"})
		}
	}
	for i := range s.Animations {
		d.dropEmptyChannels(&s.Animations[i], i)
	}
	return d.repairValues(ctx, s)
}

// detachRoots takes the roots of scenes from parents that no scene shows. Engines start at
// the roots, so they never apply the transform of such a parent.
func (d *decoder) detachRoots(s *scene.Scene) {
	isRoot := make([]bool, len(s.Nodes))
	var roots []int
	for _, root := range s.Roots {
		roots = append(roots, root.Nodes...)
	}
	exists := func(node int) bool { return node >= 0 && node < len(s.Nodes) }
	for _, node := range roots {
		if exists(node) {
			isRoot[node] = true
		}
	}
	shown := make([]bool, len(s.Nodes))
	for pending := roots; len(pending) > 0; {
		node := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		if exists(node) && !shown[node] {
			shown[node] = true
			pending = append(pending, s.Nodes[node].Children...)
		}
	}
	for i := range s.Nodes {
		if shown[i] {
			continue
		}
		parent := &s.Nodes[i]
		parent.Children = slices.DeleteFunc(parent.Children, func(child int) bool {
			if !exists(child) || !isRoot[child] {
				return false
			}
			d.warn(diag.Message{
				ID: "root-has-parent", Object: refs.Describe(refs.Node, child, s.Nodes[child].Name),
				Text: "it is a scene's root, so it is taken from its parent, which is in no scene: " +
					refs.Describe(refs.Node, i, parent.Name),
			})
			return true
		})
	}
}

// repairLists takes out of lists of children and of scenes the nodes that they hold already.
func (d *decoder) repairLists(s *scene.Scene) {
	lastList, list := make([]int, len(s.Nodes)), 0 // the number of the last list that held each node
	hasParent := make([]bool, len(s.Nodes))
	drop := func(nodes *[]int, twice func(node int) bool) {
		*nodes = slices.DeleteFunc(*nodes, func(node int) bool {
			if node < 0 || node >= len(s.Nodes) || !twice(node) {
				return false
			}
			d.warn(diag.Message{ID: "node-twice", Object: refs.Describe(refs.Node, node, s.Nodes[node].Name), Text: "it is in the hierarchy twice, and counts once"})
			return true
		})
	}
	for i := range s.Nodes {
		list++
		drop(&s.Nodes[i].Children, func(node int) (twice bool) {
			twice, lastList[node], hasParent[node] = lastList[node] == list, list, true
			return twice
		})
	}
	tops := sync.OnceValue(func() []int { return findTops(s, hasParent) })
	for i := range s.Roots {
		list++
		drop(&s.Roots[i].Nodes, func(node int) (twice bool) {
			twice, lastList[node] = lastList[node] == list, list
			return twice
		})
		drop(&s.Roots[i].Nodes, func(node int) bool {
			return hasParent[node] && tops()[node] != scene.None && lastList[tops()[node]] == list
		})
	}
}

// findTops returns the outermost ancestor of each node, or scene.None below a cycle.
func findTops(s *scene.Scene, hasParent []bool) []int {
	tops := slices.Repeat([]int{scene.None}, len(s.Nodes))
	var pending []int
	for top := range s.Nodes {
		if hasParent[top] {
			continue
		}
		for pending = append(pending, top); len(pending) > 0; {
			node := pending[len(pending)-1]
			if pending = pending[:len(pending)-1]; node >= 0 && node < len(tops) && tops[node] == scene.None {
				tops[node], pending = top, append(pending, s.Nodes[node].Children...)
			}
		}
	}
	return tops
}

// dropAbsentTextures removes the references of materials and textures that are written as -1.
func dropAbsentTextures(s *scene.Scene) {
	for i := range s.Materials {
		material := &s.Materials[i]
		if !strings.Contains(string(material.JSON), "-1") {
			continue
		}
		slots := material.Slots()
		for _, slot := range slots[:min(len(slots), validate.MaxSlots)] {
			if slot.Texture == scene.None {
				material.JSON = cmp.Or(material.Without(slot.Path), "{}")
			}
		}
	}
	for i := range s.Textures {
		for _, member := range []string{"sampler", "source"} {
			if s.Textures[i].Get(member).Num == scene.None {
				s.Textures[i] = cmp.Or(s.Textures[i].Without(member), "{}")
			}
		}
	}
}

// dropEmptyChannels removes the samplers without keys, and the channels that use them.
func (d *decoder) dropEmptyChannels(a *scene.Animation, index int) {
	empty := func(sampler scene.AnimationSampler) bool { return sampler.Input.Count == 0 }
	if !slices.ContainsFunc(a.Samplers, empty) {
		return
	}
	numbers, next := make([]int, len(a.Samplers)), 0
	for i, sampler := range a.Samplers {
		if numbers[i] = scene.None; !empty(sampler) {
			numbers[i], next = next, next+1
		}
	}
	for i := range a.Channels {
		if c := &a.Channels[i]; c.Sampler >= 0 && c.Sampler < len(numbers) {
			c.Sampler = numbers[c.Sampler]
		}
	}
	a.Samplers = slices.DeleteFunc(a.Samplers, empty)
	a.Channels = slices.DeleteFunc(a.Channels, func(c scene.Channel) bool { return c.Sampler == scene.None })
	d.warn(diag.Message{ID: "no-keys", Object: refs.Describe(refs.Animation, index, a.Name), Text: "its channels without keys are left out"})
}

// dropEmptyAnimations removes what glTF forbids. Where numbers are frozen, such
// an animation gets a channel without a node instead, which loaders ignore.
func (d *decoder) dropEmptyAnimations(s *scene.Scene) {
	empty := func(a scene.Animation) bool { return len(a.Channels) == 0 }
	for i := range s.Animations {
		switch a := &s.Animations[i]; {
		case !empty(*a):
		case s.Frozen != nil:
			a.Channels = []scene.Channel{{Node: scene.None, Path: "translation"}}
			a.Samplers = []scene.AnimationSampler{{Input: scene.FloatAccessor([]float32{0}, 1), Output: scene.FloatAccessor([]float32{0, 0, 0}, 3)}}
		default:
			d.warn(diag.Message{ID: "no-channels", Object: refs.Describe(refs.Animation, i, a.Name), Text: "it animates nothing, and is left out"})
		}
	}
	s.Animations = slices.DeleteFunc(s.Animations, empty)
}
