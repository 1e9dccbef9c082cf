// Package validate checks that a scene is whole and within the limits on its size.
package validate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/scenebatch/scenebatch/internal/arrays"
	"github.com/scenebatch/scenebatch/internal/attrib"
	"github.com/scenebatch/scenebatch/internal/parallel"
	"github.com/scenebatch/scenebatch/internal/refs"
	"github.com/scenebatch/scenebatch/scene"
)

// Scene checks what every step relies on: references lead somewhere, nodes
// form trees, attributes agree in length, indices address vertices, positions
// are finite, and the scene is within limits such as [MaxObjects]. Importers call it.
func Scene(ctx context.Context, s *scene.Scene) error {
	if err := parallel.For(ctx, len(s.Materials), func(i int) error { return validateMaterial(s, i) }); err != nil {
		return err
	}
	if err := validateReferences(s); err != nil {
		return err
	}
	tree, err := validateTree(s)
	if err != nil {
		return err
	}
	if err := validateWork(s, tree); err != nil {
		return err
	}
	magnitudes, err := validateMeshes(ctx, s)
	if err = cmp.Or(err, validateNodes(s), validateAnimations(s)); err != nil {
		return err
	}
	return validateTransforms(s, tree, magnitudes)
}

// validateMaterial goes by the slots and not by their paths, which repeat where a key does.
func validateMaterial(s *scene.Scene, i int) error {
	slots := s.Materials[i].Slots()
	if len(slots) > MaxSlots {
		return fmt.Errorf("%s has more than the limit of %d textures", refs.Describe(refs.Material, i, s.Materials[i].Name()), MaxSlots)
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

func validateReferences(s *scene.Scene) (err error) {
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

func validateTree(s *scene.Scene) (scene.Tree, error) {
	describe := func(node int) string { return refs.Describe(refs.Node, node, s.Nodes[node].Name) }
	hasParent := make([]bool, len(s.Nodes))
	for i := range s.Nodes {
		for _, child := range s.Nodes[i].Children {
			if hasParent[child] {
				return scene.Tree{}, fmt.Errorf("%s is listed as a child twice, but nodes must form a tree without cycles", describe(child))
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
				return scene.Tree{}, fmt.Errorf("scene %d lists %s, which it already has or which is another node's child", i, describe(node))
			}
			listedBy[node] = i + 1
		}
	}
	return tree, nil
}

func validateNodes(s *scene.Scene) error {
	for i := range s.Nodes {
		if instances := s.Nodes[i].Instances; len(instances) > 0 {
			if err := validateAttributes(instances, instances[0].Count); err != nil {
				return fmt.Errorf("%s, instances: %w", refs.Describe(refs.Node, i, s.Nodes[i].Name), err)
			}
		}
	}
	for i, skin := range s.Skins {
		if len(skin.Joints) == 0 {
			return fmt.Errorf("%s has no joints", refs.Describe(refs.Skin, i, skin.Name))
		}
		if binds := skin.InverseBinds; binds != nil && (binds.Format.Dimension != 16 || binds.Count < len(skin.Joints)) {
			return fmt.Errorf("%s needs a 4×4 inverse bind matrix for each of its %d joints", refs.Describe(refs.Skin, i, skin.Name), len(skin.Joints))
		}
	}
	return nil
}

func validateAnimations(s *scene.Scene) error {
	for i, animation := range s.Animations {
		for _, channel := range animation.Channels {
			if channel.Sampler < 0 || channel.Sampler >= len(animation.Samplers) {
				return fmt.Errorf("%s uses sampler %d, but has %d", refs.Describe(refs.Animation, i, animation.Name), channel.Sampler, len(animation.Samplers))
			}
		}
		for k, sampler := range animation.Samplers {
			if sampler.Input == nil || sampler.Output == nil || sampler.Input.Format.Dimension != 1 ||
				sampler.Output.Count < sampler.Input.Count || !arrays.Finite(sampler.Input.Array) {
				return fmt.Errorf("%s, sampler %d: needs finite times and a value for each", refs.Describe(refs.Animation, i, animation.Name), k)
			}
		}
	}
	return nil
}

// validateMeshes returns the magnitude of each mesh's positions.
func validateMeshes(ctx context.Context, s *scene.Scene) ([]float64, error) {
	type job struct {
		mesh, primitive int
		newPositions    bool // many primitives may index one huge accessor, which is read once
		magnitude       float64
	}
	var jobs []job
	geometries, readBy := map[*scene.Geometry]bool{}, map[*scene.Accessor]int{}
	for m := range s.Meshes {
		for i, p := range s.Meshes[m].Primitives {
			if geometries[p.Geometry] || p.Recipe != nil {
				continue
			}
			positions := p.Attributes.Get(attrib.Position)
			_, read := readBy[positions]
			if !read {
				readBy[positions] = len(jobs)
			}
			jobs, geometries[p.Geometry] = append(jobs, job{mesh: m, primitive: i, newPositions: !read}), true
		}
	}
	err := parallel.ForWith(ctx, len(jobs), func(indices *[]uint32, i int) error {
		job := &jobs[i]
		mesh := &s.Meshes[job.mesh]
		g := mesh.Primitives[job.primitive].Geometry
		err := validateGeometry(g, indices)
		if err == nil && job.newPositions {
			if job.magnitude = magnitude(g.Positions()); !(job.magnitude <= math.MaxFloat32) {
				err = errors.New("POSITION holds NaN or infinity; repair the mesh and export it again")
			}
		}
		if err != nil {
			return fmt.Errorf("%s, primitive %d: %w", refs.Describe(refs.Mesh, job.mesh, mesh.Name), job.primitive, err)
		}
		return nil
	})
	magnitudes := make([]float64, len(s.Meshes))
	for m := range s.Meshes {
		for _, p := range s.Meshes[m].Primitives {
			if i, read := readBy[p.Attributes.Get(attrib.Position)]; read {
				magnitudes[m] = max(magnitudes[m], jobs[i].magnitude)
			}
		}
	}
	return magnitudes, err
}

func validateGeometry(g *scene.Geometry, indices *[]uint32) error {
	if len(g.Attributes) == 0 {
		return nil
	}
	vertices := g.Attributes[0].Count
	if err := validateAttributes(g.Attributes, vertices); err != nil {
		return err
	}
	for i, target := range g.Targets {
		if len(target) > MaxAttributes {
			return errAttributes
		}
		for _, a := range target {
			if a.Count != vertices || a.Semantic == attrib.Position && (a.Format.Dimension != 3 || !arrays.Finite(a.Array)) {
				return fmt.Errorf("morph target %d: %s needs a finite value for each of %d vertices", i, a.Semantic, vertices)
			}
		}
	}
	if g.Indices == nil || g.Indices.Count == 0 {
		return nil
	}
	if format := g.Indices.Format; format.Dimension != 1 || format.Component.IsSigned() {
		return fmt.Errorf("indices are %s, but must be unsigned integers", format)
	}
	const block = 16 << 10 // stays in the cache, where a copy of them all would be fresh memory
	for lo := 0; lo < g.Indices.Count; lo += block {
		*indices = arrays.AppendIndices((*indices)[:0], g.Indices.Slice(lo, min(lo+block, g.Indices.Count)))
		if highest := slices.Max(*indices); int64(highest) >= int64(vertices) {
			return fmt.Errorf("index %d is out of range for %d vertices", highest, vertices)
		}
	}
	return nil
}

var errAttributes = fmt.Errorf("there are more than the limit of %d attributes", MaxAttributes)

func validateAttributes(attributes scene.Attributes, count int) error {
	if len(attributes) > MaxAttributes {
		return errAttributes
	}
	for _, a := range attributes {
		if a.Count != count {
			return fmt.Errorf("%s has %d values, but %s has %d", a.Semantic, a.Count, attributes[0].Semantic, count)
		}
		if low, high := dimensions(a.Semantic); a.Format.Dimension < low || a.Format.Dimension > high {
			return fmt.Errorf("%s cannot be %s", a.Semantic, a.Format)
		}
	}
	return nil
}

// dimensions returns the range of dimensions that an attribute may have.
func dimensions(semantic string) (low, high uint8) {
	switch family, _, _ := strings.Cut(semantic, "_"); family {
	case attrib.Position, attrib.Normal, "TRANSLATION", "SCALE":
		return 3, 3
	case attrib.Tangent, "JOINTS", "WEIGHTS", "ROTATION":
		return 4, 4
	case "TEXCOORD":
		return 2, 2
	case "COLOR":
		return 3, 4
	}
	return 1, math.MaxUint8
}
