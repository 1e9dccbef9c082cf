package scene

import (
	"strings"

	"github.com/goccy/go-json"
	"github.com/qmuntal/gltf"
	"github.com/tidwall/gjson"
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

// Slot is a material's use of a texture.
type Slot struct {
	Path     string // within the material, such as "pbrMetallicRoughness.baseColorTexture"
	Texture  int
	TexCoord int // the UV set, after any override by KHR_texture_transform
}

// Slots returns every use of a texture, those of extensions included. glTF has
// no marker for one, so this goes by convention: an object with an index, under
// a key that speaks of a texture or a lightmap.
func (m Material) Slots() []Slot {
	if !strings.Contains(string(m.JSON), `"index"`) {
		return nil
	}
	return appendSlots(nil, m.JSON, "")
}

func appendSlots(slots []Slot, object JSON, path string) []Slot {
	for key, value := range object.Members() {
		if !value.IsObject() || key == "extras" {
			continue
		}
		lower, index := strings.ToLower(key), value.Get("index")
		if index.Type != gjson.Number || !strings.Contains(lower, "texture") && !strings.Contains(lower, "lightmap") {
			slots = appendSlots(slots, JSON(value.Raw), path+gjson.Escape(key)+".")
			continue
		}
		slot := Slot{Path: path + gjson.Escape(key), Texture: int(index.Int()), TexCoord: int(value.Get("texCoord").Int())}
		if set := value.Get("extensions.KHR_texture_transform.texCoord"); set.Exists() {
			slot.TexCoord = int(set.Int())
		}
		if key == "MOZ_lightmap" {
			slot.TexCoord = 1 // whatever the JSON says
		}
		slots = append(slots, slot)
	}
	return slots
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
