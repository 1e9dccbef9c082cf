package scene

import (
	"slices"
	"strconv"
	"strings"

	"github.com/qmuntal/gltf"
	"github.com/tidwall/gjson"
)

// MaterialView is what a material's JSON says, in types and with glTF's defaults filled in.
// It is a copy: to change a material, edit its JSON.
type MaterialView struct {
	Name        string
	AlphaMode   gltf.AlphaMode
	AlphaCutoff float64
	DoubleSided bool

	BaseColor           [4]float64 // linear RGBA
	Emissive            [3]float64 // linear RGB, before EmissiveStrength
	EmissiveStrength    float64
	Metallic, Roughness float64

	Extensions []string // their names, as written
	Slots      []Slot   // every use of a texture
	// The slots of core glTF, or nil. They point into Slots.
	BaseColorMap, MetallicRoughnessMap, NormalMap, OcclusionMap, EmissiveMap *Slot

	Blended      bool // AlphaMode is BLEND
	Transmissive bool // it has a transmission factor, which engines ignore if it is Unlit
	Unlit        bool
	HasVolume    bool // it has KHR_materials_volume, whatever the thickness
	// DependsOnScale names the extension by which a node's scale changes the look at rest, if any.
	DependsOnScale string

	NeedsTangents  bool // for a normal map, or for anisotropy
	TangentSet     int  // the UV set that tangents follow
	TurnsNormalMap bool // its transform rotates or mirrors it; engines differ on whether derived tangents follow
}

// View parses m. A pass calls it once for each material and keeps what it needs.
func (m Material) View() MaterialView {
	v := MaterialView{
		AlphaCutoff: 0.5, BaseColor: [4]float64{1, 1, 1, 1}, EmissiveStrength: 1, Metallic: 1, Roughness: 1,
	}
	eachFirstMember(m.JSON, v.readCore)
	v.Blended = v.AlphaMode == gltf.AlphaBlend
	v.Slots = m.Slots()
	for i := range v.Slots {
		v.noteSlot(&v.Slots[i])
	}
	if v.NormalMap != nil {
		transform := &v.NormalMap.Transform
		v.TangentSet = v.NormalMap.TexCoord
		v.TurnsNormalMap = transform.Rotation != 0 || transform.Scale[0] < 0 || transform.Scale[1] < 0
	}
	return v
}

func (v *MaterialView) readCore(key string, value gjson.Result) {
	switch key {
	case "name":
		v.Name = value.Str
	case "alphaMode":
		v.AlphaMode = alphaModes[value.Str]
	case "alphaCutoff":
		readNumber(&v.AlphaCutoff, value)
	case "doubleSided":
		v.DoubleSided = value.Bool()
	case "emissiveFactor":
		readVector(v.Emissive[:], value)
	case "pbrMetallicRoughness":
		readVector(v.BaseColor[:], value.Get("baseColorFactor"))
		readNumber(&v.Metallic, value.Get("metallicFactor"))
		readNumber(&v.Roughness, value.Get("roughnessFactor"))
	case "extensions":
		eachFirstMember(JSON(value.Raw), v.readExtension)
	}
}

var alphaModes = map[string]gltf.AlphaMode{"MASK": gltf.AlphaMask, "BLEND": gltf.AlphaBlend}

func (v *MaterialView) readExtension(name string, value gjson.Result) {
	v.Extensions = append(v.Extensions, name)
	switch name {
	case "KHR_materials_emissive_strength":
		readNumber(&v.EmissiveStrength, value.Get("emissiveStrength"))
	case "KHR_materials_transmission":
		v.Transmissive = value.Get("transmissionFactor").Num > 0
	case "KHR_materials_unlit":
		v.Unlit = true
	case "KHR_materials_anisotropy":
		v.NeedsTangents = true
	case "KHR_materials_volume":
		v.HasVolume = true
		if value.Get("thicknessFactor").Num > 0 {
			v.DependsOnScale = name
		}
	case "MSFT_lod":
		if v.DependsOnScale == "" {
			v.DependsOnScale = name
		}
	}
}

func (v *MaterialView) noteSlot(slot *Slot) {
	if slot.Path == "normalTexture" || strings.HasSuffix(slot.Path, "NormalTexture") {
		v.NeedsTangents, v.TangentSet = true, slot.TexCoord
	}
	switch slot.Path {
	case "pbrMetallicRoughness.baseColorTexture":
		v.BaseColorMap = slot
	case "pbrMetallicRoughness.metallicRoughnessTexture":
		v.MetallicRoughnessMap = slot
	case "normalTexture":
		v.NormalMap = slot
	case "occlusionTexture":
		v.OcclusionMap = slot
	case "emissiveTexture":
		v.EmissiveMap = slot
	}
}

// ShaderKey returns what makes an engine compile another program, as factors and images do not: features stands
// for the alpha mode, the sides, the extensions and the slots, and uvSets for the set that each slot reads.
func (v *MaterialView) ShaderKey() (features, uvSets string) {
	names := append(make([]string, 0, 8), strconv.Itoa(int(v.AlphaMode)), strconv.FormatBool(v.DoubleSided))
	names = append(names, v.Extensions...)
	var sets []string
	for _, slot := range v.Slots {
		names = append(names, slot.Path)
		if slot.TexCoord != 0 {
			sets = append(sets, slot.Path+"="+strconv.Itoa(slot.TexCoord))
		}
	}
	slices.Sort(names[2:])
	slices.Sort(sets)
	return strings.Join(names, " "), strings.Join(sets, " ")
}

// eachFirstMember passes over a key that is repeated, as [JSON.Get] does.
func eachFirstMember(object JSON, read func(key string, value gjson.Result)) {
	seen := map[string]bool{}
	for key, value := range object.Members() {
		if !seen[key] {
			seen[key] = true
			read(key, value)
		}
	}
}

// readNumber leaves dst alone unless value is a number.
func readNumber(dst *float64, value gjson.Result) {
	if value.Type == gjson.Number {
		*dst = value.Num
	}
}

// readVector leaves dst alone unless value is an array of its length.
func readVector(dst []float64, value gjson.Result) {
	if !value.IsArray() {
		return
	}
	numbers := make([]float64, 0, 4)
	for _, element := range value.ForEach {
		numbers = append(numbers, element.Num)
	}
	if len(numbers) == len(dst) {
		copy(dst, numbers)
	}
}
