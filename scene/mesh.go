package scene

import (
	"slices"

	"github.com/scenebatch/scenebatch/aabb"
	"github.com/scenebatch/scenebatch/vertexfmt"
)

// Mesh is what a node draws.
type Mesh struct {
	Name       string
	Primitives []Primitive
	Weights    []float64 // of the morph targets, unless the node has its own
	Culled     Culled
	Properties
}

// Culled says which parts of a mesh of batches an engine is to cull apart.
// Only a Unity bundle can say anything but Whole.
type Culled uint8

// The parts that are culled.
const (
	Whole Culled = iota
	ByPrimitive
	ByRange
)

// Primitive is one draw: geometry in a material.
type Primitive struct {
	*Geometry
	Material int     // or None
	Ranges   []Range // of a batch: the objects in it, covering its indices in order
	Properties
}

// Range is the part of a batch that came from one primitive of one node.
type Range struct {
	Node, Primitive       int // in the source scene
	Name                  string
	First, Count          int     // in indices
	FirstVertex, Vertices int     // the range's indices use these vertices and no others
	Extent                float64 // the longest side of a box around it, which need not be tight
}

// EditPrimitives returns a copy of s, with meshes of its own, after edit has been called on each primitive.
func (s *Scene) EditPrimitives(edit func(mesh, primitive int, p *Primitive)) *Scene {
	s = new(*s)
	s.Meshes = slices.Clone(s.Meshes)
	for m := range s.Meshes {
		primitives := slices.Clone(s.Meshes[m].Primitives)
		s.Meshes[m].Primitives = primitives
		for i := range primitives {
			edit(m, i, &primitives[i])
		}
	}
	return s
}

// RangeBounds returns the tight bounds of each of p's ranges.
func (p *Primitive) RangeBounds() []aabb.Box {
	boxes := make([]aabb.Box, len(p.Ranges))
	p.WithFloats(vertexfmt.Position, func(positions []float32) {
		for i, r := range p.Ranges {
			boxes[i] = aabb.Of(positions[3*r.FirstVertex:][:3*r.Vertices])
		}
	})
	return boxes
}

// Materials returns the material of p, then those of its variants.
func (p *Primitive) Materials() []int {
	materials := []int{p.Material}
	for _, material := range p.Extensions.Get(ExtVariants + ".mappings.#.material").Array() {
		materials = append(materials, int(material.Int()))
	}
	return materials
}

// FixedOrder reports whether p carries an extension that may count on the order of its vertices or indices.
func (p *Primitive) FixedOrder() bool {
	for name := range p.Extensions.Members() {
		if name != ExtVariants {
			return true
		}
	}
	return false
}
