package plan

import (
	"cmp"
	"iter"
	"slices"

	"github.com/scenebatch/scenebatch/aabb"
	"github.com/scenebatch/scenebatch/batching/internal/classify"
	"github.com/scenebatch/scenebatch/internal/cluster"
	"github.com/scenebatch/scenebatch/internal/geometry"
)

// decalOrder keeps the order of coplanar pieces that the cut has put into different batches.
type decalOrder struct {
	coplanar classify.Coplanar
	batches  []Batch
	model    *cluster.Model
	mayMove  bool
	budget   int // of neighbours to look at, lest a heap of objects take quadratic time
	pieces   []cutPiece
	tree     *geometry.BoxTree     // of the pieces
	totals   map[int]*cluster.Item // of the batches that were asked for room
	below    [][]int               // for each batch, those that it must follow
	pending  []*cutPiece           // in source order
}

// What the search may cost for each piece, and what comparing two meshes counts for, in neighbours.
const (
	neighboursPerPiece = 512
	neighboursPerPair  = 16
)

type cutPiece struct {
	*classify.Piece
	from, to int // the batch that the cut has put it in, and that it goes to
}

// orderDecals moves each piece that lies on a larger one into the last batch
// that holds anything below it, since engines draw batches in any order. Where
// a piece cannot move, the batches are at least stored in the right order.
func orderDecals(batches []Batch, coplanar classify.Coplanar, model *cluster.Model, mayMove bool) []Batch {
	if len(batches) < 2 {
		return batches
	}
	d := &decalOrder{
		coplanar: coplanar, batches: batches, model: model, mayMove: mayMove,
		totals: map[int]*cluster.Item{}, below: make([][]int, len(batches)),
	}
	d.listPieces()
	d.findSeparated()
	for len(d.pending) > 0 && d.budget > 0 {
		next := d.pending[0]
		d.pending = d.pending[1:]
		d.assign(next)
	}
	d.move()
	batches = permuted(batches, lowerFirst(d.below))
	return slices.DeleteFunc(batches, func(b Batch) bool { return len(b.Pieces) == 0 })
}

func (d *decalOrder) listPieces() {
	count := 0
	for i := range d.batches {
		count += len(d.batches[i].Pieces)
	}
	d.pieces, d.budget = make([]cutPiece, 0, count), neighboursPerPiece*count
	boxes := make([]aabb.Box, 0, count)
	for i := range d.batches {
		for k := range d.batches[i].Pieces {
			piece := &d.batches[i].Pieces[k]
			d.pieces, boxes = append(d.pieces, cutPiece{piece, i, i}), append(boxes, piece.Box)
		}
	}
	d.tree = geometry.NewBoxTree(boxes)
}

func byRank(p, q *cutPiece) int {
	return cmp.Or(cmp.Compare(p.Rank, q.Rank), cmp.Compare(p.from, q.from))
}

// isDecalOn reports whether one piece lies on another. Detailed solids of like size that
// stand in each other are not tried: they are many, and they were draws of their own before.
func (d *decalOrder) isDecalOn(upper, lower *cutPiece) bool {
	if upper.Rank <= lower.Rank ||
		2*upper.Object.Box.Extent() > lower.Object.Box.Extent() && isDetailedSolid(upper.Piece) {
		return false
	}
	d.budget -= neighboursPerPair
	return d.coplanar.LiesOn(upper.Piece, lower.Piece)
}

func isDetailedSolid(p *classify.Piece) bool {
	const simple = 32 // triangles
	size := p.Box.Size()
	return p.Geometry.Elements() > simple && min(size[0], size[1], size[2]) > p.Box.Extent()/100
}

// neighbours yields the pieces that touch one, for as long as the budget lasts.
func (d *decalOrder) neighbours(p *cutPiece) iter.Seq[*cutPiece] {
	return func(yield func(*cutPiece) bool) {
		if d.model.IsCancelled() {
			return
		}
		d.tree.Touching(new(classify.Padded(&p.Box)), func(i int) bool {
			d.budget--
			return d.budget > 0 && yield(&d.pieces[i])
		})
	}
}

// findSeparated lists the pieces that lie on one in another batch.
func (d *decalOrder) findSeparated() {
	for i := range d.pieces {
		upper := &d.pieces[i]
		for lower := range d.neighbours(upper) {
			if lower.from != upper.from && d.isDecalOn(upper, lower) {
				d.pending = append(d.pending, upper)
				break
			}
		}
	}
	slices.SortFunc(d.pending, byRank)
}

// assign finds the batch of a piece, once all the earlier ones have theirs.
func (d *decalOrder) assign(upper *cutPiece) {
	var lower []int
	smaller := false
	for other := range d.neighbours(upper) {
		onLarger := upper.Object.Box.Extent() < decalShare*other.Object.Box.Extent()
		isNews := onLarger && !smaller || !slices.Contains(lower, other.to)
		if isNews && d.isDecalOn(upper, other) {
			lower, smaller = append(lower, other.to), smaller || onLarger
		}
	}
	if len(lower) == 0 {
		return
	}
	if last := slices.Max(lower); smaller && last != upper.from && d.hasRoom(last, upper) {
		upper.to = last
		d.totals[last].Add(new(itemOf(*upper.Piece)))
		for other := range d.neighbours(upper) {
			at, found := slices.BinarySearchFunc(d.pending, other, byRank)
			if !found && d.isDecalOn(other, upper) {
				d.pending = slices.Insert(d.pending, at, other)
			}
		}
	}
	d.batches[upper.to].hasDecal = true
	d.below[upper.to] = append(d.below[upper.to], lower...)
}

// decalShare is how much smaller a piece must be to follow another. Equals, such as
// walls that overlap at their ends, would pull a whole row into one batch.
const decalShare = 0.9

// hasRoom reports whether a piece may move into a batch.
func (d *decalOrder) hasRoom(batch int, p *cutPiece) bool {
	if !d.mayMove || d.batches[batch].Instanced || d.batches[p.from].Instanced {
		return false
	}
	if d.totals[batch] == nil {
		d.totals[batch] = new(sumOf(d.batches[batch].Pieces...))
	}
	total := itemOf(*p.Piece)
	total.Add(d.totals[batch])
	return d.model.Allows(&total)
}

// move gives the batches that lose or gain pieces their new contents.
func (d *decalOrder) move() {
	contents, changed := make([][]classify.Piece, len(d.batches)), make([]bool, len(d.batches))
	for _, p := range d.pieces {
		if p.to != p.from {
			changed[p.from], changed[p.to] = true, true
		}
	}
	for _, p := range d.pieces {
		if changed[p.to] {
			contents[p.to] = append(contents[p.to], *p.Piece)
		}
	}
	for i, pieces := range contents {
		if changed[i] {
			slices.SortStableFunc(pieces, classify.BySourceOrder)
			d.batches[i].Pieces, d.batches[i].Box = pieces, sumOf(pieces...).Box
		}
	}
}
