package quantize

import (
	"context"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/scenebatch/scenebatch/internal/attrib"
	"github.com/scenebatch/scenebatch/internal/codec/meshopt"
	"github.com/scenebatch/scenebatch/internal/gltfext"
	"github.com/scenebatch/scenebatch/internal/meshdata"
	"github.com/scenebatch/scenebatch/internal/parallel"
	"github.com/scenebatch/scenebatch/internal/refs"
	"github.com/scenebatch/scenebatch/internal/vertexstore"
	"github.com/scenebatch/scenebatch/scene"
	"github.com/scenebatch/scenebatch/vertexfmt"
)

const (
	// Uneven scale magnifies the error of a direction. These are the most that
	// 8 and 16 bits can take and stay within 1.4°.
	anisotropy8  = 1.1
	anisotropy16 = 256
)

// needs sums up what all uses of an attribute ask of its format.
type needs struct {
	geometry        *scene.Geometry // the first to use it
	mesh, primitive int
	encoding        vertexstore.Encoding // that the user chose
	anisotropy      float64
	uvUse                   // of UVs
	uvs             target  // the form that suits them
	low, high       float64 // of its values, where a format depends on them
}

// target is the form that an attribute is to take.
type target struct {
	format  vertexfmt.Format
	grid    grid
	packing meshopt.Packing
}

func isDirection(semantic string) bool {
	return semantic == attrib.Normal || semantic == attrib.Tangent
}

// findNeeds looks at every use of every attribute, and checks the user's choices.
func (p *planner) findNeeds(ctx context.Context, placements []placement) error {
	p.needs = map[attribute]*needs{}
	var attributes []attribute
	encodings := map[string]vertexstore.Encoding{}
	textures := p.findUVUses()
	for m, mesh := range p.source.Meshes {
		for i := 0; i < len(mesh.Primitives) && p.selected(m); i++ {
			primitive := &mesh.Primitives[i]
			materials := gltfext.Materials(primitive)
			for _, a := range primitive.Attributes {
				if _, known := encodings[a.Semantic]; !known {
					encodings[a.Semantic] = p.Storage.Encoding(a.Semantic)
				}
				n := p.needs[a]
				if n == nil {
					n = &needs{geometry: primitive.Geometry, mesh: m, primitive: i, encoding: encodings[a.Semantic]}
					p.needs[a], attributes = n, append(attributes, a)
				}
				n.anisotropy = max(n.anisotropy, placements[m].Anisotropy)
				for _, material := range materials {
					n.add(textures.of(material, a.Semantic))
				}
			}
		}
	}
	p.warnOfUnused(slices.Collect(maps.Keys(encodings)))
	return parallel.For(ctx, len(attributes), func(i int) error {
		n := p.needs[attributes[i]]
		if err := p.examine(attributes[i], n); err != nil {
			mesh := refs.Describe(refs.Mesh, n.mesh, p.source.Meshes[n.mesh].Name)
			return fmt.Errorf("%s, primitive %d: %w", mesh, n.primitive, err)
		}
		return nil
	})
}

// warnOfUnused catches a misspelt custom attribute. That a level lacks tangents or colours is no news.
func (p *planner) warnOfUnused(semantics []string) {
	names := slices.Clone(p.Storage.SecondStream)
	for _, choice := range p.Storage.Formats {
		names = append(names, choice.Name())
	}
	for _, name := range names {
		matches := func(semantic string) bool { return vertexstore.Matches(name, semantic) }
		if attrib.Family(name) == "" && !slices.ContainsFunc(semantics, matches) {
			p.warn("attribute-unmatched", "no mesh has the attribute %q", name)
		}
	}
}

// examine finds the range of an attribute where that matters, and fails if the chosen format is unfit.
func (p *planner) examine(a attribute, n *needs) error {
	family := attrib.Family(a.Semantic)
	if n.encoding == "" {
		if p.automatic(a) && family == "COLOR" {
			n.measure(a.Semantic)
		} else if p.automatic(a) && family == "TEXCOORD" {
			n.uvs = p.chooseUV(n, a)
		}
		return nil
	}
	if p.Allow != nil {
		if err := p.Allow(a.Semantic, n.encoding); err != nil {
			return err
		}
	}
	format := n.encoding.Format(a.Format.Dimension)
	switch {
	case format == a.Format || format.Component == vertexfmt.Float32,
		isDirection(a.Semantic) && format.Component.IsSigned():
		return nil
	case family == "WEIGHTS" && format.Normalized && n.geometry.Attributes.Get("WEIGHTS_1") != nil:
		return fmt.Errorf("several sets of weights would not add up to 1 as %s; leave them as float32", n.encoding)
	}
	n.measure(a.Semantic)
	if !n.fits(format) {
		remedy := "choose a format that holds them"
		if a.Semantic == attrib.Position {
			remedy = "use --quantize, which scales positions to fit"
		}
		return fmt.Errorf("%s has values from %.6g to %.6g, which %s would clamp; %s",
			a.Semantic, n.low, n.high, n.encoding, remedy)
	}
	return nil
}

func (n *needs) measure(semantic string) {
	meshdata.WithFloats(n.geometry, semantic, func(values []float32) {
		if len(values) > 0 {
			n.low, n.high = span(values)
		}
	})
}

// span compares floats as integers, which is several times as fast. NaN counts as beyond an infinity.
func span(values []float32) (low, high float64) {
	// Flipping all but the sign of a negative number orders the bits as the numbers, and undoes itself.
	ordered := func(bits int32) int32 { return bits ^ int32(uint32(bits>>31)>>1) }
	least, most := int32(math.MaxInt32), int32(math.MinInt32)
	for _, value := range values {
		key := ordered(int32(math.Float32bits(value)))
		least, most = min(least, key), max(most, key)
	}
	number := func(key int32) float64 { return float64(math.Float32frombits(uint32(ordered(key)))) }
	return number(least), number(most)
}

func (n *needs) fits(format vertexfmt.Format) bool {
	return vertexstore.Holds(format, n.low) && vertexstore.Holds(format, n.high)
}

// automatic reports whether we may pick a format for an attribute.
func (p *planner) automatic(a attribute) bool {
	return p.Auto && a.Format.Component == vertexfmt.Float32 && !p.frozen[a.Accessor]
}

func (p *planner) choose(a attribute, on grid) target {
	n, to := p.needs[a], target{format: a.Format}
	if n.encoding != "" {
		to.format = n.encoding.Format(a.Format.Dimension)
	}
	switch family := attrib.Family(a.Semantic); {
	case a.Semantic == attrib.Position && on.step > 0:
		return p.choosePosition(n, on)
	case n.encoding != "" || !p.automatic(a):
	case isDirection(a.Semantic):
		return p.chooseDirection(n, a.Format)
	case family == "TEXCOORD":
		return n.uvs
	case family == "COLOR" && n.fits(vertexstore.AsUnorm16.Format(1)):
		// Colours are linear, so eight bits would band in the dark.
		to.format = vertexstore.AsUnorm16.Format(a.Format.Dimension)
	}
	return to
}

func (p *planner) choosePosition(n *needs, on grid) target {
	to := target{format: n.encoding.Format(3), grid: on}
	switch exponent, ok := on.exponent(); {
	case on.storesIntegers():
		to.format = vertexfmt.Format{Component: vertexfmt.Int16, Dimension: 3}
	case ok && p.Filters && to.format.Component == vertexfmt.Float32:
		to.packing = meshopt.Packing{Filter: meshopt.Exponential, Precision: exponent}
	}
	return to
}

func (p *planner) chooseDirection(n *needs, format vertexfmt.Format) target {
	encoding, bits := vertexstore.AsSnorm8, 8
	switch {
	case !(n.anisotropy <= anisotropy16):
		return target{format: format}
	case n.anisotropy > anisotropy8:
		encoding, bits = vertexstore.AsSnorm16, 8+int(math.Ceil(math.Log2(n.anisotropy/anisotropy8)))
	}
	if p.Filters {
		return target{format: format, packing: meshopt.Packing{Filter: meshopt.Octahedral, Precision: bits}}
	}
	return target{format: encoding.Format(format.Dimension)}
}

// chooseUV never rescales UVs to fit a format, which would take a texture transform in every material.
func (p *planner) chooseUV(n *needs, a attribute) target {
	to := target{format: a.Format}
	if p.Filters {
		steps := n.steps
		if len(n.axes) > 0 && steps < 0x1p32 {
			meshdata.WithFloats(n.geometry, a.Semantic, func(uvs []float32) { steps = n.filterSteps(uvs) })
		}
		if steps < 0x1p32 {
			to.packing = meshopt.Packing{Filter: meshopt.Exponential, Precision: powerOfTwo(1 / steps)}
		}
		return to
	}
	meshdata.WithFloats(n.geometry, a.Semantic, func(uvs []float32) {
		n.low, n.high = span(uvs)
		suits := func(format vertexfmt.Format, steps float64) bool {
			return steps >= n.steps && n.fits(format) && (len(n.axes) == 0 || n.allowsSteps(uvs, steps) == len(uvs))
		}
		if unorm := vertexstore.AsUnorm16.Format(2); suits(unorm, math.MaxUint16) {
			to.format = unorm
		} else if snorm := vertexstore.AsSnorm16.Format(2); suits(snorm, math.MaxInt16) {
			to.format = snorm
		}
	})
	return to
}
