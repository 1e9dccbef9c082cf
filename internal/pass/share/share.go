// Package share is the pass that gives primitives with equal vertices and indices one geometry. Exporters often
// write a mesh once for each placement. As one, it is prepared once, stored once, and can be instanced.
//
// No mesh or node changes, so names, extras, marks and frozen indices are not affected.
package share

import (
	"context"
	"fmt"

	"github.com/zeebo/xxh3"

	"github.com/scenebatch/scenebatch/internal/attrib"
	"github.com/scenebatch/scenebatch/internal/canonical"
	"github.com/scenebatch/scenebatch/internal/gltfext"
	"github.com/scenebatch/scenebatch/internal/parallel"
	"github.com/scenebatch/scenebatch/internal/pass"
	"github.com/scenebatch/scenebatch/scene"
)

// Pass is idle unless the source is a level or a model whose meshes may be rearranged.
func Pass(job *pass.Job) pass.Pass {
	if job.Task != pass.Batch && job.Task != pass.Import || job.Untouched {
		return pass.Pass{}
	}
	return pass.Pass{
		Name: "share",
		Run: func(_ context.Context, s *scene.Scene) (*scene.Scene, pass.Report, error) {
			return withEqualAsOne(s), pass.Report{}, nil
		},
	}
}

func withEqualAsOne(s *scene.Scene) *scene.Scene {
	suspects := lookalikes(s.Geometries())
	hashes := make([]canonical.Hash, len(suspects))
	parallel.Ranges(len(suspects), 16, func(lo, hi int) {
		hasher := xxh3.New()
		for i := lo; i < hi; i++ {
			hashes[i] = hash(hasher, suspects[i])
		}
	})
	originals := map[*scene.Geometry]*scene.Geometry{}
	for i, first := range canonical.FirstEqual(len(suspects), func(i int) canonical.Hash { return hashes[i] }) {
		if first != i {
			originals[suspects[i]] = suspects[first]
		}
	}
	if len(originals) == 0 {
		return s
	}
	return s.EditPrimitives(func(mesh, _ int, p *scene.Primitive) {
		// An extension may name the accessors of its primitive.
		if original := originals[p.Geometry]; original != nil && !gltfext.FixedOrder(p) &&
			s.Meshes[mesh].Extensions == "" {
			p.Geometry = original
		}
	})
}

// outline is what equal geometries agree in, and what can be read without a pass over their data.
type outline struct {
	vertices, elements int
	ends               uint64 // a hash of the first and the last position
}

// lookalikes returns the geometries that have the outline of another.
func lookalikes(geometries []*scene.Geometry) (suspects []*scene.Geometry) {
	outlines, counts := make([]outline, len(geometries)), make(map[outline]int, len(geometries))
	for i, g := range geometries {
		if g.Recipe != nil || len(g.Targets) > 0 || g.Elements() == 0 {
			continue
		}
		positions := g.Attributes.Get(attrib.Position)
		ends := xxh3.HashSeed(element(positions, 0), xxh3.Hash(element(positions, positions.Count-1)))
		outlines[i] = outline{positions.Count, g.Elements(), ends}
		counts[outlines[i]]++
	}
	for i, g := range geometries {
		if counts[outlines[i]] > 1 {
			suspects = append(suspects, g)
		}
	}
	return suspects
}

func element(a *scene.Accessor, i int) []byte { return a.Data[i*a.Stride:][:a.Format.Size()] }

// hash covers all of g but the names of its accessors and how they lie in their buffers.
func hash(hasher *xxh3.Hasher, g *scene.Geometry) canonical.Hash {
	hasher.Reset()
	add := func(role string, a *scene.Accessor) {
		_, _ = fmt.Fprintf(hasher, "%d %q %v %d %d %q", g.Mode, role, a.Format, a.Count, a.Columns, a.Properties)
		if size := a.Format.Size(); a.Stride == size {
			_, _ = hasher.Write(a.Data[:a.Count*size])
			return
		}
		for i := range a.Count {
			_, _ = hasher.Write(element(a, i))
		}
	}
	for _, a := range g.Attributes {
		add(a.Semantic, a.Accessor)
	}
	if g.Indices != nil {
		add("indices", g.Indices)
	}
	return hasher.Sum128()
}
