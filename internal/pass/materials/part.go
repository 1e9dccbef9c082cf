package materials

import (
	"image"
	"math"
	"slices"
	"strings"

	"github.com/scenebatch/scenebatch/internal/attrib"
	"github.com/scenebatch/scenebatch/internal/geometry"
	"github.com/scenebatch/scenebatch/internal/meshdata"
	"github.com/scenebatch/scenebatch/internal/raw"
	"github.com/scenebatch/scenebatch/internal/texture"
	"github.com/scenebatch/scenebatch/internal/tiling"
	"github.com/scenebatch/scenebatch/internal/vec"
	"github.com/scenebatch/scenebatch/scene"
)

// An island's sides are multiples of twice its gutter. In the mip whose texels are that wide, its edge
// then lies at the centre of a texel that is all its own, so nothing bleeds down to that level.
const (
	narrowGutter = 8
	wideGutter   = 16 // for large images, and for masks, whose holes show any change in their mips
	largeImage   = 512
	cellSide     = 2 * narrowGutter // of the chart of a surface without maps
	pageStep     = 2 * wideGutter   // a page's sides are multiples of it, so even its swatches come in blocks of 4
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
	islands []island
	added   float64 // triangles, by cutting
	// addedBytes is of the vertices and indices of those, less its share of the images that an atlas replaces.
	addedBytes float64
	chance     float64 // that a view draws any of it
}

// island is a stretch of a part's endlessly repeated maps that is copied.
type island struct {
	tiling.Island
	texels image.Rectangle // with the gutters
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

// bendsGently reports whether cutting would keep the light on nearly all of g. A new vertex must have directions of
// unit length, so between corners that point apart they would turn at another rate than before.
func bendsGently(g *scene.Geometry, outline *tiling.Mesh) bool {
	const cosOfWidest, share = -0.5, 0.05 // at 120°, a direction is off by up to 11°
	for _, semantic := range [...]string{attrib.Normal, attrib.Tangent} {
		a := g.Attributes.Get(semantic)
		if a == nil {
			continue
		}
		values, dimension := a.Floats(), int(a.Format.Dimension)
		direction := func(vertex uint32) vec.F32 { return vec.Load((*[3]float32)(values[int(vertex)*dimension:])) }
		var total, bent float64
		for v := range slices.Chunk(outline.Indices, 3) {
			t := geometry.TriangleOf(&outline.Points[v[0]], &outline.Points[v[1]], &outline.Points[v[2]])
			area := t.Area()
			total += area
			a, b, c := direction(v[0]), direction(v[1]), direction(v[2])
			if a.Dot(b) < cosOfWidest || b.Dot(c) < cosOfWidest || c.Dot(a) < cosOfWidest {
				bent += area
			}
		}
		if bent > share*total {
			return false
		}
	}
	return true
}

func outlineOf(g *scene.Geometry) *tiling.Mesh {
	return &tiling.Mesh{Points: raw.Cast[[3]float32](g.Positions()), Indices: meshdata.List(g)}
}

// outlineOf has UVs too, if the part has maps.
func (p *part) outlineOf(g *scene.Geometry) *tiling.Mesh {
	outline := outlineOf(g)
	if p.lead.present {
		outline.UVs, outline.Windows = p.lead.uvsOf(g), p.windows
	}
	return outline
}

// survey returns the ways to bring the UVs of a part into a window, and the outlines of its primitives.
func (p *part) survey() (choices []tiling.Choice, outlines []*tiling.Mesh) {
	const farthest = 1 << 20 // tiles, beyond which float32 no longer tells texels apart
	lost := func(uv tiling.UV) bool { return !(math.Abs(uv[0])+math.Abs(uv[1]) < farthest) }
	survey := tiling.NewSurvey([2]bool{p.lead.wrap[0] != texture.Clamp, p.lead.wrap[1] != texture.Clamp})
	for _, s := range p.surfaces {
		for _, primitive := range s.primitives {
			outline := p.outlineOf(primitive.Geometry)
			if slices.ContainsFunc(outline.UVs, lost) {
				return nil, nil
			}
			survey.Add(outline.UVs, outline.Indices, primitive.copies)
			outlines = append(outlines, outline)
		}
	}
	choices = survey.Choices()
	cuts := func(c tiling.Choice) bool { return c.Added > 0 }
	if slices.ContainsFunc(choices, cuts) && !p.bearsCuts(outlines) {
		choices = slices.DeleteFunc(choices, cuts)
	}
	return choices, outlines
}

// bearsCuts takes the outlines of a part's primitives.
func (p *part) bearsCuts(outlines []*tiling.Mesh) bool {
	for _, s := range p.surfaces {
		for _, primitive := range s.primitives {
			if !mayCut(primitive.Geometry) || !bendsGently(primitive.Geometry, outlines[0]) {
				return false
			}
			outlines = outlines[1:]
		}
	}
	return true
}

// place chooses the windows that cost a part least, and reports whether any page has room for them.
// Larger ones bake more repeats into the page, and smaller ones cut more triangles.
func (pl *planner) place(p *part, where footprint) bool {
	if !p.lead.present {
		p.islands = []island{{texels: image.Rect(0, 0, cellSide, cellSide)}}
		return true
	}
	layers := map[slot]bool{}
	for s := range slots {
		if !p.inPage(s) {
			continue
		}
		source := &pl.images.list[p.maps[s].image]
		if source.fault != nil {
			return false
		}
		p.tile = image.Pt(max(p.tile.X, source.size.X), max(p.tile.Y, source.size.Y))
		layers[layerOf(s)] = true
	}
	const (
		looseness = 1.5 // batches are culled less tightly than cells are
		packed    = 0.7 // the share of a page that large charts fill
	)
	chance := min(1, looseness*pl.model.visibleTriangles(where)/max(1, where.triangles()))
	first := p.surfaces[0].primitives[0]
	// Cutting adds three short indices and about one vertex for each triangle.
	perTriangle := 6 + float64(first.Size()-6*first.Triangles())/float64(first.VertexCount())

	least := math.Inf(1)
	choices, outlines := p.survey()
	for i, choice := range choices {
		islands := p.islandsOf(choice.Windows, outlines, i == 0)
		texelBytes, longest := 0.0, 0
		for _, island := range islands {
			texelBytes += gpuBytes(island.texels.Size())
			longest = max(longest, island.texels.Dx(), island.texels.Dy())
		}
		cost := chance*choice.Added + pl.price*(perTriangle*choice.Added+texelBytes*float64(len(layers)))
		cost += pl.DrawCost * texelBytes / (packed * pl.pageBytes()) // each page that fills up is one more draw
		if cost < least && longest <= pl.PageSize {
			least = cost
			p.windows, p.islands, p.added = choice.Windows, islands, choice.Added
		}
	}
	p.addedBytes = perTriangle*p.added - pl.shareOfImages(p)
	return !math.IsInf(least, 1)
}

// islandsOf returns what must be copied for some windows. Those that need no cut may be used only in part.
func (p *part) islandsOf(windows [2]tiling.Window, outlines []*tiling.Mesh, uncut bool) (islands []island) {
	var used tiling.Island
	var gap tiling.UV
	for axis, w := range windows {
		used.Min[axis], used.Max[axis] = w.Min, w.Min+w.Size
		gap[axis] = 3 * p.gutter() / p.texelsPerPeriod(axis) // two gutters, and what aligning them takes
	}
	areas := []tiling.Island{used}
	if uncut {
		for _, outline := range outlines {
			outline.Windows = windows
		}
		areas = tiling.Islands(outlines, gap)
	}
	for _, area := range areas {
		left, right := p.cover(&area, 0)
		top, bottom := p.cover(&area, 1)
		islands = append(islands, island{area, image.Rect(left, top, right, bottom)})
	}
	return islands
}

func (p *part) gutter() float64 {
	if min(p.tile.X, p.tile.Y) >= largeImage || !p.opaque {
		return wideGutter
	}
	return narrowGutter
}

func (p *part) texelsPerPeriod(axis int) float64 {
	return p.lead.period(axis) * float64([2]int{p.tile.X, p.tile.Y}[axis])
}

// cover returns the texels of an area and its gutters. They start where a texel of the source's mips does.
func (p *part) cover(area *tiling.Island, axis int) (start, end int) {
	const rounding = 0.5 // texels by which UVs may reach into the gutter
	gutter, texels := p.gutter(), p.texelsPerPeriod(axis)
	first := gutter * (math.Floor((area.Min[axis]*texels+rounding)/gutter) - 1)
	length := area.Max[axis]*texels - rounding + gutter - first
	return int(first), int(first + 2*gutter*math.Ceil(length/(2*gutter)))
}

// layerOf returns the slot whose image holds that of s. Occlusion takes the channel that metal and roughness leave.
func layerOf(s slot) slot {
	if s == occlusion {
		return metalRoughness
	}
	return s
}
