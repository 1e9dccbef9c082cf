package batching

import (
	"slices"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/scenebatch/scenebatch/aabb"
	"github.com/scenebatch/scenebatch/internal/cluster"
	"github.com/scenebatch/scenebatch/internal/frame"
	"github.com/scenebatch/scenebatch/internal/tour"
)

// fillRanges is the cut for engines that cull each object, and draw each run of
// visible neighbours in one call. A run ends where the edge of a view passes
// between two neighbours, so the objects follow a short path. Rates says what
// short means: see [frame.Frusta.VisibilityGradient].
func (cu *cutter) fillRanges(b *batcher, c *class, shards []shard, model *cluster.Model, rates mgl64.Vec3) []batch {
	bounds, points := make([]frame.Bounds, len(shards)), make([]tour.Point, len(shards))
	for i := range shards {
		bounds[i] = frame.BoundsOf(&shards[i].Box, c.toWorld)
		points[i] = partingPoint(&bounds[i].Box, rates)
	}
	path := tour.Through(points)
	pieces := make([]piece, len(path))
	for k := range path {
		pieces[k] = cu.rejoin(shards, path[k:k+1], b.keepsOrder(c))[0]
	}
	order := lowerFirst(cu.overlays.below(pieces))
	path, pieces = permuted(path, order), permuted(pieces, order)
	items, seen := make([]cluster.Item, len(path)), make([]frame.Bounds, len(path))
	for k, i := range path {
		items[k], seen[k] = shards[i].Item, bounds[i]
	}
	starts := []int{0}
	if earliest := earliestStarts(items, model); len(path) > 0 && earliest[len(path)-1] > 0 {
		starts = cheapestStarts(earliest, b.frusta.SeenWithPrevious(seen))
	}
	var batches []batch
	for k := range path {
		if len(starts) > 0 && k == starts[0] {
			batches, starts = append(batches, batch{box: aabb.Empty()}), starts[1:]
		}
		open := &batches[len(batches)-1]
		open.pieces = append(open.pieces, pieces[k])
		open.box.Add(&items[k].Box)
	}
	return batches
}

// partingPoint places a box so that the distance to another's point follows the
// chance that a view sees just one of them. Size is the fourth dimension, since
// a large object is also seen where a small one in its place is not.
func partingPoint(box *aabb.Box, rates mgl64.Vec3) tour.Point {
	// A plane parts two boxes by the larger of their offset and their difference in
	// reach. With this weight, a Euclidean distance is close to that on average.
	const reachWeight = 0.7
	centre := box.Centre()
	return tour.Point{centre[0] * rates[0], centre[1] * rates[1], centre[2] * rates[2], reachWeight * box.Size().Dot(rates) / 2}
}

// earliestStarts returns for each item where the longest batch that ends with it starts.
func earliestStarts(items []cluster.Item, model *cluster.Model) []int {
	// Nothing can be taken out of a box, so the window is summed in two parts:
	// from each item up to a pivot, and from the pivot on.
	nothing := cluster.Item{Box: aabb.Empty()}
	starts, upToPivot := make([]int, len(items)), slices.Repeat([]cluster.Item{nothing}, len(items))
	start, pivot, fromPivot := 0, 0, nothing
	for last := range items {
		for fromPivot.Add(&items[last]); start < last; start++ {
			sum := upToPivot[start]
			if sum.Add(&fromPivot); model.Allows(&sum) {
				break
			}
			if start == pivot {
				sum, pivot, fromPivot = nothing, last+1, nothing
				for i := last; i > start; i-- {
					sum.Add(&items[i])
					upToPivot[i] = sum
				}
			}
		}
		starts[last] = start
	}
	return starts
}

// cheapestStarts returns where batches start: as few as the limits allow, and
// among such cuts those that break the fewest runs, given that number for each place.
func cheapestStarts(earliest, broken []int) []int {
	type price struct{ batches, broken, start int } // of all before a start, and of starting there
	var (
		chosen  = make([]int, len(earliest)) // the start of a batch that ends with each item
		options []price                      // the starts within reach that no later one beats, cheapest first
		before  price
	)
	for last := range earliest {
		here := price{before.batches + 1, before.broken + broken[last], last}
		for n := len(options); n > 0; n-- {
			if rival := options[n-1]; rival.batches < here.batches || rival.batches == here.batches && rival.broken < here.broken {
				break
			}
			options = options[:n-1]
		}
		for options = append(options, here); options[0].start < earliest[last]; {
			options = options[1:]
		}
		before, chosen[last] = options[0], options[0].start
	}
	var starts []int
	for end := len(chosen); end > 0; end = chosen[end-1] {
		starts = append(starts, chosen[end-1])
	}
	slices.Reverse(starts)
	return starts
}
