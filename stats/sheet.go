package stats

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/go-gl/mathgl/mgl64"
	"github.com/qmuntal/gltf"

	"github.com/scenebatch/scenebatch/aabb"
	"github.com/scenebatch/scenebatch/internal/frame"
	"github.com/scenebatch/scenebatch/internal/marks"
	"github.com/scenebatch/scenebatch/internal/parallel"
	"github.com/scenebatch/scenebatch/internal/topdown"
	"github.com/scenebatch/scenebatch/scene"
)

// sheet is the picture in which a level is seen from above.
type sheet struct {
	Width  int     `json:"width"`
	Height int     `json:"height"`
	Scale  float64 `json:"scale"` // pixels for each unit
	Up     string  `json:"up"`

	fromWorld mgl64.Mat4
}

func newSheet(objects []frame.Draw, upAxis int) *sheet {
	const smallSide, largeSide, manyObjects = 1200, 2400, 5000
	var up mgl64.Vec3
	up[upAxis] = 1
	right, top := planAxes(upAxis)
	turn := mgl64.Mat3FromRows(right, top.Mul(-1), up).Mat4()
	bounds := bulk(objects)
	bounds = bounds.Transformed(&turn)
	side, size := smallSide, bounds.Size()
	if len(objects) > manyObjects {
		side = largeSide
	}
	if !isLength(size.Len()) || max(size[0], size[1]) < math.SmallestNonzeroFloat32 {
		bounds, size = aabb.Box{}, mgl64.Vec3{1, 1, 1}
	}
	scale := float64(side) / max(size[0], size[1])
	return &sheet{
		Width: int(size[0]*scale) + 1, Height: int(size[1]*scale) + 1, Scale: scale, Up: "XYZ"[upAxis:][:1],
		fromWorld: mgl64.Scale3D(scale, scale, scale).Mul4(mgl64.Translate3D(bounds.Min.Mul(-1).Elem())).Mul4(turn),
	}
}

// bulk returns the bounds of a level, without a sky or a stray object that would dwarf the rest.
func bulk(objects []frame.Draw) (box aabb.Box) {
	const outliers, margin = 0.03, 0.5
	type edge struct{ at, weight float64 }
	edges, total := make([]edge, len(objects)), 0.0
	for i := range objects {
		total += float64(objects[i].Triangles + 1)
	}
	// ends returns the least of the objects' edges, and the least once the outliers are passed.
	ends := func(at func(*aabb.Box) float64) (outer, inner float64) {
		for i := range objects {
			edges[i] = edge{at(&objects[i].Box), float64(objects[i].Triangles+1) / total}
		}
		slices.SortFunc(edges, func(a, b edge) int { return cmp.Compare(a.at, b.at) })
		passed := 0.0
		for _, e := range edges {
			if passed += e.weight; passed > outliers {
				return edges[0].at, e.at
			}
		}
		return 0, 0
	}
	var inner aabb.Box
	for axis := range 3 {
		box.Min[axis], inner.Min[axis] = ends(func(b *aabb.Box) float64 { return b.Min[axis] })
		outerMax, innerMax := ends(func(b *aabb.Box) float64 { return -b.Max[axis] })
		box.Max[axis], inner.Max[axis] = -outerMax, -innerMax
	}
	for axis := range 3 {
		box.Min[axis], box.Max[axis] = max(box.Min[axis], inner.Min[axis]-margin*inner.Extent()), min(box.Max[axis], inner.Max[axis]+margin*inner.Extent())
	}
	return box
}

// place returns the pixel of a point.
func (s *sheet) place(point mgl64.Vec3) [2]float32 {
	at := s.fromWorld.Mul4x1(point.Vec4(1))
	return [2]float32{tidy(at[0]), tidy(at[1])}
}

// footprint returns the left, top, right and bottom of a box, in pixels.
func (s *sheet) footprint(box *aabb.Box) [4]float32 {
	b := box.Transformed(&s.fromWorld)
	return [4]float32{tidy(b.Min[0]), tidy(b.Min[1]), tidy(b.Max[0]), tidy(b.Max[1])}
}

// tidy makes a coordinate short, and one that JSON can hold.
func tidy(pixels float64) float32 {
	if !isLength(math.Abs(pixels)) {
		return 0
	}
	return float32(math.Round(pixels*10) / 10)
}

// paint draws a file. Each pixel's owner is the index of a draw, plus 1.
func (s *sheet) paint(ctx context.Context, c *Column) ([]uint32, error) {
	type worker struct {
		listScratch
		points []topdown.Point
	}
	picture, worlds := topdown.New(s.Width, s.Height), c.scene.Worlds(c.scene.Tree())
	blended := make([]bool, len(c.scene.Materials)+1)
	for i := range blended {
		blended[i] = c.scene.Material(i-1).AlphaMode() == gltf.AlphaBlend
	}
	err := parallel.ForWith(ctx, min(len(c.draws), topdown.MaxOwner), func(w *worker, i int) error {
		d := &c.draws[i]
		p := d.Of(c.scene)
		held := p.Load(&w.loaded)
		indices := w.list(held)
		positions, placements := placed(c.scene, worlds, d, held)
		// Colliders and triggers are drawn unless the game hides them, but they would put a lid on the plan.
		isProxy := p.Material == scene.None && marks.NameConvention(c.scene.Nodes[d.Node].Name) != ""
		for _, world := range placements {
			w.points = project(w.points[:0], positions, s.fromWorld.Mul4(world))
			picture.Draw(topdown.Surface{Owner: uint32(i + 1), Mirrored: world.Mat3().Det() < 0, Clear: isProxy || blended[p.Material+1]}, w.points, indices, p.Corners())
		}
		return ctx.Err()
	})
	return picture.Pixels(), err
}

// placed returns the positions of a draw, and each matrix that puts them into the world.
func placed(s *scene.Scene, worlds []mgl64.Mat4, d *frame.Draw, held *scene.Geometry) (positions []float32, placements []mgl64.Mat4) {
	if posed := frame.Posed(s, worlds, d); posed != nil {
		for _, point := range posed {
			positions = append(positions, float32(point[0]), float32(point[1]), float32(point[2]))
		}
		return positions, []mgl64.Mat4{mgl64.Ident4()}
	}
	if placements = s.Nodes[d.Node].InstanceMatrices(); placements == nil {
		return held.Positions(), worlds[d.Node:][:1]
	}
	for i := range placements {
		placements[i] = worlds[d.Node].Mul4(placements[i])
	}
	return held.Positions(), placements
}

func project(dst []topdown.Point, xyz []float32, m mgl64.Mat4) []topdown.Point {
	for ; len(xyz) >= 3; xyz = xyz[3:] {
		x, y, z := float64(xyz[0]), float64(xyz[1]), float64(xyz[2])
		row := func(r int) float32 { return float32(m[r]*x + m[4+r]*y + m[8+r]*z + m[12+r]) }
		dst = append(dst, topdown.Point{X: row(0), Y: row(1), Z: row(2)})
	}
	return dst
}
