package batching

import (
	"context"
	"math"
	"slices"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/scenebatch/scenebatch/aabb"
	"github.com/scenebatch/scenebatch/internal/arrays"
	"github.com/scenebatch/scenebatch/internal/cluster"
	"github.com/scenebatch/scenebatch/internal/geometry"
	"github.com/scenebatch/scenebatch/internal/gltfext"
	"github.com/scenebatch/scenebatch/internal/meshdata"
	"github.com/scenebatch/scenebatch/internal/meshprep"
	"github.com/scenebatch/scenebatch/internal/parallel"
	"github.com/scenebatch/scenebatch/internal/raw"
	"github.com/scenebatch/scenebatch/scene"
)

// shard is what the planner moves about: a whole object, or some elements of a
// large one. Shards that end up in one batch are joined again, so a mesh is cut
// only where that pays or a limit demands it.
type shard struct {
	cluster.Item
	object   *object
	elements []uint32 // nil for the whole object
}

func itemsOf(shards []shard) []cluster.Item {
	items := make([]cluster.Item, len(shards))
	for i := range shards {
		items[i] = shards[i].Item
	}
	return items
}

// cutter holds the memory that one goroutine reuses from class to class.
type cutter struct {
	overlays          overlays
	divider           geometry.Divider
	worker            meshprep.Worker
	options           meshprep.Options
	points            [][3]float32
	indices, elements []uint32
	lists             map[*scene.Geometry][]uint32 // the indices of the class's shattered meshes
	stacks            map[*scene.Geometry][]uint32 // their triangles that overlap in one plane
	facets            geometry.Facets
}

// Shards are about a quarter as wide as the batches that their class will have,
// no finer than views of the whole level can tell apart, and not many more than the planner can use.
const (
	shardsPerBatch = 4
	shardsPerLevel = 32
	shardsPerClass = 8192
)

// shardWidth returns how finely the large objects of c are shattered. It is infinite where cutting cannot pay.
func (b *batcher) shardWidth(c *class, model *cluster.Model) float64 {
	all := cluster.Item{Box: aabb.Empty()}
	for _, o := range c.objects {
		all.Add(new(o.item()))
	}
	if b.Culling == CullRange || b.keepsOrder(c) || !model.WorthSplitting(all.Triangles) {
		return math.Inf(1)
	}
	span := b.extent.Span()
	if c.toWorld != nil {
		span /= math.Cbrt(math.Abs(c.toWorld.Mat3().Det()))
	}
	width := max(all.Box.Extent()/(shardsPerBatch*math.Sqrt(all.Triangles/model.DrawCost)), span/shardsPerLevel)
	for width > 0 && shardsAt(width, c.objects) > shardsPerClass {
		width *= 1.5 // objects lie in a heap, as in a kit with all its pieces at the origin
	}
	return width
}

func (o *object) staysWholeAt(width float64) bool {
	return o.box.Extent() <= 2*width || o.geometry.Elements() == 1
}

// shardsAt guesses how many shards a width gives, taking objects for surfaces.
func shardsAt(width float64, objects []*object) (shards float64) {
	for _, o := range objects {
		if !o.staysWholeAt(width) {
			across := o.box.Extent() / width
			shards += min(across*across, float64(o.geometry.Elements()))
		}
	}
	return shards
}

// shatter returns the shards of every object of c.
func (cu *cutter) shatter(b *batcher, c *class, model *cluster.Model) []shard {
	cu.lists, cu.stacks = nil, nil
	cu.options = b.Prepare
	cell := b.shardWidth(c, model)
	shards := make([]shard, 0, len(c.objects))
	for _, o := range c.objects {
		if whole := o.item(); model.Allows(&whole) && o.staysWholeAt(cell) {
			shards = append(shards, shard{Item: whole, object: o})
		} else {
			shards = cu.appendShards(shards, o, cell, model)
		}
	}
	return shards
}

func (cu *cutter) appendShards(shards []shard, o *object, cell float64, model *cluster.Model) []shard {
	// Points are relative to the object's centre, where float32 is precise enough.
	centre := o.box.Centre()
	matrix := mgl64.Translate3D(centre.Mul(-1).Elem()).Mul4(*o.matrix)
	lattice := geometry.NewLattice(o.box.Extent(), 0, mgl64.Vec3{})
	cu.points = raw.Resize(cu.points, o.geometry.VertexCount())
	geometry.TransformPoints(cu.points, raw.Cast[[3]float32](o.geometry.Positions()), &matrix, &lattice)

	item := func(part *geometry.Part) cluster.Item {
		margin := mgl64.Vec3{1, 1, 1}.Mul(o.box.Extent() * 0x1p-23)
		box := aabb.Box{Min: part.Box.Min.Add(centre).Sub(margin), Max: part.Box.Max.Add(centre).Add(margin)}
		return cluster.Item{Box: box, Triangles: float64(len(part.Elements)), Vertices: part.Vertices}
	}
	fits := func(part *geometry.Part) bool { return model.Allows(new(item(part))) }
	parts := cu.divider.Divide(cu.list(o.geometry), o.geometry.Corners(), cu.points, cu.stacksOf(o.geometry), cell, fits)
	for i := range parts {
		shards = append(shards, shard{item(&parts[i]), o, parts[i].Elements})
	}
	return shards
}

func (cu *cutter) list(g *scene.Geometry) []uint32 {
	if cu.lists == nil {
		cu.lists = map[*scene.Geometry][]uint32{}
	}
	if cu.lists[g] == nil {
		cu.lists[g] = meshdata.List(g)
	}
	return cu.lists[g]
}

// stacksOf finds the triangles that a cut must not part, since they lie on each other.
func (cu *cutter) stacksOf(g *scene.Geometry) []uint32 {
	if _, known := cu.stacks[g]; !known && g.Corners() == 3 {
		if cu.stacks == nil {
			cu.stacks = map[*scene.Geometry][]uint32{}
		}
		cu.facets.Set(cu.list(g), pointsOf(g))
		cu.stacks[g] = cu.facets.Stacks()
	}
	return cu.stacks[g]
}

// batchesOf makes a batch of each group. Carving up a huge mesh is worth all cores.
func (cu *cutter) batchesOf(groups []cluster.Group, shards []shard, model *cluster.Model, keepOrder bool) []batch {
	const manyIndices = 1 << 20
	batches, indices := make([]batch, len(groups)), 0
	fill := func(carver *cutter, i int) error {
		carver.lists, carver.options = cu.lists, cu.options
		batches[i] = batch{pieces: carver.rejoin(shards, groups[i].Members, keepOrder), box: groups[i].Box, cost: model.Cost(&groups[i])}
		return nil
	}
	for _, list := range cu.lists {
		indices += len(list)
	}
	if indices >= manyIndices {
		_ = parallel.ForWith(context.Background(), len(groups), fill) // nothing fails
		return batches
	}
	for i := range groups {
		_ = fill(cu, i)
	}
	return batches
}

// rejoin returns one piece for each object that has shards among members.
func (cu *cutter) rejoin(shards []shard, members []int32, keepOrder bool) []piece {
	slices.Sort(members) // an object's shards are neighbours
	pieces := make([]piece, 0, len(members))
	for len(members) > 0 {
		o, count, sum := shards[members[0]].object, 0, cluster.Item{Box: aabb.Empty()}
		for ; count < len(members) && shards[members[count]].object == o; count++ {
			sum.Add(&shards[members[count]].Item)
		}
		p := piece{o, o.geometry, sum.Box}
		if int(sum.Triangles) < o.geometry.Elements() {
			cu.elements = cu.elements[:0]
			for _, i := range members[:count] {
				cu.elements = append(cu.elements, shards[i].elements...)
			}
			p.geometry = cu.part(o.geometry, cu.elements, keepOrder)
		}
		pieces, members = append(pieces, p), members[count:]
	}
	return pieces
}

// part returns some elements of g as geometry of their own, in their old order to begin with.
func (cu *cutter) part(g *scene.Geometry, elements []uint32, keepOrder bool) *scene.Geometry {
	slices.Sort(elements)
	list, corners := cu.list(g), g.Corners()
	cu.indices = cu.indices[:0]
	for _, element := range elements {
		cu.indices = append(cu.indices, list[int(element)*corners:][:corners]...)
	}
	// So large a part has little border, and so keeps the whole's good order.
	const large = 8192
	return cu.worker.Part(g, cu.indices, keepOrder || len(elements) > large, cu.options)
}

// narrow returns p as primitives that 16-bit indices can draw, in its own order.
func (cu *cutter) narrow(p scene.Primitive) []scene.Primitive {
	if p.VertexCount() <= arrays.MaxVertices16 || p.Elements() == 0 || p.Recipe != nil || gltfext.FixedOrder(&p) {
		return []scene.Primitive{p}
	}
	fits := func(part *geometry.Part) bool { return part.Vertices <= arrays.MaxVertices16 }
	var primitives []scene.Primitive
	list, stacks := cu.list(p.Geometry), cu.stacksOf(p.Geometry)
	for _, part := range cu.divider.Divide(list, p.Corners(), pointsOf(p.Geometry), stacks, math.Inf(1), fits) {
		narrow := p
		narrow.Geometry = cu.part(p.Geometry, part.Elements, true)
		primitives = append(primitives, narrow)
	}
	return primitives
}
