package plan

import (
	"cmp"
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
	budget   int        // of box tests, lest a heap of objects take quadratic time
	boxes    []aabb.Box // of the batches as they were cut
	tree     *geometry.BoxTree
	totals   map[int]*cluster.Item // of the batches that were asked for room
	moved    map[pieceRef]int      // the batch that a piece has gone to
	below    [][]int               // for each batch, those that it must follow
	known    map[[2]pieceRef]bool  // whether one piece lies on another
	pending  []pieceRef            // in source order
}

// What the search may cost for each piece, and what comparing two meshes counts for, in box tests.
const (
	testsPerPiece = 4096
	testsPerPair  = 128
)

// pieceRef is where the cut has put a piece.
type pieceRef struct{ batch, piece int }

// orderDecals moves each piece that lies on a larger one into the last batch
// that holds anything below it, since engines draw batches in any order. Where
// a piece cannot move, the batches are at least stored in the right order.
func orderDecals(batches []Batch, coplanar classify.Coplanar, model *cluster.Model, mayMove bool) []Batch {
	if len(batches) < 2 {
		return batches
	}
	d := &decalOrder{
		coplanar: coplanar, batches: batches, model: model, mayMove: mayMove, boxes: make([]aabb.Box, len(batches)),
		totals: map[int]*cluster.Item{}, moved: map[pieceRef]int{}, known: map[[2]pieceRef]bool{},
		below: make([][]int, len(batches)),
	}
	for i := range batches {
		d.boxes[i] = classify.Padded(&batches[i].Box)
		d.budget += testsPerPiece * len(batches[i].Pieces)
	}
	d.tree = geometry.NewBoxTree(d.boxes)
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

func (d *decalOrder) at(ref pieceRef) *classify.Piece { return &d.batches[ref.batch].Pieces[ref.piece] }

func (d *decalOrder) batchOf(ref pieceRef) int {
	if to, found := d.moved[ref]; found {
		return to
	}
	return ref.batch
}

func (d *decalOrder) compare(x, y pieceRef) int {
	return cmp.Or(cmp.Compare(d.at(x).Rank, d.at(y).Rank), cmp.Compare(x.batch, y.batch))
}

// isDecalOn reports whether one piece lies on another. Detailed solids of like size that
// stand in each other are not tried: they are many, and they were draws of their own before.
func (d *decalOrder) isDecalOn(upper, lower pieceRef) bool {
	p, q := d.at(upper), d.at(lower)
	if p.Rank <= q.Rank || isDetailedSolid(p) && 2*p.Object.Box.Extent() > q.Object.Box.Extent() {
		return false
	}
	answer, asked := d.known[[2]pieceRef{upper, lower}]
	if !asked {
		d.budget -= testsPerPair
		answer = d.coplanar.LiesOn(p, q)
		d.known[[2]pieceRef{upper, lower}] = answer
	}
	return answer
}

func isDetailedSolid(p *classify.Piece) bool {
	const simple = 32 // triangles
	size := p.Box.Size()
	return p.Geometry.Elements() > simple && min(size[0], size[1], size[2]) > p.Box.Extent()/100
}

// touching appends the pieces of a batch that touch a box.
func (d *decalOrder) touching(refs []pieceRef, batch int, box *aabb.Box) []pieceRef {
	pieces := d.batches[batch].Pieces
	d.budget -= len(pieces)
	for k := range pieces {
		if pieces[k].Box.Intersects(box) {
			refs = append(refs, pieceRef{batch, k})
		}
	}
	return refs
}

// findSeparated lists the pieces that lie on one in another batch. Only those where two batches meet can.
func (d *decalOrder) findSeparated() {
	var ours, theirs []pieceRef
	for i := range d.batches {
		d.tree.Touching(&d.boxes[i], func(k int) bool {
			if k >= i {
				return d.budget > 0
			}
			ours, theirs = d.touching(ours[:0], i, &d.boxes[k]), d.touching(theirs[:0], k, &d.boxes[i])
			for _, x := range ours {
				d.budget -= len(theirs)
				if d.budget <= 0 {
					return false
				}
				box := classify.Padded(&d.at(x).Box)
				for _, y := range theirs {
					switch {
					case !d.at(y).Box.Intersects(&box):
					case d.isDecalOn(x, y):
						d.pending = append(d.pending, x)
					case d.isDecalOn(y, x):
						d.pending = append(d.pending, y)
					}
				}
			}
			return d.budget > 0
		})
	}
	slices.SortFunc(d.pending, d.compare)
	d.pending = slices.Compact(d.pending)
}

// assign finds the batch of a piece, once all the earlier ones have theirs.
func (d *decalOrder) assign(upper pieceRef) {
	p := d.at(upper)
	box := classify.Padded(&p.Box)
	var near []pieceRef
	d.tree.Touching(&box, func(batch int) bool {
		near = d.touching(near, batch, &box)
		return true
	})
	var lower []int
	smaller := false
	for _, other := range near {
		if d.isDecalOn(upper, other) {
			lower = append(lower, d.batchOf(other))
			smaller = smaller || p.Object.Box.Extent() < decalShare*d.at(other).Object.Box.Extent()
		}
	}
	if len(lower) == 0 {
		return
	}
	if last := slices.Max(lower); smaller && last != upper.batch && d.hasRoom(last, upper) {
		d.moved[upper] = last
		d.totals[last].Add(new(itemOf(*p)))
		for _, other := range near {
			at, found := slices.BinarySearchFunc(d.pending, other, d.compare)
			if !found && d.isDecalOn(other, upper) {
				d.pending = slices.Insert(d.pending, at, other)
			}
		}
	}
	batch := d.batchOf(upper)
	d.batches[batch].hasDecal = true
	d.below[batch] = append(d.below[batch], lower...)
}

// decalShare is how much smaller a piece must be to follow another. Equals, such as
// walls that overlap at their ends, would pull a whole row into one batch.
const decalShare = 0.9

// hasRoom reports whether a piece may move into a batch.
func (d *decalOrder) hasRoom(batch int, ref pieceRef) bool {
	if !d.mayMove || d.batches[batch].Instanced || d.batches[ref.batch].Instanced {
		return false
	}
	if d.totals[batch] == nil {
		d.totals[batch] = new(sumOf(d.batches[batch].Pieces...))
	}
	total := itemOf(*d.at(ref))
	total.Add(d.totals[batch])
	return d.model.Allows(&total)
}

// move gives the batches that lose or gain pieces their new contents.
func (d *decalOrder) move() {
	if len(d.moved) == 0 {
		return
	}
	contents := make([][]classify.Piece, len(d.batches))
	changed := make([]bool, len(d.batches))
	for from, to := range d.moved {
		changed[from.batch], changed[to] = true, true
	}
	for i := range d.batches {
		for k := 0; changed[i] && k < len(d.batches[i].Pieces); k++ {
			to := d.batchOf(pieceRef{i, k})
			contents[to] = append(contents[to], d.batches[i].Pieces[k])
		}
	}
	for i, pieces := range contents {
		if changed[i] {
			slices.SortStableFunc(pieces, classify.BySourceOrder)
			d.batches[i].Pieces, d.batches[i].Box = pieces, sumOf(pieces...).Box
		}
	}
}
