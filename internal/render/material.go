package render

import (
	"context"
	"math"
	"slices"

	"github.com/qmuntal/gltf"

	"github.com/scenebatch/scenebatch/internal/raster"
	"github.com/scenebatch/scenebatch/internal/texture"
	"github.com/scenebatch/scenebatch/scene"
)

// materials converts each material of a scene once.
type materials struct {
	scene     *scene.Scene
	open      func(image *scene.Image, sRGB bool) *raster.Image
	converted map[int]*raster.Material
	opened    map[imageUse]*raster.Image
}

type imageUse struct {
	index int
	sRGB  bool
}

func newMaterials(ctx context.Context, s *scene.Scene, images *Images) *materials {
	open := func(image *scene.Image, sRGB bool) *raster.Image { return images.open(ctx, image, sRGB) }
	return &materials{s, open, map[int]*raster.Material{}, map[imageUse]*raster.Image{}}
}

func (ms *materials) get(index int) *raster.Material {
	if ms.converted[index] == nil {
		ms.converted[index] = ms.convert(ms.scene.Material(index))
	}
	return ms.converted[index]
}

func (ms *materials) convert(source scene.Material) *raster.Material {
	view := source.View()
	readSpecularGlossiness(&view, source)
	m := &raster.Material{
		Metal: float32(view.Metallic), Roughness: float32(view.Roughness), Cutoff: float32(view.AlphaCutoff),
		DoubleSided: view.DoubleSided, Unlit: view.Unlit,
		ColorMap: ms.texture(view.BaseColorMap), MetalRoughnessMap: ms.texture(view.MetallicRoughnessMap),
		NormalMap: ms.texture(view.NormalMap), OcclusionMap: ms.texture(view.OcclusionMap),
	}
	for i, value := range view.BaseColor {
		m.Color[i] = float32(value)
	}
	for i, value := range view.Emissive {
		m.Emission[i] = float32(value * view.EmissiveStrength)
	}
	if m.Emission != [3]float32{} {
		m.EmissionMap = ms.texture(view.EmissiveMap)
	}
	if m.NormalMap != nil {
		m.NormalScale = float32(view.NormalMap.Strength)
	}
	if m.OcclusionMap != nil {
		m.OcclusionStrength = float32(view.OcclusionMap.Strength)
	}
	switch {
	case view.Blended:
		m.Alpha = raster.Blend
	case view.AlphaMode == gltf.AlphaMask:
		m.Alpha = raster.Mask
	case view.Transmissive && !view.Unlit:
		// Glass is drawn as a veil, so that both it and what lies behind it count.
		const clearest = 0.6
		transmission := source.Get("extensions.KHR_materials_transmission.transmissionFactor").Num
		m.Alpha = raster.Blend
		m.Color[3] = float32(1 - clearest*min(transmission, 1))
	}
	return m
}

// readSpecularGlossiness takes the diffuse colour and the glossiness of the older model, where a material has it.
func readSpecularGlossiness(view *scene.MaterialView, source scene.Material) {
	const path = "extensions.KHR_materials_pbrSpecularGlossiness"
	model := source.Get(path)
	if !model.Exists() {
		return
	}
	view.BaseColor = [4]float64{1, 1, 1, 1}
	if diffuse := model.Get("diffuseFactor").Array(); len(diffuse) == 4 {
		view.BaseColor = [4]float64{diffuse[0].Num, diffuse[1].Num, diffuse[2].Num, diffuse[3].Num}
	}
	view.Metallic = 0
	view.Roughness = 0
	if glossiness := model.Get("glossinessFactor"); glossiness.Exists() {
		view.Roughness = 1 - glossiness.Num
	}
	view.MetallicRoughnessMap = nil
	view.BaseColorMap = nil
	for i := range view.Slots {
		if view.Slots[i].Path == path+".diffuseTexture" {
			view.BaseColorMap = &view.Slots[i]
		}
	}
}

var wraps = map[gltf.WrappingMode]texture.Wrap{
	gltf.WrapClampToEdge: texture.Clamp, gltf.WrapMirroredRepeat: texture.Mirror,
}

// texture returns nil for no slot, and for one whose image is missing.
func (ms *materials) texture(slot *scene.Slot) *raster.Texture {
	if slot == nil || slot.Texture < 0 || slot.Texture >= len(ms.scene.Textures) {
		return nil
	}
	view := ms.scene.Texture(slot.Texture)
	index := ms.preferred(view.Images)
	if index == scene.None {
		return nil
	}
	use := imageUse{index, slot.Role == scene.ColorRole || slot.Role == scene.BaseColorRole}
	if ms.opened[use] == nil {
		ms.opened[use] = ms.open(&ms.scene.Images[index], use.sRGB)
	}
	scale, offset := slot.Transform.Scale, slot.Transform.Offset
	sin, cos := math.Sincos(slot.Transform.Rotation)
	nearest := []gltf.MinFilter{gltf.MinNearest, gltf.MinNearestMipMapNearest, gltf.MinNearestMipMapLinear}
	return &raster.Texture{
		Image: ms.opened[use], UVSet: slot.TexCoord, WrapS: wraps[view.WrapS], WrapT: wraps[view.WrapT],
		Transform: [2][3]float64{
			{scale[0] * cos, scale[1] * sin, offset[0]},
			{-scale[0] * sin, scale[1] * cos, offset[1]},
		},
		NearestMag: view.MagFilter == gltf.MagNearest, NearestMin: slices.Contains(nearest, view.MinFilter),
		NoMips: view.MinFilter == gltf.MinNearest || view.MinFilter == gltf.MinLinear,
	}
}

// preferred returns the last of a texture's images that has a known format, or else any that has data, or None.
func (ms *materials) preferred(images []int) int {
	choice := scene.None
	for _, index := range slices.Backward(images) {
		data := ms.scene.Images[index].Data
		if data == nil {
			continue
		}
		choice = index
		if _, _, err := texture.Size(data); err == nil {
			break
		}
	}
	return choice
}
