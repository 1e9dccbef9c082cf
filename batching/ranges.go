package batching

import (
	"github.com/go-gl/mathgl/mgl64"

	"github.com/scenebatch/scenebatch/aabb"
	"github.com/scenebatch/scenebatch/hilbert"
	"github.com/scenebatch/scenebatch/internal/cluster"
)

// fillRanges is the cut for engines that cull each object: batches are filled
// to their limits along a path on which neighbours are seen together.
func (cu *cutter) fillRanges(b *batcher, c *class, shards []shard, model *cluster.Model) []batch {
	bounds, centres := aabb.Empty(), make([]mgl64.Vec3, len(shards))
	for i := range shards {
		centres[i] = shards[i].Box.Centre()
		bounds.AddPoint(centres[i])
	}
	var (
		batches []batch
		sum     cluster.Item
	)
	for _, i := range hilbert.Through(bounds).Order(centres) {
		if sum.Add(&shards[i].Item); len(batches) == 0 || !model.Allows(&sum) {
			batches, sum = append(batches, batch{}), shards[i].Item
		}
		open := &batches[len(batches)-1]
		open.pieces, open.box = append(open.pieces, cu.rejoin(shards, []int32{int32(i)}, b.keepsOrder(c))...), sum.Box
	}
	return batches
}
