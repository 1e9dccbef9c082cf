package materials

import (
	"image"
	"slices"

	"github.com/scenebatch/scenebatch/internal/arrays"
	"github.com/scenebatch/scenebatch/internal/attrib"
	"github.com/scenebatch/scenebatch/internal/raw"
	"github.com/scenebatch/scenebatch/internal/tiling"
	"github.com/scenebatch/scenebatch/scene"
	"github.com/scenebatch/scenebatch/vertexfmt"
)

// pageUVs returns where UVs lie on the page. Without maps, all vertices read the middle of their cell.
func (s *seat) pageUVs(c *chart, uvs []tiling.UV, vertices int) vertexfmt.Array {
	values := vertexfmt.NewArray(vertexfmt.Float(2), vertices)
	floats := raw.As[[2]float32](values.Data)
	for v := range floats {
		nearest, x, y := 0, cellSide/2.0, cellSide/2.0
		if c.lead.present {
			for i := 1; i < len(c.islands); i++ {
				if c.islands[i].Distance(uvs[v]) < c.islands[nearest].Distance(uvs[v]) {
					nearest = i
				}
			}
			x, y = uvs[v][0]*c.texelsPerPeriod(0), uvs[v][1]*c.texelsPerPeriod(1)
		}
		origin := s.corners[c.first+nearest].Sub(c.islands[nearest].texels.Min)
		x, y = (float64(origin.X)+x)/float64(s.page.X), (float64(origin.Y)+y)/float64(s.page.Y)
		floats[v] = [2]float32{float32(x), float32(y)}
	}
	return values
}

func (s *seat) paletteUVs(vertices int) vertexfmt.Array {
	centre, size := s.paletteArea(s.index).Min.Add(image.Pt(paletteCell/2, paletteCell/2)), s.paletteSize()
	values := vertexfmt.NewArray(vertexfmt.Format{Component: vertexfmt.Uint8, Normalized: true, Dimension: 2}, vertices)
	arrays.Fill(values, []float32{float32(centre.X) / float32(size.X), float32(centre.Y) / float32(size.Y)})
	return values
}

// tinted returns the colours of g, or white, times what its base colour has beyond the material's.
func (s *seat) tinted(g *scene.Geometry) vertexfmt.Array {
	ratio := s.ratio(s.surfaces[s.index], baseColor)
	tint := []float32{float32(ratio[0]), float32(ratio[1]), float32(ratio[2]), float32(ratio[3])}
	format := vertexfmt.Format{Component: vertexfmt.Uint16, Normalized: true, Dimension: 3}
	if tint[3] != 1 {
		format.Dimension = 4
	}
	own := g.Attributes.Get(attrib.Color0)
	if own == nil {
		if s.tintBits == 8 {
			format.Component = vertexfmt.Uint8
		}
		values := vertexfmt.NewArray(format, g.VertexCount())
		arrays.Fill(values, tint)
		return values
	}
	format.Dimension = max(format.Dimension, own.Format.Dimension)
	if own.Format.Component == vertexfmt.Float32 {
		format = vertexfmt.Float(int(format.Dimension))
	}
	var products []float32
	for color := range slices.Chunk(own.Floats(), int(own.Format.Dimension)) {
		rgba := [4]float32{3: 1}
		copy(rgba[:], color)
		for c := range format.Dimension {
			products = append(products, rgba[c]*tint[c])
		}
	}
	values := vertexfmt.NewArray(format, g.VertexCount())
	vertexfmt.Convert(values, vertexfmt.FloatArray(products, int(format.Dimension)))
	return values
}
