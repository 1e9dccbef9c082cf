package plan

import (
	"cmp"
	"math"
	"slices"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/scenebatch/scenebatch/aabb"
	"github.com/scenebatch/scenebatch/batching/internal/classify"
	"github.com/scenebatch/scenebatch/internal/cluster"
	"github.com/scenebatch/scenebatch/internal/frame"
	"github.com/scenebatch/scenebatch/internal/tour"
)

// ranges is the cut for engines that cull each object, and draw each run of
// visible neighbours in one call. A run ends where the edge of a view passes
// between two neighbours, so the objects follow a short path. For what short
// means, see [frame.Frusta.VisibilityGradient].
func (cu *cutter) ranges() []Batch {
	if len(cu.copied) == 0 {
		return nil
	}
	chunks, gradient := cu.chunks(math.Inf(1)), cu.planner.gradient()
	bounds, points := make([]frame.Bounds, len(chunks)), make([]tour.Point, len(chunks))
	for i := range chunks {
		bounds[i] = frame.BoundsOf(&chunks[i].Box, cu.ToWorld)
		points[i] = tourPoint(&bounds[i].Box, gradient)
	}
	path := tour.Through(points)
	pieces := make([]classify.Piece, len(path))
	for k := range path {
		pieces[k] = cu.join(chunks, path[k:k+1])[0]
	}
	order := lowerFirst(cu.coplanar.Below(pieces))
	path, pieces = permuted(path, order), permuted(pieces, order)
	items, seen := make([]cluster.Item, len(path)), make([]frame.Bounds, len(path))
	for k, i := range path {
		items[k], seen[k] = chunks[i].Item, bounds[i]
	}
	starts := []int{0}
	if earliest := earliestStarts(items, &cu.model); earliest[len(path)-1] > 0 {
		starts = cheapestStarts(earliest, cu.planner.frusta.SeenWithPrevious(seen))
	}
	batches := make([]Batch, len(starts))
	for i, start := range slices.Backward(starts) {
		batches[i] = Batch{Class: cu.Class, Pieces: slices.Clip(pieces[start:]), Box: sumOf(pieces[start:]...).Box}
		pieces = pieces[:start]
	}
	return batches
}

// tourPoint places a box so that the distance to another's point follows the
// chance that a view sees just one of them. Size is the fourth dimension, since
// a large object is also seen where a small one in its place is not.
func tourPoint(box *aabb.Box, gradient mgl64.Vec3) tour.Point {
	// A plane separates two boxes by the larger of their offset and their difference in
	// reach. With this weight, a Euclidean distance is close to that on average.
	const reachWeight = 0.7
	centre := box.Centre()
	reach := reachWeight * box.Size().Dot(gradient) / 2
	return tour.Point{centre[0] * gradient[0], centre[1] * gradient[1], centre[2] * gradient[2], reach}
}

// earliestStarts returns for each item where the longest batch that ends with it starts.
func earliestStarts(items []cluster.Item, model *cluster.Model) []int {
	// Nothing can be taken out of a box, so the window is summed in two parts:
	// from each item up to a pivot, and from the pivot on.
	nothing := cluster.Nothing()
	starts, upToPivot := make([]int, len(items)), slices.Repeat([]cluster.Item{nothing}, len(items))
	start, pivot, fromPivot := 0, 0, nothing
	for last := range items {
		fromPivot.Add(&items[last])
		for ; start < last; start++ {
			sum := upToPivot[start]
			sum.Add(&fromPivot)
			if model.Allows(&sum) {
				break
			}
			if start == pivot {
				pivot = last + 1
				sum, fromPivot = nothing, nothing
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
	type cost struct{ batches, broken, start int } // of all before a start, and of starting there
	var (
		chosen  = make([]int, len(earliest)) // the start of a batch that ends with each item
		options []cost                       // the starts within reach that no later one beats, cheapest first
		before  cost
	)
	for last := range earliest {
		here := cost{before.batches + 1, before.broken + broken[last], last}
		for n := len(options); n > 0; n-- {
			if rival := options[n-1]; cmp.Or(rival.batches-here.batches, rival.broken-here.broken) < 0 {
				break
			}
			options = options[:n-1]
		}
		options = append(options, here)
		for options[0].start < earliest[last] {
			options = options[1:]
		}
		before = options[0]
		chosen[last] = before.start
	}
	var starts []int
	for end := len(chosen); end > 0; end = chosen[end-1] {
		starts = append(starts, chosen[end-1])
	}
	slices.Reverse(starts)
	return starts
}
