package unity

import (
	"cmp"
	"encoding/json"

	"github.com/qmuntal/gltf"

	"github.com/scenebatch/scenebatch/internal/gamma"
	"github.com/scenebatch/scenebatch/scene"
)

// UndrawnMaterial is for the submeshes past a renderer's last material. Unity does
// not draw them, and with this glTF does not either, yet their triangles are kept.
const UndrawnMaterial = `{"name":"undrawn","alphaMode":"MASK","pbrMetallicRoughness":{"baseColorFactor":[1,1,1,0]}}`

// A property is a value for a shader: a colour, a float or a texture.
type property struct {
	Name      string      `json:"name"`
	Color     *[4]float32 `json:"color,omitempty"`
	Float     *float32    `json:"float,omitempty"`
	Texture   *string     `json:"texture,omitempty"`
	Image     *int        `json:"image,omitempty"` // the number of a texture step
	NormalMap bool        `json:"normalMap,omitempty"`
	Scale     *[2]float32 `json:"scale,omitempty"`
	Offset    *[2]float32 `json:"offset,omitempty"`
}

func (c *compiler) addMaterial(index int) {
	material := c.Materials[index]
	step := materialStep{Type: typeMaterial, Name: material.Name(), GLTF: json.RawMessage(material.JSON)}
	if own := scene.JSON(material.Get("extras.unity").Raw); own.Get("shader").Exists() {
		step.Shader, step.Properties = own.Get("shader").Str, json.RawMessage(own.Get("properties").Raw)
		if rest := scene.JSON(material.Get("extras").Raw).Without("unity"); rest != "" {
			step.GLTF = json.RawMessage(material.With("extras", rest))
		} else {
			step.GLTF = json.RawMessage(material.Without("extras"))
		}
	} else {
		properties, err := json.Marshal(c.standardProperties(material.View()))
		step.Shader, step.Properties, step.FromGLTF = "Standard", properties, true
		c.err = cmp.Or(c.err, err)
	}
	c.add(&step)
}

// standardProperties gives what Unity's Standard shader can show of a material.
// The rest is in the step's gltf, for games with shaders of their own.
func (c *compiler) standardProperties(view scene.MaterialView) []property {
	const cutout, fade = 1, 2
	float := func(name string, value float64) property { return property{Name: name, Float: new(narrow(value))} }
	properties := []property{
		{Name: "_Color", Color: new(gammaColor(view.BaseColor[:]))},
		{Name: "_EmissionColor", Color: new(gammaColor(view.Emissive[:]))},
		float("_Metallic", view.Metallic),
		float("_Glossiness", 1-view.Roughness),
		float("_Cutoff", view.AlphaCutoff),
		float("_Mode", map[gltf.AlphaMode]float64{gltf.AlphaMask: cutout, gltf.AlphaBlend: fade}[view.AlphaMode]),
	}
	for _, slot := range view.Slots {
		name := textureProperties[slot.Path]
		image, found := c.imageOf(slot.Texture)
		if name == "" || !found {
			continue
		}
		scale, offset := scaleOffset(slot.Transform.Scale, slot.Transform.Offset)
		properties = append(properties, property{
			Name: name, Texture: &c.Images[image].Name, Image: &image, NormalMap: slot.Role == scene.NormalRole,
			Scale: &scale, Offset: &offset,
		})
	}
	return properties
}

var textureProperties = map[string]string{
	"pbrMetallicRoughness.baseColorTexture": "_MainTex", "normalTexture": "_BumpMap", "emissiveTexture": "_EmissionMap",
}

// scaleOffset converts a transform of UVs to Unity's space, in which v runs up.
func scaleOffset(scale, offset [2]float64) (_, _ [2]float32) {
	return [2]float32{narrow(scale[0]), narrow(scale[1])},
		[2]float32{narrow(offset[0]), narrow(1 - scale[1] - offset[1])}
}

// gammaColor turns a linear colour of glTF's into the sRGB that Unity takes. Components that it lacks are 1.
func gammaColor(linear []float64) [4]float32 {
	color := [4]float32{1, 1, 1, 1}
	for i, value := range linear[:min(len(color), len(linear))] {
		if i < 3 {
			value = gamma.Encode(value)
		}
		color[i] = narrow(value)
	}
	return color
}
