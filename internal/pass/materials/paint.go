package materials

import (
	"context"
	"image"

	"github.com/qmuntal/gltf"

	"github.com/scenebatch/scenebatch/internal/atlas"
	"github.com/scenebatch/scenebatch/internal/parallel"
	"github.com/scenebatch/scenebatch/internal/texture"
)

// A palette must not be filtered. Later passes know by this sampler that its texels are to stay exact.
var exactFilter = filter{gltf.MagNearest, gltf.MinNearest}

// picture is an image of a merged material.
type picture struct {
	slots  []slot
	file   []byte
	filter filter
	uvSet  int
}

// paintAll gives each group its pictures, or reports false. It has then noted the images that it could not decode.
func (m *merger) paintAll(ctx context.Context, groups []*group) (ok bool, err error) {
	faults := make([]map[int]error, len(groups))
	err = parallel.For(ctx, len(groups), func(i int) error {
		g := groups[i]
		release, err := texture.Reserve(ctx, m.images.texels(g.sources())+g.page.X*g.page.Y)
		if err != nil {
			return err
		}
		defer release()
		var sources map[int]texture.Image // these take much memory, and are let go group by group
		sources, faults[i] = m.decode(ctx, g.sources())
		if len(faults[i]) > 0 || ctx.Err() != nil {
			return ctx.Err()
		}
		return m.paint(ctx, g, sources)
	})
	ok = true
	for _, found := range faults {
		for image, fault := range found {
			m.images.list[image].fault, ok = fault, false
		}
	}
	return ok, err
}

// decode gives up on the remaining images once ctx is cancelled.
func (m *merger) decode(ctx context.Context, needed []int) (sources map[int]texture.Image, faults map[int]error) {
	decoded, errs := make([]texture.Image, len(needed)), make([]error, len(needed))
	parallel.Ranges(len(needed), 1, func(i, _ int) {
		if ctx.Err() == nil {
			decoded[i], errs[i] = m.images.list[needed[i]].decode()
		}
	})
	sources, faults = map[int]texture.Image{}, map[int]error{}
	for i, image := range needed {
		sources[image] = decoded[i]
		if errs[i] != nil {
			faults[image] = errs[i]
		}
	}
	return sources, faults
}

func (m *merger) paint(ctx context.Context, g *group, sources map[int]texture.Image) error {
	add := func(p picture, texels texture.Image) (err error) {
		p.file, err = atlas.PNG(ctx, texels)
		g.pictures = append(g.pictures, p)
		return err
	}
	for _, l := range g.layers(m.images) {
		p := picture{slots: l.slots, filter: g.filter}
		if l.swatches {
			p.filter = exactFilter
		}
		if err := add(p, g.paintLayer(l, sources)); err != nil {
			return err
		}
	}
	for s := range slots {
		if g.storage[s] != inPalette {
			continue
		}
		p := picture{slots: []slot{s}, filter: exactFilter, uvSet: g.paletteSet}
		if err := add(p, g.paintPalette(s)); err != nil {
			return err
		}
	}
	return nil
}

// plainPatch fills an area with a factor alone.
func plainPatch(area image.Rectangle, s slot, tone atlas.Tone) atlas.Patch {
	return atlas.Patch{Area: area, Source: atlas.Texel(neutralTexels[s]), Tile: image.Pt(1, 1), Tone: tone}
}

// paletteArea returns the texels of the i-th surface.
func (d *design) paletteArea(i int) image.Rectangle {
	columns := d.paletteSize().X / paletteCell
	return image.Rect(0, 0, paletteCell, paletteCell).Add(image.Pt(i%columns, i/columns).Mul(paletteCell))
}

func (d *design) paintPalette(s slot) texture.Image {
	var patches []atlas.Patch
	for i, surface := range d.surfaces {
		patches = append(patches, plainPatch(d.paletteArea(i), s, d.ratio(surface, s).tone(s, surface.opaque)))
	}
	return atlas.Compose(d.paletteSize(), neutralTexels[s], patches)
}

func (g *group) paintLayer(l layer, sources map[int]texture.Image) texture.Image {
	var patches []atlas.Patch
	for _, c := range g.charts {
		for _, s := range l.slots {
			patch := plainPatch(image.Rectangle{}, s, c.ratios[s].tone(s, c.opaque))
			if c.inPage(s) {
				patch.Source, patch.Wrap, patch.Tile = sources[c.maps[s].image], c.lead.wrap, c.tile.Div(l.shrink)
				patch.Nearest = g.filter.mag == gltf.MagNearest
			}
			for i, island := range c.islands {
				corner := g.corners[c.first+i]
				patch.Origin = island.texels.Min.Div(l.shrink)
				patch.Area.Min, patch.Area.Max = corner.Div(l.shrink), corner.Add(island.texels.Size()).Div(l.shrink)
				patches = append(patches, patch)
			}
		}
	}
	// What is left over shows only in the smallest mips. Grey is nearest to most colours, and thins no mask.
	background := neutralTexels[l.slots[0]]
	switch l.slots[0] {
	case baseColor:
		background = [4]byte{128, 128, 128, 255}
	case emission:
		background = [4]byte{0, 0, 0, 255}
	}
	return atlas.Compose(g.page.Div(l.shrink), background, patches)
}
