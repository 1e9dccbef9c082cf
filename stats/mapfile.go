package stats

import (
	"context"
	"fmt"
	"slices"

	"github.com/scenebatch/scenebatch/internal/codec/batchmap"
	"github.com/scenebatch/scenebatch/internal/parallel"
	"github.com/scenebatch/scenebatch/internal/refs"
	"github.com/scenebatch/scenebatch/scene"
)

// WithMap returns s with the objects of its batches known again, as they were
// before it was written. It fails if m is not the map of s.
func WithMap(ctx context.Context, s *scene.Scene, m *batchmap.Map) (*scene.Scene, error) {
	s = s.Clone()
	primitives := make([]*scene.Primitive, len(m.Batches))
	for i, batch := range m.Batches {
		if uint(batch.Mesh) >= uint(len(s.Meshes)) || s.Meshes[batch.Mesh].Name != batch.Name || len(s.Meshes[batch.Mesh].Primitives) != 1 {
			return nil, fmt.Errorf("it has no batch that is %s", refs.Describe(refs.Mesh, batch.Mesh, batch.Name))
		}
		mesh := &s.Meshes[batch.Mesh]
		mesh.Primitives = slices.Clone(mesh.Primitives)
		primitives[i] = &mesh.Primitives[0]
	}
	return s, parallel.ForWith(ctx, len(primitives), func(scratch *listScratch, i int) error {
		indices, next := scratch.list(primitives[i].Geometry), 0
		ranges := make([]scene.Range, 0, len(m.Batches[i].Ranges))
		for _, r := range m.Batches[i].Ranges {
			if r.First != next || uint(r.Count) > uint(len(indices)-next) {
				break
			}
			ranges = append(ranges, scene.Range{Node: r.Node, Primitive: r.Primitive, Name: r.Name, First: r.First, Count: r.Count})
			if used, added := indices[next:][:r.Count], &ranges[len(ranges)-1]; len(used) > 0 {
				added.FirstVertex = int(slices.Min(used))
				added.Vertices = int(slices.Max(used)) + 1 - added.FirstVertex
			}
			next += r.Count
		}
		if primitives[i].Ranges = ranges; next != len(indices) || len(ranges) != len(m.Batches[i].Ranges) {
			return fmt.Errorf("the ranges of %q do not cover its %d indices", m.Batches[i].Name, len(indices))
		}
		return nil
	})
}
