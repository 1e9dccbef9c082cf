package scene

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

// Reach adds to selection everything that its objects refer to, directly or not.
func (s *Scene) Reach(selection Selection) {
	type object struct {
		kind  Kind
		index int
	}
	var pending []object
	for kind := range kinds {
		for i, chosen := range selection[kind] {
			if chosen {
				pending = append(pending, object{kind, i})
			}
		}
	}
	for len(pending) > 0 {
		next := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		s.References(next.kind, next.index, func(kind Kind, index int) {
			if !selection[kind][index] {
				selection[kind][index] = true
				pending = append(pending, object{kind, index})
			}
		})
	}
}

// Compact returns a scene of the selected objects, in their order, with every
// reference renumbered. Dropped nodes leave the lists that held them; all else
// that a selected object refers to must be selected, as [Scene.Reach] ensures.
// The indices that a pinned scene may hide are not renumbered.
func (s *Scene) Compact(selection Selection) *Scene {
	var numbers [kinds][]int
	for kind := range kinds {
		numbers[kind] = selection.Numbers(kind)
	}
	c := *s
	c.Roots, c.Nodes = selected(s.Roots, selection[KindRoot]), selected(s.Nodes, selection[KindNode])
	c.Meshes, c.Materials = selected(s.Meshes, selection[KindMesh]), selected(s.Materials, selection[KindMaterial])
	c.Textures, c.Samplers = selected(s.Textures, selection[KindTexture]), selected(s.Samplers, selection[KindSampler])
	c.Images, c.Cameras = selected(s.Images, selection[KindImage]), selected(s.Cameras, selection[KindCamera])
	c.Skins, c.Animations = selected(s.Skins, selection[KindSkin]), selected(s.Animations, selection[KindAnimation])
	c.Relink(func(kind Kind, index int) int { return numbers[kind][index] })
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

func selected[T any](list []T, chosen []bool) []T {
	var kept []T
	for i := range list {
		if chosen[i] {
			kept = append(kept, list[i])
		}
	}
	return kept
}
