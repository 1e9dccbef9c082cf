package ksp

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"

	"github.com/scenebatch/scenebatch/internal/codec/mu"
	"github.com/scenebatch/scenebatch/internal/gamma"
	"github.com/scenebatch/scenebatch/scene"
)

// material is as much of glTF's as a KSP shader can fill.
type material struct {
	Name string `json:"name,omitempty"`
	PBR  struct {
		Color     [4]float32 `json:"baseColorFactor"`
		Texture   *slot      `json:"baseColorTexture,omitempty"`
		Metallic  float32    `json:"metallicFactor"`
		Roughness float32    `json:"roughnessFactor"`
	} `json:"pbrMetallicRoughness"`
	Normal      *slot               `json:"normalTexture,omitempty"`
	Emissive    *slot               `json:"emissiveTexture,omitempty"`
	Emission    []float32           `json:"emissiveFactor,omitempty"`
	AlphaMode   string              `json:"alphaMode,omitempty"`
	AlphaCutoff *float32            `json:"alphaCutoff,omitempty"`
	DoubleSided bool                `json:"doubleSided,omitempty"`
	Extensions  map[string]struct{} `json:"extensions,omitempty"`
	Extras      struct {
		Unity struct {
			Shader     string           `json:"shader"`
			Properties []propertyExtras `json:"properties"`
		} `json:"unity"`
	} `json:"extras"`
}

type slot struct {
	Index      int                         `json:"index"`
	Extensions map[string]textureTransform `json:"extensions,omitempty"`
}

type textureTransform struct {
	Offset [2]float64 `json:"offset"`
	Scale  mu.Vec2    `json:"scale"`
}

type propertyExtras struct {
	Name      string    `json:"name"`
	Color     []float32 `json:"color,omitempty"`
	Vector    []float32 `json:"vector,omitempty"`
	Float     *float32  `json:"float,omitempty"`
	Texture   string    `json:"texture,omitempty"`
	NormalMap bool      `json:"normalMap,omitempty"`
	Scale     []float32 `json:"scale,omitempty"`
	Offset    []float32 `json:"offset,omitempty"`
}

// material returns the scene's index for one of the model's.
func (c *converter) material(index int32) int {
	if index < 0 {
		return scene.None
	}
	return c.materials[index]
}

// addMaterials adds those that an object uses, with the images that they show.
func (c *converter) addMaterials(ctx context.Context) error {
	c.materials = slices.Repeat([]int{scene.None}, len(c.model.Materials))
	var used []shader
	for i, isUsed := range usedMaterials(c.model) {
		if isUsed {
			c.materials[i] = len(used)
			used = append(used, shader{&c.model.Materials[i]})
		}
	}
	textures, err := c.addTextures(ctx, used)
	for _, s := range used {
		m := s.approximate(textures)
		m.Extras.Unity.Shader, m.Extras.Unity.Properties = s.Shader, c.properties(s.Material)
		c.textured[len(c.Materials)] = cmp.Or(m.PBR.Texture, m.Normal, m.Emissive) != nil
		c.Materials = append(c.Materials, scene.Material{JSON: marshal(m)})
	}
	return err
}

func usedMaterials(model *mu.Model) []bool {
	used := make([]bool, 1+len(model.Materials)) // from -1
	for _, o := range model.Objects {
		if o.Renderer != nil {
			for _, material := range o.Renderer.Materials {
				used[1+material] = true
			}
		}
		for _, component := range o.Components {
			if emitter, ok := component.(*mu.ParticleEmitter); ok {
				used[1+emitter.Material] = true
			}
		}
	}
	return used[1:]
}

func (c *converter) properties(m *mu.Material) []propertyExtras {
	list := make([]propertyExtras, len(m.Properties))
	for i := range m.Properties {
		p, out := &m.Properties[i], &list[i]
		out.Name = p.Name
		switch p.Kind {
		case mu.ColorProperty:
			out.Color = p.Value[:]
		case mu.VectorProperty:
			out.Vector = p.Value[:]
		case mu.TextureProperty:
			out.Scale, out.Offset = p.Scale[:], p.Offset[:]
			if p.Texture >= 0 {
				texture := c.model.Textures[p.Texture]
				out.Texture, out.NormalMap = stem(texture.Name), texture.NormalMap
			}
		default:
			out.Float = &p.Value[0]
		}
	}
	return list
}

// shader reads a material by the conventions of KSP's and Unity's shaders.
type shader struct{ *mu.Material }

func (s shader) is(words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(s.Shader, word) })
}

func (s shader) find(kinds []mu.PropertyKind, names ...string) *mu.Property {
	for i := range s.Properties {
		if p := &s.Properties[i]; slices.Contains(names, p.Name) && slices.Contains(kinds, p.Kind) {
			return p
		}
	}
	return nil
}

// fraction returns a number between 0 and 1.
func (s shader) fraction(name string, otherwise float32) float32 {
	if p := s.find([]mu.PropertyKind{mu.FloatProperty, mu.RangeProperty}, name); p != nil {
		return saturate(p.Value[0])
	}
	return otherwise
}

// color returns a linear colour; Unity's are sRGB.
func (s shader) color(otherwise mu.Color, names ...string) mu.Color {
	if p := s.find([]mu.PropertyKind{mu.ColorProperty}, names...); p != nil {
		return linear(p.Value)
	}
	return otherwise
}

func (s shader) texture(names ...string) *mu.Property {
	if p := s.find([]mu.PropertyKind{mu.TextureProperty}, names...); p != nil && p.Texture >= 0 {
		return p
	}
	return nil
}

// maps returns the textures that glTF has a place for, or nil for each.
func (s shader) maps() (color, normal, emissive *mu.Property) {
	return s.texture("_MainTex"), s.texture("_BumpMap"), s.texture("_Emissive", "_EmissionMap")
}

// approximate returns the glTF material that looks most alike. textures gives
// the scene's index for each of the model's that was found.
func (s shader) approximate(textures map[int32]int) *material {
	m := &material{Name: s.Name}
	color, normal, emissive := s.maps()
	m.PBR.Texture = newSlot(color, textures)
	m.Normal = newSlot(normal, textures)
	m.Emissive = newSlot(emissive, textures)
	m.PBR.Color = s.color(mu.Color{1, 1, 1, 1}, "_Color", "_TintColor")
	m.PBR.Metallic, m.PBR.Roughness = s.fraction("_Metallic", 0), s.roughness()
	// Without the map that confines it, the glow would cover the whole surface.
	glow := s.color(mu.Color{}, "_EmissiveColor", "_EmissionColor")
	if glow[0]+glow[1]+glow[2] > 0 && (emissive == nil || m.Emissive != nil) {
		m.Emission = glow[:3]
	}
	switch {
	case s.is("Cutoff", "Cutout"):
		m.AlphaMode, m.AlphaCutoff = "MASK", new(s.fraction("_Cutoff", 0.5))
	case s.is("Alpha", "Transparent", "Translucent", "Particles"):
		m.AlphaMode, m.DoubleSided = "BLEND", s.is("Particles")
		m.PBR.Color[3] *= s.fraction("_Opacity", 1)
	}
	if s.is("Unlit", "Particles") {
		m.Extensions = map[string]struct{}{"KHR_materials_unlit": {}}
	}
	return m
}

func (s shader) roughness() float32 {
	if !s.is("Specular") {
		return 1 - s.fraction("_Glossiness", 0)
	}
	// A Blinn-Phong lobe of exponent n is as wide as a microfacet one with α² = 2/(n+2).
	exponent := 128 * float64(s.fraction("_Shininess", 0))
	return float32(math.Sqrt(math.Sqrt(2 / (exponent + 2))))
}

func newSlot(p *mu.Property, textures map[int32]int) *slot {
	if p == nil {
		return nil
	}
	index, found := textures[p.Texture]
	if !found {
		return nil
	}
	s := &slot{Index: index}
	if p.Scale != (mu.Vec2{1, 1}) || p.Offset != (mu.Vec2{}) {
		// v runs the other way both before and after the transform.
		offset := [2]float64{float64(p.Offset[0]), 1 - float64(p.Scale[1]) - float64(p.Offset[1])}
		s.Extensions = map[string]textureTransform{"KHR_texture_transform": {offset, p.Scale}}
	}
	return s
}

func saturate(f float32) float32 { return min(max(f, 0), 1) }

func linear(c mu.Color) mu.Color {
	for i, value := range c[:3] {
		c[i] = float32(gamma.Decode(float64(saturate(value))))
	}
	c[3] = saturate(c[3])
	return c
}
