package materials

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"

	"github.com/qmuntal/gltf"

	"github.com/scenebatch/scenebatch/scene"
)

var layerNames = [slots]string{"color", "surface", "surface", "normal", "emission"}

// addMaterial adds to s the material of a painted group, with its images, and returns its index.
func addMaterial(s *scene.Scene, g *group, name string) int {
	first := g.surfaces[0]
	infos := first.infos
	for _, p := range g.pictures {
		image := scene.Image{
			Name: name + "_" + layerNames[p.slots[0]], MimeType: "image/png", Data: p.file, IsAtlas: true,
		}
		info := scene.JSON(fmt.Sprintf(`{"index":%d}`, addTexture(s, image, p.filter)))
		if p.uvSet > 0 {
			info = info.With("texCoord", scene.JSON(strconv.Itoa(p.uvSet)))
		}
		for _, slot := range p.slots {
			infos[slot] = info
		}
	}
	s.Materials = append(s.Materials, writeMaterial(first.rest.With("name", scene.Quote(name)), infos, &g.common))
	return len(s.Materials) - 1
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
	set := func(path string, value float64) {
		if value != 1 { // which is the default of each
			text = text.With(path, toJSON(value))
		}
	}
	if f[baseColor] != (factor{1, 1, 1, 1}) {
		text = text.With("pbrMetallicRoughness.baseColorFactor", toJSON(f[baseColor][:]))
	}
	set("pbrMetallicRoughness.metallicFactor", f[metalRoughness][0])
	set("pbrMetallicRoughness.roughnessFactor", f[metalRoughness][1])
	if infos[occlusion] != "" {
		set("occlusionTexture.strength", f[occlusion][0])
	}
	if infos[normal] != "" {
		set("normalTexture.scale", f[normal][0])
	}
	if light := f[emission]; light.peak() > 0 {
		strength := max(1, light.peak())
		color := []float64{light[0] / strength, light[1] / strength, light[2] / strength}
		text = text.With("emissiveFactor", toJSON(color))
		set("extensions."+emissiveStrength+".emissiveStrength", strength)
	}
	return scene.Material{JSON: text}
}
