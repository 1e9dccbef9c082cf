// Package scene is the scene graph that every pass of scenebatch takes and gives.
// It has glTF's shape and conventions, keeps the JSON that it does not
// understand, and does no I/O.
//
// Objects refer to each other by index, as extensions do, with [None] for an
// absent reference. Passes never change a scene that they are given: they
// [Scene.Clone] it and replace what differs, so scenes share most of their memory.
package scene

import (
	"slices"
)

// None is the index of nothing.
const None = -1

// Scene is the content of one file.
type Scene struct {
	Asset      JSON   // glTF's "asset": copyright, generator, extras
	Roots      []Root // glTF's "scenes"
	Default    int    // index into Roots, or None
	Nodes      []Node
	Meshes     []Mesh
	Materials  []Material
	Textures   []JSON
	Samplers   []JSON
	Images     []Image
	Cameras    []JSON
	Skins      []Skin
	Animations []Animation
	Properties

	// Required lists the extensions that a loader must know. Writers work out which are used.
	Required []string
	// SingleRoot stands for GODOT_single_root, which has no JSON of its own: Godot builds node 0 and no other root.
	SingleRoot bool
	// Frozen is set where JSON that we do not understand may hold indices. Nothing is renumbered then.
	Frozen *Frozen
	// Compression names the extension that the source's geometry was decoded from, if any.
	Compression string
	// Declared is set in a scene that is as it was read from a glTF file.
	Declared *Declared
}

// New returns a scene with one empty root, which is the default.
func New() *Scene { return &Scene{Roots: []Root{{}}} }

// Clone returns a scene whose lists can be changed without affecting s. Their
// entries still share slices and data with those of s.
func (s *Scene) Clone() *Scene {
	c := *s
	c.Declared = nil
	c.Roots, c.Nodes, c.Meshes = slices.Clone(s.Roots), slices.Clone(s.Nodes), slices.Clone(s.Meshes)
	c.Materials, c.Textures, c.Samplers = slices.Clone(s.Materials), slices.Clone(s.Textures), slices.Clone(s.Samplers)
	c.Images, c.Cameras, c.Skins = slices.Clone(s.Images), slices.Clone(s.Cameras), slices.Clone(s.Skins)
	c.Animations, c.Required = slices.Clone(s.Animations), slices.Clone(s.Required)
	return &c
}

// Properties is the JSON that any glTF object may carry, as it was written.
type Properties struct {
	Extensions JSON
	Extras     JSON
	Unknown    JSON // an object of the members that glTF 2.0 does not define
}

// Root is one of glTF's scenes: the nodes that are shown together.
type Root struct {
	Name  string
	Nodes []int
	Properties
}

// Skin binds meshes to joints.
type Skin struct {
	Name         string
	Joints       []int
	Skeleton     int       // or None
	InverseBinds *Accessor // nil means identities
	Properties
}

// Frozen holds the source's buffer views and accessors in their order, for the
// sake of extensions that may refer to them by index.
type Frozen struct {
	Extensions []string // the ones that we do not understand
	Views      []View
	Accessors  []FrozenAccessor
}

// View is a glTF buffer view.
type View struct {
	Name           string
	Data           []byte
	Stride, Target int
	Properties
}

// FrozenAccessor says where among the frozen views an accessor's data lies.
type FrozenAccessor struct {
	*Accessor
	View, Offset int // View is None for data that had to be decoded
}
