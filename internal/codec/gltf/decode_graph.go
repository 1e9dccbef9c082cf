package gltf

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/scenebatch/scenebatch/internal/refs"
	"github.com/scenebatch/scenebatch/scene"
)

func (d *decoder) readMeshes(s *scene.Scene) error {
	shared := make(map[string]*scene.Geometry, len(d.Meshes))
	s.Meshes = make([]scene.Mesh, len(d.Meshes))
	for m, source := range d.Meshes {
		primitives := make([]scene.Primitive, len(source.Primitives))
		for i := range primitives {
			p := &source.Primitives[i]
			geometry, err := d.geometry(p, shared)
			if err != nil {
				return d.inPrimitive(m, i, err)
			}
			primitives[i] = scene.Primitive{Geometry: geometry, Material: p.Material.optional(), Properties: p.scene()}
		}
		s.Meshes[m] = scene.Mesh{
			Name: source.Name, Primitives: primitives, Weights: source.Weights, Properties: source.scene(),
		}
	}
	d.Meshes = nil // their maps take more memory than all that was made of them
	return nil
}

// geometry returns one value for all primitives that name the same accessors.
func (d *decoder) geometry(p *primitive, shared map[string]*scene.Geometry) (g *scene.Geometry, err error) {
	g = new(scene.Geometry)
	if mode := p.Mode.optional(); mode >= 0 && mode < len(modes) {
		g.Mode = modes[mode]
	} else if mode != scene.None {
		return nil, fmt.Errorf("%v is not a primitive mode", *p.Mode)
	}
	g.Attributes, err = d.attributes(p.Attributes)
	if err != nil {
		return nil, err
	}
	if g.VertexCount() > 0 { // some exporters write an empty accessor for what a mesh lacks
		g.Attributes = slices.DeleteFunc(g.Attributes, func(a scene.Attribute) bool { return a.Count == 0 })
	}
	g.Indices, err = d.accessor(p.Indices.optional())
	if err != nil {
		return nil, fmt.Errorf("indices: %w", err)
	}
	key := binary.AppendVarint([]byte{byte(g.Mode)}, int64(p.Indices.optional()))
	key = appendKey(key, g.Attributes, p.Attributes)
	for i, indices := range p.Targets {
		target, err := d.attributes(indices)
		if err != nil {
			return nil, fmt.Errorf("morph target %d: %w", i, err)
		}
		g.Targets = append(g.Targets, target)
		key = appendKey(key, target, indices)
	}
	if same := shared[string(key)]; same != nil {
		return same, nil
	}
	shared[string(key)] = g
	return g, nil
}

func appendKey(key []byte, attributes scene.Attributes, indices map[string]integer) []byte {
	key = binary.AppendUvarint(key, uint64(len(attributes)))
	for _, a := range attributes {
		key = append(binary.AppendUvarint(key, uint64(len(a.Semantic))), a.Semantic...)
		key = binary.AppendUvarint(key, uint64(indices[a.Semantic]))
	}
	return key
}

func (d *decoder) readSkins(s *scene.Scene) error {
	for i, source := range d.Skins {
		binds, err := d.accessor(source.InverseBindMatrices.optional())
		if err != nil {
			return fmt.Errorf("%s: %w", refs.Describe(refs.Skin, i, source.Name), err)
		}
		s.Skins = append(s.Skins, scene.Skin{
			Name: source.Name, Joints: ints(source.Joints), Skeleton: source.Skeleton.optional(), InverseBinds: binds,
			Properties: source.scene(),
		})
	}
	return nil
}

func (d *decoder) readAnimations(s *scene.Scene) error {
	for i, source := range d.Animations {
		animation := scene.Animation{Name: source.Name, Properties: source.scene()}
		for _, c := range source.Channels {
			animation.Channels = append(animation.Channels, scene.Channel{
				Sampler: c.Sampler.int(), Node: c.Target.Node.optional(), Path: c.Target.Path, Target: c.Target.scene(),
				Properties: c.scene(),
			})
		}
		for k, sampler := range source.Samplers {
			input, inputErr := d.accessor(sampler.Input.int())
			output, outputErr := d.accessor(sampler.Output.int())
			if err := cmp.Or(inputErr, outputErr); err != nil {
				return fmt.Errorf("%s, sampler %d: %w", refs.Describe(refs.Animation, i, source.Name), k, err)
			}
			animation.Samplers = append(animation.Samplers, scene.AnimationSampler{
				Input: input, Output: output, Interpolation: sampler.Interpolation, Properties: sampler.scene(),
			})
		}
		s.Animations = append(s.Animations, animation)
	}
	return nil
}
