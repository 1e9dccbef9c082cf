package gltf

import (
	"fmt"
	"math"
	"slices"

	"github.com/scenebatch/scenebatch/internal/arrays"
	"github.com/scenebatch/scenebatch/internal/attrib"
	"github.com/scenebatch/scenebatch/internal/parallel"
	"github.com/scenebatch/scenebatch/internal/refs"
	"github.com/scenebatch/scenebatch/scene"
	"github.com/scenebatch/scenebatch/vertexfmt"
)

// usage is an accessor in its role, and the object that has it.
type usage struct {
	scene.Attribute
	kind  refs.Kind
	index int
	name  string
	delta bool // of a morph target
}

func (u *usage) object() string { return refs.Describe(u.kind, u.index, u.name) }

// transformUsages lists the accessors that move or place things: instances, inverse bind matrices and keyframes.
func transformUsages(s *scene.Scene) (list []usage) {
	add := func(kind refs.Kind, index int, name, role string, a *scene.Accessor) {
		if a != nil {
			list = append(list, usage{scene.Attribute{Semantic: role, Accessor: a}, kind, index, name, false})
		}
	}
	for i := range s.Nodes {
		for _, a := range s.Nodes[i].Instances {
			add(refs.Node, i, s.Nodes[i].Name, "the instances' "+a.Semantic, a.Accessor)
		}
	}
	for i, skin := range s.Skins {
		add(refs.Skin, i, skin.Name, "an inverse bind matrix", skin.InverseBinds)
	}
	for i, animation := range s.Animations {
		for _, sampler := range animation.Samplers {
			add(refs.Animation, i, animation.Name, "a key's time", sampler.Input)
			add(refs.Animation, i, animation.Name, "a key's value", sampler.Output)
		}
	}
	return list
}

// fallback returns what replaces an element that is not finite, or nil where nothing may.
// Custom attributes may hold any bits, and positions are refused by validation.
func (u *usage) fallback() []float32 {
	switch family := attrib.Family(u.Semantic); {
	case family == "TEXCOORD", family == "WEIGHTS",
		u.delta && (family == attrib.Normal || family == attrib.Tangent || family == "COLOR"):
		return []float32{0, 0, 0, 0}
	case family == attrib.Normal:
		return []float32{0, 1, 0, 0}
	case family == attrib.Tangent:
		return []float32{1, 0, 0, 1}
	case family == "COLOR":
		return []float32{1, 1, 1, 1}
	}
	return nil
}

// shadingUsages lists once each accessor of the meshes that has a fallback value.
func shadingUsages(s *scene.Scene, accessors int) (list []usage) {
	seen := make(map[*scene.Accessor]bool, accessors)
	for m := range s.Meshes {
		add := func(attributes scene.Attributes, delta bool) {
			for _, a := range attributes {
				u := usage{a, refs.Mesh, m, s.Meshes[m].Name, delta}
				if a.Format.Dimension <= 4 && u.fallback() != nil && !seen[a.Accessor] {
					list = append(list, u)
					seen[a.Accessor] = true
				}
			}
		}
		for _, p := range s.Meshes[m].Primitives {
			add(p.Attributes, false)
			for _, target := range p.Targets {
				add(target, true)
			}
		}
	}
	return list
}

// repairValues replaces NaN and infinity in shading attributes, and refuses them in transforms.
func (d *decoder) repairValues(s *scene.Scene) error {
	usages := slices.Concat(transformUsages(s), shadingUsages(s, len(d.accessors)))
	finite := make([]bool, len(usages))
	parallel.Ranges(len(usages), 1+len(usages)/64, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			finite[i] = arrays.Finite(usages[i].Array)
		}
	})
	for i := range usages {
		switch u := &usages[i]; {
		case finite[i]:
		case u.kind != refs.Mesh:
			return fmt.Errorf("%s: %s holds NaN or infinity; repair it and export it again", u.object(), u.Semantic)
		default:
			fallback := u.fallback()[:u.Format.Dimension]
			d.replace(u.Accessor, func(element []float32) {
				if slices.ContainsFunc(element, func(v float32) bool {
					return !(math.Abs(float64(v)) <= math.MaxFloat32)
				}) {
					copy(element, fallback)
				}
			})
			d.warn("not-finite", u.object(),
				fmt.Sprintf("%s holds NaN or infinity, which becomes %v", u.Semantic, fallback),
				"look for triangles without area")
		}
	}
	return d.repairJoints(s)
}

// replace edits a copy of a's data, since the file's bytes may belong to another accessor too.
func (d *decoder) replace(a *scene.Accessor, edit func(element []float32)) {
	values, dimension := slices.Clone(a.Floats()), int(a.Format.Dimension)
	for element := range slices.Chunk(values, dimension) {
		edit(element)
	}
	d.rewritten[a] = true
	a.Array = vertexfmt.NewArray(a.Format, a.Count)
	vertexfmt.Convert(a.Array, vertexfmt.FloatArray(values, dimension))
}

// repairJoints checks each set of joints against the smallest skin that it is drawn with.
func (d *decoder) repairJoints(s *scene.Scene) error {
	if len(s.Skins) == 0 {
		return nil
	}
	fewest := slices.Repeat([]int{math.MaxInt}, len(s.Meshes))
	for i := range s.Nodes {
		n := &s.Nodes[i]
		if n.Mesh >= 0 && n.Mesh < len(fewest) && n.Skin >= 0 && n.Skin < len(s.Skins) &&
			len(s.Skins[n.Skin].Joints) > 0 {
			fewest[n.Mesh] = min(fewest[n.Mesh], len(s.Skins[n.Skin].Joints))
		}
	}
	highest := map[*scene.Accessor]float32{}
	for m, mesh := range s.Meshes {
		for _, p := range mesh.Primitives {
			for _, a := range p.Attributes {
				if fewest[m] == math.MaxInt || attrib.Family(a.Semantic) != "JOINTS" || a.Count == 0 {
					continue
				}
				if _, known := highest[a.Accessor]; !known {
					highest[a.Accessor] = slices.Max(a.Floats())
				}
				if highest[a.Accessor] < float32(fewest[m]) {
					continue
				}
				weights := p.Attributes.Floats("WEIGHTS" + a.Semantic[len("JOINTS"):])
				if err := d.zeroMissingJoints(a, weights, fewest[m]); err != nil {
					return fmt.Errorf("%s: %w", refs.Describe(refs.Mesh, m, mesh.Name), err)
				}
				delete(highest, a.Accessor)
			}
		}
	}
	return nil
}

// zeroMissingJoints zeroes the joints that a skin lacks, as exporters write 255 beside a weight of 0.
func (d *decoder) zeroMissingJoints(joints scene.Attribute, weights []float32, count int) (err error) {
	next := 0
	d.replace(joints.Accessor, func(element []float32) {
		for c, joint := range element {
			if !(joint < float32(count)) {
				element[c] = 0
				if next < len(weights) && weights[next] != 0 && err == nil {
					err = fmt.Errorf("%s gives weight to joint %v, but its skin has %d joints",
						joints.Semantic, joint, count)
				}
			}
			next++
		}
	})
	return err
}
