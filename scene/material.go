package scene

import (
	"strings"

	"github.com/goccy/go-json"
	"github.com/qmuntal/gltf"
)

// Material is a glTF material as it was written. Its methods read what
// batching and writing need to know.
type Material struct{ JSON }

// NewMaterial returns the material that m describes. It fails on a number that is not finite.
func NewMaterial(m *gltf.Material) (Material, error) {
	text, err := json.Marshal(m)
	return Material{JSON(text)}, err
}

// Material returns material i, or for None the default one.
func (s *Scene) Material(i int) Material {
	if i == None {
		return Material{}
	}
	return s.Materials[i]
}

// Name returns the material's name.
func (m Material) Name() string { return m.Get("name").Str }

// Extensions returns the material's extensions.
func (m Material) Extensions() JSON { return JSON(m.Get("extensions").Raw) }

// AlphaMode returns how the material uses alpha.
func (m Material) AlphaMode() gltf.AlphaMode {
	switch m.Get("alphaMode").Str {
	case "BLEND":
		return gltf.AlphaBlend
	case "MASK":
		return gltf.AlphaMask
	}
	return gltf.AlphaOpaque
}

// BaseColorPath is where a material holds its base colour.
const BaseColorPath = "pbrMetallicRoughness.baseColorFactor"

// BaseColor returns the base colour factor, in linear RGBA.
func (m Material) BaseColor() [4]float64 {
	color := [4]float64{1, 1, 1, 1}
	if factor := m.Get(BaseColorPath).Array(); len(factor) == len(color) {
		for c := range color {
			color[c] = factor[c].Num
		}
	}
	return color
}

// TangentSet returns the UV set that the material's tangents follow, and
// whether it needs any: for a normal map, or for anisotropy.
func (m Material) TangentSet() (set int, needed bool) {
	needed = m.Get("extensions.KHR_materials_anisotropy").Exists()
	for _, slot := range m.Slots() {
		if slot.Path == "normalTexture" {
			return slot.TexCoord, true
		}
		if strings.HasSuffix(slot.Path, "NormalTexture") {
			set, needed = slot.TexCoord, true
		}
	}
	return set, needed
}

// TurnsNormalMap reports whether KHR_texture_transform rotates or mirrors the
// normal map. Engines differ on whether the tangents that they derive turn with it.
func (m Material) TurnsNormalMap() bool {
	transform := m.Get("normalTexture.extensions.KHR_texture_transform")
	return transform.Get("rotation").Num != 0 || transform.Get("scale.0").Num < 0 || transform.Get("scale.1").Num < 0
}
