package materials

import (
	"context"
	"encoding/json"
	"fmt"
	"image"
	"slices"
	"strconv"

	"github.com/qmuntal/gltf"

	"github.com/scenebatch/scenebatch/internal/atlas"
	"github.com/scenebatch/scenebatch/internal/texture"
	"github.com/scenebatch/scenebatch/scene"
)

var layerNames = [slots]string{"color", "surface", "surface", "normal", "emission"}

// A palette must not be filtered. Later passes know by this sampler that its texels are to stay exact.
var exactFilter = filter{gltf.MagNearest, gltf.MinNearest}

// addMaterial adds to s the material of a group, with its images, and returns its index.
func (m *merger) addMaterial(ctx context.Context, s *scene.Scene, g *group, name string) (int, error) {
	first := g.surfaces[0]
	infos := first.infos
	add := func(held []slot, texels texture.Image, how filter, uvSet int) error {
		data, err := atlas.PNG(ctx, texels)
		page := scene.Image{Name: name + "_" + layerNames[held[0]], MimeType: "image/png", Data: data}
		info := scene.JSON(fmt.Sprintf(`{"index":%d}`, addTexture(s, page, how)))
		if uvSet > 0 {
			info = info.With("texCoord", scene.JSON(strconv.Itoa(uvSet)))
		}
		for _, slot := range held {
			infos[slot] = info
		}
		return err
	}
	for _, l := range g.layers(m.images) {
		how := g.filter
		if l.swatches {
			how = exactFilter
		}
		if err := add(l.slots, m.paintLayer(g, l), how, 0); err != nil {
			return 0, err
		}
	}
	for held := range slots {
		if g.storage[held] != inPalette {
			continue
		}
		if err := add([]slot{held}, g.paintPalette(held), exactFilter, g.paletteSet); err != nil {
			return 0, err
		}
	}
	s.Materials = append(s.Materials, writeMaterial(first.rest.With("name", scene.Quote(name)), infos, &g.common))
	return len(s.Materials) - 1, nil
}

func addTexture(s *scene.Scene, page scene.Image, how filter) int {
	sampler := toJSON(gltf.Sampler{
		MagFilter: how.mag, MinFilter: how.min, WrapS: gltf.WrapClampToEdge, WrapT: gltf.WrapClampToEdge,
	})
	if !slices.Contains(s.Samplers, sampler) {
		s.Samplers = append(s.Samplers, sampler)
	}
	s.Images = append(s.Images, page)
	text := fmt.Sprintf(`{"sampler":%d,"source":%d}`, slices.Index(s.Samplers, sampler), len(s.Images)-1)
	s.Textures = append(s.Textures, scene.JSON(text))
	return len(s.Textures) - 1
}

// toJSON is for finite numbers and glTF's own types, which always have a text.
func toJSON[Value gltf.Sampler | float64 | []float64](value Value) scene.JSON {
	text, _ := json.Marshal(&value)
	return scene.JSON(text)
}

func writeMaterial(text scene.JSON, infos [slots]scene.JSON, f *factors) scene.Material {
	for s, info := range infos {
		if info != "" {
			text = text.With(slotPaths[s], info)
		}
	}
	set := func(path string, value, usual float64) {
		if value != usual {
			text = text.With(path, toJSON(value))
		}
	}
	if f[baseColor] != (factor{1, 1, 1, 1}) {
		text = text.With("pbrMetallicRoughness.baseColorFactor", toJSON(f[baseColor][:]))
	}
	set("pbrMetallicRoughness.metallicFactor", f[metalRoughness][0], 1)
	set("pbrMetallicRoughness.roughnessFactor", f[metalRoughness][1], 1)
	if infos[occlusion] != "" {
		set("occlusionTexture.strength", f[occlusion][0], 1)
	}
	if infos[normal] != "" {
		set("normalTexture.scale", f[normal][0], 1)
	}
	if light := f[emission]; light.peak() > 0 {
		strength := max(1, light.peak())
		color := []float64{light[0] / strength, light[1] / strength, light[2] / strength}
		text = text.With("emissiveFactor", toJSON(color))
		set("extensions."+emissiveStrength+".emissiveStrength", strength, 1)
	}
	return scene.Material{JSON: text}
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

// paintLayer needs the images of g to have been decoded.
func (m *merger) paintLayer(g *group, l layer) texture.Image {
	var patches []atlas.Patch
	for i, c := range g.charts {
		corner := g.corners[i].Div(l.shrink)
		area := image.Rectangle{Min: corner, Max: corner.Add(c.texels.Size().Div(l.shrink))}
		for _, s := range l.slots {
			patch := plainPatch(area, s, c.ratios[s].tone(s, c.opaque))
			if c.inPage(s) {
				patch.Source, _ = m.images.list[c.maps[s].image].texels()
				patch.Wrap, patch.Tile, patch.Origin = c.lead.wrap, c.tile.Div(l.shrink), c.texels.Min.Div(l.shrink)
			}
			patches = append(patches, patch)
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
