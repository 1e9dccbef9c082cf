package batchmap

import (
	"context"
	"fmt"
	"slices"

	"github.com/scenebatch/scenebatch/internal/parallel"
	"github.com/scenebatch/scenebatch/internal/refs"
	"github.com/scenebatch/scenebatch/scene"
)

// Apply returns s with the ranges that its batches had before it was written. It fails if m is not the map of s.
func (m *Map) Apply(ctx context.Context, s *scene.Scene) (*scene.Scene, error) {
	for _, batch := range m.Batches {
		if uint(batch.Mesh) >= uint(len(s.Meshes)) ||
			s.Meshes[batch.Mesh].Name != batch.Name || len(s.Meshes[batch.Mesh].Primitives) != 1 {
			return nil, fmt.Errorf("it has no batch that is %s", refs.Describe(refs.Mesh, batch.Mesh, batch.Name))
		}
	}
	for _, group := range m.Instanced {
		if uint(group.Node) >= uint(len(s.Nodes)) || s.Nodes[group.Node].Name != group.Name {
			return nil, fmt.Errorf("it has no batch that is %s", refs.Describe(refs.Node, group.Node, group.Name))
		}
	}
	type scratch struct {
		loaded  []byte
		indices []uint32
	}
	ranges := make([][]scene.Range, len(m.Batches))
	err := parallel.ForWith(ctx, len(ranges), func(w *scratch, i int) (err error) {
		w.indices = s.Meshes[m.Batches[i].Mesh].Primitives[0].Load(&w.loaded).AppendList(w.indices[:0])
		ranges[i], err = m.Batches[i].rangesOver(w.indices)
		return err
	})
	s = s.EditPrimitives(func(int, int, *scene.Primitive) {})
	for i, batch := range m.Batches {
		s.Meshes[batch.Mesh].Primitives[0].Ranges = ranges[i]
	}
	return s, err
}

// rangesOver checks b's ranges against its indices, and finds the vertices of each.
func (b *Batch) rangesOver(indices []uint32) (ranges []scene.Range, err error) {
	next := 0
	for _, r := range b.Ranges {
		if r.First != next || uint(r.Count) > uint(len(indices)-next) {
			break
		}
		found := scene.Range{Node: r.Node, Primitive: r.Primitive, Name: r.Name, First: r.First, Count: r.Count}
		if used := indices[next:][:r.Count]; len(used) > 0 {
			found.FirstVertex = int(slices.Min(used))
			found.Vertices = int(slices.Max(used)) + 1 - found.FirstVertex
		}
		ranges = append(ranges, found)
		next += r.Count
	}
	if next != len(indices) || len(ranges) != len(b.Ranges) {
		return nil, fmt.Errorf("the ranges of %q do not cover its %d indices", b.Name, len(indices))
	}
	return ranges, nil
}
