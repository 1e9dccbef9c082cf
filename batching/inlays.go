package batching

import (
	"cmp"
	"slices"

	"github.com/scenebatch/scenebatch/aabb"
	"github.com/scenebatch/scenebatch/internal/cluster"
	"github.com/scenebatch/scenebatch/internal/geometry"
)

// settler keeps the order of overlays that the cut has put into different batches.
type settler struct {
	*overlays
	batches []batch
	model   *cluster.Model
	mayMove bool
	budget  int        // of box tests, lest a heap of objects take quadratic time
	boxes   []aabb.Box // of the batches as they were cut
	tree    *geometry.BoxTree
	totals  map[int]*cluster.Item // of the batches that were asked for room
	moved   map[seat]int          // the batch that a piece has gone to
	below   [][]int               // for each batch, those that it must follow
	known   map[[2]seat]bool      // whether one piece lies on another
	pending []seat                // in source order
}

// What the search may cost for each piece, and what comparing two meshes counts for, in box tests.
const (
	testsPerPiece = 4096
	testsPerPair  = 128
)

// seat is where the cut has put a piece.
type seat struct{ batch, piece int }

// settleInlays moves each piece that lies on a larger one into the last batch
// that holds anything below it, since engines draw batches in any order. Where
// a piece cannot move, the batches are at least stored in the right order.
func (v *overlays) settleInlays(batches []batch, model *cluster.Model, mayMove bool) []batch {
	if len(batches) < 2 {
		return batches
	}
	s := &settler{
		overlays: v, batches: batches, model: model, mayMove: mayMove, boxes: make([]aabb.Box, len(batches)),
		totals: map[int]*cluster.Item{}, moved: map[seat]int{}, known: map[[2]seat]bool{},
		below: make([][]int, len(batches)),
	}
	for i := range batches {
		s.boxes[i] = loosened(&batches[i].box)
		s.budget += testsPerPiece * len(batches[i].pieces)
	}
	s.tree = geometry.NewBoxTree(s.boxes)
	s.findStrays()
	for len(s.pending) > 0 && s.budget > 0 {
		next := s.pending[0]
		s.pending = s.pending[1:]
		s.settle(next)
	}
	s.move()
	return slices.DeleteFunc(permuted(batches, lowerFirst(s.below)), func(b batch) bool { return len(b.pieces) == 0 })
}

func (s *settler) at(seat seat) *piece { return &s.batches[seat.batch].pieces[seat.piece] }

func (s *settler) batchOf(seat seat) int {
	if to, found := s.moved[seat]; found {
		return to
	}
	return seat.batch
}

func (s *settler) compare(x, y seat) int {
	return cmp.Or(cmp.Compare(s.at(x).rank, s.at(y).rank), cmp.Compare(x.batch, y.batch))
}

// rests reports whether one piece is an inlay on another. Detailed solids of like size that
// stand in each other are not tried: they are many, and they were draws of their own before.
func (s *settler) rests(upper, lower seat) bool {
	p, q := s.at(upper), s.at(lower)
	if p.rank <= q.rank || isDetailedSolid(p) && 2*p.object.box.Extent() > q.object.box.Extent() {
		return false
	}
	answer, asked := s.known[[2]seat{upper, lower}]
	if !asked {
		s.budget -= testsPerPair
		answer = s.liesOn(p, q)
		s.known[[2]seat{upper, lower}] = answer
	}
	return answer
}

func isDetailedSolid(p *piece) bool {
	const simple = 32 // triangles
	size := p.box.Size()
	return p.geometry.Elements() > simple && min(size[0], size[1], size[2]) > p.box.Extent()/100
}

// touching appends the pieces of a batch that touch a box.
func (s *settler) touching(seats []seat, batch int, box *aabb.Box) []seat {
	pieces := s.batches[batch].pieces
	s.budget -= len(pieces)
	for k := range pieces {
		if pieces[k].box.Intersects(box) {
			seats = append(seats, seat{batch, k})
		}
	}
	return seats
}

// findStrays lists the pieces that lie on one in another batch. Only those where two batches meet can.
func (s *settler) findStrays() {
	var ours, theirs []seat
	for i := range s.batches {
		s.tree.Touching(&s.boxes[i], func(k int) bool {
			if k >= i {
				return s.budget > 0
			}
			ours, theirs = s.touching(ours[:0], i, &s.boxes[k]), s.touching(theirs[:0], k, &s.boxes[i])
			for _, x := range ours {
				s.budget -= len(theirs)
				if s.budget <= 0 {
					return false
				}
				box := loosened(&s.at(x).box)
				for _, y := range theirs {
					switch {
					case !s.at(y).box.Intersects(&box):
					case s.rests(x, y):
						s.pending = append(s.pending, x)
					case s.rests(y, x):
						s.pending = append(s.pending, y)
					}
				}
			}
			return s.budget > 0
		})
	}
	slices.SortFunc(s.pending, s.compare)
	s.pending = slices.Compact(s.pending)
}

// settle finds the batch of a piece, once all the earlier ones have theirs.
func (s *settler) settle(upper seat) {
	p := s.at(upper)
	box := loosened(&p.box)
	var near []seat
	s.tree.Touching(&box, func(batch int) bool {
		near = s.touching(near, batch, &box)
		return true
	})
	var lower []int
	inlaid := false
	for _, other := range near {
		if s.rests(upper, other) {
			lower = append(lower, s.batchOf(other))
			inlaid = inlaid || p.object.box.Extent() < inlayShare*s.at(other).object.box.Extent()
		}
	}
	if len(lower) == 0 {
		return
	}
	if last := slices.Max(lower); inlaid && last != upper.batch && s.admits(last, upper) {
		s.moved[upper] = last
		for _, other := range near {
			if at, found := slices.BinarySearchFunc(s.pending, other, s.compare); !found && s.rests(other, upper) {
				s.pending = slices.Insert(s.pending, at, other)
			}
		}
	}
	batch := s.batchOf(upper)
	s.batches[batch].inlaid = true
	s.below[batch] = append(s.below[batch], lower...)
}

// inlayShare is how much smaller a piece must be to follow another. Equals, such as
// walls that overlap at their ends, would pull a whole row into one batch.
const inlayShare = 0.9

// admits reports whether a batch has room for a piece, and if so counts it in.
func (s *settler) admits(batch int, seat seat) bool {
	if !s.mayMove || s.batches[batch].instanced || s.batches[seat.batch].instanced {
		return false
	}
	if s.totals[batch] == nil {
		s.totals[batch] = new(totalOf(s.batches[batch].pieces...))
	}
	total := totalOf(*s.at(seat))
	total.Add(s.totals[batch])
	if !s.model.Allows(&total) {
		return false
	}
	*s.totals[batch] = total
	return true
}

func totalOf(pieces ...piece) cluster.Item {
	total := cluster.Item{Box: aabb.Empty()}
	for _, p := range pieces {
		total.Add(&cluster.Item{Box: p.box, Triangles: float64(p.geometry.Elements()), Vertices: p.geometry.VertexCount()})
	}
	return total
}

// move gives the batches that lose or gain pieces their new contents.
func (s *settler) move() {
	if len(s.moved) == 0 {
		return
	}
	contents := make([][]piece, len(s.batches))
	changed := make([]bool, len(s.batches))
	for from, to := range s.moved {
		changed[from.batch], changed[to] = true, true
	}
	for i := range s.batches {
		for k := 0; changed[i] && k < len(s.batches[i].pieces); k++ {
			to := s.batchOf(seat{i, k})
			contents[to] = append(contents[to], s.batches[i].pieces[k])
		}
	}
	for i, pieces := range contents {
		if changed[i] {
			slices.SortStableFunc(pieces, bySourceOrder)
			s.batches[i].pieces, s.batches[i].box = pieces, totalOf(pieces...).Box
		}
	}
}
