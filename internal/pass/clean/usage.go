package clean

import (
	"slices"

	"github.com/scenebatch/scenebatch/internal/canonical"
	"github.com/scenebatch/scenebatch/internal/gltfext"
	"github.com/scenebatch/scenebatch/internal/marks"
	"github.com/scenebatch/scenebatch/internal/scaling"
	"github.com/scenebatch/scenebatch/scene"
)

// usage is what the nodes and materials that draw a geometry read of it, all together.
type usage struct {
	anything bool // a game or an extension may read what the file does not show
	uvSets   int  // the last set that is read, plus one
	skinned  bool
	blended  bool // a triangle that is drawn twice then shows

	tangentSets    uint64 // a bit for each UV set that some material's tangents follow
	storedTangents bool   // derived ones would give another light, however well they agree
}

func (u *usage) add(other usage) {
	u.anything = u.anything || other.anything
	u.uvSets = max(u.uvSets, other.uvSets)
	u.skinned = u.skinned || other.skinned
	u.blended = u.blended || other.blended
	u.tangentSets |= other.tangentSets
	u.storedTangents = u.storedTangents || other.storedTangents
}

// engineMarks are those that the engine acts on by itself. Under any other, the game may look into the mesh.
var engineMarks = []marks.Reason{
	marks.Animated, marks.Skinned, marks.Morphed, marks.Joint, marks.Instanced, marks.Hidden, marks.LOD, marks.Root,
}

func findUsage(s *scene.Scene, tree scene.Tree, level *marks.Level) map[*scene.Geometry]*usage {
	materials := make([]usage, len(s.Materials))
	for i, material := range s.Materials {
		materials[i] = materialUsage(material)
	}
	meshes := meshUsage(s, tree, level)
	all := map[*scene.Geometry]*usage{}
	for m, mesh := range s.Meshes {
		for _, p := range mesh.Primitives {
			if all[p.Geometry] == nil {
				all[p.Geometry] = new(usage)
			}
			u := all[p.Geometry]
			u.add(meshes[m])
			// Without a material, the game assigns one. Ranges count on the indices.
			u.anything = u.anything || p.Material == scene.None || len(p.Ranges) > 0 || gltfext.FixedOrder(&p)
			for _, material := range gltfext.Materials(&p) {
				if material != scene.None {
					u.add(materials[material])
				}
			}
		}
	}
	return all
}

func materialUsage(material scene.Material) usage {
	view := material.View()
	u := usage{
		anything:       slices.ContainsFunc(view.Extensions, func(name string) bool { return !canonical.Knows(name) }),
		blended:        view.Blended || view.Transmissive || marks.BlendedByName(view.Name),
		storedTangents: view.TurnsNormalMap || slices.Contains(view.Extensions, "KHR_materials_anisotropy"),
	}
	if view.NeedsTangents {
		u.tangentSets = 1 << min(uint(view.TangentSet), 63)
		u.uvSets = view.TangentSet + 1
	}
	if slices.Contains(view.Extensions, "MOZ_lightmap") {
		u.uvSets = max(u.uvSets, 2) // Hubs reads set 1 whatever the slot says
	}
	for _, slot := range view.Slots {
		u.uvSets = max(u.uvSets, slot.TexCoord+1)
	}
	return u
}

func meshUsage(s *scene.Scene, tree scene.Tree, level *marks.Level) []usage {
	meshes, placed := make([]usage, len(s.Meshes)), make([]bool, len(s.Meshes))
	isGames := func(mark marks.Mark) bool { return !slices.Contains(engineMarks, mark.Reason) }
	for i := range s.Nodes {
		node := &s.Nodes[i]
		if node.Mesh == scene.None {
			continue
		}
		own := usage{anything: slices.ContainsFunc(level.All(i), isGames), skinned: node.Skin != scene.None}
		if lightmap := level.Instructions[i].Lightmap; lightmap != nil {
			own.uvSets = lightmap.TexCoord + 1
		}
		meshes[node.Mesh].add(own)
		placed[node.Mesh] = true
	}
	// Under a mirror, three.js flips the bitangents that it derives and not those that are stored.
	for m, mirrored := range scaling.MirroredMeshes(s, tree) {
		meshes[m].add(usage{anything: !placed[m] || s.Meshes[m].Extensions != "", storedTangents: mirrored})
	}
	return meshes
}
