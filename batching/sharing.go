package batching

import (
	"fmt"
	"slices"

	"github.com/scenebatch/scenebatch/scene"
)

// manyPlacements is from how many on a heavy mesh stays shared.
const manyPlacements = 8

func (b *batcher) countPlacements() {
	b.placements = map[*scene.Geometry]int{}
	for i := range b.objects {
		b.placements[b.objects[i].geometry]++
	}
}

// shareHeavyMeshes spares the copies of a mesh that pays for a draw of its own.
// Under range culling a copy costs no triangles, and always saves draws.
func (b *batcher) shareHeavyMeshes(c *class) {
	if b.Bake || b.Culling == CullRange {
		return
	}
	var heavy []*object
	c.objects = slices.DeleteFunc(c.objects, func(o *object) bool {
		isHeavy := float64(o.geometry.Triangles()) >= b.Cost() && b.placements[o.geometry] >= manyPlacements && b.canShare(c, o)
		if isHeavy {
			heavy = append(heavy, o)
		}
		return isHeavy
	})
	for _, family := range b.families(heavy) {
		g := family[0].geometry
		b.share(c, family, Shared, fmt.Sprintf("one of %d placements of a mesh whose %d triangles pay for a draw of their own", b.placements[g], g.Triangles()))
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
		number, known := numbers[k]
		if !known {
			number, numbers[k], families = len(families), len(families), append(families, nil)
		}
		families[number] = append(families[number], o)
	}
	return families
}

// share instances a family where that is allowed, and leaves the rest of it alone.
func (b *batcher) share(c *class, family []*object, reason Reason, detail string) {
	sets, rest := b.instanceable(family)
	c.repeats = append(c.repeats, sets...)
	for _, o := range rest {
		o.leave(reason, detail)
	}
}

// spareLoneCopy leaves alone an object that found no company, if its mesh is used elsewhere too.
func (b *batcher) spareLoneCopy(batch *batch) bool {
	p := &batch.pieces[0]
	lone := len(batch.pieces) == 1 && p.geometry == p.object.geometry
	if !lone || b.Bake || !batch.instanced && (b.placements[p.geometry] == 1 || b.Culling == CullRange || b.IDs) {
		return false
	}
	p.leave(Shared, "alone where it stands, so copying its mesh would save no draw")
	return true
}
