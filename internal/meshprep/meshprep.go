// Package meshprep readies primitives for drawing, once for each distinct one:
// strips and fans become lists, missing tangents are generated, exact duplicate
// vertices are welded, and triangles and vertices are ordered for the GPU's caches.
package meshprep

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/scenebatch/scenebatch/diag"
	"github.com/scenebatch/scenebatch/internal/arrays"
	"github.com/scenebatch/scenebatch/internal/attrib"
	"github.com/scenebatch/scenebatch/internal/gltfext"
	"github.com/scenebatch/scenebatch/internal/marks"
	"github.com/scenebatch/scenebatch/internal/parallel"
	"github.com/scenebatch/scenebatch/internal/refs"
	"github.com/scenebatch/scenebatch/internal/scaling"
	"github.com/scenebatch/scenebatch/scene"
)

// Needs is what one geometry must be given, or spared.
type Needs struct {
	Normals       bool // flat ones, if it has none
	Tangents      bool // if it has none; these need normals too
	FreshTangents bool // even if it has some
	TangentSet    int  // the UV set that tangents follow
	KeepOrder     bool // of its triangles, which shows where they are blended

	shunsTangents bool    // its normal map is turned, and any that we stored would change the light in some engine
	slack         float32 // see directionSlack; zero welds only equal vertices
}

// MetBy reports whether g is already a stored list, with 16- or 32-bit indices, that has all that n asks for.
func (n Needs) MetBy(g *scene.Geometry) bool {
	if g.Recipe != nil || g.Mode != g.ListMode() || g.Indices == nil || g.Indices.Count != g.Elements()*g.Corners() {
		return false
	}
	return g.Indices.Format == arrays.IndexFormat(g.VertexCount()) && g.Indices.Stride == g.Indices.Format.Size() &&
		g.VertexCount() <= g.Indices.Count && !n.addsNormals(g) && !n.addsTangents(g)
}

func (n Needs) withoutTangents() Needs { return Needs{Normals: n.Normals, KeepOrder: n.KeepOrder} }

func (n Needs) addsNormals(g *scene.Geometry) bool {
	return (n.Normals || n.Tangents) && g.Attributes.Get(attrib.Normal) == nil
}

func (n Needs) addsTangents(g *scene.Geometry) bool {
	return n.Tangents && (n.FreshTangents || g.Attributes.Get(attrib.Tangent) == nil || n.addsNormals(g))
}

// Job is a geometry to prepare.
type Job struct {
	Geometry *scene.Geometry
	Needs    Needs
}

// Scene returns s with its triangle primitives prepared. Those with an
// extension that may count on their order stay as they are.
func Scene(ctx context.Context, s *scene.Scene, options Options) (*scene.Scene, []diag.Message, error) {
	byMaterial := make([]Needs, len(s.Materials))
	parallel.Ranges(len(s.Materials), 256, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			byMaterial[i] = options.needsOf(s.Materials[i])
		}
	})
	var (
		jobs     []Job
		users    []*scene.Primitive
		messages []diag.Message
	)
	slack := directionSlack(s, options)
	mirrored := sync.OnceValue(func() []bool { return scaling.MirroredMeshes(s, s.Tree()) })
	s = s.EditPrimitives(func(m, i int, p *scene.Primitive) {
		mesh := &s.Meshes[m]
		if p.Triangles() == 0 || p.Recipe != nil || gltfext.FixedOrder(p) || mesh.Extensions != "" {
			return
		}
		needs, obstacle := options.adjust(materialNeeds(p, byMaterial), p.Geometry)
		if obstacle != "" && len(messages) < maxMessages {
			messages = append(messages, diag.Message{
				ID:     "tangents-impossible",
				Object: fmt.Sprintf("%s, primitive %d", refs.Describe(refs.Mesh, m, mesh.Name), i),
				Text:   "its material needs tangents, but the mesh has no " + obstacle,
				Remedy: "add that and export again",
			})
		}
		if needs.Tangents && options.mayLeaveTangents() && mirrored()[m] {
			// three.js does not flip stored bitangents under a mirror and other engines do, so no sign suits all.
			needs = needs.withoutTangents()
		}
		needs.slack = slack[p.Geometry]
		jobs, users = append(jobs, Job{p.Geometry, needs}), append(users, p)
	})
	prepared, err := All(ctx, jobs, options)
	if err != nil {
		return nil, nil, err
	}
	for i, p := range users {
		p.Geometry, p.Ranges = prepared[i], nil // the ranges of a bundle's batch held only for the old order
	}
	return s, messages, nil
}

// maxMessages keeps one mistake in an export from flooding the user.
const maxMessages = 10

// needsOf returns what a material asks of its meshes.
func (o *Options) needsOf(m scene.Material) Needs {
	view := m.View()
	shuns := view.TurnsNormalMap && o.mayLeaveTangents()
	return Needs{
		KeepOrder: view.Blended || marks.BlendedByName(view.Name),
		Tangents:  view.NeedsTangents && !shuns, TangentSet: view.TangentSet, shunsTangents: shuns,
	}
}

// GeneratesTangents reports whether meshes in a material get the tangents that they lack, unless they are mirrored.
func (o *Options) GeneratesTangents(m scene.Material) bool {
	return o.Tangents != NoTangents && o.needsOf(m).Tangents
}

// mayLeaveTangents reports whether the engine may be left to derive tangents.
func (o *Options) mayLeaveTangents() bool { return o.Tangents != AllTangents && !o.NeverDerived }

// materialNeeds returns what p's material and its variants ask for together.
func materialNeeds(p *scene.Primitive, byMaterial []Needs) (needs Needs) {
	for _, material := range slices.Backward(gltfext.Materials(p)) {
		if material == scene.None {
			continue
		}
		own := byMaterial[material]
		needs.KeepOrder = needs.KeepOrder || own.KeepOrder
		needs.shunsTangents = needs.shunsTangents || own.shunsTangents
		if own.Tangents {
			needs.Tangents, needs.TangentSet = true, own.TangentSet
		}
	}
	if needs.shunsTangents { // all variants read the same vertices
		return needs.withoutTangents()
	}
	return needs
}

// All returns each job's geometry as an indexed list that meets its needs.
// Equal jobs are done once and get the same result. Each must draw something.
func All(ctx context.Context, jobs []Job, options Options) ([]*scene.Geometry, error) {
	var distinct []int
	first := make(map[Job]int, len(jobs))
	for i, job := range jobs {
		if _, seen := first[job]; !seen {
			first[job] = i
			distinct = append(distinct, i)
		}
	}
	results := make([]*scene.Geometry, len(jobs))
	err := parallel.ForWith(ctx, len(distinct), func(w *Worker, i int) (err error) {
		results[distinct[i]], err = w.prepare(jobs[distinct[i]], options)
		return err
	})
	for i, job := range jobs {
		results[i] = results[first[job]]
	}
	return results, err
}
