package canonical

import (
	"slices"
	"testing"

	"github.com/scenebatch/scenebatch/scene"
)

func TestHash(t *testing.T) {
	materials := NewMaterials(&scene.Scene{
		Images: []scene.Image{
			{Name: "a", Data: []byte("brick")}, {Name: "b", Data: []byte("brick")}, {Data: []byte("stone")},
			{URI: "lost.png"}, {URI: "gone.png"},
		},
		Samplers: []scene.JSON{`{"wrapS":10497,"name":"plain"}`, `{"wrapS":33071}`},
		Textures: []scene.JSON{
			`{"source":0}`, `{"source":1,"sampler":0,"name":"copy"}`, `{"source":2}`, `{"source":0,"sampler":1}`,
			`{"source":3}`, `{"source":4}`,
		},
	})
	for _, test := range []struct {
		a, b  scene.JSON
		equal bool
	}{
		{`{}`, `{"name":"x","alphaCutoff":0.3,"doubleSided":false,"emissiveFactor":[0,0,0],` +
			`"pbrMetallicRoughness":{"metallicFactor":1.0},"extras":{}}`, true},
		{`{"emissiveFactor":[0.1,0,0],"alphaMode":"MASK"}`,
			`{"alphaMode":"MASK","emissiveFactor":[0.10000000149011612,-0,0]}`, true},
		{`{"alphaMode":"MASK"}`, `{"alphaMode":"MASK","alphaCutoff":0.3}`, false},
		{`{}`, `{"extensions":{"KHR_materials_unlit":{}}}`, false},
		{`{"normalTexture":{"index":0}}`,
			`{"normalTexture":{"index":1,"scale":1,"extensions":{"KHR_texture_transform":{"offset":[0,0]}}}}`, true},
		{`{"normalTexture":{"index":0}}`, `{"occlusionTexture":{"index":0}}`, false},
		{`{"normalTexture":{"index":0}}`, `{"normalTexture":{"index":2}}`, false},
		{`{"normalTexture":{"index":0}}`, `{"normalTexture":{"index":3}}`, false},
		{`{"normalTexture":{"index":4}}`, `{"normalTexture":{"index":5}}`, false},
		{`{"extras":{"a":1, "b":2}}`, `{"extras":{"b":2,"a":1}}`, true},
		{`{"extras":{"id":9007199254740993}}`, `{"extras":{"id":9007199254740992}}`, false},
		{`{"extensions":{"KHR_materials_foo":{"name":"a"}}}`, `{"extensions":{"KHR_materials_foo":{"name":"b"}}}`,
			false},
		{`{"extensions":{"KHR_materials_foo":{"strength":1}}}`, `{"extensions":{"KHR_materials_foo":{}}}`, false},
		{`{"extensions":{"KHR_materials_ior":{"name":"a"}}}`, `{"extensions":{"KHR_materials_ior":{}}}`, false},
		{`{"extensions":{"KHR_materials_ior":{"ior":1.5}}}`, `{"extensions":{"KHR_materials_ior":{}}}`, true},
		{`{"normalTexture":{"index":0,"baseColorFactor":[0]}}`, `{"normalTexture":{"index":0}}`, false},
		{`{"shader":{"scale":1}}`, `{"shader":{}}`, false},
		{`{"extensions":{"ACME_glow":{"scale":1}}}`, `{"extensions":{"ACME_glow":{}}}`, false},
	} {
		equal := materials.Hash(scene.Material{JSON: test.a}) == materials.Hash(scene.Material{JSON: test.b})
		if equal != test.equal {
			t.Errorf("%s and %s: equal is %v", test.a, test.b, equal)
		}
	}
}

func TestFirstEqualImages(t *testing.T) {
	brick := []byte("brick")
	images := []scene.Image{{Data: brick}, {URI: "brick"}, {Name: "copy", Data: brick}, {URI: "lost"}, {URI: "brick"}}
	if got := FirstEqualImages(images); !slices.Equal(got, []int{0, 1, 0, 3, 1}) {
		t.Errorf("got %v", got)
	}
}
