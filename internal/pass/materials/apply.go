package materials

import (
	"context"
	"fmt"
	"slices"

	"github.com/scenebatch/scenebatch/internal/codec/batchmap"
	"github.com/scenebatch/scenebatch/internal/meshprep"
	"github.com/scenebatch/scenebatch/internal/pass"
	"github.com/scenebatch/scenebatch/internal/refs"
	"github.com/scenebatch/scenebatch/scene"
)

// apply returns the scene with the materials that were planned.
func (m *merger) apply(ctx context.Context, groups []*group) (*scene.Scene, pass.Report, error) {
	report := pass.Report{Messages: m.warnings()}
	if len(groups) == 0 {
		return m.source, report, nil
	}
	s := m.source.Clone()
	seats, taken := map[*surface]*seat{}, map[string]bool{}
	for _, material := range s.Materials {
		taken[material.Name()] = true
	}
	var withNormalPage []int
	for _, g := range groups {
		name := g.freeName(taken)
		material := addMaterial(s, g, name)
		for i, surface := range g.surfaces {
			seats[surface] = &seat{g, i, material}
		}
		if g.storage[normal] == inPage {
			withNormalPage = append(withNormalPage, material)
		}
		report.Materials = append(report.Materials, batchmap.Material{Name: name, Sources: m.sourcesOf(g)})
	}
	m.replaceMeshes(s, m.remesh(seats))
	var err error
	if m.Goal == Hierarchy || slices.ContainsFunc(groups, func(g *group) bool { return g.paged }) {
		// Cut meshes need welding and ordering again, and those that now share a normal map need tangents.
		s, _, err = meshprep.Scene(ctx, s, m.Prepare)
	}
	if err == nil && m.job.LeavesTangents && len(withNormalPage) > 0 {
		// An oblong page stretches UVs, and the frames that engines derive would then weaken one axis of the map.
		s, err = m.storeTangents(ctx, s, withNormalPage)
	}
	if err != nil {
		return nil, pass.Report{}, err
	}
	return m.withoutReplaced(s), report, nil
}

// storeTangents gives the primitives in some materials the tangents that they lack.
func (m *merger) storeTangents(ctx context.Context, s *scene.Scene, materials []int) (*scene.Scene, error) {
	isOther := func(p scene.Primitive) bool { return !slices.Contains(materials, p.Material) }
	chosen := s.Clone()
	for i, mesh := range s.Meshes {
		chosen.Meshes[i].Primitives = slices.DeleteFunc(slices.Clone(mesh.Primitives), isOther)
	}
	options := m.Prepare
	options.Tangents = meshprep.MissingTangents
	chosen, _, err := meshprep.Scene(ctx, chosen, options)
	if err != nil {
		return nil, err
	}
	next := make([]int, len(s.Meshes))
	return s.EditPrimitives(func(mesh, _ int, p *scene.Primitive) {
		if !isOther(*p) {
			*p = chosen.Meshes[mesh].Primitives[next[mesh]]
			next[mesh]++
		}
	}), nil
}

// freeName returns a name that is not taken, and takes it.
func (g *group) freeName(taken map[string]bool) string {
	kind := "palette"
	if g.paged {
		kind = "atlas"
	}
	for number := 0; ; number++ {
		if name := fmt.Sprint(kind, number); !taken[name] {
			taken[name] = true
			return name
		}
	}
}

func (m *merger) sourcesOf(g *group) (sources []batchmap.SourceMaterial) {
	var materials []int
	for _, s := range g.surfaces {
		for _, p := range s.primitives {
			materials = append(materials, p.Material)
		}
	}
	slices.Sort(materials)
	for _, i := range slices.Compact(materials) {
		sources = append(sources, batchmap.SourceMaterial{Material: i, Name: m.source.Materials[i].Name()})
	}
	return sources
}

// replaceMeshes leaves the nodes that must keep a mesh a copy of it as it was.
func (m *merger) replaceMeshes(s *scene.Scene, changed map[*primitive]scene.Primitive) {
	for i := range m.uses {
		use, original := &m.uses[i], m.source.Meshes[i]
		primitives, differs := slices.Clone(original.Primitives), false
		for k := range primitives {
			if edited, found := changed[&use.primitives[k]]; found {
				primitives[k], differs = edited, true
			}
		}
		if !differs {
			continue
		}
		if m.Goal == Hierarchy {
			primitives = joined(primitives, len(m.source.Materials))
		}
		s.Meshes[i].Primitives = primitives
		if len(use.fixed) > 0 {
			s.Meshes = append(s.Meshes, original)
		}
		for _, node := range use.fixed {
			s.Nodes[node].Mesh = len(s.Meshes) - 1
		}
	}
}

// withoutReplaced drops what only the merged materials used. What was unused all along stays.
func (m *merger) withoutReplaced(s *scene.Scene) *scene.Scene {
	kept, unused := refs.NewSelection(s), refs.Unreferenced(m.source)
	for kind := range kept {
		switch refs.Kind(kind) {
		case refs.Material, refs.Texture, refs.Sampler, refs.Image:
			copy(kept[kind], unused[kind])
		default:
			kept[kind] = slices.Repeat([]bool{true}, len(kept[kind]))
		}
	}
	refs.Reach(s, kept)
	return refs.Compact(s, kept)
}
