package sizing

import "github.com/scenebatch/scenebatch/scene"

// The bounds on an output for which the user has set no limit, as multiples of the [Decoded] input.
var (
	// Modest is passed only for a large gain.
	Modest = Size{Bytes: 64e6, Factor: 4}
	// Most is never passed for the sake of copies.
	Most = Size{Bytes: 400e6, Factor: 4}
)

// Decoded returns the size of a source whose files take some bytes, once its geometry is no longer compressed.
func Decoded(s *scene.Scene, files int64) int64 {
	var bytes int64
	counted := make(map[*scene.Accessor]bool, len(s.Meshes))
	for _, g := range s.Geometries() {
		// Primitives that have the same vertices share all their attributes, so the first stands for them.
		if len(g.Attributes) > 0 && !counted[g.Attributes[0].Accessor] {
			counted[g.Attributes[0].Accessor] = true
			bytes += int64(g.Size())
		}
	}
	for _, image := range s.Images {
		bytes += int64(len(image.Data))
	}
	return max(bytes, files)
}
