package scene

import (
	"slices"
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
