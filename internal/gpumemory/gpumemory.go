// Package gpumemory says how much of a GPU's memory a scene takes. It reads no vertex and decodes no image.
package gpumemory

import (
	"slices"

	"github.com/scenebatch/scenebatch/internal/codec/gltf"
	"github.com/scenebatch/scenebatch/scene"
)

// Geometry is the bytes of a scene's buffers, with what is shared counted once.
type Geometry struct{ Vertices, Indices, Instances int64 }

// Total returns the bytes of all buffers.
func (g Geometry) Total() int64 { return g.Vertices + g.Indices + g.Instances }

// OfGeometry measures every mesh of s, and the attributes of its instances.
func OfGeometry(s *scene.Scene) (bytes Geometry) {
	counted := map[*scene.Accessor]bool{}
	isNew := func(a *scene.Accessor) bool {
		seen := counted[a]
		counted[a] = true
		return a != nil && !seen
	}
	sizeOf := func(attributes scene.Attributes) (size int64) {
		for _, a := range attributes {
			if isNew(a.Accessor) {
				size += int64(a.Count * gltf.LoadedFormat(a.Accessor).Stride())
			}
		}
		return size
	}
	for _, g := range s.Geometries() {
		if isNew(g.Indices) {
			bytes.Indices += int64(g.Indices.Count * g.Indices.Format.Size())
		}
		bytes.Vertices += sizeOf(g.Attributes) + sizeOf(slices.Concat(g.Targets...))
	}
	for i := range s.Nodes {
		bytes.Instances += sizeOf(s.Nodes[i].Instances)
	}
	return bytes
}

// OfTextures measures the images that a loader takes for the textures of s, each once, with their mip levels.
// Those that a GPU cannot hold as they are become the format that is given. An unreadable one counts as nothing.
func OfTextures(s *scene.Scene, decoded Format) (bytes int64) {
	counted := make([]bool, len(s.Images))
	for i := range s.Textures {
		images := s.Texture(i).Images
		if len(images) == 0 {
			continue
		}
		if preferred := images[len(images)-1]; !counted[preferred] {
			counted[preferred] = true
			bytes += ofImage(s.Images[preferred].Data, decoded)
		}
	}
	return bytes
}
