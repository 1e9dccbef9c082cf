package scene

import (
	"strings"

	"github.com/qmuntal/gltf"
	"github.com/tidwall/gjson"
)

// Slot is a material's use of a texture. [Scene.Texture] gives its image and sampler.
type Slot struct {
	Path     string // within the material, such as "pbrMetallicRoughness.baseColorTexture"
	Role     Role
	Texture  int
	TexCoord int     // the UV set, after any override by KHR_texture_transform
	Strength float64 // a normal map's scale or an occlusion map's strength, and otherwise 1
	// Transform is KHR_texture_transform: scale, then rotation in radians, then offset.
	Transform struct {
		Scale, Offset [2]float64
		Rotation      float64
	}
}

// Role is what the texels of a slot hold.
type Role uint8

// The roles.
const (
	DataRole      Role = iota // linear values, such as roughness or occlusion
	ColorRole                 // sRGB colour, such as emission or a lightmap
	BaseColorRole             // sRGB colour whose alpha is opacity: the base colour, or the diffuse one
	NormalRole                // tangent-space normals
)

// Slots returns every use of a texture, those of extensions included. glTF has
// no marker for one, so this goes by convention: an object with an index, under
// a key that speaks of a texture or a lightmap.
func (m Material) Slots() []Slot {
	return appendSlots(nil, string(m.JSON), "")
}

func appendSlots(slots []Slot, object, path string) []Slot {
	if !strings.Contains(object, `"index"`) {
		return slots
	}
	for key, value := range JSON(object).Members() {
		if !value.IsObject() || key == "extras" {
			continue
		}
		role, namesTexture := roleOf(key)
		index := gjson.Result{}
		if namesTexture {
			index = value.Get("index")
		}
		if index.Type != gjson.Number {
			slots = appendSlots(slots, value.Raw, path+gjson.Escape(key)+".")
			continue
		}
		slot := Slot{Path: path + gjson.Escape(key), Role: role, Texture: int(index.Int()), Strength: 1}
		slot.Transform.Scale = [2]float64{1, 1}
		if strings.Contains(value.Raw, ",") { // most have nothing but an index
			slot.readOptions(value)
		}
		if key == "MOZ_lightmap" {
			slot.TexCoord = 1 // whatever the JSON says
		}
		slots = append(slots, slot)
	}
	return slots
}

func (slot *Slot) readOptions(info gjson.Result) {
	slot.TexCoord = int(info.Get("texCoord").Int())
	if slot.Role == NormalRole {
		readNumber(&slot.Strength, info.Get("scale"))
	} else if slot.Path == "occlusionTexture" {
		readNumber(&slot.Strength, info.Get("strength"))
	}
	if transform := info.Get("extensions.KHR_texture_transform"); transform.Exists() {
		readVector(slot.Transform.Scale[:], transform.Get("scale"))
		readVector(slot.Transform.Offset[:], transform.Get("offset"))
		readNumber(&slot.Transform.Rotation, transform.Get("rotation"))
		if set := transform.Get("texCoord"); set.Exists() {
			slot.TexCoord = int(set.Int())
		}
	}
}

// roleOf goes by a key, and reports whether that names a texture at all.
func roleOf(key string) (role Role, namesTexture bool) {
	switch key { // spares the commonest keys a copy in lower case
	case "pbrMetallicRoughness", "extensions":
		return DataRole, false
	case "baseColorTexture":
		return BaseColorRole, true
	}
	key = strings.ToLower(key)
	switch {
	case key == "basecolortexture", key == "diffusetexture":
		return BaseColorRole, true
	case strings.HasSuffix(key, "normaltexture"):
		return NormalRole, true
	case strings.Contains(key, "lightmap"), key == "emissivetexture", key == "specularglossinesstexture":
		return ColorRole, true
	case strings.Contains(key, "color"):
		role = ColorRole
	}
	return role, strings.Contains(key, "texture")
}

// TextureView is what a texture's JSON and its sampler's say.
type TextureView struct {
	// Images holds its source, if any, and then those of its extensions. A loader prefers the last.
	Images       []int
	WrapS, WrapT gltf.WrappingMode
	MagFilter    gltf.MagFilter
	MinFilter    gltf.MinFilter
}

// IsNearest reports whether single texels are seen from close by.
func (t *TextureView) IsNearest() bool {
	return t.MagFilter == gltf.MagNearest || t.MagFilter == gltf.MagUndefined && t.MinFilter == gltf.MinNearest
}

// Texture parses texture i of a valid scene. An unknown wrap or filter reads as an absent one.
func (s *Scene) Texture(i int) TextureView {
	var t TextureView
	addImage := func(source gjson.Result) {
		if source.Type == gjson.Number {
			t.Images = append(t.Images, int(source.Int()))
		}
	}
	addImage(s.Textures[i].Get("source"))
	for _, extension := range s.Textures[i].Get("extensions").ForEach {
		addImage(extension.Get("source"))
	}
	if index := s.Textures[i].Get("sampler"); index.Type == gjson.Number {
		sampler := s.Samplers[index.Int()]
		t.WrapS, t.WrapT = wrapModes[sampler.Get("wrapS").Int()], wrapModes[sampler.Get("wrapT").Int()]
		t.MagFilter = magFilters[sampler.Get("magFilter").Int()]
		t.MinFilter = minFilters[sampler.Get("minFilter").Int()]
	}
	return t
}

// OpenGL's codes. The library's own decoding builds such a map on each call, and refuses 9728.0.
var (
	wrapModes  = map[int64]gltf.WrappingMode{33071: gltf.WrapClampToEdge, 33648: gltf.WrapMirroredRepeat}
	magFilters = map[int64]gltf.MagFilter{9728: gltf.MagNearest, 9729: gltf.MagLinear}
	minFilters = map[int64]gltf.MinFilter{
		9728: gltf.MinNearest, 9984: gltf.MinNearestMipMapNearest, 9986: gltf.MinNearestMipMapLinear,
		9729: gltf.MinLinear, 9985: gltf.MinLinearMipMapNearest, 9987: gltf.MinLinearMipMapLinear,
	}
)
