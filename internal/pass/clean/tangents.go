package clean

import (
	"context"
	"math/bits"

	"github.com/scenebatch/scenebatch/internal/attrib"
	"github.com/scenebatch/scenebatch/internal/meshdata"
	"github.com/scenebatch/scenebatch/internal/parallel"
	"github.com/scenebatch/scenebatch/internal/vec"
	"github.com/scenebatch/scenebatch/scene"
	"github.com/scenebatch/scenebatch/tangents"
)

const (
	// leastCosine is that of 10°, by which a stored tangent may differ from MikkTSpace's.
	leastCosine = 0.985
	// strayShare of the corners may differ by more: methods part where UVs are degenerate.
	strayShare = 0.01
)

// findAuthoredTangents notes the tangents that an engine would not derive from the UVs. The other
// meshes in their materials keep theirs as well, since they could otherwise not share a batch.
func findAuthoredTangents(ctx context.Context, s *scene.Scene, usages map[*scene.Geometry]*usage) error {
	geometries := s.Geometries()
	err := parallel.For(ctx, len(geometries), func(i int) error {
		g, u := geometries[i], usages[geometries[i]]
		stored := g.Attributes.Get(attrib.Tangent) != nil && g.Attributes.Get(attrib.Normal) != nil
		read := stored && u.tangentSets != 0
		u.storedTangents = read && (u.storedTangents || !followsUVs(g.Load(nil), u.tangentSets))
		return nil
	})
	authored := map[int]bool{}
	for _, mesh := range s.Meshes {
		for _, p := range mesh.Primitives {
			authored[p.Material] = authored[p.Material] || usages[p.Geometry].storedTangents
		}
	}
	for _, mesh := range s.Meshes {
		for _, p := range mesh.Primitives {
			usages[p.Geometry].add(usage{storedTangents: authored[p.Material]})
		}
	}
	return err
}

// followsUVs reports whether the tangents of g are about those of MikkTSpace, for the one UV set in sets.
func followsUVs(g *scene.Geometry, sets uint64) bool {
	uvs := g.Attributes.Floats(attrib.TexCoord(bits.TrailingZeros64(sets)))
	if bits.OnesCount64(sets) != 1 || uvs == nil || g.Triangles() == 0 {
		return false
	}
	mesh := tangents.Mesh{
		Positions: g.Positions(), Normals: g.Attributes.Floats(attrib.Normal), UVs: uvs, Indices: meshdata.List(g),
	}
	derived, err := tangents.Generate(nil, mesh, tangents.Options{VDown: true})
	if err != nil {
		return false
	}
	stored, strays := g.Attributes.Floats(attrib.Tangent), 0
	for corner, vertex := range mesh.Indices {
		ours, theirs := derived[4*corner:], stored[4*vertex:]
		cosine := vec.Load((*[3]float32)(ours)).Dot(vec.Load((*[3]float32)(theirs)))
		if cosine < leastCosine || ours[3]*theirs[3] < 0 {
			strays++
		}
	}
	return float64(strays) <= strayShare*float64(len(mesh.Indices))
}
