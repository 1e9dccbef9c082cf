package bundle

import (
	"context"
	"fmt"

	"github.com/zeebo/xxh3"

	"github.com/scenebatch/scenebatch/internal/codec/assetdir"
	"github.com/scenebatch/scenebatch/internal/meshlet"
	"github.com/scenebatch/scenebatch/internal/raw"
	"github.com/scenebatch/scenebatch/scene"
)

// meshletRevision must rise whenever the same mesh would get other meshlets.
const meshletRevision = 1

// writeMeshlets comes after any rounding of positions, so that the bounds hold for what is stored.
func (w *folderWriter) writeMeshlets(ctx context.Context) error {
	return w.each(ctx, func(e *entry) error {
		if e.Kind != scene.KindMesh || e.Meshlets == nil {
			return nil
		}
		mesh := &w.scene.Meshes[e.Index]
		if err := w.writeMeshletsOf(ctx, e, mesh); err != nil {
			return fmt.Errorf("%s: %w", scene.Describe(e.Kind, e.Index, mesh.Name), err)
		}
		return nil
	})
}

func (w *folderWriter) writeMeshletsOf(ctx context.Context, e *entry, mesh *scene.Mesh) error {
	positions, indices := make([][]float32, len(mesh.Primitives)), make([][]uint32, len(mesh.Primitives))
	recipe := fmt.Append(nil, meshletRevision, *e.Meshlets, e.Version)
	for i, p := range mesh.Primitives {
		if p.Triangles() > 0 {
			held := p.Load(nil)
			positions[i], indices[i] = held.Positions(), held.AppendList(nil)
			recipe = fmt.Append(recipe, i, xxh3.Hash128(raw.Bytes(positions[i])), xxh3.Hash128(raw.Bytes(indices[i])))
		}
	}
	e.record.Key = assetdir.Hash(recipe)
	if old, ok := w.stage.Reuse(e.Label, e.record.Key, ".meshlets"); ok {
		e.record.Meshlets, e.record.Files = old.Meshlets, append(e.record.Files, old.Files...)
		return nil
	}
	e.remade = true
	for i := range indices {
		if indices[i] == nil {
			continue
		}
		set, err := meshlet.Build(ctx, positions[i], indices[i], meshlet.Limits(*e.Meshlets))
		if err != nil {
			return err
		}
		name := numbered(e.Label, i, ".meshlets")
		e.record.Meshlets = append(e.record.Meshlets, assetdir.Meshlets{Primitive: i, File: name, Count: len(set.Meshlets)})
		if err := w.write(e, name, set.Bytes()); err != nil {
			return err
		}
	}
	return nil
}
