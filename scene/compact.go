package scene

import "slices"

// Object is one entry of a scene's lists.
type Object struct {
	Kind  Kind
	Index int
}

// Selection says for each object of a scene whether it is chosen.
type Selection [kinds][]bool

// NewSelection returns a selection of nothing in s.
func (s *Scene) NewSelection() Selection {
	var selection Selection
	for kind := range kinds {
		selection[kind] = make([]bool, s.Len(kind))
	}
	return selection
}

// Unreferenced selects the objects that nothing in s refers to: its roots and
// animations, and whatever was left lying in the file.
func (s *Scene) Unreferenced() Selection {
	selection := s.NewSelection()
	for kind := range kinds {
		for i := range selection[kind] {
			selection[kind][i] = true
		}
	}
	for kind := range kinds {
		for i := range selection[kind] {
			s.References(kind, i, func(kind Kind, index int) { selection[kind][index] = false })
		}
	}
	return selection
}

// Reach adds to selection everything that its objects refer to, directly or not,
// and the images that the file's own lights need.
func (s *Scene) Reach(selection Selection) {
	for i := range s.lightImages() {
		selection[KindImage][i] = true
	}
	var chosen []Object
	for kind := range kinds {
		for _, i := range selection.indices(kind) {
			chosen = append(chosen, Object{kind, i})
		}
	}
	s.follow(chosen, func(o Object) (isNew bool) {
		isNew, selection[o.Kind][o.Index] = !selection[o.Kind][o.Index], true
		return isNew
	})
}

// Reachable is [Scene.Reach] for one object of a large scene, in a time that follows the result.
func (s *Scene) Reachable(start Object) map[Object]bool {
	reached := map[Object]bool{start: true}
	if start.Kind != KindImage { // an image alone is no glTF file, and has no lights
		for i := range s.lightImages() {
			reached[Object{KindImage, i}] = true
		}
	}
	s.follow([]Object{start}, func(o Object) (isNew bool) {
		isNew, reached[o] = !reached[o], true
		return isNew
	})
	return reached
}

// follow calls mark for all that the pending objects refer to, and goes on from those that are new.
func (s *Scene) follow(pending []Object, mark func(Object) (isNew bool)) {
	for len(pending) > 0 {
		next := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		s.References(next.Kind, next.Index, func(kind Kind, index int) {
			if index < 0 || index >= s.Len(kind) {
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
// that a selected object refers to must be selected, as [Scene.Reach] ensures.
// The indices that a frozen scene may hide are not renumbered.
func (s *Scene) Compact(selection Selection) *Scene {
	var origins Origins
	var numbers [kinds][]int
	for kind := range kinds {
		origins[kind], numbers[kind] = selection.indices(kind), selection.Numbers(kind)
	}
	c := s.gather(origins)
	c.Relink(func(kind Kind, index int) int { return numbers[kind][index] })
	return c
}

// Origins holds, by kind, the index that each object of a part has in the whole.
type Origins [kinds][]int

// Extract is [Scene.Compact] for a few objects of a large scene, as [Scene.Reachable] gives them.
func (s *Scene) Extract(chosen map[Object]bool) (*Scene, Origins) {
	var origins Origins
	for o := range chosen {
		origins[o.Kind] = append(origins[o.Kind], o.Index)
	}
	for kind := range kinds {
		slices.Sort(origins[kind])
	}
	part := s.gather(origins)
	part.SingleRoot = s.SingleRoot && chosen[Object{KindRoot, 0}]
	part.Relink(func(kind Kind, index int) int {
		if number, found := slices.BinarySearch(origins[kind], index); found {
			return number
		}
		return None
	})
	return part, origins
}

// gather returns a scene of some objects of s, with their references as they were.
func (s *Scene) gather(o Origins) *Scene {
	c := *s
	c.Roots, c.Nodes = pick(s.Roots, o[KindRoot]), pick(s.Nodes, o[KindNode])
	c.Meshes, c.Materials = pick(s.Meshes, o[KindMesh]), pick(s.Materials, o[KindMaterial])
	c.Textures, c.Samplers = pick(s.Textures, o[KindTexture]), pick(s.Samplers, o[KindSampler])
	c.Images, c.Cameras = pick(s.Images, o[KindImage]), pick(s.Cameras, o[KindCamera])
	c.Skins, c.Animations = pick(s.Skins, o[KindSkin]), pick(s.Animations, o[KindAnimation])
	return &c
}

// Relink replaces every reference in s by what link returns for it. It changes
// the entries of s's lists, but no memory that they share with another scene.
func (s *Scene) Relink(link func(kind Kind, index int) int) {
	linker(link).one(KindRoot, &s.Default)
	for kind := range kinds {
		for i := range s.Len(kind) {
			s.relink(kind, i, link)
		}
	}
}

// Numbers returns the index that [Scene.Compact] gives each object of a kind, or None.
func (selection *Selection) Numbers(kind Kind) []int {
	numbers, next := make([]int, len(selection[kind])), 0
	for i, chosen := range selection[kind] {
		numbers[i] = None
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
