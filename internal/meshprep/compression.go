package meshprep

import (
	"math"
	"slices"

	"github.com/scenebatch/scenebatch/aabb"
	"github.com/scenebatch/scenebatch/internal/attrib"
	"github.com/scenebatch/scenebatch/internal/geometry"
	"github.com/scenebatch/scenebatch/internal/raw"
	"github.com/scenebatch/scenebatch/internal/scaling"
	"github.com/scenebatch/scenebatch/scene"
	"github.com/scenebatch/scenebatch/vertexfmt"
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

// compressor is the memory in which a [Worker] readies meshes for quantization and compression.
type compressor struct {
	sequencer    geometry.Sequencer
	signatures   []geometry.Signature
	firsts, next []uint32
}

// group gives each vertex the number of the first that equals it in some streams.
func (w *Worker) group(streams ...vertexfmt.Array) []uint32 {
	firsts := raw.Resize(w.compressor.firsts, streams[0].Count)
	for v := range firsts {
		firsts[v] = uint32(v)
	}
	w.kernels.Weld(firsts, streams)
	w.compressor.firsts = firsts
	return firsts
}

// weldNear welds the vertices that are equal in w.streams and have nearly equal
// directions. Exporters split many over differences that quantization removes.
func (w *Worker) weldNear(g *scene.Geometry, slack float32) {
	const maxTries = 16 // the tip of a cone may have thousands of normals
	normals, tangents := g.Attributes.Floats(attrib.Normal), g.Attributes.Floats(attrib.Tangent)
	near := func(values []float32, width, u, v uint32) bool {
		for k := uint32(0); k < width && values != nil; k++ {
			if difference := values[u*width+k] - values[v*width+k]; !(difference*difference <= slack*slack) {
				return false
			}
		}
		return true
	}
	// next links the vertices of a group that stay, and is zero at the last.
	remap, next := w.group(w.streams...), raw.Resize(w.compressor.next, g.VertexCount())
	clear(next)
	for i, u := range remap {
		v := uint32(i)
		for tries := 0; u != v && (!near(normals, 3, u, v) || !near(tangents, 4, u, v)); tries++ {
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
	w.compressor.next = next
}

// sequence orders w.indices for a delta coder, at no cost to the vertex cache.
func (w *Worker) sequence(g *scene.Geometry) {
	c, positions := &w.compressor, g.Attributes.Get(attrib.Position)
	c.signatures = raw.Resize(c.signatures, positions.Count)
	clear(c.signatures)
	xyz := positions.Floats()
	c.sign(0, xyz, 3, 1<<12/new(aabb.Of(xyz)).Extent())
	c.sign(3, g.Attributes.Floats(attrib.Normal), 3, 1<<6)
	c.sign(6, g.Attributes.Floats(attrib.TexCoord0), 2, 1<<11)
	c.sequencer.Order(w.indices, c.signatures, w.group(positions.Array))
}

// sign fills some bytes of the signatures with a hash of the components, in steps of 1/scale.
func (c *compressor) sign(first int, values []float32, width int, scale float64) {
	for v := range len(values) / width {
		for k, value := range values[v*width:][:width] {
			// Adding 1.5 × 2⁵² leaves the nearest integer in the low bits.
			steps := uint32(math.Float64bits(float64(float64(value)*scale) + 3<<51))
			c.signatures[v] |= geometry.Signature(steps*0x9e3779b1>>24) << (8 * (first + k) & 63)
		}
	}
}

// ForMirror returns prepared triangles g with their vertices numbered by first
// use once every triangle has been reversed, as [geometry.OffsetIndices] does.
// In any other order, each index costs meshopt a byte or two.
func (w *Worker) ForMirror(g *scene.Geometry) *scene.Geometry {
	reverse := func() {
		for t := range slices.Chunk(w.indices, 3) {
			t[1], t[2] = t[2], t[1]
		}
	}
	w.indices = g.AppendList(w.indices[:0])
	reverse()
	w.order = w.kernels.Renumber(w.order[:0], w.indices, g.VertexCount())
	reverse()
	out := gather(g, w.order)
	out.Indices = w.takeIndices()
	return out
}
