package assemble

import (
	"math"
	"slices"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/scenebatch/scenebatch/aabb"
	"github.com/scenebatch/scenebatch/batching/internal/classify"
	"github.com/scenebatch/scenebatch/batching/internal/split"
	"github.com/scenebatch/scenebatch/internal/arrays"
	"github.com/scenebatch/scenebatch/internal/attrib"
	"github.com/scenebatch/scenebatch/internal/geometry"
	"github.com/scenebatch/scenebatch/internal/raw"
	"github.com/scenebatch/scenebatch/scene"
	"github.com/scenebatch/scenebatch/vertexfmt"
)

// recipe makes the vertices and indices of a batch from its pieces.
type recipe struct {
	pieces   []classify.Piece
	lattice  geometry.Lattice
	bounds   aabb.Box
	tints    [][4]float64 // of each piece, where base colours move into the vertices
	numbered bool
}

// layout returns the union of the pieces' layouts, with room for what merging makes of them.
func (r *recipe) layout() vertexfmt.Layout {
	var layout vertexfmt.Layout
	widen := func(name string, format vertexfmt.Format) {
		layout = layout.With(vertexfmt.Attribute{Name: name, Format: format})
	}
	for i, p := range r.pieces {
		for _, a := range p.Geometry.Attributes {
			switch a.Semantic {
			case attrib.Position, attrib.Normal, attrib.Tangent:
				widen(a.Semantic, vertexfmt.Float(int(a.Format.Dimension)))
			default:
				widen(a.Semantic, a.Format)
			}
		}
		if p.PlacedInAtlas() {
			widen(attrib.TexCoord(p.Lightmap.TexCoord), vertexfmt.Float(2))
		}
		if r.tints != nil && (slices.Min(r.tints[i][:]) < 0 || slices.Max(r.tints[i][:]) > 1) {
			widen(attrib.Color0, vertexfmt.Float(3))
		} else if r.tints != nil {
			widen(attrib.Color0, vertexfmt.Format{Component: vertexfmt.Uint16, Normalized: true, Dimension: 3})
		}
	}
	return layout
}

// measure finds the exact bounds. Only pieces that stick out of those found so far need their vertices transformed.
func (r *recipe) measure() {
	r.bounds = aabb.Empty()
	var points [512][3]float32
	visit := func(p *classify.Piece) {
		if r.bounds.Contains(&aabb.Box{Min: r.lattice.Round(p.Box.Min), Max: r.lattice.Round(p.Box.Max)}) {
			return
		}
		for chunk := range slices.Chunk(split.Points(p.Geometry), len(points)) {
			geometry.TransformPoints(points[:], chunk, p.Matrix, &r.lattice)
			r.bounds.Add(new(aabb.Of(raw.Cast[float32](points[:len(chunk)]))))
		}
	}
	var outermost []int
	for axis := range 3 {
		low, high := 0, 0
		for i := range r.pieces {
			if r.pieces[i].Box.Min[axis] < r.pieces[low].Box.Min[axis] {
				low = i
			}
			if r.pieces[i].Box.Max[axis] > r.pieces[high].Box.Max[axis] {
				high = i
			}
		}
		outermost = append(outermost, low, high)
	}
	slices.Sort(outermost)
	for _, i := range slices.Compact(slices.Clone(outermost)) {
		visit(&r.pieces[i])
	}
	for i := range r.pieces {
		if !slices.Contains(outermost, i) {
			visit(&r.pieces[i])
		}
	}
}

func (r *recipe) Bounds() aabb.Box { return r.bounds }

func (r *recipe) Fill(dst vertexfmt.Array, semantic string) {
	var scratch []float32
	first := 0
	for i := range r.pieces {
		p := &r.pieces[i]
		part := dst.Slice(first, first+p.Geometry.VertexCount())
		first += part.Count
		source := p.Geometry.Attributes.Get(semantic)
		if !r.changes(p, semantic) {
			r.copyAttribute(part, source, semantic, i)
			continue
		}
		// Tightly packed floats, which is how batches are usually written, are baked in place.
		width := int(dst.Format.Dimension)
		if dst.Format == vertexfmt.Float(width) && dst.Stride == 4*width {
			r.bake(raw.As[float32](part.Data), source, semantic, i)
			continue
		}
		scratch = raw.Resize(scratch, part.Count*width)
		r.bake(scratch, source, semantic, i)
		vertexfmt.Convert(part, vertexfmt.FloatArray(scratch, width))
	}
}

func (r *recipe) changes(p *classify.Piece, semantic string) bool {
	switch semantic {
	case attrib.Position, attrib.Normal, attrib.Tangent:
		return true
	case attrib.Color0:
		return r.tints != nil
	}
	return p.PlacedInAtlas() && semantic == attrib.TexCoord(p.Lightmap.TexCoord)
}

func (r *recipe) copyAttribute(dst vertexfmt.Array, source *scene.Accessor, semantic string, piece int) {
	switch {
	case source != nil:
		vertexfmt.Convert(dst, source.Array)
	case semantic == attrib.Color0:
		arrays.Fill(dst, []float32{1, 1, 1, 1})
	case semantic == featureIDs && r.numbered:
		arrays.Fill(dst, []float32{float32(piece)})
	default:
		arrays.Fill(dst, []float32{0, 0, 0, 0})
	}
}

// bake sets dst to an attribute of piece i as the batch must store it.
func (r *recipe) bake(dst []float32, source *scene.Accessor, semantic string, i int) {
	p := &r.pieces[i]
	switch semantic {
	case attrib.Position:
		geometry.TransformPoints(raw.Cast[[3]float32](dst), split.Points(p.Geometry), p.Matrix, &r.lattice)
	case attrib.Normal:
		normals := geometry.NormalMap(p.Matrix)
		normals.Transform(dst, source.Floats(), 3)
	case attrib.Tangent:
		tangents, values, mirrored := geometry.TangentMap(p.Matrix), source.Floats(), geometry.Mirrors(p.Matrix)
		tangents.Transform(dst, values, 4)
		for w := 3; w < len(dst); w += 4 {
			dst[w] = 1
			if values[w] < 0 != mirrored {
				dst[w] = -1
			}
		}
	case attrib.Color0:
		width := len(dst) / p.Geometry.VertexCount()
		r.copyAttribute(vertexfmt.FloatArray(dst, width), source, semantic, i)
		for color := range slices.Chunk(dst, width) {
			for c := range color {
				color[c] *= float32(r.tints[i][c])
			}
		}
	default:
		for k, value := range source.Floats() {
			placed := float64(value)*p.Lightmap.Scale[k%2] + p.Lightmap.Offset[k%2]
			dst[k] = float32(mgl64.Clamp(placed, -math.MaxFloat32, math.MaxFloat32))
		}
	}
}

func (r *recipe) FillIndices(dst vertexfmt.Array) {
	if dst.Format.Component == vertexfmt.Uint16 {
		fillIndices(raw.As[uint16](dst.Data), r.pieces)
	} else {
		fillIndices(raw.As[uint32](dst.Data), r.pieces)
	}
}

func fillIndices[Index uint16 | uint32](dst []Index, pieces []classify.Piece) {
	base := 0
	for _, p := range pieces {
		indices, mirrored := p.Geometry.Indices, reversesTriangles(p)
		if indices.Format.Component == vertexfmt.Uint16 {
			geometry.OffsetIndices(dst, raw.As[uint16](indices.Data)[:indices.Count], base, mirrored)
		} else {
			geometry.OffsetIndices(dst, raw.As[uint32](indices.Data)[:indices.Count], base, mirrored)
		}
		dst = dst[indices.Count:]
		base += p.Geometry.VertexCount()
	}
}
