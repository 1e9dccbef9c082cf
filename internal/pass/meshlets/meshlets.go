// Package meshlets is the pass that stores meshlets beside the meshes of an asset folder.
// It comes after any rounding of positions, so that the bounds hold for what is stored.
package meshlets

import (
	"context"
	"fmt"

	"github.com/zeebo/xxh3"

	"github.com/scenebatch/scenebatch/internal/codec/assetdir"
	"github.com/scenebatch/scenebatch/internal/folder"
	"github.com/scenebatch/scenebatch/internal/meshlet"
	"github.com/scenebatch/scenebatch/internal/parallel"
	"github.com/scenebatch/scenebatch/internal/pass"
	"github.com/scenebatch/scenebatch/internal/raw"
	"github.com/scenebatch/scenebatch/internal/refs"
	"github.com/scenebatch/scenebatch/scene"
)

// revision must rise whenever the same mesh would get other meshlets.
const revision = 1

// Pass gives each triangle primitive meshlets within limits, unless those are nil.
func Pass(limits *meshlet.Limits, job *pass.Job) pass.Pass {
	if limits == nil {
		return pass.Pass{}
	}
	run := func(ctx context.Context, s *scene.Scene) (*scene.Scene, pass.Report, error) {
		return s, pass.Report{}, parallel.For(ctx, len(s.Meshes), func(i int) error {
			if job.Folder == nil || !job.Selects(i) {
				return nil
			}
			label := folder.Label(refs.Mesh, i)
			derived, err := derive(ctx, &s.Meshes[i], label, *limits, job)
			if err != nil {
				return fmt.Errorf("%s: %w", refs.Describe(refs.Mesh, i, s.Meshes[i].Name), err)
			}
			job.Folder.SetDerived(label, derived)
			return nil
		})
	}
	return pass.Pass{Name: "meshlets", Scope: pass.Meshes, Key: pass.KeyOf(limits), Run: run}
}

func derive(
	ctx context.Context, mesh *scene.Mesh, label string, limits meshlet.Limits, job *pass.Job,
) (assetdir.Derived, error) {
	positions, indices := make([][]float32, len(mesh.Primitives)), make([][]uint32, len(mesh.Primitives))
	inputs := fmt.Append(nil, revision, limits, job.Version)
	for i, p := range mesh.Primitives {
		if p.Triangles() > 0 {
			held := p.Load(nil)
			positions[i], indices[i] = held.Positions(), held.AppendList(nil)
			inputs = fmt.Append(inputs, i, xxh3.Hash128(raw.Bytes(positions[i])), xxh3.Hash128(raw.Bytes(indices[i])))
		}
	}
	derived := assetdir.Derived{Key: assetdir.Hash(inputs), Remade: true}
	if old, found := job.Folder.Reuse(label, derived.Key); found {
		return old, nil
	}
	for i := range indices {
		if indices[i] == nil {
			continue
		}
		set, err := meshlet.Build(ctx, positions[i], indices[i], limits)
		if err != nil {
			return derived, err
		}
		file, err := job.Folder.Write(folder.Numbered(label, i, ".meshlets"), set.Bytes())
		if err != nil {
			return derived, err
		}
		derived.Files = append(derived.Files, file)
		derived.Meshlets = append(derived.Meshlets, assetdir.Meshlets{
			Primitive: i, File: file.Name, Count: len(set.Meshlets),
		})
	}
	return derived, nil
}
