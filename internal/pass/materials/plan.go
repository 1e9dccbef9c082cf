package materials

import (
	"cmp"
	"context"
	"image"
	"slices"

	"github.com/scenebatch/scenebatch/internal/parallel"
	"github.com/scenebatch/scenebatch/internal/rectpack"
)

const (
	// maxGrowth keeps memory from doubling, with a margin for the estimate.
	maxGrowth = 0.9
	// rivals is how many of the latest groups a newcomer is tried with.
	rivals = 16
	// maxJoins is how many a group takes in during one round. It keeps the time from growing with their square.
	maxJoins = 64
	// maxSurfaces is the cells of a palette that 8-bit UVs can tell apart.
	maxSurfaces = 64 * 64
	// maxSourceTexels is for the images of one atlas, which are decoded together however little it takes of each.
	maxSourceTexels = 1 << 28
	// maxAdded is how many triangles cutting may add to a scene that has fewer.
	maxAdded = 1 << 22
)

// thrift says how dear memory is.
type thrift struct {
	price      float64 // the share of the frame cost that must be saved for each share by which memory grows
	negligible float64 // bytes
}

func (g Goal) thrift() thrift {
	if g == Level {
		return thrift{price: 0.25, negligible: 256 << 10}
	}
	return thrift{price: 0.05, negligible: 4 << 20} // a model is stored once, and drawn many times
}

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
	members  []*group
	corners  []image.Point // of the islands
	page     image.Point
	pictures []picture
}

func (pl *planner) total(g *group) float64 { return g.frameCost + pl.price*g.bytes }

func (pl *planner) pageBytes() float64 { return gpuBytes(image.Pt(pl.PageSize, pl.PageSize)) }

// plan returns the materials to make. It raises the price of memory until they stay within the budget.
func (m *merger) plan(ctx context.Context) ([]*group, error) {
	cost := m.model.cost(m.others)
	for _, s := range m.surfaces {
		cost += m.model.cost(s.footprint)
	}
	thrift := m.Goal.thrift()
	pl := planner{m, thrift.price * cost / max(m.memory, thrift.negligible)}
	for range 24 {
		groups := pl.palettes()
		if m.Atlas {
			groups = pl.atlases(groups)
		}
		groups = slices.DeleteFunc(groups, func(g *group) bool { return len(g.surfaces) == 1 })
		if pl.growth(groups) <= max(maxGrowth*m.memory, thrift.negligible) || ctx.Err() != nil {
			return groups, ctx.Err()
		}
		pl.price *= 1.3
	}
	return nil, nil
}

// newGroup returns nil if the parts cannot merge. An atlas is taken to be packed without waste.
func (pl *planner) newGroup(parts []*part, paged bool, where footprint) *group {
	d := pl.newDesign(parts, paged)
	if d == nil || pl.images.texels(d.sources()) > maxSourceTexels {
		return nil
	}
	page, whole := 0.0, pl.pageBytes()
	for _, size := range d.sizes {
		page += gpuBytes(size)
	}
	// A page that is mostly empty is not worth trying out each time that it grows.
	if page > whole || page > whole/4 && !rectpack.Fits(d.sizes, pl.PageSize) {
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
	var result, candidates []*group
	for _, s := range pl.surfaces {
		alone[s] = pl.newGroup([]*part{{surfaces: []*surface{s}, look: s.look}}, false, s.footprint)
		// No first pair would pay for the attribute that any merging takes, so all start out with it.
		entered := *alone[s]
		entered.bytes = 4 * s.vertices
		if pl.model.visibleTriangles(s.footprint)+pl.price*4*s.uncolored < entered.frameCost {
			candidates = append(candidates, &entered)
		} else {
			result = append(result, alone[s]) // all of its draws are not worth that
		}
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
		result = append(result, pl.better(g, members)...)
	}
	return result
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
	return append(result, pl.pack(pages)...)
}

// pack lays out the atlases that fit and pay, and returns the members of the others in their place.
func (pl *planner) pack(atlases []*group) (result []*group) {
	mayAdd := max(maxAdded, pl.triangles)
	for _, g := range atlases {
		corners, page, fits := rectpack.Pack(g.sizes, pl.PageSize)
		if !fits || g.addedTriangles() > mayAdd {
			result = append(result, g.members...)
			continue
		}
		g.corners, g.page = corners, page.Add(image.Pt(pageStep-1, pageStep-1)).Div(pageStep).Mul(pageStep)
		g.bytes = g.addedBytes(pl.images, gpuBytes(g.page))
		chosen := pl.better(g, g.members)
		if chosen[0] == g {
			mayAdd -= g.addedTriangles()
		}
		result = append(result, chosen...)
	}
	return result
}

func (d *design) addedTriangles() (sum float64) {
	for _, p := range d.parts {
		sum += p.added
	}
	return sum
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
	places, joins := map[Kind][]int{}, map[int]int{}
	for _, g := range groups {
		kind := kindOf(g)
		var best *group
		place, most := 0, 0.0
		for _, i := range places[kind][max(0, len(places[kind])-rivals):] {
			if joins[i] == maxJoins || len(gathered[i].surfaces)+len(g.surfaces) > maxSurfaces {
				continue
			}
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
			joins[place]++
			continue
		}
		places[kind] = append(places[kind], len(gathered))
		gathered = append(gathered, g)
	}
	if len(gathered) < len(groups) { // groups that started apart may have grown into the same views
		return gather(pl, gathered, kindOf, join)
	}
	return gathered
}
