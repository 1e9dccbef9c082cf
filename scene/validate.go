package scene

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/scenebatch/scenebatch/internal/parallel"
	"github.com/scenebatch/scenebatch/vertexfmt"
)

// Validate checks what every step relies on: references lead somewhere, nodes
// form trees, attributes agree in length, indices address vertices, positions
// are finite, and the scene is within limits such as [MaxObjects]. Importers
// call it; call it on a scene that you build.
func (s *Scene) Validate(ctx context.Context) error {
	if err := parallel.For(ctx, len(s.Materials), s.validateMaterial); err != nil {
		return err
	}
	if err := s.validateReferences(); err != nil {
		return err
	}
	tree, err := s.validateTree()
	if err != nil {
		return err
	}
	if err := s.validateWork(tree); err != nil {
		return err
	}
	magnitudes, err := s.validateMeshes(ctx)
	if err = cmp.Or(err, s.validateNodes(), s.validateAnimations()); err != nil {
		return err
	}
	return s.validateTransforms(tree, magnitudes)
}

// validateMaterial goes by the slots and not by their paths, which repeat where a key does.
func (s *Scene) validateMaterial(i int) error {
	slots := s.Materials[i].Slots()
	if len(slots) > MaxSlots {
		return fmt.Errorf("%s has more than the limit of %d textures", Describe(KindMaterial, i, s.Materials[i].Name()), MaxSlots)
	}
	for _, slot := range slots {
		if slot.Texture < 0 || slot.Texture >= len(s.Textures) {
			return danglingError(KindMaterial, i, KindTexture, slot.Texture, len(s.Textures))
		}
	}
	return nil
}

func danglingError(from Kind, i int, to Kind, index, count int) error {
	if index < 0 {
		return fmt.Errorf("%s %d refers to a %s by a number that is no index", from, i, to)
	}
	return fmt.Errorf("%s %d refers to %s %d, but there are %d %s", from, i, to, index, count, to.List())
}

func (s *Scene) validateReferences() (err error) {
	if s.Default < None || s.Default >= len(s.Roots) {
		return fmt.Errorf("the default scene is %d, but there are %d scenes", s.Default, len(s.Roots))
	}
	var (
		from Kind
		i    int
	)
	check := func(kind Kind, index int) int {
		if (index < 0 || index >= s.Len(kind)) && err == nil {
			err = danglingError(from, i, kind, index, s.Len(kind))
		}
		return index
	}
	for from = range kinds {
		for i = range s.Len(from) {
			s.relink(from, i, check)
		}
	}
	return err
}

func (s *Scene) validateTree() (Tree, error) {
	describe := func(node int) string { return Describe(KindNode, node, s.Nodes[node].Name) }
	hasParent := make([]bool, len(s.Nodes))
	for i := range s.Nodes {
		for _, child := range s.Nodes[i].Children {
			if hasParent[child] {
				return Tree{}, fmt.Errorf("%s is listed as a child twice, but nodes must form a tree without cycles", describe(child))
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
		return Tree{}, fmt.Errorf("%s is its own ancestor: the hierarchy has a cycle", describe(node))
	}
	listedBy := make([]int, len(s.Nodes))
	for i, root := range s.Roots {
		for _, node := range root.Nodes {
			if hasParent[node] || listedBy[node] == i+1 {
				return Tree{}, fmt.Errorf("scene %d lists %s, which it already has or which is another node's child", i, describe(node))
			}
			listedBy[node] = i + 1
		}
	}
	return tree, nil
}

func (s *Scene) validateNodes() error {
	for i := range s.Nodes {
		if instances := s.Nodes[i].Instances; len(instances) > 0 {
			if err := validateAttributes(instances, instances[0].Count); err != nil {
				return fmt.Errorf("%s, instances: %w", Describe(KindNode, i, s.Nodes[i].Name), err)
			}
		}
	}
	for i, skin := range s.Skins {
		if len(skin.Joints) == 0 {
			return fmt.Errorf("%s has no joints", Describe(KindSkin, i, skin.Name))
		}
		if binds := skin.InverseBinds; binds != nil && (binds.Format.Dimension != 16 || binds.Count < len(skin.Joints)) {
			return fmt.Errorf("%s needs a 4×4 inverse bind matrix for each of its %d joints", Describe(KindSkin, i, skin.Name), len(skin.Joints))
		}
	}
	return nil
}

func (s *Scene) validateAnimations() error {
	for i, animation := range s.Animations {
		for _, channel := range animation.Channels {
			if channel.Sampler < 0 || channel.Sampler >= len(animation.Samplers) {
				return fmt.Errorf("%s uses sampler %d, but has %d", Describe(KindAnimation, i, animation.Name), channel.Sampler, len(animation.Samplers))
			}
		}
		for k, sampler := range animation.Samplers {
			if sampler.Input == nil || sampler.Output == nil || sampler.Input.Format.Dimension != 1 ||
				sampler.Output.Count < sampler.Input.Count || !sampler.Input.Finite() {
				return fmt.Errorf("%s, sampler %d: needs finite times and a value for each", Describe(KindAnimation, i, animation.Name), k)
			}
		}
	}
	return nil
}

// validateMeshes returns the magnitude of each mesh's positions.
func (s *Scene) validateMeshes(ctx context.Context) ([]float64, error) {
	type job struct {
		mesh, primitive int
		newPositions    bool // many primitives may index one huge accessor, which is read once
		magnitude       float64
	}
	var jobs []job
	geometries, readBy := map[*Geometry]bool{}, map[*Accessor]int{}
	for m := range s.Meshes {
		for i, p := range s.Meshes[m].Primitives {
			if geometries[p.Geometry] || p.Recipe != nil {
				continue
			}
			positions := p.Attributes.Get(vertexfmt.Position)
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
		err := g.validate(indices)
		if err == nil && job.newPositions {
			if job.magnitude = magnitude(g.Positions()); !(job.magnitude <= math.MaxFloat32) {
				err = errors.New("POSITION holds NaN or infinity; repair the mesh and export it again")
			}
		}
		if err != nil {
			return fmt.Errorf("%s, primitive %d: %w", Describe(KindMesh, job.mesh, mesh.Name), job.primitive, err)
		}
		return nil
	})
	magnitudes := make([]float64, len(s.Meshes))
	for m := range s.Meshes {
		for _, p := range s.Meshes[m].Primitives {
			if i, read := readBy[p.Attributes.Get(vertexfmt.Position)]; read {
				magnitudes[m] = max(magnitudes[m], jobs[i].magnitude)
			}
		}
	}
	return magnitudes, err
}

func (g *Geometry) validate(indices *[]uint32) error {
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
			if a.Count != vertices || a.Semantic == vertexfmt.Position && (a.Format.Dimension != 3 || !a.Finite()) {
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
		part := Accessor{Array: g.Indices.Slice(lo, min(lo+block, g.Indices.Count))}
		*indices = part.AppendIndices((*indices)[:0])
		if highest := slices.Max(*indices); int64(highest) >= int64(vertices) {
			return fmt.Errorf("index %d is out of range for %d vertices", highest, vertices)
		}
	}
	return nil
}

var errAttributes = fmt.Errorf("there are more than the limit of %d attributes", MaxAttributes)

func validateAttributes(attributes Attributes, count int) error {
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
	case vertexfmt.Position, vertexfmt.Normal, "TRANSLATION", "SCALE":
		return 3, 3
	case vertexfmt.Tangent, "JOINTS", "WEIGHTS", "ROTATION":
		return 4, 4
	case "TEXCOORD":
		return 2, 2
	case "COLOR":
		return 3, 4
	}
	return 1, math.MaxUint8
}
