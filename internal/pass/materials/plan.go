package materials

import (
	"cmp"
	"context"
	"image"
	"slices"

	"github.com/scenebatch/scenebatch/internal/parallel"
	"github.com/scenebatch/scenebatch/internal/rectpack"
	"github.com/scenebatch/scenebatch/scene"
)

const (
	// A level may grow by 4% of its memory for each 1% of frame cost that it saves. A model is drawn many times.
	levelPrice, modelPrice = 0.25, 0.05
	// maxGrowth stays below doubling by a margin for the estimate. smallMemory is not worth saving.
	maxGrowth, smallMemory = 0.9, 256 << 10
	// rivals is how many of the latest groups a newcomer is tried with.
	rivals = 16
)

// mapCosts is what a surface pays, in draws, for a shader that reads a map which it has no use for.
var mapCosts = [slots]float64{baseColor: 0.05, metalRoughness: 0.05, occlusion: 0.05, normal: 0.2, emission: 0.05}

// planner decides which surfaces merge. It minimizes frame cost plus a price for each byte of GPU memory.
type planner struct {
	*merger
	price float64
}

// group is a design with what it costs.
type group struct {
	*design
	footprint footprint
	frameCost float64
	bytes     float64
	// members holds, for an atlas, what its parts are without it.
	members []*group
	corners []image.Point // of the charts
	page    image.Point
}

func (pl *planner) total(g *group) float64 { return g.frameCost + pl.price*g.bytes }

// plan returns the materials to make. It raises the price of memory until they stay within the budget.
func (m *merger) plan(ctx context.Context) ([]*group, error) {
	cost := m.model.cost(m.others)
	for _, s := range m.surfaces {
		cost += m.model.cost(s.footprint)
	}
	pl := planner{m, modelPrice * cost / max(m.memory, smallMemory)}
	if m.Goal == Level {
		pl.price *= levelPrice / modelPrice
	}
	for range 24 {
		groups := pl.palettes()
		if m.Atlas {
			groups = pl.atlases(groups)
		}
		groups = slices.DeleteFunc(groups, func(g *group) bool { return len(g.surfaces) == 1 })
		if pl.growth(groups) <= max(maxGrowth*m.memory, smallMemory) || ctx.Err() != nil {
			return groups, ctx.Err()
		}
		pl.price *= 1.3
	}
	return nil, nil
}

// growth counts an image as saved only if nothing uses it any more.
func (pl *planner) growth(groups []*group) (bytes float64) {
	moved := map[int]int{}
	for _, g := range groups {
		bytes += g.bytes
		for _, p := range g.parts {
			for _, image := range p.pagedImages() {
				if g.paged {
					moved[image] += len(p.surfaces)
				}
			}
		}
	}
	for image := range pl.images.list {
		if users := moved[image]; users < pl.imageUsers[image] {
			bytes += pl.shareOf(image, users)
		}
	}
	return bytes
}

// pagedImages returns the distinct images that an atlas would take.
func (l *look) pagedImages() (images []int) {
	for s := range slots {
		if l.inPage(s) && !slices.Contains(images, l.maps[s].image) {
			images = append(images, l.maps[s].image)
		}
	}
	return images
}

// shareOf returns the bytes of an image that some of its surfaces stand for. One that stays anyway has none.
func (m *merger) shareOf(image, surfaces int) float64 {
	if m.imageStays[image] {
		return 0
	}
	return gpuBytes(m.images.list[image].size) * float64(surfaces) / float64(m.imageUsers[image])
}

func (m *merger) shareOfImages(p *part) (bytes float64) {
	for _, image := range p.pagedImages() {
		bytes += m.shareOf(image, len(p.surfaces))
	}
	return bytes
}

// countMemory finds what the GPU would hold without this pass, and who uses each image.
func (m *merger) countMemory() {
	m.imageUsers, m.imageStays = make([]int, len(m.images.list)), make([]bool, len(m.images.list))
	for i, first := range m.images.first {
		if i == first {
			m.memory += gpuBytes(m.images.list[i].size)
		}
	}
	for _, s := range m.surfaces {
		for _, image := range s.pagedImages() {
			m.imageUsers[image]++
		}
	}
	stays := make([]bool, len(m.source.Materials))
	for _, use := range m.uses {
		for _, p := range use.primitives {
			m.memory += max(p.copies, 1) * float64(p.Size())
			if p.Material != scene.None && (p.surface == nil || len(use.fixed) > 0) {
				stays[p.Material] = true
			}
		}
	}
	for i, material := range m.source.Materials {
		for _, slot := range material.Slots() {
			for _, image := range m.source.Texture(slot.Texture).Images {
				m.imageStays[m.images.first[image]] = m.imageStays[m.images.first[image]] || stays[i]
			}
		}
	}
}

// newGroup returns nil if the parts cannot merge. An atlas is taken to be packed without waste.
func (pl *planner) newGroup(parts []*part, paged bool, where footprint) *group {
	d := pl.newDesign(parts, paged)
	if d == nil {
		return nil
	}
	page, sizes := 0.0, d.chartSizes()
	for _, size := range sizes {
		page += gpuBytes(size)
	}
	if page > gpuBytes(image.Pt(pl.PageSize, pl.PageSize)) || !rectpack.Fits(sizes, pl.PageSize) {
		return nil
	}
	g := &group{design: d, footprint: where, frameCost: pl.model.cost(where), bytes: d.addedBytes(pl.images, page)}
	for _, p := range parts {
		for s := range slots {
			if d.storage[s] == inPage && !p.inPage(s) {
				g.frameCost += mapCosts[s] * pl.DrawCost * p.chance
			}
		}
	}
	return g
}

// palettes merges the surfaces that differ only in factors.
func (pl *planner) palettes() []*group {
	alone := make(map[*surface]*group, len(pl.surfaces))
	var singles, candidates []*group
	for _, s := range pl.surfaces {
		alone[s] = pl.newGroup([]*part{{surfaces: []*surface{s}, look: s.look}}, false, s.footprint)
		// No first pair would pay for the attribute that any merging takes, so all start out with it.
		entered := *alone[s]
		entered.bytes = 4 * s.vertices
		candidates = append(candidates, &entered)
	}
	type kind struct {
		family  family
		maps    [slots]sampling
		factors factors // those that only an atlas could bake into their maps
	}
	kindOf := func(g *group) kind {
		s := g.surfaces[0]
		k := kind{family: s.family, maps: s.maps}
		for slot := metalRoughness; slot < slots; slot++ {
			if s.maps[slot].present {
				k.factors[slot] = s.factors[slot]
			}
		}
		return k
	}
	merged := gather(pl, candidates, kindOf, func(a, b *group) *group {
		joined := &part{surfaces: slices.Concat(a.surfaces, b.surfaces), look: a.surfaces[0].look}
		return pl.newGroup([]*part{joined}, false, a.footprint.with(b.footprint))
	})
	for _, g := range merged {
		var members []*group
		for _, s := range g.surfaces {
			members = append(members, alone[s])
		}
		singles = append(singles, pl.better(g, members)...)
	}
	return singles
}

// better returns g if it makes frames cheaper by enough to pay for its memory, and otherwise its members.
func (pl *planner) better(g *group, members []*group) []*group {
	var apart group
	for _, member := range members {
		apart.frameCost += member.frameCost
		apart.bytes += member.bytes
	}
	if len(members) > 1 && g.frameCost < apart.frameCost && pl.total(g) < pl.total(&apart) {
		return []*group{g}
	}
	return members
}

// atlases merges groups that differ in their maps: first those with maps in the same slots, which waste no texels.
func (pl *planner) atlases(groups []*group) (result []*group) {
	entered := make([]*group, len(groups))
	parallel.Ranges(len(groups), 1, func(i, _ int) { entered[i] = pl.enter(groups[i]) })
	var pages []*group
	for i, g := range entered {
		if g == nil {
			result = append(result, groups[i])
		} else {
			pages = append(pages, g)
		}
	}
	type kind struct {
		family    family
		occlusion sampling // that stays, on a UV set of its own
		strength  factor
		mapped    [slots]bool
	}
	for _, bySlots := range []bool{true, false} {
		kindOf := func(g *group) kind {
			s := g.surfaces[0]
			k := kind{family: s.family}
			if s.maps[occlusion].present && !s.inPage(occlusion) {
				k.occlusion, k.strength = s.maps[occlusion], s.factors[occlusion]
			}
			for slot := range slots {
				k.mapped[slot] = bySlots && s.inPage(slot)
			}
			return k
		}
		pages = gather(pl, pages, kindOf, func(a, b *group) *group {
			g := pl.newGroup(slices.Concat(a.parts, b.parts), true, a.footprint.with(b.footprint))
			if g != nil {
				g.members = slices.Concat(a.members, b.members)
			}
			return g
		})
	}
	for _, g := range pages {
		g.corners, g.page, _ = rectpack.Pack(g.chartSizes(), pl.PageSize) // newGroup has seen that they fit
		g.bytes = g.addedBytes(pl.images, gpuBytes(g.page))
		result = append(result, pl.better(g, g.members)...)
	}
	return result
}

// enter returns a group as an atlas of its own, or nil if that costs more than all of its draws do.
func (pl *planner) enter(g *group) *group {
	p := new(*g.parts[0])
	unfit := func(s *surface) bool { return !s.pageable }
	if len(g.footprint) == 0 || slices.ContainsFunc(p.surfaces, unfit) || !pl.place(p, g.footprint) {
		return nil
	}
	cut := g.footprint.scaled(1 + p.added/g.footprint.triangles())
	p.chance = min(1, (g.frameCost-pl.model.visibleTriangles(g.footprint))/max(pl.DrawCost, 1))
	entered := pl.newGroup([]*part{p}, true, cut)
	if entered == nil || pl.model.visibleTriangles(cut)+pl.price*entered.bytes >= pl.total(g) {
		return nil
	}
	entered.members = []*group{g}
	return entered
}

// gather joins groups of one kind where that pays. The dearest come first, and each joins what gains it most.
func gather[Kind comparable](
	pl *planner, groups []*group, kindOf func(*group) Kind, join func(a, b *group) *group,
) (gathered []*group) {
	slices.SortStableFunc(groups, func(a, b *group) int { return cmp.Compare(b.frameCost, a.frameCost) })
	places := map[Kind][]int{}
	for _, g := range groups {
		kind := kindOf(g)
		var best *group
		place, most := 0, 0.0
		for _, i := range places[kind][max(0, len(places[kind])-rivals):] {
			joined := join(gathered[i], g)
			if joined == nil {
				continue
			}
			if gain := pl.total(gathered[i]) + pl.total(g) - pl.total(joined); gain > most {
				best, place, most = joined, i, gain
			}
		}
		if best != nil {
			gathered[place] = best
			continue
		}
		places[kind] = append(places[kind], len(gathered))
		gathered = append(gathered, g)
	}
	return gathered
}
