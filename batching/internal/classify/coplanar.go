package classify

import (
	"cmp"
	"slices"

	"github.com/go-gl/mathgl/mgl64"
	"github.com/qmuntal/gltf"

	"github.com/scenebatch/scenebatch/aabb"
	"github.com/scenebatch/scenebatch/batching/internal/split"
	"github.com/scenebatch/scenebatch/internal/attrib"
	"github.com/scenebatch/scenebatch/internal/geometry"
	"github.com/scenebatch/scenebatch/internal/meshdata"
	"github.com/scenebatch/scenebatch/scene"
)

// Coplanar finds the pieces of a class that lie on others, as decals do: they come
// later in the source and overlap them in one plane, so they are seen only if they
// are drawn later. It is a cache of each mesh's triangles by plane.
type Coplanar map[triangles]*geometry.Facets

// triangles is what geometries have in common that differ only in other attributes.
type triangles struct {
	positions, indices *scene.Accessor
	mode               gltf.PrimitiveMode
}

// BySourceOrder compares pieces by when the source draws them.
func BySourceOrder(p, q Piece) int { return cmp.Compare(p.Rank, q.Rank) }

// noiseOf returns how far rounding may have moved the things in a box.
func noiseOf(box *aabb.Box) float64 { return magnitude(box) * 0x1p-22 }

// Padded returns a box that touches whatever box would touch without rounding.
func Padded(box *aabb.Box) aabb.Box {
	margin := mgl64.Vec3{1, 1, 1}.Mul(noiseOf(box))
	return aabb.Box{Min: box.Min.Sub(margin), Max: box.Max.Add(margin)}
}

// LiesOn reports whether upper must be drawn after lower, given that their boxes touch.
func (c Coplanar) LiesOn(upper, lower *Piece) bool {
	if upper.Rank <= lower.Rank || upper.Geometry.Corners() < 3 {
		return false
	}
	noise := noiseOf(&upper.Box)
	if !geometry.ShareArea(&upper.Box, &lower.Box, noise) {
		return false
	}
	// The smaller mesh is taken into the space of the larger, if that has an inverse.
	host, guest := lower, upper
	if guest.Geometry.Elements() > host.Geometry.Elements() && guest.Matrix.Det() != 0 || host.Matrix.Det() == 0 {
		host, guest = guest, host
	}
	toHost := host.Matrix.Inv()
	if toHost == (mgl64.Mat4{}) {
		return true // both are flattened, and there is no telling
	}
	// Solids that stand back to back hide the faces where they meet, whatever their material.
	twoSided := upper.doubleSided && (c.facetsOf(upper.Geometry).Flat() || c.facetsOf(lower.Geometry).Flat())
	slack := noise * mgl64.ExtractMaxScale(toHost)
	matrix := toHost.Mul4(*guest.Matrix)
	return c.facetsOf(host.Geometry).Overlaps(c.facetsOf(guest.Geometry), &matrix, slack, twoSided)
}

func (c Coplanar) facetsOf(g *scene.Geometry) *geometry.Facets {
	key := triangles{g.Attributes.Get(attrib.Position), g.Indices, g.Mode}
	facets := c[key]
	if facets == nil {
		facets = new(geometry.Facets)
		facets.Set(meshdata.List(g), split.Points(g))
		c[key] = facets
	}
	return facets
}

func treeOf(pieces []Piece) *geometry.BoxTree {
	boxes := make([]aabb.Box, len(pieces))
	for i := range pieces {
		boxes[i] = Padded(&pieces[i].Box)
	}
	return geometry.NewBoxTree(boxes)
}

// maxBelow bounds the pieces that one is tried against, since objects may lie in a heap.
const maxBelow = 256

// Below returns for each piece those that it lies on.
func (c Coplanar) Below(pieces []Piece) [][]int {
	tree, below := treeOf(pieces), make([][]int, len(pieces))
	for i := range pieces {
		tries := 0
		tree.Touching(&pieces[i].Box, func(k int) bool {
			if c.LiesOn(&pieces[i], &pieces[k]) {
				below[i] = append(below[i], k)
			}
			tries++
			return tries < maxBelow
		})
	}
	return below
}

// extractLyingOn takes out of c the objects that lie on some others, or on one that does.
func (c *Class) extractLyingOn(others []*Object) []*Object {
	var pieces []Piece
	for _, o := range slices.Concat(others, c.Objects) {
		pieces = append(pieces, o.Whole())
	}
	slices.SortFunc(pieces, BySourceOrder)
	taken := map[*Object]bool{}
	for _, o := range others {
		taken[o] = true
	}
	coplanar, tree := Coplanar{}, treeOf(pieces)
	for i := range pieces {
		if lower := &pieces[i]; taken[lower.Object] {
			tree.Touching(&lower.Box, func(k int) bool {
				upper := &pieces[k]
				taken[upper.Object] = taken[upper.Object] || coplanar.LiesOn(upper, lower)
				return true
			})
		}
	}
	return c.extract(func(o *Object) bool { return taken[o] })
}
