package report

import (
	"context"
	"math"

	"github.com/go-gl/mathgl/mgl64"

	"gonum.org/v1/gonum/stat"

	"github.com/scenebatch/scenebatch/aabb"
	"github.com/scenebatch/scenebatch/internal/frame"
	"github.com/scenebatch/scenebatch/internal/graph"
	"github.com/scenebatch/scenebatch/internal/marks"
	"github.com/scenebatch/scenebatch/internal/parallel"
	"github.com/scenebatch/scenebatch/internal/topdown"
	"github.com/scenebatch/scenebatch/scene"
)

// projection maps the world to the pixels of a picture taken from straight above.
type projection struct {
	Width  int     `json:"width"`
	Height int     `json:"height"`
	Scale  float64 `json:"scale"` // pixels for each unit
	Up     string  `json:"up"`

	fromWorld mgl64.Mat4
}

func newProjection(objects []frame.Draw, upAxis int) *projection {
	const smallSide, largeSide, manyObjects = 1200, 2400, 5000
	var up mgl64.Vec3
	up[upAxis] = 1
	right, top := frame.TopDownAxes(upAxis)
	rotation := mgl64.Mat3FromRows(right, top.Mul(-1), up).Mat4()
	bounds := trimmedBounds(objects)
	bounds = bounds.Transformed(&rotation)
	side, size := smallSide, bounds.Size()
	if len(objects) > manyObjects {
		side = largeSide
	}
	if !frame.IsLength(size.Len()) || max(size[0], size[1]) < math.SmallestNonzeroFloat32 {
		bounds, size = aabb.Box{}, mgl64.Vec3{1, 1, 1}
	}
	scale := float64(side) / max(size[0], size[1])
	toCorner := mgl64.Translate3D(bounds.Min.Mul(-1).Elem())
	return &projection{
		Width: int(size[0]*scale) + 1, Height: int(size[1]*scale) + 1, Scale: scale, Up: "XYZ"[upAxis:][:1],
		fromWorld: mgl64.Scale3D(scale, scale, scale).Mul4(toCorner).Mul4(rotation),
	}
}

// trimmedBounds returns the bounds of a level, without a sky or a stray object that would dwarf the rest.
func trimmedBounds(objects []frame.Draw) (box aabb.Box) {
	const outliers, margin = 0.03, 0.5
	if len(objects) == 0 {
		return box
	}
	edges, weights := make([]float64, len(objects)), make([]float64, len(objects))
	// least returns the least of the objects' edges, and the least without the outliers.
	least := func(edge func(*aabb.Box) float64) (outer, inner float64) {
		for i := range objects {
			edges[i], weights[i] = edge(&objects[i].Box), float64(objects[i].Triangles+1)
		}
		stat.SortWeighted(edges, weights)
		return edges[0], stat.Quantile(outliers, stat.Empirical, edges, weights)
	}
	var inner aabb.Box
	for axis := range 3 {
		box.Min[axis], inner.Min[axis] = least(func(b *aabb.Box) float64 { return b.Min[axis] })
		outerMax, innerMax := least(func(b *aabb.Box) float64 { return -b.Max[axis] })
		box.Max[axis], inner.Max[axis] = -outerMax, -innerMax
	}
	for axis := range 3 {
		box.Min[axis] = max(box.Min[axis], inner.Min[axis]-margin*inner.Extent())
		box.Max[axis] = min(box.Max[axis], inner.Max[axis]+margin*inner.Extent())
	}
	return box
}

// pixel returns the pixel of a point.
func (p *projection) pixel(point mgl64.Vec3) [2]float32 {
	at := p.fromWorld.Mul4x1(point.Vec4(1))
	return [2]float32{rounded(at[0]), rounded(at[1])}
}

// footprint returns the left, top, right and bottom of a box, in pixels.
func (p *projection) footprint(box *aabb.Box) [4]float32 {
	b := box.Transformed(&p.fromWorld)
	return [4]float32{rounded(b.Min[0]), rounded(b.Min[1]), rounded(b.Max[0]), rounded(b.Max[1])}
}

// rounded keeps a tenth of a pixel, and turns what JSON cannot hold into 0.
func rounded(pixels float64) float32 {
	if !frame.IsLength(math.Abs(pixels)) {
		return 0
	}
	return float32(math.Round(pixels*10) / 10)
}

// render draws a file. Each pixel's owner is the index of a draw, plus 1.
func (p *projection) render(ctx context.Context, file *File) ([]uint32, error) {
	type scratch struct {
		loaded  []byte
		indices []uint32
		points  []topdown.Point
	}
	s, picture := file.Scene, topdown.New(p.Width, p.Height)
	worlds := s.Worlds(s.Tree())
	blended := make([]bool, len(s.Materials)+1)
	for i := range blended {
		blended[i] = s.Material(i - 1).View().Blended
	}
	err := parallel.ForWith(ctx, min(len(file.draws), topdown.MaxOwner), func(w *scratch, i int) error {
		d := &file.draws[i]
		material, g := d.Of(s).Material, d.Of(s).Load(&w.loaded)
		w.indices = g.AppendList(w.indices[:0])
		// Colliders and triggers are drawn unless the game hides them, but they would cover what the picture is for.
		isProxy := material == scene.None && marks.NameConvention(s.Nodes[d.Node].Name) != ""
		surface := topdown.Surface{Owner: uint32(i + 1), Transparent: isProxy || blended[material+1]}
		positions, placements := placed(s, worlds, d, g)
		for _, world := range placements {
			w.points = project(w.points[:0], positions, p.fromWorld.Mul4(world))
			surface.Mirrored = world.Mat3().Det() < 0
			picture.Draw(surface, w.points, w.indices, g.Corners())
		}
		return ctx.Err()
	})
	return picture.Pixels(), err
}

// placed returns the positions of a draw with the geometry g, and each matrix that puts them into the world.
func placed(s *scene.Scene, worlds []mgl64.Mat4, d *frame.Draw, g *scene.Geometry) ([]float32, []mgl64.Mat4) {
	posed := frame.Posed(s, worlds, d)
	if posed == nil {
		return g.Positions(), graph.Placements(s, worlds, d.Node)
	}
	var positions []float32
	for _, point := range posed {
		positions = append(positions, float32(point[0]), float32(point[1]), float32(point[2]))
	}
	return positions, []mgl64.Mat4{mgl64.Ident4()}
}

func project(dst []topdown.Point, xyz []float32, m mgl64.Mat4) []topdown.Point {
	for ; len(xyz) >= 3; xyz = xyz[3:] {
		x, y, z := float64(xyz[0]), float64(xyz[1]), float64(xyz[2])
		row := func(r int) float32 { return float32(m[r]*x + m[4+r]*y + m[8+r]*z + m[12+r]) }
		dst = append(dst, topdown.Point{X: row(0), Y: row(1), Z: row(2)})
	}
	return dst
}
