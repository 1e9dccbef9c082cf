package meshprep

import (
	"math"

	"github.com/scenebatch/scenebatch/aabb"
	"github.com/scenebatch/scenebatch/internal/attrib"
	"github.com/scenebatch/scenebatch/internal/geometry"
	"github.com/scenebatch/scenebatch/internal/raw"
	"github.com/scenebatch/scenebatch/internal/scaling"
	"github.com/scenebatch/scenebatch/internal/vec"
	"github.com/scenebatch/scenebatch/scene"
)

// directionSlack returns how far the components of each geometry's directions
// may differ and count as equal. However the mesh is scaled, that comes to a
// third of what eight bits resolve.
func directionSlack(s *scene.Scene, options Options) map[*scene.Geometry]float32 {
	if !options.ForCompression {
		return nil
	}
	slack := map[*scene.Geometry]float32{}
	for m, bound := range scaling.OfMeshes(s, s.Tree()) {
		for _, p := range s.Meshes[m].Primitives {
			allowed := float32(1 / (3 * math.MaxInt8 * bound.Anisotropy))
			if least, known := slack[p.Geometry]; !known || allowed < least {
				slack[p.Geometry] = allowed
			}
		}
	}
	return slack
}

// weldNear welds the vertices that are equal in w.streams and have nearly equal
// directions. Exporters split many over differences that quantization removes.
func (w *Worker) weldNear(g *scene.Geometry, slack float32) {
	const maxTries = 16 // the tip of a cone may have thousands of normals
	normals, tangents := g.Attributes.Floats(attrib.Normal), g.Attributes.Floats(attrib.Tangent)
	// next links the vertices of a group that stay, and is zero at the last.
	w.next = raw.Resize(w.next, g.VertexCount())
	clear(w.next)
	next := w.next
	remap, _ := w.kernels.FirstEqual(w.streams...)
	for i, u := range remap {
		v := uint32(i)
		for tries := 0; u != v && !(near(normals, 3, u, v, slack) && near(tangents, 4, u, v, slack)); tries++ {
			if tries == maxTries {
				u = v
			} else if next[u] == 0 {
				next[u], u = v, v
			} else {
				u = next[u]
			}
		}
		remap[v] = u
	}
	for i, v := range w.indices {
		w.indices[i] = remap[v]
	}
}

// near reports whether two vertices have about the same direction, or none.
func near(directions []float32, width, u, v uint32, slack float32) bool {
	if directions == nil {
		return true
	}
	a, b := directions[u*width:][:width], directions[v*width:][:width]
	// Normalizing will magnify the differences of short vectors. One that only rounding has shortened counts as a unit.
	limit := float64(slack) * float64(slack) * min(1.02*vec.Widen((*[3]float32)(a)).LenSqr(), 1)
	for k := range a {
		if difference := float64(a[k] - b[k]); !(difference*difference <= limit) {
			return false
		}
	}
	return true
}

// sequence orders w.indices for a delta coder, at no cost to the vertex cache.
func (w *Worker) sequence(g *scene.Geometry) {
	positions := g.Attributes.Get(attrib.Position)
	w.signatures = raw.Resize(w.signatures, positions.Count)
	clear(w.signatures)
	xyz := positions.Floats()
	w.sign(0, xyz, 3, 1<<12/new(aabb.Of(xyz)).Extent())
	w.sign(3, g.Attributes.Floats(attrib.Normal), 3, 1<<6)
	w.sign(6, g.Attributes.Floats(attrib.TexCoord0), 2, 1<<11)
	places, _ := w.kernels.FirstEqual(positions.Array)
	w.sequencer.Order(w.indices, w.signatures, places)
}

// sign fills some bytes of the signatures with a hash of the components, in steps of 1/scale.
func (w *Worker) sign(first int, values []float32, width int, scale float64) {
	for v := range len(values) / width {
		for k, value := range values[v*width:][:width] {
			// Adding 1.5 × 2⁵² leaves the nearest integer in the low bits.
			steps := uint32(math.Float64bits(float64(float64(value)*scale) + 3<<51))
			w.signatures[v] |= geometry.Signature(steps*0x9e3779b1>>24) << (8 * (first + k) & 63)
		}
	}
}

// ForMirror returns prepared triangles g with their vertices numbered by first
// use once every triangle has been reversed, as [geometry.OffsetIndices] does.
// In any other order, each index costs meshopt a byte or two.
func (w *Worker) ForMirror(g *scene.Geometry) *scene.Geometry {
	w.indices = g.AppendList(w.indices[:0])
	geometry.OffsetIndices(w.indices, w.indices, 0, true)
	out := w.compact(g)
	geometry.OffsetIndices(w.indices, w.indices, 0, true)
	out.Indices = w.takeIndices()
	return out
}
