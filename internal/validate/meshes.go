package validate

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/scenebatch/scenebatch/internal/arrays"
	"github.com/scenebatch/scenebatch/internal/attrib"
	"github.com/scenebatch/scenebatch/internal/parallel"
	"github.com/scenebatch/scenebatch/internal/refs"
	"github.com/scenebatch/scenebatch/scene"
)

// checkMeshes returns the magnitude of each mesh's positions.
func checkMeshes(ctx context.Context, s *scene.Scene) ([]float64, error) {
	type job struct {
		mesh, primitive int
		newPositions    bool // many primitives may index one huge accessor, which is read once
		magnitude       float64
	}
	var jobs []job
	geometries, readBy := map[*scene.Geometry]bool{}, map[*scene.Accessor]int{}
	for m := range s.Meshes {
		for i, p := range s.Meshes[m].Primitives {
			if geometries[p.Geometry] || p.Recipe != nil {
				continue
			}
			positions := p.Attributes.Get(attrib.Position)
			_, read := readBy[positions]
			if !read {
				readBy[positions] = len(jobs)
			}
			jobs = append(jobs, job{mesh: m, primitive: i, newPositions: !read})
			geometries[p.Geometry] = true
		}
	}
	err := parallel.ForWith(ctx, len(jobs), func(indices *[]uint32, i int) error {
		job := &jobs[i]
		mesh := &s.Meshes[job.mesh]
		g := mesh.Primitives[job.primitive].Geometry
		err := checkGeometry(g, indices)
		if err == nil && job.newPositions {
			job.magnitude = magnitude(g.Positions())
			if !(job.magnitude <= math.MaxFloat32) {
				err = errors.New("POSITION holds NaN or infinity; repair the mesh and export it again")
			}
		}
		if err != nil {
			return fmt.Errorf("%s, primitive %d: %w", refs.Describe(refs.Mesh, job.mesh, mesh.Name), job.primitive, err)
		}
		return nil
	})
	magnitudes := make([]float64, len(s.Meshes))
	for m := range s.Meshes {
		for _, p := range s.Meshes[m].Primitives {
			if i, read := readBy[p.Attributes.Get(attrib.Position)]; read {
				magnitudes[m] = max(magnitudes[m], jobs[i].magnitude)
			}
		}
	}
	return magnitudes, err
}

func checkGeometry(g *scene.Geometry, indices *[]uint32) error {
	if len(g.Attributes) == 0 {
		return nil
	}
	vertices := g.Attributes[0].Count
	if err := checkAttributes(g.Attributes, vertices); err != nil {
		return err
	}
	for i, target := range g.Targets {
		if len(target) > maxAttributes {
			return errAttributes
		}
		for _, a := range target {
			badPositions := a.Semantic == attrib.Position && (a.Format.Dimension != 3 || !arrays.Finite(a.Array))
			if a.Count != vertices || badPositions {
				return fmt.Errorf("morph target %d: %s needs a finite value for each of %d vertices",
					i, a.Semantic, vertices)
			}
		}
	}
	if g.Indices == nil || g.Indices.Count == 0 {
		return nil
	}
	if format := g.Indices.Format; format.Dimension != 1 || format.Component.IsSigned() {
		return fmt.Errorf("indices are %s, but must be unsigned integers", format)
	}
	const block = 16 << 10 // stays in the cache, where a copy of them all would be fresh memory
	for lo := 0; lo < g.Indices.Count; lo += block {
		*indices = arrays.AppendIndices((*indices)[:0], g.Indices.Slice(lo, min(lo+block, g.Indices.Count)))
		if highest := slices.Max(*indices); int64(highest) >= int64(vertices) {
			return fmt.Errorf("index %d is out of range for %d vertices", highest, vertices)
		}
	}
	return nil
}

var errAttributes = fmt.Errorf("there are more than the limit of %d attributes", maxAttributes)

func checkAttributes(attributes scene.Attributes, count int) error {
	if len(attributes) > maxAttributes {
		return errAttributes
	}
	for _, a := range attributes {
		if a.Count != count {
			return fmt.Errorf("%s has %d values, but %s has %d", a.Semantic, a.Count, attributes[0].Semantic, count)
		}
		if low, high := dimensions(a.Semantic); a.Format.Dimension < low || a.Format.Dimension > high {
			return fmt.Errorf("%s cannot be %s", a.Semantic, a.Format)
		}
	}
	return nil
}

// dimensions returns the range of dimensions that an attribute may have.
func dimensions(semantic string) (low, high uint8) {
	switch attrib.Family(semantic) {
	case attrib.Position, attrib.Normal, "TRANSLATION", "SCALE":
		return 3, 3
	case attrib.Tangent, "JOINTS", "WEIGHTS", "ROTATION":
		return 4, 4
	case "TEXCOORD":
		return 2, 2
	case "COLOR":
		return 3, 4
	}
	return 1, math.MaxUint8
}
