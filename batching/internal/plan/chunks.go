package plan

import (
	"math"
	"slices"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/scenebatch/scenebatch/aabb"
	"github.com/scenebatch/scenebatch/batching/internal/classify"
	"github.com/scenebatch/scenebatch/batching/internal/split"
	"github.com/scenebatch/scenebatch/internal/cluster"
	"github.com/scenebatch/scenebatch/internal/geometry"
	"github.com/scenebatch/scenebatch/internal/raw"
	"github.com/scenebatch/scenebatch/scene"
)

// chunk is what the cut moves about: a whole object, or some elements of a large
// one. Chunks that end up in one batch are joined again, so a mesh is split only
// where that pays or a limit demands it.
type chunk struct {
	cluster.Item
	object   *classify.Object
	mesh     *split.Mesh // nil for the whole object
	elements []uint32
}

// Chunks are about a quarter as wide as the batches that their class will have,
// no finer than views of the whole level can tell apart, and not many more than the planner can use.
const (
	chunksPerBatch = 4
	chunksPerLevel = 32
	chunksPerClass = 8192
)

// chunkWidth returns how finely large objects are split. It is infinite where splitting cannot pay.
func (cu *cutter) chunkWidth() float64 {
	all := cluster.Nothing()
	for _, o := range cu.copied {
		all.Add(new(itemOf(o.Whole())))
	}
	if cu.Blended || !cu.model.WorthSplitting(all.Triangles) || cu.alwaysInView(&all.Box) {
		return math.Inf(1)
	}
	span := cu.planner.level.Extent.Span()
	if cu.ToWorld != nil {
		span /= math.Cbrt(math.Abs(cu.ToWorld.Mat3().Det()))
	}
	width := max(all.Box.Extent()/(chunksPerBatch*math.Sqrt(all.Triangles/cu.model.DrawCost)), span/chunksPerLevel)
	for width > 0 && chunksAt(width, cu.copied) > chunksPerClass {
		width *= 1.5 // objects lie in a heap, as in a kit with all its pieces at the origin
	}
	return width
}

// alwaysInView reports whether every view sees all of a box, as those of an orbit do.
func (cu *cutter) alwaysInView(box *aabb.Box) bool {
	ends := [2]mgl64.Vec3{box.Min, box.Max}
	for i := range 8 {
		corner := mgl64.Vec3{ends[i&1][0], ends[i>>1&1][1], ends[i>>2][2]}
		if cu.model.VisibleProbability(aabb.Box{Min: corner, Max: corner}) < 1 {
			return false
		}
	}
	return true
}

func staysWhole(o *classify.Object, width float64) bool {
	return o.Box.Extent() <= 2*width || o.Geometry.Elements() == 1
}

// chunksAt guesses how many chunks a width gives, taking objects for surfaces.
func chunksAt(width float64, objects []*classify.Object) (count float64) {
	for _, o := range objects {
		if !staysWhole(o, width) {
			across := o.Box.Extent() / width
			count += min(across*across, float64(o.Geometry.Elements()))
		}
	}
	return count
}

// chunks splits the objects to copy at a width, and wherever one is too large for a batch.
func (cu *cutter) chunks(width float64) []chunk {
	meshes := map[*scene.Geometry]*split.Mesh{}
	chunks := make([]chunk, 0, len(cu.copied))
	for _, o := range cu.copied {
		whole := itemOf(o.Whole())
		if cu.model.Allows(&whole) && staysWhole(o, width) {
			chunks = append(chunks, chunk{Item: whole, object: o})
			continue
		}
		if meshes[o.Geometry] == nil {
			meshes[o.Geometry] = cu.splitter.Open(o.Geometry)
		}
		chunks = cu.appendChunks(chunks, o, meshes[o.Geometry], width)
	}
	return chunks
}

func (cu *cutter) appendChunks(chunks []chunk, o *classify.Object, mesh *split.Mesh, width float64) []chunk {
	// Points are relative to the object's centre, where float32 is precise enough.
	centre := o.Box.Centre()
	matrix := mgl64.Translate3D(centre.Mul(-1).Elem()).Mul4(*o.Matrix)
	lattice := geometry.NewLattice(o.Box.Extent(), 0, mgl64.Vec3{})
	cu.points = raw.Resize(cu.points, o.Geometry.VertexCount())
	geometry.TransformPoints(cu.points, split.Points(o.Geometry), &matrix, &lattice)

	item := func(part *geometry.Part) cluster.Item {
		margin := mgl64.Vec3{1, 1, 1}.Mul(o.Box.Extent() * 0x1p-23)
		box := aabb.Box{Min: part.Box.Min.Add(centre).Sub(margin), Max: part.Box.Max.Add(centre).Add(margin)}
		return cluster.Item{Box: box, Triangles: float64(len(part.Elements)), Vertices: part.Vertices}
	}
	fits := func(part *geometry.Part) bool { return cu.model.Allows(new(item(part))) }
	for _, part := range cu.splitter.Divide(mesh, cu.points, width, fits) {
		chunks = append(chunks, chunk{item(&part), o, mesh, part.Elements})
	}
	return chunks
}

// join returns one piece for each object that has chunks among members.
func (cu *cutter) join(chunks []chunk, members []int32) []classify.Piece {
	slices.Sort(members) // an object's chunks are neighbours
	pieces := make([]classify.Piece, 0, len(members))
	for len(members) > 0 {
		first := &chunks[members[0]]
		piece := classify.Piece{Object: first.object, Geometry: first.object.Geometry, Box: aabb.Empty()}
		cu.elements = cu.elements[:0]
		for ; len(members) > 0 && chunks[members[0]].object == first.object; members = members[1:] {
			piece.Box.Add(&chunks[members[0]].Box)
			cu.elements = append(cu.elements, chunks[members[0]].elements...)
		}
		if first.mesh != nil && len(cu.elements) < piece.Geometry.Elements() {
			piece.Geometry = cu.splitter.Extract(first.mesh, cu.elements, cu.Blended, cu.planner.Prepare)
		}
		pieces = append(pieces, piece)
	}
	return pieces
}
