package unity

import (
	"cmp"

	"github.com/goccy/go-json"
	"github.com/qmuntal/gltf"
	"github.com/tidwall/gjson"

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
		properties, err := json.Marshal(c.standardProperties(material))
		step.Shader, step.Properties, step.FromGLTF, c.err = "Standard", properties, true, cmp.Or(c.err, err)
	}
	c.add(&step)
}

// standardProperties gives what Unity's Standard shader can show of a material.
// The rest is in the step's gltf, for games with shaders of their own.
func (c *compiler) standardProperties(material scene.Material) []property {
	const opaque, cutout, fade = 0, 1, 2
	float := func(name string, value float64) property { return property{Name: name, Float: new(narrow(value))} }
	mode := opaque
	switch material.View().AlphaMode {
	case gltf.AlphaMask:
		mode = cutout
	case gltf.AlphaBlend:
		mode = fade
	}
	properties := []property{
		{Name: "_Color", Color: new(gammaColor(material.Get("pbrMetallicRoughness.baseColorFactor"), 1))},
		{Name: "_EmissionColor", Color: new(gammaColor(material.Get("emissiveFactor"), 0))},
		float("_Metallic", number(material.JSON, "pbrMetallicRoughness.metallicFactor", 1)),
		float("_Glossiness", 1-number(material.JSON, "pbrMetallicRoughness.roughnessFactor", 1)),
		float("_Cutoff", number(material.JSON, "alphaCutoff", 0.5)),
		float("_Mode", float64(mode)),
	}
	for _, slot := range material.Slots() {
		var name string
		switch slot.Path {
		case "pbrMetallicRoughness.baseColorTexture":
			name = "_MainTex"
		case "normalTexture":
			name = "_BumpMap"
		case "emissiveTexture":
			name = "_EmissionMap"
		}
		if image, found := c.imageOf(slot.Texture); name != "" && found {
			transform := scene.JSON(material.Get(slot.Path + ".extensions.KHR_texture_transform").Raw)
			properties = append(properties, c.textureProperty(name, image, transform))
		}
	}
	return properties
}

func (c *compiler) textureProperty(name string, image int, transform scene.JSON) property {
	scaleU, scaleV := number(transform, "scale.0", 1), number(transform, "scale.1", 1)
	return property{
		Name: name, Texture: &c.Images[image].Name, Image: &image, NormalMap: name == "_BumpMap",
		Scale:  &[2]float32{narrow(scaleU), narrow(scaleV)},
		Offset: &[2]float32{narrow(transform.Get("offset.0").Num), narrow(1 - scaleV - transform.Get("offset.1").Num)},
	}
}

// gammaColor turns a linear colour of glTF's, or else a grey, into the sRGB that Unity takes.
func gammaColor(linear gjson.Result, grey float32) [4]float32 {
	color := [4]float32{grey, grey, grey, 1}
	for i, value := range linear.Array()[:min(len(color), len(linear.Array()))] {
		if color[i] = narrow(value.Num); i < 3 {
			color[i] = narrow(gamma.Encode(value.Num))
		}
	}
	return color
}
