package materials

import (
	"image"
	"math"
	"math/bits"

	"github.com/scenebatch/scenebatch/internal/gamma"
)

// storage says where a merged material keeps what its surfaces differ in, for one slot.
type storage uint8

const (
	inMaterial storage = iota // they do not differ
	inPalette                 // a texel for each surface, read by a UV set of its own
	inSwatches                // a texel for each cell of the atlas, read by the atlas's UVs
	inPage                    // the atlas's maps, with the factors baked in
)

// design is one material that draws several surfaces.
type design struct {
	parts    []*part
	surfaces []*surface
	paged    bool // it has an atlas, and so new UVs in the first set

	// common is the material's factors: the largest of the surfaces', so that 8 bits go furthest.
	common  factors
	storage [slots]storage
	// tintBits is not 0 if base colours go into COLOR_0, at so many bits a channel.
	tintBits   int
	paletteSet int
	filter     filter
	charts     []chart
	chartOf    map[*surface]int
	sizes      []image.Point // of the islands of all charts
}

// chart is a copy of a part's islands on a page, times some factors.
type chart struct {
	*part
	ratios factors
	first  int // the number of its first island among all of the design
}

const (
	// maxUVSets is what three.js reads.
	maxUVSets = 4
	// maxEmissionRange is how much brighter one light may be than another that shares its 8 bits.
	maxEmissionRange = 16
)

// ratio returns what a surface has beyond the material's factor.
func (d *design) ratio(of *surface, s slot) factor { return of.factors[s].over(d.common[s]) }

func (d *design) stores(where storage) bool {
	return d.storage[baseColor] == where || d.storage[metalRoughness] == where || d.storage[emission] == where
}

// newDesign returns nil if core glTF, or the engine, has no material for the parts. Only an atlas takes several.
func (pl *planner) newDesign(parts []*part, paged bool) *design {
	d := &design{parts: parts, paged: paged}
	var mapped, varies, variesInPart [slots]bool
	for _, p := range parts {
		if paged && p.lead.present {
			if d.filter != (filter{}) && d.filter != p.lead.filter {
				return nil
			}
			d.filter = p.lead.filter
		}
		for _, surface := range p.surfaces {
			d.surfaces = append(d.surfaces, surface)
			d.paletteSet = max(d.paletteSet, surface.uvSets)
			for s := range slots {
				d.common[s] = d.common[s].max(surface.factors[s])
				mapped[s] = mapped[s] || p.inPage(s) || !paged && p.maps[s].present
				varies[s] = varies[s] || surface.factors[s] != d.surfaces[0].factors[s]
				// In an atlas, each surface without maps can have a cell to itself.
				sharesTexels := !paged || p.lead.present
				variesInPart[s] = variesInPart[s] || sharesTexels && surface.factors[s] != p.factors[s]
			}
		}
	}
	if paged {
		d.paletteSet = max(d.paletteSet, 1)
		mapped[metalRoughness] = mapped[metalRoughness] || mapped[occlusion] && varies[metalRoughness]
	}
	if !d.emissionFits() || !pl.chooseStorage(d, mapped, varies, variesInPart) {
		return nil
	}
	if paged {
		d.findCharts()
	}
	return d
}

func (d *design) emissionFits() bool {
	brightest := d.common[emission].peak()
	for _, s := range d.surfaces {
		if own := s.factors[emission].peak(); brightest > 1 && own > 0 && own*maxEmissionRange < brightest {
			return false
		}
	}
	return true
}

func (pl *planner) chooseStorage(d *design, mapped, varies, variesInPart [slots]bool) bool {
	mayPalette := d.paletteSet == 0 || d.paletteSet < maxUVSets && !pl.FirstUVSetOnly
	needsPalette := func(s slot) bool { return variesInPart[s] && !mapped[s] }
	palette := needsPalette(metalRoughness) || needsPalette(emission)
	if variesInPart[baseColor] {
		d.tintBits = d.bitsForTints()
		cheaper := pl.NoVertexColors || d.paletteBytes() < d.tintBytes()
		palette = palette || !mapped[baseColor] && mayPalette && cheaper
		if palette && !mapped[baseColor] {
			d.tintBits = 0
		}
	}
	if palette && !mayPalette || d.tintBits > 0 && pl.NoVertexColors {
		return false
	}
	for s := range slots {
		switch {
		case mapped[s] && d.paged:
			d.storage[s] = inPage
		case !varies[s] || s == baseColor && d.tintBits > 0:
		case palette:
			d.storage[s] = inPalette
		default:
			d.storage[s] = inSwatches
		}
	}
	return true
}

// bitsForTints returns 8 if that changes no colour by more than a texture's rounding would. COLOR_0 is linear.
func (d *design) bitsForTints() int {
	for _, s := range d.surfaces {
		for _, v := range d.ratio(s, baseColor) {
			if v < 0.2 && math.Abs(gamma.Encode(math.Round(255*v)/255)-gamma.Encode(v)) > 0.5/255 {
				return 16
			}
		}
	}
	return 8
}

func (d *design) tintBytes() (bytes float64) {
	for _, s := range d.surfaces {
		bytes += s.uncolored * float64(4*d.tintBits/8)
	}
	return bytes
}

func (d *design) paletteBytes() float64 {
	const uvBytes = 4 // two bytes, and padding
	bytes := gpuBytes(d.paletteSize())
	for _, s := range d.surfaces {
		bytes += uvBytes * s.vertices
		if d.paletteSet > 0 && !d.paged {
			bytes += uvBytes * s.unmapped // sets must be numbered without gaps
		}
	}
	return bytes
}

// paletteCell is the side of a surface's texels in a palette: one block, should the image be compressed.
const paletteCell = 4

func (d *design) paletteSize() image.Point {
	log := bits.Len(uint(len(d.surfaces) - 1))
	return image.Pt(1<<((log+1)/2), 1<<(log/2)).Mul(paletteCell)
}

// findCharts gives a part one chart for each set of factors that must be baked into it.
func (d *design) findCharts() {
	d.chartOf = make(map[*surface]int, len(d.surfaces))
	for _, p := range d.parts {
		numbers := map[factors]int{}
		for _, surface := range p.surfaces {
			var ratios factors
			for s := range slots {
				ratios[s] = factor{1, 1, 1, 1}
				if d.storage[s] >= inSwatches && (s != baseColor || d.tintBits == 0) {
					ratios[s] = d.ratio(surface, s)
				}
			}
			if _, found := numbers[ratios]; !found {
				numbers[ratios] = len(d.charts)
				d.charts = append(d.charts, chart{p, ratios, len(d.sizes)})
				for _, island := range p.islands {
					d.sizes = append(d.sizes, island.texels.Size())
				}
			}
			d.chartOf[surface] = numbers[ratios]
		}
	}
}

// layer is an image of an atlas.
type layer struct {
	slots []slot
	// shrink is how many times smaller than the page it is, where its maps have fewer texels than the others.
	shrink   int
	swatches bool
}

func (d *design) layers(images *images) (layers []layer) {
	for _, held := range [][]slot{{baseColor}, {metalRoughness, occlusion}, {normal}, {emission}} {
		l := layer{shrink: narrowGutter}
		for _, s := range held {
			switch d.storage[s] {
			case inSwatches:
				l.slots, l.swatches = append(l.slots, s), true
			case inPage:
				l.slots, l.shrink = append(l.slots, s), min(l.shrink, d.shrinkOf(s, images))
			}
		}
		if l.slots != nil {
			layers = append(layers, l)
		}
	}
	return layers
}

// shrinkOf returns by how much a slot's image can be smaller than the page without losing a texel.
func (d *design) shrinkOf(s slot, images *images) int {
	shrink := 4 // which leaves a gutter of two texels
	for _, p := range d.parts {
		if !p.inPage(s) {
			continue
		}
		own := images.list[p.maps[s].image].size
		for shrink > 1 && (p.tile.Mod(image.Rect(0, 0, shrink, shrink)) != image.Point{} ||
			own.X*shrink > p.tile.X || own.Y*shrink > p.tile.Y) {
			shrink /= 2
		}
	}
	return shrink
}

// addedBytes returns by how much d makes the GPU's memory grow, given the bytes of a full-sized page.
func (d *design) addedBytes(images *images, page float64) (bytes float64) {
	if d.tintBits > 0 {
		bytes += d.tintBytes()
	}
	if d.stores(inPalette) {
		bytes += d.paletteBytes()
	}
	if !d.paged {
		return bytes
	}
	for _, l := range d.layers(images) {
		bytes += page / float64(l.shrink*l.shrink)
	}
	const uvBytes, tangentBytes = 8, 16
	for _, p := range d.parts {
		bytes += p.addedBytes
		for _, s := range p.surfaces {
			bytes += uvBytes * s.unmapped
			if d.storage[normal] == inPage && (s.untangented > 0 || !p.inPage(normal)) {
				bytes += tangentBytes * (s.untangented + p.added/float64(len(p.surfaces)))
			}
		}
	}
	return bytes
}
