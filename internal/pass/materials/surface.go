package materials

import (
	"slices"

	"github.com/scenebatch/scenebatch/internal/attrib"
	"github.com/scenebatch/scenebatch/internal/canonical"
	"github.com/scenebatch/scenebatch/internal/gltfext"
	"github.com/scenebatch/scenebatch/internal/marks"
	"github.com/scenebatch/scenebatch/internal/parallel"
	"github.com/scenebatch/scenebatch/scene"
)

// surface is the primitives of equal materials that merge or stay together.
type surface struct {
	*look
	family     family
	primitives []*primitive
	footprint  footprint

	// These count each copy that batching will make.
	vertices, uncolored, unmapped, untangented float64
	uvSets                                     int // the most that a primitive has
}

// family is all that keeps surfaces apart for good.
type family struct {
	rest   canonical.Hash
	uvSets int // beyond the first, since such meshes share no batch with others
}

// primitive is one of a distinct mesh.
type primitive struct {
	*scene.Primitive
	mesh    int
	surface *surface // nil if it keeps its material
	copies  float64  // that the output will store
}

// meshUse is how the nodes of a scene use a mesh.
type meshUse struct {
	free       []int // the nodes on which it may change
	fixed      []int // those on which it may not
	primitives []primitive
}

// staysShared mirrors the rule by which batching leaves a mesh on its nodes.
func (m *merger) staysShared(use *meshUse, p *scene.Primitive) bool {
	const placements = 8
	return m.Goal == Level && len(use.free) >= placements && float64(p.Elements()) >= m.DrawCost
}

// findUses divides the nodes of each mesh. A game may swap the material of a marked node, so it keeps its UVs.
func (m *merger) findUses() {
	s := m.source
	selected := make([]bool, len(s.Nodes))
	for i, root := range s.Roots {
		for _, node := range root.Nodes {
			selected[node] = selected[node] || m.job.Selects(i)
		}
	}
	m.uses = make([]meshUse, len(s.Meshes))
	m.isFree = make([]bool, len(s.Nodes))
	for _, i := range m.tree.Order {
		parent := m.tree.Parents[i]
		selected[i] = selected[i] || len(s.Roots) == 0 || parent != scene.None && selected[parent]
		mesh, reason := s.Nodes[i].Mesh, m.marks.Marks[i].Reason
		if mesh == scene.None {
			continue
		}
		chosen := func(p scene.Primitive) bool { return m.marks.Selected(i, p.Material) }
		moves := slices.Contains([]marks.Reason{marks.Animated, marks.Skinned, marks.Joint, marks.Root}, reason)
		use := &m.uses[mesh]
		if selected[i] && (reason == "" || moves && m.Goal == Hierarchy) &&
			slices.ContainsFunc(s.Meshes[mesh].Primitives, chosen) {
			use.free = append(use.free, i)
			m.isFree[i] = true
		} else {
			use.fixed = append(use.fixed, i)
		}
	}
}

// findLooks returns nil for each material that stays.
func (m *merger) findLooks() ([]*look, error) {
	s := m.source
	kept, err := marks.Match(s, m.tree, m.job.Patterns.Keep)
	if err != nil {
		return nil, err
	}
	fixed := fixedMaterials(s)
	used, vertexAlpha := make([]bool, len(s.Materials)), make([]bool, len(s.Materials))
	for i, mesh := range s.Meshes {
		for _, p := range mesh.Primitives {
			if p.Material != scene.None {
				colors := p.Attributes.Get(attrib.Color0)
				used[p.Material] = used[p.Material] || len(m.uses[i].free) > 0
				vertexAlpha[p.Material] = vertexAlpha[p.Material] || colors != nil && colors.Format.Dimension == 4
			}
			for _, material := range gltfext.Materials(&p) {
				if material != scene.None && p.Extensions.Get(gltfext.Variants).Exists() {
					fixed[material] = true
				}
			}
		}
	}
	looks := make([]*look, len(s.Materials))
	parallel.Ranges(len(looks), 1, func(i, _ int) {
		if used[i] && !fixed[i] && !kept.Materials[i] {
			looks[i] = m.lookOf(s.Materials[i], vertexAlpha[i])
		}
	})
	return looks, nil
}

// mayRewrite reports whether nothing counts on the vertices of a primitive as they are.
func mayRewrite(mesh *scene.Mesh, p *scene.Primitive) bool {
	return p.Triangles() > 0 && p.Recipe == nil && len(p.Targets) == 0 && p.Extensions == "" && mesh.Extensions == ""
}

// findSurfaces groups the primitives that may get another material.
func (m *merger) findSurfaces(looks []*look) {
	type identity struct {
		content canonical.Hash
		factors factors
		family  family
	}
	contents, found := make([]canonical.Hash, len(looks)), map[identity]*surface{}
	for i, l := range looks {
		if l != nil {
			contents[i] = m.hasher.Hash(m.source.Materials[i])
		}
	}
	for i := range m.uses {
		use, mesh := &m.uses[i], &m.source.Meshes[i]
		use.primitives = make([]primitive, len(mesh.Primitives))
		for k := range mesh.Primitives {
			p := &use.primitives[k]
			*p = primitive{Primitive: &mesh.Primitives[k], mesh: i, copies: float64(len(use.free))}
			if m.Goal == Hierarchy || m.staysShared(use, p.Primitive) {
				p.copies = min(p.copies, 1)
			}
			unselected := func(node int) bool { return !m.marks.Selected(node, p.Material) }
			if p.Material == scene.None || looks[p.Material] == nil || p.copies == 0 ||
				!mayRewrite(mesh, p.Primitive) || slices.ContainsFunc(use.free, unselected) {
				continue
			}
			l, sets := looks[p.Material], uvSetsOf(p.Geometry)
			if !m.hasAllUVs(use, p, sets) {
				continue
			}
			id := identity{contents[p.Material], l.factors, family{l.family, max(sets-1, 0)}}
			if found[id] == nil {
				found[id] = &surface{look: l, family: id.family}
				m.surfaces = append(m.surfaces, found[id])
			}
			found[id].add(p, sets)
		}
	}
}

// hasAllUVs reports whether a primitive has each set that is read of it. A palette's would otherwise stand in.
func (m *merger) hasAllUVs(use *meshUse, p *primitive, sets int) bool {
	lacksLightmapSet := func(node int) bool {
		lightmap := m.marks.Instructions[node].Lightmap
		return lightmap != nil && (lightmap.TexCoord >= sets || lightmap.TexCoord == 0)
	}
	return sets > m.lastSetRead[p.Material] && !slices.ContainsFunc(use.free, lacksLightmapSet)
}

func uvSetsOf(g *scene.Geometry) (sets int) {
	for g.Attributes.Get(attrib.TexCoord(sets)) != nil {
		sets++
	}
	return sets
}

func (s *surface) add(p *primitive, uvSets int) {
	p.surface = s
	s.primitives = append(s.primitives, p)
	s.uvSets = max(s.uvSets, uvSets)
	vertices := p.copies * float64(p.VertexCount())
	without := func(semantic string) float64 {
		if p.Attributes.Get(semantic) != nil {
			return 0
		}
		return vertices
	}
	s.vertices += vertices
	s.uncolored += without(attrib.Color0)
	s.unmapped += without(attrib.TexCoord0)
	s.untangented += without(attrib.Tangent)
}
