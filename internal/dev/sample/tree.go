package sample

import (
	"bytes"
	"image"
	"image/color"
	"image/png"

	"github.com/scenebatch/scenebatch/scene"
)

// SolidImage is a PNG of one colour whose left half has an alpha of its own.
func SolidImage(width, height int, c color.NRGBA) scene.Image {
	m := image.NewNRGBA(image.Rect(0, 0, width, height))
	for i := range width * height {
		texel := c
		if i%width >= width/2 {
			texel.A = 255
		}
		m.SetNRGBA(i%width, i/width, texel)
	}
	var file bytes.Buffer
	_ = png.Encode(&file, m) // a buffer takes anything
	return scene.Image{MimeType: "image/png", Data: file.Bytes()}
}

// Tree has an atlas that is masked on its leaves and opaque on its trunk, a copy
// of that atlas, a normal map and a roughness map.
func Tree() *scene.Scene {
	l := NewLevel()
	atlas := SolidImage(16, 8, color.NRGBA{40, 160, 20, 0})
	normals := SolidImage(8, 8, color.NRGBA{128, 128, 255, 255})
	l.Images = []scene.Image{atlas, atlas, normals, SolidImage(8, 8, color.NRGBA{0, 90, 200, 255})}
	l.Samplers = []scene.JSON{`{"wrapS":33071,"wrapT":33648}`}
	l.Textures = []scene.JSON{`{"source":0,"sampler":0}`, `{"source":1}`, `{"source":2}`, `{"source":3}`}
	l.Materials = []scene.Material{
		{JSON: `{"name":"leaf","alphaMode":"MASK","alphaCutoff":0.4,"pbrMetallicRoughness":` +
			`{"baseColorFactor":[1,1,1,0.8],"baseColorTexture":{"index":0}}}`},
		{JSON: `{"name":"bark","normalTexture":{"index":2},"pbrMetallicRoughness":{"baseColorTexture":` +
			`{"index":1},"metallicRoughnessTexture":{"index":3}}}`},
	}
	ball := Ball(1, 8)
	l.Place(scene.None, "Crown", l.AddMesh(ball, 0), 0, 2, 0)
	l.Place(scene.None, "Trunk", l.AddMesh(Box(0.3, 1, 0.3), 1), 0, 0, 0)
	l.Place(scene.None, "Root ball", l.AddMesh(ball, 1), 0, -1, 0)
	return l.Scene
}
