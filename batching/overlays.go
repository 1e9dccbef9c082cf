package batching

import (
	"cmp"
	"slices"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/scenebatch/scenebatch/aabb"
	"github.com/scenebatch/scenebatch/internal/geometry"
	"github.com/scenebatch/scenebatch/internal/meshdata"
	"github.com/scenebatch/scenebatch/internal/raw"
	"github.com/scenebatch/scenebatch/scene"
)

// overlays finds the pieces of a class that lie on others: they come later in the
// source and overlap them in one plane, so they are seen only if they are drawn later.
// It keeps what it learns of each mesh from class to class.
type overlays struct {
	doubleSided bool
	facets      map[*scene.Geometry]*geometry.Facets
}

func (v *overlays) start(material scene.Material) {
	v.doubleSided = material.Get("doubleSided").Bool()
	if v.facets == nil {
		v.facets = map[*scene.Geometry]*geometry.Facets{}
	}
}

func bySourceOrder(p, q piece) int { return cmp.Compare(p.rank, q.rank) }

// noiseOf returns how far rounding may have moved the things in a box.
func noiseOf(box *aabb.Box) float64 { return magnitude(box) * 0x1p-22 }

// loosened returns a box that touches whatever box would touch without rounding.
func loosened(box *aabb.Box) aabb.Box {
	margin := mgl64.Vec3{1, 1, 1}.Mul(noiseOf(box))
	return aabb.Box{Min: box.Min.Sub(margin), Max: box.Max.Add(margin)}
}

// liesOn reports whether upper must be drawn after lower, given that their boxes touch.
func (v *overlays) liesOn(upper, lower *piece) bool {
	if upper.rank <= lower.rank || upper.geometry.Corners() < 3 {
		return false
	}
	noise := noiseOf(&upper.box)
	if !geometry.ShareArea(&upper.box, &lower.box, noise) {
		return false
	}
	host, guest := lower, upper
	if guest.geometry.Elements() > host.geometry.Elements() && guest.matrix.Det() != 0 || host.matrix.Det() == 0 {
		host, guest = guest, host
	}
	toHost := host.matrix.Inv()
	if toHost == (mgl64.Mat4{}) {
		return true // both are flattened, and there is no telling
	}
	// Solids that stand back to back hide the faces where they meet, whatever their material.
	twoSided := v.doubleSided && (v.facetsOf(upper.geometry).Flat() || v.facetsOf(lower.geometry).Flat())
	slack := noise * mgl64.ExtractMaxScale(toHost)
	matrix := toHost.Mul4(*guest.matrix)
	return v.facetsOf(host.geometry).Overlaps(v.facetsOf(guest.geometry), &matrix, slack, twoSided)
}

func pointsOf(g *scene.Geometry) [][3]float32 { return raw.Cast[[3]float32](g.Positions()) }

func (v *overlays) facetsOf(g *scene.Geometry) *geometry.Facets {
	if v.facets[g] == nil {
		v.facets[g] = new(geometry.Facets)
		v.facets[g].Set(meshdata.List(g), pointsOf(g))
	}
	return v.facets[g]
}

func treeOf(pieces []piece) *geometry.BoxTree {
	boxes := make([]aabb.Box, len(pieces))
	for i := range pieces {
		boxes[i] = loosened(&pieces[i].box)
	}
	return geometry.NewBoxTree(boxes)
}

// maxBelow bounds the pieces that one is tried against, since objects may lie in a heap.
const maxBelow = 256

// below returns for each piece those that it lies on.
func (v *overlays) below(pieces []piece) [][]int {
	tree, below := treeOf(pieces), make([][]int, len(pieces))
	for i := range pieces {
		tries := 0
		tree.Touching(&pieces[i].box, func(k int) bool {
			if v.liesOn(&pieces[i], &pieces[k]) {
				below[i] = append(below[i], k)
			}
			tries++
			return tries < maxBelow
		})
	}
	return below
}

// extractOverlays takes out of c the objects that lie on some others, or on one that does.
func (b *batcher) extractOverlays(c *class, others []*object) []*object {
	var pieces []piece
	for _, o := range slices.Concat(others, c.objects) {
		pieces = append(pieces, o.whole())
	}
	slices.SortFunc(pieces, bySourceOrder)
	taken := map[*object]bool{}
	for _, o := range others {
		taken[o] = true
	}
	var v overlays
	v.start(b.source.Material(c.Material))
	tree := treeOf(pieces)
	for i := range pieces {
		if lower := &pieces[i]; taken[lower.object] {
			tree.Touching(&lower.box, func(k int) bool {
				upper := &pieces[k]
				taken[upper.object] = taken[upper.object] || v.liesOn(upper, lower)
				return true
			})
		}
	}
	return c.extract(func(o *object) bool { return taken[o] })
}

// lowerFirst returns the numbers of things in their order, except that each
// waits for those below it. Where they lie on each other in a ring, one goes first.
func lowerFirst(below [][]int) []int {
	order, entered := make([]int, 0, len(below)), make([]bool, len(below))
	var visit func(i int)
	visit = func(i int) {
		if entered[i] {
			return
		}
		entered[i] = true
		for _, k := range below[i] {
			visit(k)
		}
		order = append(order, i)
	}
	for i := range below {
		visit(i)
	}
	return order
}

func permuted[T any](things []T, order []int) []T {
	out := make([]T, len(order))
	for i, from := range order {
		out[i] = things[from]
	}
	return out
}
