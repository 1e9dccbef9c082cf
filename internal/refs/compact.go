package refs

import (
	"iter"
	"slices"

	"github.com/scenebatch/scenebatch/internal/gltfext"
	"github.com/scenebatch/scenebatch/scene"
)

// Object is one entry of a scene's lists.
type Object struct {
	Kind  Kind
	Index int
}

// Objects iterates over every object of s, kind by kind.
func Objects(s *scene.Scene) iter.Seq[Object] {
	return func(yield func(Object) bool) {
		for kind := range kinds {
			for i := range Count(s, kind) {
				if !yield(Object{kind, i}) {
					return
				}
			}
		}
	}
}

// Selection says for each object of a scene whether it is chosen.
type Selection [kinds][]bool

// NewSelection returns a selection of nothing in s.
func NewSelection(s *scene.Scene) Selection {
	var selection Selection
	for kind := range kinds {
		selection[kind] = make([]bool, Count(s, kind))
	}
	return selection
}

// Unreferenced selects the objects that nothing in s refers to: its roots and
// animations, and whatever was left lying in the file.
func Unreferenced(s *scene.Scene) Selection {
	selection := NewSelection(s)
	for o := range Objects(s) {
		selection[o.Kind][o.Index] = true
	}
	unselect := func(kind Kind, index int) { selection[kind][index] = false }
	for o := range Objects(s) {
		Visit(s, o.Kind, o.Index, unselect)
	}
	return selection
}

// Reach adds to selection everything that its objects refer to, directly or not,
// and the images that the file's own lights need.
func Reach(s *scene.Scene, selection Selection) {
	for i := range gltfext.LightImages(s) {
		selection[Image][i] = true
	}
	var chosen []Object
	for o := range Objects(s) {
		if selection[o.Kind][o.Index] {
			chosen = append(chosen, o)
		}
	}
	follow(s, chosen, func(o Object) (isNew bool) {
		isNew = !selection[o.Kind][o.Index]
		selection[o.Kind][o.Index] = true
		return isNew
	})
}

// Reachable is [Reach] for one object of a large scene, in a time that follows the result.
func Reachable(s *scene.Scene, start Object) map[Object]bool {
	reached := map[Object]bool{start: true}
	if start.Kind != Image { // an image alone is no glTF file, and has no lights
		for i := range gltfext.LightImages(s) {
			reached[Object{Image, i}] = true
		}
	}
	follow(s, []Object{start}, func(o Object) (isNew bool) {
		isNew = !reached[o]
		reached[o] = true
		return isNew
	})
	return reached
}

// follow calls mark for all that the pending objects refer to, and goes on from those that are new.
func follow(s *scene.Scene, pending []Object, mark func(Object) (isNew bool)) {
	for len(pending) > 0 {
		next := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		Visit(s, next.Kind, next.Index, func(kind Kind, index int) {
			if index < 0 || index >= Count(s, kind) {
				return // the scene has yet to be validated
			}
			if o := (Object{kind, index}); mark(o) {
				pending = append(pending, o)
			}
		})
	}
}

// Compact returns a scene of the selected objects, in their order, with every
// reference renumbered. Dropped nodes leave the lists that held them; all else
// that a selected object refers to must be selected, as [Reach] ensures.
// The indices that a frozen scene may hide are not renumbered.
func Compact(s *scene.Scene, selection Selection) *scene.Scene {
	var origins Origins
	var numbers [kinds][]int
	for kind := range kinds {
		origins[kind], numbers[kind] = selection.indices(kind), selection.Numbers(kind)
	}
	c := gather(s, origins)
	Relink(c, func(kind Kind, index int) int { return numbers[kind][index] })
	return c
}

// Origins holds, by kind, the index that each object of a part has in the whole.
type Origins [kinds][]int

// Extract is [Compact] for a few objects of a large scene, as [Reachable] gives them.
func Extract(s *scene.Scene, chosen map[Object]bool) (*scene.Scene, Origins) {
	var origins Origins
	for o := range chosen {
		origins[o.Kind] = append(origins[o.Kind], o.Index)
	}
	for kind := range kinds {
		slices.Sort(origins[kind])
	}
	part := gather(s, origins)
	part.SingleRoot = s.SingleRoot && chosen[Object{Root, 0}]
	Relink(part, func(kind Kind, index int) int {
		if number, found := slices.BinarySearch(origins[kind], index); found {
			return number
		}
		return scene.None
	})
	return part, origins
}

// gather returns a scene of some objects of s, with their references as they were.
func gather(s *scene.Scene, o Origins) *scene.Scene {
	c := *s
	c.Roots, c.Nodes = pick(s.Roots, o[Root]), pick(s.Nodes, o[Node])
	c.Meshes, c.Materials = pick(s.Meshes, o[Mesh]), pick(s.Materials, o[Material])
	c.Textures, c.Samplers = pick(s.Textures, o[Texture]), pick(s.Samplers, o[Sampler])
	c.Images, c.Cameras = pick(s.Images, o[Image]), pick(s.Cameras, o[Camera])
	c.Skins, c.Animations = pick(s.Skins, o[Skin]), pick(s.Animations, o[Animation])
	return &c
}

// Relink replaces every reference in s by what link returns for it. It changes
// the entries of s's lists, but no memory that they share with another scene.
func Relink(s *scene.Scene, link func(kind Kind, index int) int) {
	linker(link).one(Root, &s.Default)
	for o := range Objects(s) {
		relink(s, o.Kind, o.Index, link)
	}
}

// Numbers returns the index that [Compact] gives each object of a kind, or None.
func (selection *Selection) Numbers(kind Kind) []int {
	numbers, next := make([]int, len(selection[kind])), 0
	for i, chosen := range selection[kind] {
		numbers[i] = scene.None
		if chosen {
			numbers[i] = next
			next++
		}
	}
	return numbers
}

func (selection *Selection) indices(kind Kind) (indices []int) {
	for i, chosen := range selection[kind] {
		if chosen {
			indices = append(indices, i)
		}
	}
	return indices
}

func pick[T any](list []T, indices []int) []T {
	picked := slices.Grow([]T(nil), len(indices))
	for _, i := range indices {
		picked = append(picked, list[i])
	}
	return picked
}
