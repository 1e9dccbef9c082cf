package decimate

import (
	"context"
	"slices"

	"github.com/scenebatch/scenebatch/internal/geometry"
	"github.com/scenebatch/scenebatch/internal/lodmesh"
	"github.com/scenebatch/scenebatch/internal/meshdata"
	"github.com/scenebatch/scenebatch/internal/meshprep"
	"github.com/scenebatch/scenebatch/scene"
	"github.com/scenebatch/scenebatch/simplify"
	"github.com/scenebatch/scenebatch/vertexfmt"
)

// part is a primitive within a joined mesh.
type part struct {
	primitive  int
	welded     *scene.Geometry
	first, end uint32 // of its vertices
}

// join makes one mesh of all triangles, in which the borders between primitives are seams that move as one.
func (sh *shape) join(w *meshprep.Worker, distance float64) {
	var meshes []simplify.Mesh
	for i, g := range sh.primitives {
		if g.Triangles() == 0 {
			continue
		}
		g = welded(w, g.Load(nil))
		mesh, first := lodmesh.MeshOf(g), uint32(len(sh.joined.Positions)/3)
		sh.parts = append(sh.parts, part{i, g, first, first + uint32(g.VertexCount())})
		sh.joined.Positions = append(sh.joined.Positions, mesh.Positions...)
		for _, index := range mesh.Indices {
			sh.joined.Indices = append(sh.joined.Indices, first+index)
		}
		if len(sh.primitives) > 1 { // so that the outline of a material counts even where the surface is flat
			which := slices.Repeat([]float32{float32(i)}, g.VertexCount())
			mesh.Attributes = slices.Insert(mesh.Attributes, 0, simplify.Attribute{Values: which, Weight: 1})
		}
		meshes = append(meshes, mesh)
	}
	sh.joinAttributes(meshes)
	if len(meshes) > 0 && sh.whyLeft == "" {
		sh.joined.Positions = lodmesh.Snapped(sh.joined.Positions, distance/64/sh.largestScale())
	}
}

// welded returns the vertices that g uses, with equal ones made one: the simplifier takes any others for a seam.
func welded(w *meshprep.Worker, g *scene.Geometry) *scene.Geometry {
	g = w.Part(g, meshdata.List(g), true, meshprep.Options{})
	var streams []vertexfmt.Array
	for _, a := range g.Attributes {
		streams = append(streams, a.Array)
	}
	indices := slices.Clone(meshdata.List(g))
	new(geometry.Scratch).Weld(indices, streams)
	return w.Part(g, indices, true, meshprep.Options{})
}

// joinAttributes lets parts share the attributes of one kind, and leaves zeros where a part has none.
func (sh *shape) joinAttributes(meshes []simplify.Mesh) {
	type kind struct {
		isUV      bool
		weight    float32
		dimension int
	}
	places := map[kind][]int{}
	for i, mesh := range meshes {
		taken := map[kind]int{}
		for _, a := range mesh.Attributes {
			k := kind{a.IsUV, a.Weight, len(a.Values) / (len(mesh.Positions) / 3)}
			if taken[k] == len(places[k]) {
				places[k] = append(places[k], len(sh.joined.Attributes))
				empty := a
				empty.Values = make([]float32, k.dimension*len(sh.joined.Positions)/3)
				sh.joined.Attributes = append(sh.joined.Attributes, empty)
			}
			copy(sh.joined.Attributes[places[k][taken[k]]].Values[k.dimension*int(sh.parts[i].first):], a.Values)
			taken[k]++
		}
	}
}

// The shares of the distance that the simplifier is given in turn. It only estimates errors, so the last leaves a
// margin. The others are for a primitive that would vanish, which glTF does not allow: it stays as it last was.
var steps = []float64{1.0 / 32, 1.0 / 8, 1.0 / 2}

// reduce replaces the primitives by simpler ones.
func (sh *shape) reduce(ctx context.Context, w *meshprep.Worker, distance float64, memo *Memo) error {
	if sh.whyLeft != "" || len(sh.parts) == 0 {
		return nil
	}
	remains, err := sh.remainders(ctx, distance/sh.largestScale(), memo)
	if err != nil {
		return err
	}
	for i, p := range sh.parts {
		if remains[i].Indices != nil {
			sh.primitives[p.primitive] = lodmesh.Remainder(w, p.welded, remains[i].Positions, remains[i].Indices)
		}
	}
	sh.joined = simplify.Mesh{}
	sh.parts = nil
	return nil
}

// simplify takes a distance in the mesh's own units.
func (sh *shape) simplify(ctx context.Context, distance float64) ([]Remainder, error) {
	simplifier, err := simplify.New(sh.joined)
	if err != nil {
		return nil, err
	}
	remains := make([]Remainder, len(sh.parts))
	for _, share := range steps {
		result, err := simplifier.Reduce(ctx, share*distance)
		if err != nil {
			return nil, err
		}
		rest := result.Indices
		for i, p := range sh.parts {
			count := 0
			for count < len(rest) && rest[count] < p.end {
				count++
			}
			if count > 0 {
				remains[i] = Remainder{rest[:count], result.Positions[3*p.first : 3*p.end]}
			}
			rest = rest[count:]
		}
	}
	for i, p := range sh.parts {
		for k := range remains[i].Indices {
			remains[i].Indices[k] -= p.first
		}
	}
	return remains, nil
}
