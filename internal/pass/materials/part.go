package materials

import (
	"image"
	"math"
	"slices"
	"strings"

	"github.com/scenebatch/scenebatch/internal/attrib"
	"github.com/scenebatch/scenebatch/internal/meshdata"
	"github.com/scenebatch/scenebatch/internal/texture"
	"github.com/scenebatch/scenebatch/internal/tiling"
	"github.com/scenebatch/scenebatch/scene"
)

// A chart's sides are multiples of twice its gutter. In the mip whose texels are that wide, the chart's edge
// then lies at the centre of a texel that is all its own, so nothing bleeds down to that level.
const (
	narrowGutter = 8
	wideGutter   = 16 // for images of at least largeImage texels a side
	largeImage   = 512
	cellSide     = 2 * narrowGutter // of the chart of a surface without maps
)

// part is surfaces that have the same maps.
type part struct {
	surfaces []*surface
	*look    // of the first
	placement
}

// placement is how a part would go into an atlas.
type placement struct {
	tile    image.Point // the size of its largest map
	windows [2]tiling.Window
	texels  image.Rectangle // what is copied of the endlessly repeated maps, gutters included
	added   float64         // triangles, by cutting
	// addedBytes is of the vertices and indices of those, less its share of the images that an atlas replaces.
	addedBytes float64
	chance     float64 // that a view draws any of it
}

// period returns after how many tiles a map looks the same again.
func (read *sampling) period(axis int) float64 {
	if read.wrap[axis] == texture.Mirror {
		return 2
	}
	return 1
}

// uvsOf returns where the vertices of g read a map, in periods.
func (read *sampling) uvsOf(g *scene.Geometry) []tiling.UV {
	uvs := make([]tiling.UV, 0, g.VertexCount())
	sin, cos := math.Sincos(read.rotation)
	for uv := range slices.Chunk(g.Attributes.Floats(attrib.TexCoord0), 2) {
		u, v := read.scale[0]*float64(uv[0]), read.scale[1]*float64(uv[1])
		u, v = cos*u+sin*v+read.offset[0], cos*v-sin*u+read.offset[1]
		uvs = append(uvs, tiling.UV{u / read.period(0), v / read.period(1)})
	}
	return uvs
}

// mayCut reports whether all attributes of g have values between its vertices. Joints and ids have none.
func mayCut(g *scene.Geometry) bool {
	return !slices.ContainsFunc(g.Attributes, func(a scene.Attribute) bool {
		return strings.HasPrefix(a.Semantic, "_") || strings.HasPrefix(a.Semantic, "JOINTS_")
	})
}

// survey returns the ways to bring the UVs of a part into a window.
func (p *part) survey() []tiling.Choice {
	const farthest = 1 << 20 // tiles, beyond which float32 no longer tells texels apart
	survey := tiling.NewSurvey([2]bool{p.lead.wrap[0] != texture.Clamp, p.lead.wrap[1] != texture.Clamp})
	cuttable := true
	for _, s := range p.surfaces {
		for _, primitive := range s.primitives {
			uvs := p.lead.uvsOf(primitive.Geometry)
			if slices.ContainsFunc(uvs, func(uv tiling.UV) bool { return !(math.Hypot(uv[0], uv[1]) < farthest) }) {
				return nil
			}
			survey.Add(uvs, meshdata.List(primitive.Geometry), primitive.copies)
			cuttable = cuttable && mayCut(primitive.Geometry)
		}
	}
	return slices.DeleteFunc(survey.Choices(), func(c tiling.Choice) bool { return c.Added > 0 && !cuttable })
}

// place chooses the windows that cost a part least, and reports whether it fits any page.
// Larger ones bake more repeats into the page, and smaller ones cut more triangles.
func (pl *planner) place(p *part, where footprint) bool {
	if !p.lead.present {
		p.texels = image.Rect(0, 0, cellSide, cellSide)
		return true
	}
	var layers [slots]float64
	for s := range slots {
		if !p.inPage(s) {
			continue
		}
		source := &pl.images.list[p.maps[s].image]
		if source.fault != nil {
			return false
		}
		p.tile = image.Pt(max(p.tile.X, source.size.X), max(p.tile.Y, source.size.Y))
		layers[layerOf(s)] = 1
	}
	// Batches are culled less tightly than cells are.
	const looseness = 1.5
	chance := min(1, looseness*pl.model.visibleTriangles(where)/max(1, where.triangles()))
	first := p.surfaces[0].primitives[0]
	// Cutting adds about a vertex for each triangle.
	perTriangle := 6 + float64(first.Size()-6*first.Triangles())/float64(first.VertexCount())
	least := math.Inf(1)
	for _, choice := range p.survey() {
		texels := p.cover(choice.Windows)
		bytes := gpuBytes(texels.Size())*sum(layers[:]) + perTriangle*choice.Added
		if cost := chance*choice.Added + pl.price*bytes; cost < least && max(texels.Dx(), texels.Dy()) <= pl.PageSize {
			least = cost
			p.windows, p.texels, p.added = choice.Windows, texels, choice.Added
		}
	}
	p.addedBytes = perTriangle*p.added - pl.shareOfImages(p)
	return !math.IsInf(least, 1)
}

func sum(values []float64) (total float64) {
	for _, v := range values {
		total += v
	}
	return total
}

// cover returns the texels of some windows and their gutters. They start where a texel of the source's mips does.
func (p *part) cover(windows [2]tiling.Window) image.Rectangle {
	gutter := float64(narrowGutter)
	if min(p.tile.X, p.tile.Y) >= largeImage {
		gutter = wideGutter
	}
	span := func(axis, tile int) (start, end int) {
		const rounding = 0.5 // texels by which UVs may reach into the gutter
		w, texels := windows[axis], p.lead.period(axis)*float64(tile)
		first := gutter * (math.Floor((w.Min*texels+rounding)/gutter) - 1)
		length := (w.Min+w.Size)*texels - rounding + gutter - first
		return int(first), int(first + 2*gutter*math.Ceil(length/(2*gutter)))
	}
	left, right := span(0, p.tile.X)
	top, bottom := span(1, p.tile.Y)
	return image.Rect(left, top, right, bottom)
}

// layerOf returns the slot whose image holds that of s. Occlusion takes the channel that metal and roughness leave.
func layerOf(s slot) slot {
	if s == occlusion {
		return metalRoughness
	}
	return s
}
