package simplify

import (
	"context"
	"slices"

	"github.com/scenebatch/scenebatch/internal/branchless"
	"github.com/scenebatch/scenebatch/internal/parallel"
	"github.com/scenebatch/scenebatch/internal/raw"
)

// regionSize is how many points fit in a core's cache, with all that belongs to them.
const regionSize = 1 << 11

// region is a run of points. They are in spatial order, so it is a patch of the surface.
type region struct{ first, count uint32 }

func (r region) has(p uint32) bool { return p-r.first < r.count }

func (t *topology) region(i, size int) region {
	return region{uint32(i * size), uint32(min(size, len(t.positions)-i*size))}
}

func (t *topology) regionCount(size int) int { return (len(t.positions) + size - 1) / size }

// maxValence is the most triangles around a point that moves. One with more waits for its neighbours to thin out.
const maxValence = 48

// worker collapses the points of a region. It moves only those whose neighbours all lie in the region, so the
// triangles that it changes are no other worker's.
type worker struct {
	*Simplifier
	region
	worst  float32  // the highest cost that it accepted
	open   []uint32 // the points that may move
	chosen []uint32 // see filter

	// These describe the point in hand.
	sectors    []sector
	vertices   []uint32
	candidates []candidate

	// These describe its collapse onto one candidate.
	kept, lost    []sector // both in the memory of divided
	divided       [maxValence]sector
	targetSectors []sector
}

// reduce works on small regions first, and then on ever larger ones for the points that lay on their edges.
func (s *Simplifier) reduce(ctx context.Context, limit float32) error {
	const growth = 8
	for size := regionSize; s.regionCount(size) > 2; size *= growth {
		worst := make([]float32, s.regionCount(size))
		err := parallel.ForWith(ctx, len(worst), func(w *worker, i int) error {
			worst[i] = w.reduceRegion(ctx, s, s.region(i, size), limit)
			return nil
		})
		s.worst = max(s.worst, slices.Max(worst))
		if err != nil {
			return err
		}
	}
	s.worst = max(s.worst, s.last.reduceRegion(ctx, s, s.region(0, len(s.positions)), limit))
	return ctx.Err()
}

// reduceRegion sweeps the points under a threshold that rises to the limit, and returns the highest cost that it
// accepted. That orders collapses about as well as a priority queue, and reads memory in order.
func (w *worker) reduceRegion(ctx context.Context, s *Simplifier, r region, limit float32) float32 {
	const firstShare, rise = 1.0 / 4096, 2
	w.Simplifier, w.worst = s, 0
	for i := int(r.first / regionSize); i*regionSize < int(r.first+r.count); i++ {
		if s.unprepared[i] != nil { // only now, so that it is still in the cache for the sweeps
			w.region = s.region(i, regionSize)
			w.prepare(s.unprepared[i])
			s.unprepared[i] = nil
		}
	}
	w.region = r
	w.findOpen(limit)
	threshold := max(limit*firstShare, rise*s.reached)
	for ; 0 < threshold && threshold < limit && ctx.Err() == nil; threshold *= rise {
		w.sweep(threshold)
	}
	for busy := true; busy && ctx.Err() == nil; {
		busy = w.sweep(limit)
	}
	return w.worst
}

// findOpen lists the points that may move, and prunes those of parts within a limit.
func (w *worker) findOpen(limit float32) {
	w.open = w.open[:0]
	for p := w.first; w.has(p); p++ {
		switch {
		case len(w.fans[p]) == 0:
		case w.pruneCosts != nil && w.pruneCosts[p] <= limit:
			w.prune(p)
		case w.flags[p]&locked == 0:
			w.open = append(w.open, p)
			if w.flags[p]&waiting != 0 {
				w.flags[p] |= stale
			}
		}
	}
	w.chosen = raw.Resize(w.chosen, len(w.open))
}

// sweep collapses points that cost no more than a threshold, and reports whether there were any.
func (w *worker) sweep(threshold float32) bool {
	// All costs are found before any collapse, so that neighbours of a collapse wait for the next sweep.
	flags, costs := w.flags, w.costs
	for _, p := range w.filter(func(p uint32) bool { return flags[p]&stale != 0 }) {
		w.findTarget(p)
	}
	due := w.filter(func(p uint32) bool { return costs[p] <= threshold })
	for _, p := range due {
		if flags[p]&stale == 0 {
			w.collapse(p, threshold)
		}
	}
	return len(due) > 0
}

// filter returns the open points that pass a test, until it is next called.
func (w *worker) filter(test func(p uint32) bool) []uint32 {
	chosen, count := w.chosen, 0
	for _, p := range w.open {
		chosen[count] = p
		count += branchless.OneIf(test(p))
	}
	return chosen[:count]
}

// gather takes a point in hand, and reports whether it may move. If not, it waits for a change or a larger region.
func (w *worker) gather(p uint32) bool {
	valence := len(w.fans[p])
	free := valence > 0 && valence <= maxValence
	if free {
		w.sectors = w.sectorsOf(w.sectors, w.fans[p])
		first := w.sectors[0].vertex
		w.vertices = append(w.vertices[:0], first)
		for i := range w.sectors {
			s := &w.sectors[i]
			if !w.has(s.next) || !w.has(s.previous) {
				free = false
			}
			if s.vertex != first && !slices.Contains(w.vertices, s.vertex) {
				w.vertices = append(w.vertices, s.vertex)
			}
		}
	}
	if !free {
		w.costs[p] = never
		w.flags[p] = w.flags[p]&^stale | checked | waiting
	}
	return free
}
