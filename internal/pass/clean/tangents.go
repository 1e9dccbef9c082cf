package clean

import (
	"context"
	"math"
	"math/bits"
	"slices"

	"github.com/scenebatch/scenebatch/internal/attrib"
	"github.com/scenebatch/scenebatch/internal/meshdata"
	"github.com/scenebatch/scenebatch/internal/parallel"
	"github.com/scenebatch/scenebatch/internal/pass"
	"github.com/scenebatch/scenebatch/internal/vec"
	"github.com/scenebatch/scenebatch/scene"
	"github.com/scenebatch/scenebatch/tangents"
)

const (
	leastCosine = 0.9986 // of 3°, by which a stored direction may differ from the derived one
	mostStretch = 1.05   // of UVs along one axis, which weakens the bumps that a shader derives along the other
	strayShare  = 0.01   // of a mesh's area may differ by more: methods part where UVs are degenerate
)

// findAuthoredTangents notes the tangents that an engine would not derive from the UVs. The other
// meshes in their materials keep theirs as well, since they could otherwise not share a batch.
func findAuthoredTangents(
	ctx context.Context, s *scene.Scene, usages map[*scene.Geometry]*usage, how pass.Derivation,
) error {
	geometries := s.Geometries()
	err := parallel.For(ctx, len(geometries), func(i int) error {
		g, u := geometries[i], usages[geometries[i]]
		stored := g.Attributes.Get(attrib.Tangent) != nil && g.Attributes.Get(attrib.Normal) != nil
		read := stored && u.tangentSets != 0
		u.storedTangents = read && (u.storedTangents || !derivable(g.Load(nil), u.tangentSets, how))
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

// derivable reports whether an engine would derive about the tangents of g, for the one UV set in sets.
func derivable(g *scene.Geometry, sets uint64, how pass.Derivation) bool {
	uvs := g.Attributes.Floats(attrib.TexCoord(bits.TrailingZeros64(sets)))
	if bits.OnesCount64(sets) != 1 || uvs == nil || g.Triangles() == 0 {
		return false
	}
	f := frames{stored: g.Attributes.Floats(attrib.Tangent), Mesh: tangents.Mesh{
		Positions: g.Positions(), Normals: g.Attributes.Floats(attrib.Normal), UVs: uvs, Indices: meshdata.List(g),
	}}
	agrees := f.followsSlopes
	if how == pass.MikkTSpace {
		derived, err := tangents.Generate(nil, f.Mesh, tangents.Options{VDown: true})
		if err != nil {
			return false
		}
		agrees = func(first int) bool { return f.equal(first, derived) }
	}
	var total, strays float64
	for first := 0; first < len(f.Indices); first += 3 {
		p, q := f.edges(first)
		area := math.Sqrt(p.Cross(q).LenSqr())
		total += area
		if !agrees(first) {
			strays += area
		}
	}
	return strays <= strayShare*total
}

// frames is a mesh with its stored tangents. Its methods take the first corner of a triangle.
type frames struct {
	tangents.Mesh
	stored []float32
}

func vectorAt(values []float32, start uint32) vec.F64 {
	return vec.Widen((*[3]float32)(values[start:]))
}

func aligned(a, b vec.F64) bool { return a.Dot(b) > leastCosine*math.Sqrt(a.LenSqr()*b.LenSqr()) }

func (f *frames) edges(first int) (p, q vec.F64) {
	at := func(corner int) vec.F64 { return vectorAt(f.Positions, 3*f.Indices[first+corner]) }
	return at(1).Sub(at(0)), at(2).Sub(at(0))
}

// equal compares with tangents that are given for each corner.
func (f *frames) equal(first int, derived []float32) bool {
	for corner := first; corner < first+3; corner++ {
		ours, theirs := 4*uint32(corner), 4*f.Indices[corner]
		if !aligned(vectorAt(derived, ours), vectorAt(f.stored, theirs)) || derived[ours+3]*f.stored[theirs+3] < 0 {
			return false
		}
	}
	return true
}

// followsSlopes holds where a surface is flat and its UVs are neither sheared nor stretched. Elsewhere
// a shader's frame jumps from triangle to triangle, and lights bumps visibly unlike a stored one.
func (f *frames) followsSlopes(first int) bool {
	corners := f.Indices[first : first+3]
	slope := func(corner, axis uint32) float64 {
		return float64(f.UVs[2*corners[corner]+axis] - f.UVs[2*corners[0]+axis])
	}
	p, q := f.edges(first)
	area := slope(1, 0)*slope(2, 1) - slope(2, 0)*slope(1, 1)
	right := p.Scale(slope(2, 1)).Sub(q.Scale(slope(1, 1))).Scale(1 / area)
	up := p.Scale(slope(2, 0)).Sub(q.Scale(slope(1, 0))).Scale(1 / area) // glTF's V points down
	if stretch := math.Sqrt(right.LenSqr() / up.LenSqr()); !(max(stretch, 1/stretch) <= mostStretch) {
		return false
	}
	return !slices.ContainsFunc(corners, func(vertex uint32) bool {
		tangent, sign := vectorAt(f.stored, 4*vertex), float64(f.stored[4*vertex+3])
		bitangent := vectorAt(f.Normals, 3*vertex).Cross(tangent).Scale(sign)
		return !aligned(tangent, right) || !aligned(bitangent, up)
	})
}
