package scene_test

import (
	"fmt"
	"reflect"
	"testing"

	"github.com/qmuntal/gltf"

	"github.com/scenebatch/scenebatch/scene"
)

func ExampleMaterial_View() {
	s := &scene.Scene{
		Materials: []scene.Material{
			{JSON: `{"alphaMode":"MASK","pbrMetallicRoughness":{"baseColorTexture":{"index":0}}}`},
		},
		Textures: []scene.JSON{`{"source":0,"sampler":0}`},
		Samplers: []scene.JSON{`{"wrapS":33071}`},
	}
	view := s.Materials[0].View()
	texture := s.Texture(view.BaseColorMap.Texture)
	fmt.Println(view.AlphaMode, view.AlphaCutoff, texture.Images, texture.WrapS, texture.WrapT)
	// Output: MASK 0.5 [0] CLAMP_TO_EDGE REPEAT
}

func view(text scene.JSON) scene.MaterialView { return scene.Material{JSON: text}.View() }

func TestViewFillsInDefaults(t *testing.T) {
	want := scene.MaterialView{
		AlphaCutoff: 0.5, BaseColor: [4]float64{1, 1, 1, 1}, EmissiveStrength: 1, Metallic: 1, Roughness: 1,
	}
	for _, text := range []scene.JSON{
		"", `{}`, `{"alphaMode":"blend","AlphaMode":"BLEND","alphaCutoff":null,"emissiveFactor":[2],"extensions":3}`,
		`{"alphaMode":"OPAQUE","alphaMode":"BLEND","pbrMetallicRoughness":{"baseColorFactor":[0,0,0,0,0]}}`,
	} {
		if got := view(text); !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v", text, got)
		}
	}
}

func TestViewReadsFactorsAndExtensions(t *testing.T) {
	got := view(`{"name":"glass","alphaMode":"BLEND","alphaCutoff":0,"doubleSided":true,"emissiveFactor":[1,0,0.5],
		"pbrMetallicRoughness":{"baseColorFactor":[0,0.25,1,0.5],"metallicFactor":0,"roughnessFactor":0.125},
		"extensions":{"KHR_materials_volume":{"thicknessFactor":2},"MSFT_lod":{},
		"KHR_materials_transmission":{"transmissionFactor":1},"KHR_materials_unlit":{},
		"KHR_materials_emissive_strength":{"emissiveStrength":8},"KHR_materials_anisotropy":{}}}`)
	want := scene.MaterialView{
		Name: "glass", AlphaMode: gltf.AlphaBlend, DoubleSided: true, BaseColor: [4]float64{0, 0.25, 1, 0.5},
		Emissive: [3]float64{1, 0, 0.5}, EmissiveStrength: 8, Roughness: 0.125,
		Extensions: []string{
			"KHR_materials_volume", "MSFT_lod", "KHR_materials_transmission", "KHR_materials_unlit",
			"KHR_materials_emissive_strength", "KHR_materials_anisotropy",
		},
		Blended: true, Transmissive: true, Unlit: true, HasVolume: true, NeedsTangents: true,
		DependsOnScale: "KHR_materials_volume",
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
	thin := view(`{"extensions":{"KHR_materials_volume":{},"KHR_materials_transmission":{}}}`)
	if !thin.HasVolume || thin.DependsOnScale != "" || thin.Transmissive {
		t.Errorf("factors of zero give %+v", thin)
	}
}

func TestViewReadsSlots(t *testing.T) {
	v := view(`{"normalTexture":{"index":1,"scale":0.5,"texCoord":1,
		"extensions":{"KHR_texture_transform":{"texCoord":2,"scale":[0,-1],"offset":[3,4],"rotation":5}}},
		"occlusionTexture":{"index":2,"strength":0},"emissiveTexture":{"index":3},
		"pbrMetallicRoughness":{"baseColorTexture":{"index":4}},"extras":{"aTexture":{"index":9}},
		"extensions":{"KHR_materials_clearcoat":{"clearcoatNormalTexture":{"index":5}},"MOZ_lightmap":{"index":6}}}`)
	want := []string{
		"{normalTexture 3 1 2 0.5 {[0 -1] [3 4] 5}}",
		"{occlusionTexture 0 2 0 0 {[1 1] [0 0] 0}}",
		"{emissiveTexture 1 3 0 1 {[1 1] [0 0] 0}}",
		"{pbrMetallicRoughness.baseColorTexture 2 4 0 1 {[1 1] [0 0] 0}}",
		"{extensions.KHR_materials_clearcoat.clearcoatNormalTexture 3 5 0 1 {[1 1] [0 0] 0}}",
		"{extensions.MOZ_lightmap 1 6 1 1 {[1 1] [0 0] 0}}",
	}
	if fmt.Sprint(v.Slots) != fmt.Sprint(want) {
		t.Fatalf("got  %v\nwant %v", v.Slots, want)
	}
	maps := [5]*scene.Slot{v.NormalMap, v.OcclusionMap, v.EmissiveMap, v.BaseColorMap, v.MetallicRoughnessMap}
	if maps != [5]*scene.Slot{&v.Slots[0], &v.Slots[1], &v.Slots[2], &v.Slots[3], nil} {
		t.Errorf("the core slots are %v", maps)
	}
	if !v.NeedsTangents || v.TangentSet != 2 || !v.TurnsNormalMap {
		t.Errorf("tangents: %v, set %d, turned %v", v.NeedsTangents, v.TangentSet, v.TurnsNormalMap)
	}
}

func TestShaderKeyIgnoresFactorsAndImages(t *testing.T) {
	for text, want := range map[scene.JSON][2]string{
		`{"emissiveFactor":[1,1,1]}`:                                 {"0 false", ""},
		`{"alphaMode":"BLEND","doubleSided":true}`:                   {"2 true", ""},
		`{"normalTexture":{"index":7,"texCoord":1}}`:                 {"0 false normalTexture", "normalTexture=1"},
		`{"normalTexture":{"index":0},"extensions":{"Z":{},"A":{}}}`: {"0 false A Z normalTexture", ""},
	} {
		v := view(text)
		if features, uvSets := v.ShaderKey(); [2]string{features, uvSets} != want {
			t.Errorf("%s: got %q and %q, want %q", text, features, uvSets, want)
		}
	}
}

func TestTextureListsImagesAndReadsItsSampler(t *testing.T) {
	s := &scene.Scene{
		Textures: []scene.JSON{`{"extensions":{"EXT_texture_webp":{"source":1}},"source":2,"sampler":0}`},
		Samplers: []scene.JSON{`{"wrapS":1,"wrapT":33648,"magFilter":9728.0,"minFilter":9987}`},
	}
	want := scene.TextureView{
		Images: []int{2, 1}, WrapS: gltf.WrapRepeat, WrapT: gltf.WrapMirroredRepeat,
		MagFilter: gltf.MagNearest, MinFilter: gltf.MinLinearMipMapLinear,
	}
	if got := s.Texture(0); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}
