package batching

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/scenebatch/scenebatch/hilbert"
	"github.com/scenebatch/scenebatch/internal/cluster"
	"github.com/scenebatch/scenebatch/scene"
)

// What a placement and a draw take in a file, roughly, when they are not copies.
const (
	bytesPerNode     = 150
	bytesPerInstance = 40
	bytesPerDraw     = 550
)

// manyPlacements is from how many on a heavy mesh stays shared.
const manyPlacements = 8

// family is the placements of one mesh within one class. Merging copies the mesh for each.
type family struct {
	class   *class
	objects []*object
	bytes   int64   // that copying adds
	saving  float64 // in frame cost, by copying
}

// economize decides which objects are copied into batches, and which go on
// sharing their mesh, as instances or as the nodes that they are.
func (b *batcher) economize(ctx context.Context) error {
	if b.Bake {
		return nil
	}
	placements := b.countPlacements()
	if b.Culling != CullRange {
		for _, c := range b.classes {
			b.shareHeavyMeshes(c, placements)
		}
	}
	if b.CopyBudget == nil && !b.Instancing {
		return nil
	}
	families, mergedCost, err := b.weighFamilies(ctx, placements)
	if err != nil {
		return err
	}
	b.spend(families, mergedCost)
	return nil
}

func (b *batcher) countPlacements() map[*scene.Geometry]int {
	placements := map[*scene.Geometry]int{}
	for i := range b.objects {
		placements[b.objects[i].geometry]++
	}
	return placements
}

// shareHeavyMeshes spares the copies of a mesh that pays for a draw of its own.
func (b *batcher) shareHeavyMeshes(c *class, placements map[*scene.Geometry]int) {
	var heavy []*object
	c.objects = slices.DeleteFunc(c.objects, func(o *object) bool {
		isHeavy := float64(o.geometry.Triangles()) >= b.Cost() && placements[o.geometry] >= manyPlacements && b.canShare(c, o)
		if isHeavy {
			heavy = append(heavy, o)
		}
		return isHeavy
	})
	for _, objects := range b.families(heavy) {
		o := objects[0]
		b.share(c, objects, Shared, fmt.Sprintf("one of %d placements of a mesh whose %d triangles pay for a draw of their own", placements[o.geometry], o.geometry.Triangles()))
	}
}

// canShare reports whether the user's limits let o be drawn as it is.
func (b *batcher) canShare(c *class, o *object) bool {
	return o.geometry.VertexCount() <= b.vertexLimit(c.Large) && (b.MaxExtent == 0 || o.world.Extent() <= b.MaxExtent)
}

// families groups objects by mesh and material, in order of first appearance.
func (b *batcher) families(objects []*object) [][]*object {
	type key struct {
		geometry *scene.Geometry
		material int
	}
	var families [][]*object
	numbers := map[key]int{}
	for _, o := range objects {
		k := key{o.geometry, standIn(b.materials.untinted, o.primitive.Material)}
		if _, known := numbers[k]; !known {
			numbers[k], families = len(families), append(families, nil)
		}
		families[numbers[k]] = append(families[numbers[k]], o)
	}
	return families
}

// share instances the objects where that is allowed, and leaves the rest alone.
func (b *batcher) share(c *class, objects []*object, reason Reason, detail string) {
	sets, rest := b.instanceable(objects)
	c.repeats = append(c.repeats, sets...)
	for _, o := range rest {
		o.leave(reason, detail)
	}
}

// weighFamilies finds what copying each family would add and save, against a sketch in which all are copied.
func (b *batcher) weighFamilies(ctx context.Context, placements map[*scene.Geometry]int) (families []family, mergedCost float64, err error) {
	merged := make([]float64, len(b.objects)) // each object's share of its batch's cost
	var (
		mu      sync.Mutex
		byClass = map[*class][]family{}
	)
	err = b.eachClass(ctx, func(_ *cutter, c *class) {
		model := b.model(c)
		for _, group := range cluster.Sketch(wholeItems(c.objects), model) {
			for _, i := range group.Members {
				o := c.objects[i]
				merged[o.index] = model.Cost(&group) * o.item().Triangles / group.Triangles
			}
		}
		var found []family
		for _, objects := range b.families(c.objects) {
			if placements[objects[0].geometry] > 1 && b.canShare(c, objects[0]) {
				found = append(found, b.weigh(c, objects, merged))
			}
		}
		mu.Lock()
		defer mu.Unlock()
		byClass[c] = found
	})
	for _, c := range b.classes {
		families = append(families, byClass[c]...)
	}
	for _, share := range merged {
		mergedCost += share
	}
	return families, mergedCost, err
}

func (b *batcher) weigh(c *class, objects []*object, merged []float64) family {
	f := family{class: c, objects: objects}
	for _, o := range objects {
		f.bytes += int64(o.geometry.Size())
		f.saving -= merged[o.index]
	}
	model := b.instancingModel(c)
	sets, rest := b.instanceable(objects)
	for _, set := range sets {
		for _, group := range cluster.Sketch(wholeItems(set), model) {
			f.bytes -= int64(bytesPerDraw + bytesPerInstance*len(group.Members))
			f.saving += model.Cost(&group)
		}
	}
	for _, o := range rest {
		f.bytes -= bytesPerNode
		f.saving += model.Chance(o.box) * (model.DrawCost + o.item().Triangles)
	}
	return f
}

func wholeItems(objects []*object) []cluster.Item {
	items := make([]cluster.Item, len(objects))
	for i, o := range objects {
		items[i] = o.item()
	}
	return items
}

// spend copies the families that save most per byte, for as long as the budget lasts.
func (b *batcher) spend(families []family, mergedCost float64) {
	worth := func(f family) float64 { return f.saving / float64(max(f.bytes, 1)) }
	slices.SortStableFunc(families, func(x, y family) int { return cmp.Compare(worth(y), worth(x)) })
	budget, price := int64(math.MaxInt64), math.Inf(-1)
	if b.CopyBudget != nil {
		budget = *b.CopyBudget
	} else {
		// With no budget, a copy must save a larger share of the frame than it is of all copies.
		var total int64
		for _, f := range families {
			total += max(f.bytes, 0)
		}
		price = mergedCost / float64(total+1)
	}
	spared := make([]bool, len(b.objects))
	for _, f := range families {
		copied, bytes := len(f.objects), max(f.bytes, 0)
		reason, detail := SizeLimit, "shared, since copying its mesh would pass the size limit"
		if left := budget - b.plan.CopiedBytes; bytes > 0 && (worth(f) < price || b.Instancing && f.saving <= 0) {
			copied, reason, detail = 0, Shared, "shared, since copying its mesh would save too little"
		} else if bytes > left {
			copied = b.affordable(&f, left)
		}
		b.plan.CopiedBytes += bytes * int64(copied) / int64(len(f.objects))
		for _, o := range f.objects[copied:] {
			spared[o.index] = true
		}
		b.share(f.class, f.objects[copied:], reason, detail)
	}
	for _, c := range b.classes {
		c.objects = slices.DeleteFunc(c.objects, func(o *object) bool { return spared[o.index] })
	}
}

// affordable returns how many objects of a family some bytes can copy, and puts
// neighbours first. Part of an instanced family saves no draw, so none of that is copied.
func (b *batcher) affordable(f *family, bytes int64) int {
	count := int(bytes * int64(len(f.objects)) / f.bytes)
	if b.Instancing || count < 2 {
		return 0
	}
	f.objects = alongCurve(hilbert.Through(b.survey.Bounds), f.objects, func(o **object) mgl64.Vec3 { return (*o).world.Centre() })
	return count
}

// spareLoneCopy leaves alone an object that found no company, if its mesh is used elsewhere too.
func (b *batcher) spareLoneCopy(batch *batch, placements map[*scene.Geometry]int) bool {
	p := &batch.pieces[0]
	lone := len(batch.pieces) == 1 && p.geometry == p.object.geometry
	if !lone || b.Bake || !batch.instanced && (placements[p.geometry] == 1 || b.Culling == CullRange || b.IDs) {
		return false
	}
	p.leave(Shared, "alone where it stands, so copying its mesh would save no draw")
	return true
}
