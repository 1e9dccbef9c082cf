// Package raster draws triangles without a GPU. It yields what a material gives at each pixel, before any light,
// with the depth and the object that is seen there. It knows nothing of glTF or files.
//
// A picture is drawn in two steps, as in Burns and Hunt, "The Visibility Buffer" (2013): the first finds the triangle
// at each pixel, and the second shades each pixel once. One picture takes one core, and any number may be drawn at
// once. Equal input gives equal pixels.
package raster

import (
	"sync"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/scenebatch/scenebatch/aabb"
	"github.com/scenebatch/scenebatch/internal/geometry"
)

// Object is a mesh in a material and a place.
type Object struct {
	Mesh      *Mesh
	Material  *Material
	Transform mgl64.Mat4
	Box       aabb.Box // around it, in world space
}

// Scene is objects, which pixels name by their index. It is safe for concurrent use.
type Scene struct {
	Objects []Object
	tree    func() *geometry.BoxTree
}

// NewScene keeps objects, which must not change afterwards.
func NewScene(objects []Object) *Scene {
	return &Scene{Objects: objects, tree: sync.OnceValue(func() *geometry.BoxTree {
		boxes := make([]aabb.Box, len(objects))
		for i := range objects {
			boxes[i] = objects[i].Box
		}
		return geometry.NewBoxTree(boxes)
	})}
}

// Material is the metallic-roughness model. Colours are linear, and a nil map changes nothing.
type Material struct {
	Color            [4]float32
	Emission         [3]float32
	Metal, Roughness float32

	ColorMap, EmissionMap *Texture
	MetalRoughnessMap     *Texture // roughness in green, metal in blue
	NormalMap             *Texture
	OcclusionMap          *Texture // in red
	NormalScale           float32
	OcclusionStrength     float32

	Alpha       AlphaMode
	Cutoff      float32 // the least alpha that is drawn under Mask
	DoubleSided bool
	Unlit       bool // its colour is given off as it is
}

// AlphaMode says what alpha does to a surface.
type AlphaMode uint8

// The alpha modes.
const (
	Opaque AlphaMode = iota
	Mask
	Blend
)
