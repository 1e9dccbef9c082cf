package gltf

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/scenebatch/scenebatch/internal/refs"
	"github.com/scenebatch/scenebatch/internal/validate"
	"github.com/scenebatch/scenebatch/scene"
)

// repair mends the faults that exporters make and engines put up with, where it
// is plain what was meant. It runs before validation, so it trusts no reference.
func (d *decoder) repair(s *scene.Scene) error {
	d.detachRoots(s)
	d.repairLists(s)
	dropAbsentTextures(s)
	for i := range s.Nodes {
		if node := &s.Nodes[i]; len(node.Instances) > 0 && node.Instances[0].Count == 0 {
			node.Mesh, node.Instances = scene.None, nil
			d.warn("no-instances", refs.Describe(refs.Node, i, node.Name),
				"it has no instances, so its mesh is left off", "")
		}
	}
	for i := range s.Animations {
		d.dropEmptyChannels(&s.Animations[i], i)
	}
	return d.repairValues(s)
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
	shownBy := reachedFrom(s, roots)
	for i := range s.Nodes {
		if shownBy[i] != scene.None {
			continue
		}
		parent := &s.Nodes[i]
		parent.Children = slices.DeleteFunc(parent.Children, func(child int) bool {
			if !exists(child) || !isRoot[child] {
				return false
			}
			d.warn("root-has-parent", refs.Describe(refs.Node, child, s.Nodes[child].Name),
				"it is a scene's root, so it is taken from its parent, which is in no scene: "+
					refs.Describe(refs.Node, i, parent.Name), "")
			return true
		})
	}
}

// repairLists removes a node that a list of children or a scene holds twice, or that a scene holds
// beside its own ancestor.
func (d *decoder) repairLists(s *scene.Scene) {
	drop := func(nodes *[]int, twice func(node int) bool) {
		*nodes = slices.DeleteFunc(*nodes, func(node int) bool {
			if node < 0 || node >= len(s.Nodes) || !twice(node) {
				return false
			}
			d.warn("node-twice", refs.Describe(refs.Node, node, s.Nodes[node].Name),
				"it is in the hierarchy twice, and counts once", "")
			return true
		})
	}
	list, lastList := 0, make([]int, len(s.Nodes)) // the number of the last list that held each node
	repeats := func(node int) bool {
		previous := lastList[node]
		lastList[node] = list
		return previous == list
	}
	for i := range s.Nodes {
		list++
		drop(&s.Nodes[i].Children, repeats)
	}
	parentList := slices.Clone(lastList)  // 0 for a node without a parent
	tops := sync.OnceValue(func() []int { // few files need it
		var parentless []int
		for node, held := range parentList {
			if held == 0 {
				parentless = append(parentless, node)
			}
		}
		return reachedFrom(s, parentless)
	})
	for i := range s.Roots {
		list++
		drop(&s.Roots[i].Nodes, repeats)
		drop(&s.Roots[i].Nodes, func(node int) bool {
			return parentList[node] != 0 && tops()[node] != scene.None && lastList[tops()[node]] == list
		})
	}
}

// reachedFrom returns, for each node, the first of starts that is the node or its ancestor, or else scene.None.
func reachedFrom(s *scene.Scene, starts []int) []int {
	from := slices.Repeat([]int{scene.None}, len(s.Nodes))
	var pending []int
	for _, start := range starts {
		pending = append(pending, start)
		for len(pending) > 0 {
			node := pending[len(pending)-1]
			pending = pending[:len(pending)-1]
			if node >= 0 && node < len(from) && from[node] == scene.None {
				from[node] = start
				pending = append(pending, s.Nodes[node].Children...)
			}
		}
	}
	return from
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
		numbers[i] = scene.None
		if !empty(sampler) {
			numbers[i] = next
			next++
		}
	}
	for i := range a.Channels {
		if c := &a.Channels[i]; c.Sampler >= 0 && c.Sampler < len(numbers) {
			c.Sampler = numbers[c.Sampler]
		}
	}
	a.Samplers = slices.DeleteFunc(a.Samplers, empty)
	a.Channels = slices.DeleteFunc(a.Channels, func(c scene.Channel) bool { return c.Sampler == scene.None })
	d.warn("no-keys", refs.Describe(refs.Animation, index, a.Name),
		"its channels without keys are left out", "")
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
			a.Samplers = []scene.AnimationSampler{{
				Input: scene.FloatAccessor([]float32{0}, 1), Output: scene.FloatAccessor([]float32{0, 0, 0}, 3),
			}}
		default:
			d.warn("no-channels", refs.Describe(refs.Animation, i, a.Name),
				"it animates nothing, and is left out", "")
		}
	}
	s.Animations = slices.DeleteFunc(s.Animations, empty)
}
