package importer

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/scenebatch/scenebatch/diag"
	"github.com/scenebatch/scenebatch/internal/gltfext"
	"github.com/scenebatch/scenebatch/internal/refs"
	"github.com/scenebatch/scenebatch/internal/validate"
	"github.com/scenebatch/scenebatch/scene"
)

// validated returns s if it is valid, or else without the unused objects that refer to something which is gone.
// Tools that delete carelessly leave those behind, and engines never look at them.
func validated(ctx context.Context, s *scene.Scene) (*scene.Scene, []diag.Message, error) {
	err := validate.Scene(ctx, s)
	overLimit := func(m scene.Material) bool { return len(m.Slots()) > validate.MaxSlots }
	if err == nil || slices.ContainsFunc(s.Materials, overLimit) {
		return s, nil, err
	}
	messages := dropDanglingMappings(s)
	kept, blanked := blankDangling(s)
	messages = append(messages, blanked...)
	if len(messages) == 0 {
		return nil, nil, err
	}
	if err := validate.Scene(ctx, s); err != nil {
		return nil, nil, err
	}
	if s.Frozen != nil {
		return s, messages, nil // the emptied objects keep the indices in place
	}
	refs.Reach(s, kept)
	return refs.Compact(s, kept), messages, nil
}

// dropDanglingMappings removes the mappings of KHR_materials_variants whose material is gone.
func dropDanglingMappings(s *scene.Scene) (messages []diag.Message) {
	const path = gltfext.Variants + ".mappings"
	for m := range s.Meshes {
		for i := range s.Meshes[m].Primitives {
			p := &s.Meshes[m].Primitives[i]
			mappings := p.Extensions.Get(path).Array()
			var valid []string
			for _, mapping := range mappings {
				if material := mapping.Get("material").Int(); material >= 0 && material < int64(len(s.Materials)) {
					valid = append(valid, mapping.Raw)
				}
			}
			switch len(valid) {
			case len(mappings):
				continue
			case 0:
				p.Extensions = p.Extensions.Without(gltfext.Variants)
			default:
				p.Extensions = p.Extensions.With(path, scene.JSON("["+strings.Join(valid, ",")+"]"))
			}
			messages = append(messages, diag.Message{
				ID: "dangling", Object: refs.Describe(refs.Mesh, m, s.Meshes[m].Name),
				Text: fmt.Sprintf("primitive %d keeps its own material under the variants whose material is gone", i),
			})
		}
	}
	return messages
}

// blankDangling empties the unused objects that refer to a missing one, or to one that it has emptied.
// It returns all the others.
func blankDangling(s *scene.Scene) (kept refs.Selection, messages []diag.Message) {
	used := refs.NewSelection(s)
	for kind := range kept {
		kept[kind] = slices.Repeat([]bool{true}, refs.Count(s, refs.Kind(kind)))
	}
	for _, kind := range []refs.Kind{refs.Node, refs.Animation} {
		copy(used[kind], kept[kind])
	}
	refs.Reach(s, used)
	for _, kind := range []refs.Kind{refs.Texture, refs.Material, refs.Mesh, refs.Skin} {
		for i := range refs.Count(s, kind) {
			gone := ""
			refs.Visit(s, kind, i, func(to refs.Kind, index int) {
				if index < 0 || index >= refs.Count(s, to) || !kept[to][index] {
					gone = refs.Describe(to, index, "")
				}
			})
			if gone == "" || used[kind][i] {
				continue
			}
			blank(s, kind, i)
			kept[kind][i] = false
			messages = append(messages, diag.Message{
				ID: "dangling", Object: refs.Describe(kind, i, ""),
				Text: fmt.Sprintf("left out: nothing uses it, and the %s that it refers to is gone", gone),
			})
		}
	}
	return kept, messages
}

func blank(s *scene.Scene, kind refs.Kind, i int) {
	switch kind {
	case refs.Texture:
		s.Textures[i] = "{}"
	case refs.Material:
		s.Materials[i].JSON = "{}"
	case refs.Mesh:
		s.Meshes[i] = scene.Mesh{}
	case refs.Skin:
		s.Skins[i] = scene.Skin{Joints: []int{0}, Skeleton: scene.None} // glTF wants a joint
	}
}
