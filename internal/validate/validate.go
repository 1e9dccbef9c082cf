// Package validate checks that a scene is whole and within the limits on its size.
package validate

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/scenebatch/scenebatch/internal/arrays"
	"github.com/scenebatch/scenebatch/internal/parallel"
	"github.com/scenebatch/scenebatch/internal/refs"
	"github.com/scenebatch/scenebatch/scene"
)

// Scene checks what every pass relies on: references lead somewhere, nodes
// form trees, attributes agree in length, indices address vertices, positions
// are finite, and the scene is within the limits on its size. Importers call it.
func Scene(ctx context.Context, s *scene.Scene) error {
	if err := parallel.For(ctx, len(s.Materials), func(i int) error { return checkMaterial(s, i) }); err != nil {
		return err
	}
	if err := checkReferences(s); err != nil {
		return err
	}
	tree, err := checkTree(s)
	if err != nil {
		return err
	}
	if err := checkWork(s, tree); err != nil {
		return err
	}
	magnitudes, err := checkMeshes(ctx, s)
	if err := cmp.Or(err, checkNodes(s), checkAnimations(s)); err != nil {
		return err
	}
	return checkTransforms(s, tree, magnitudes)
}

// checkMaterial goes by the slots and not by their paths, which repeat where a key does.
func checkMaterial(s *scene.Scene, i int) error {
	slots := s.Materials[i].Slots()
	if len(slots) > MaxSlots {
		return fmt.Errorf("%s has more than the limit of %d textures",
			refs.Describe(refs.Material, i, s.Materials[i].Name()), MaxSlots)
	}
	for _, slot := range slots {
		if slot.Texture < 0 || slot.Texture >= len(s.Textures) {
			return danglingError(refs.Material, i, refs.Texture, slot.Texture, len(s.Textures))
		}
	}
	return nil
}

func danglingError(from refs.Kind, i int, to refs.Kind, index, count int) error {
	if index < 0 {
		return fmt.Errorf("%s %d refers to a %s by a number that is no index", from, i, to)
	}
	return fmt.Errorf("%s %d refers to %s %d, but there are %d %s", from, i, to, index, count, to.List())
}

func checkReferences(s *scene.Scene) (err error) {
	if s.Default < scene.None || s.Default >= len(s.Roots) {
		return fmt.Errorf("the default scene is %d, but there are %d scenes", s.Default, len(s.Roots))
	}
	var from refs.Object
	check := func(kind refs.Kind, index int) {
		if (index < 0 || index >= refs.Count(s, kind)) && err == nil {
			err = danglingError(from.Kind, from.Index, kind, index, refs.Count(s, kind))
		}
	}
	for from = range refs.Objects(s) {
		refs.Visit(s, from.Kind, from.Index, check)
	}
	return err
}

func checkTree(s *scene.Scene) (scene.Tree, error) {
	describe := func(node int) string { return refs.Describe(refs.Node, node, s.Nodes[node].Name) }
	hasParent := make([]bool, len(s.Nodes))
	for i := range s.Nodes {
		for _, child := range s.Nodes[i].Children {
			if hasParent[child] {
				return scene.Tree{},
					fmt.Errorf("%s is listed as a child twice, but nodes must form a tree without cycles",
						describe(child))
			}
			hasParent[child] = true
		}
	}
	tree := s.Tree()
	if len(tree.Order) < len(s.Nodes) {
		reached := make([]bool, len(s.Nodes))
		for _, node := range tree.Order {
			reached[node] = true
		}
		node := slices.Index(reached, false)
		for range s.Nodes { // this many steps up from a node below a cycle end on it
			node = tree.Parents[node]
		}
		return scene.Tree{}, fmt.Errorf("%s is its own ancestor: the hierarchy has a cycle", describe(node))
	}
	listedBy := make([]int, len(s.Nodes))
	for i, root := range s.Roots {
		for _, node := range root.Nodes {
			if hasParent[node] || listedBy[node] == i+1 {
				return scene.Tree{},
					fmt.Errorf("scene %d lists %s, which it already has or which is another node's child",
						i, describe(node))
			}
			listedBy[node] = i + 1
		}
	}
	return tree, nil
}

func checkNodes(s *scene.Scene) error {
	for i := range s.Nodes {
		if instances := s.Nodes[i].Instances; len(instances) > 0 {
			if err := checkAttributes(instances, instances[0].Count); err != nil {
				return fmt.Errorf("%s, instances: %w", refs.Describe(refs.Node, i, s.Nodes[i].Name), err)
			}
		}
	}
	for i, skin := range s.Skins {
		if len(skin.Joints) == 0 {
			return fmt.Errorf("%s has no joints", refs.Describe(refs.Skin, i, skin.Name))
		}
		binds := skin.InverseBinds
		if binds != nil && (binds.Format.Dimension != 16 || binds.Count < len(skin.Joints)) {
			return fmt.Errorf("%s needs a 4×4 inverse bind matrix for each of its %d joints",
				refs.Describe(refs.Skin, i, skin.Name), len(skin.Joints))
		}
	}
	return nil
}

func checkAnimations(s *scene.Scene) error {
	for i, animation := range s.Animations {
		for _, channel := range animation.Channels {
			if channel.Sampler < 0 || channel.Sampler >= len(animation.Samplers) {
				return fmt.Errorf("%s uses sampler %d, but has %d",
					refs.Describe(refs.Animation, i, animation.Name), channel.Sampler, len(animation.Samplers))
			}
		}
		for k, sampler := range animation.Samplers {
			if sampler.Input == nil || sampler.Output == nil || sampler.Input.Format.Dimension != 1 ||
				sampler.Output.Count < sampler.Input.Count || !arrays.Finite(sampler.Input.Array) {
				return fmt.Errorf("%s, sampler %d: needs finite times and a value for each",
					refs.Describe(refs.Animation, i, animation.Name), k)
			}
		}
	}
	return nil
}
