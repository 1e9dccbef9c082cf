package batching

import (
	"fmt"

	"github.com/scenebatch/scenebatch/internal/gltfext"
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
	heavy := c.extract(func(o *object) bool {
		return float64(o.geometry.Elements()) >= b.Cost() && b.placements[o.geometry] >= manyPlacements && b.canShare(o)
	})
	for _, family := range b.families(heavy) {
		g := family[0].geometry
		b.share(c, family, Shared, fmt.Sprintf("one of %d placements of a mesh whose %d %s pay for a draw of their own", b.placements[g], g.Elements(), elementsOf(g)))
	}
}

// canShare reports whether the user's limits let o stay on its node. A mesh that
// is too large only for 16-bit indices can: it is split once for all its placements.
func (b *batcher) canShare(o *object) bool {
	switch {
	case b.MaxVertices > 0 && o.geometry.VertexCount() > b.MaxVertices:
		return false
	case b.MaxExtent > 0 && o.world.Extent() > b.MaxExtent:
		return false
	}
	return !b.tooLargeForIndices(o.geometry) || !gltfext.FixedOrder(o.primitive)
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
		k := key{o.geometry, b.materials.plainFor(o.primitive)}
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
	draws, rest := b.instance(c, family)
	c.instanced = append(c.instanced, draws...)
	for _, o := range rest {
		o.leave(reason, detail)
	}
}

// spareLoneCopy leaves alone an object that found no company, if its mesh is used elsewhere too.
func (b *batcher) spareLoneCopy(batch *batch) bool {
	p := &batch.pieces[0]
	lone := len(batch.pieces) == 1 && p.geometry == p.object.geometry
	needsBatch := b.Bake || b.Culling == CullRange || b.IDs || batch.inlaid
	needlessCopy := b.placements[p.geometry] > 1 && !needsBatch
	if !lone || !batch.instanced && !needlessCopy {
		return false
	}
	p.leave(Shared, "alone where it stands, so copying its mesh would save no draw")
	return true
}
