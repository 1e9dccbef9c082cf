package importer

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/scenebatch/scenebatch/diag"
	"github.com/scenebatch/scenebatch/scene"
)

// validated returns s if it is valid, or else without the unused objects that refer to something which is gone.
// Tools that delete carelessly leave those behind, and engines never look at them.
func validated(ctx context.Context, s *scene.Scene) (*scene.Scene, []diag.Message, error) {
	err := s.Validate(ctx)
	overLimit := func(m scene.Material) bool { return len(m.Slots()) > scene.MaxSlots }
	if err == nil || slices.ContainsFunc(s.Materials, overLimit) {
		return s, nil, err
	}
	messages := dropDanglingMappings(s)
	kept, blanked := blankDangling(s)
	messages = append(messages, blanked...)
	if len(messages) == 0 {
		return nil, nil, err
	}
	if err := s.Validate(ctx); err != nil {
		return nil, nil, err
	}
	if s.Frozen != nil {
		return s, messages, nil // the blanks keep the numbers
	}
	s.Reach(kept)
	return s.Compact(kept), messages, nil
}

// dropDanglingMappings removes the mappings of KHR_materials_variants whose material is gone.
func dropDanglingMappings(s *scene.Scene) (messages []diag.Message) {
	const path = scene.ExtVariants + ".mappings"
	for m := range s.Meshes {
		for i := range s.Meshes[m].Primitives {
			p := &s.Meshes[m].Primitives[i]
			mappings := p.Extensions.Get(path).Array()
			var sound []string
			for _, mapping := range mappings {
				if material := mapping.Get("material").Int(); material >= 0 && material < int64(len(s.Materials)) {
					sound = append(sound, mapping.Raw)
				}
			}
			switch len(sound) {
			case len(mappings):
				continue
			case 0:
				p.Extensions = p.Extensions.Without(scene.ExtVariants)
			default:
				p.Extensions = p.Extensions.With(path, scene.JSON("["+strings.Join(sound, ",")+"]"))
			}
			messages = append(messages, diag.Message{
				ID: "dangling", Object: scene.Describe(scene.KindMesh, m, s.Meshes[m].Name),
				Text: fmt.Sprintf("primitive %d keeps its own material under the variants whose material is gone", i),
			})
		}
	}
	return messages
}

// blankDangling empties the unused objects that refer to a missing one, or to one that it has emptied.
// It returns all the others.
func blankDangling(s *scene.Scene) (kept scene.Selection, messages []diag.Message) {
	used := s.NewSelection()
	for kind := range kept {
		kept[kind] = slices.Repeat([]bool{true}, s.Len(scene.Kind(kind)))
	}
	for _, kind := range []scene.Kind{scene.KindNode, scene.KindAnimation} {
		copy(used[kind], kept[kind])
	}
	s.Reach(used)
	for _, kind := range []scene.Kind{scene.KindTexture, scene.KindMaterial, scene.KindMesh, scene.KindSkin} {
		for i := range s.Len(kind) {
			gone := ""
			s.References(kind, i, func(to scene.Kind, index int) {
				if index < 0 || index >= s.Len(to) || !kept[to][index] {
					gone = scene.Describe(to, index, "")
				}
			})
			if gone == "" || used[kind][i] {
				continue
			}
			blank(s, kind, i)
			kept[kind][i] = false
			messages = append(messages, diag.Message{
				ID: "dangling", Object: scene.Describe(kind, i, ""),
				Text: fmt.Sprintf("left out: nothing uses it, and the %s that it refers to is gone", gone),
			})
		}
	}
	return kept, messages
}

func blank(s *scene.Scene, kind scene.Kind, i int) {
	switch kind {
	case scene.KindTexture:
		s.Textures[i] = "{}"
	case scene.KindMaterial:
		s.Materials[i].JSON = "{}"
	case scene.KindMesh:
		s.Meshes[i] = scene.Mesh{}
	case scene.KindSkin:
		s.Skins[i] = scene.Skin{Joints: []int{0}, Skeleton: scene.None} // glTF wants a joint
	}
}
