package importer

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/scenebatch/scenebatch/internal/codec/obj"
	"github.com/scenebatch/scenebatch/internal/refs"
	"github.com/scenebatch/scenebatch/scene"
)

// material returns the index of the material with a name, adding it on first use.
func (o *objImport) material(name string) int {
	definition, defined := o.definitions[name]
	if !defined && isNoMaterial(name) {
		return scene.None
	}
	if index, known := o.materials[name]; known {
		return index
	}
	index := len(o.scene.Materials)
	m := objMaterial{
		objImport: o, mtlDefinition: definition, unused: maps.Clone(definition.Textures),
		object: refs.Describe(refs.Material, index, name),
	}
	if !defined {
		o.warn("material-undefined", m.object, "no material library defines it, so it is plain white",
			"check the model's mtllib and usemtl lines")
	}
	m.set("name", scene.Quote(o.validName(name)))
	m.convert()
	o.materials[name] = index
	o.scene.Materials = append(o.scene.Materials, scene.Material{JSON: m.json})
	return index
}

// objMaterial turns one MTL material into glTF's.
type objMaterial struct {
	*objImport
	mtlDefinition
	object string                       // its name in messages
	unused map[obj.Property]obj.Texture // the textures that no slot holds yet
	json   scene.JSON
}

const pbrPath = "pbrMetallicRoughness."

func (m *objMaterial) convert() {
	m.convertBaseColor()
	m.convertMetalAndRoughness()
	m.convertEmission()
	m.convertNormalMap()
	m.convertLayers()
	m.bind("occlusionTexture", obj.Occlusion)
	m.bind("extensions.KHR_materials_specular.specularColorTexture", obj.Specular)
	if ambient, ok := m.unused[obj.Ambient]; ok && ambient.File == m.Textures[obj.Diffuse].File {
		delete(m.unused, obj.Ambient) // ambient light shows the base colour anyway
	}
	for _, property := range slices.Sorted(maps.Keys(m.unused)) {
		m.warn("mtl-unsupported", m.object,
			fmt.Sprintf("its %v texture %q has no counterpart in glTF, and is left out",
				property, m.unused[property].File),
			"use map_Kd, map_d, map_Ks, map_Ke, map_Pr, map_Pm or a normal map")
	}
}

func (m *objMaterial) set(path string, value scene.JSON) { m.json = m.json.With(path, value) }

// number returns a scalar property, clamped to [0, 1].
func (m *objMaterial) number(property obj.Property, otherwise float64) float64 {
	if value, given := m.Values[property]; given {
		return clampUnit(value[0])
	}
	return otherwise
}

// tint returns the colour that multiplies a texture. Exporters write black
// beside one to mean that it takes the colour's place.
func (m *objMaterial) tint(property obj.Property, textured bool) [3]float64 {
	color := m.Values[property]
	if textured && color == [3]float64{} {
		return [3]float64{1, 1, 1}
	}
	return color
}

// gain is [objMaterial.tint] for a scalar.
func (m *objMaterial) gain(property obj.Property, textured bool) float64 {
	return clampUnit(m.tint(property, textured)[0])
}

func (m *objMaterial) convertBaseColor() {
	_, hasValue := m.Values[obj.Diffuse]
	_, hasTexture := m.Textures[obj.Diffuse]
	color := m.tint(obj.Diffuse, hasTexture || !hasValue)

	// Some exporters write Tr as they would d. So Tr 1 counts as opaque.
	opacity := m.number(obj.Opacity, 1-math.Mod(m.number(obj.Transparency, 0), 1))
	alphaMode := m.bindBaseColor()
	if alphaMode != "" && opacity == 0 {
		opacity = 1
	}
	if opacity < 1 {
		alphaMode = "BLEND"
	}
	m.set("pbrMetallicRoughness.baseColorFactor",
		jsonVector(clampUnit(color[0]), clampUnit(color[1]), clampUnit(color[2]), opacity))
	if alphaMode != "" {
		m.set("alphaMode", scene.Quote(alphaMode))
	}
}

func (m *objMaterial) convertMetalAndRoughness() {
	metalMapped, roughnessMapped := m.bindMetalAndRoughness()
	roughness := m.number(obj.Roughness, m.phongRoughness())
	if roughnessMapped {
		roughness = m.gain(obj.Roughness, true)
	}
	m.set(pbrPath+"metallicFactor", jsonNumber(m.gain(obj.Metallic, metalMapped)))
	m.set(pbrPath+"roughnessFactor", jsonNumber(roughness))
}

// phongRoughness undoes what Blender does to write roughness as an exponent up
// to 1000. A surface without highlights is fully rough.
func (m *objMaterial) phongRoughness() float64 {
	specular, hasSpecular := m.Values[obj.Specular]
	_, hasTexture := m.Textures[obj.Specular]
	if hasSpecular && !hasTexture && specular == [3]float64{} {
		return 1
	}
	return 1 - math.Sqrt(clampUnit(m.Values[obj.Shininess][0]/1000))
}

func (m *objMaterial) convertEmission() {
	color := m.tint(obj.Emissive, m.bind("emissiveTexture", obj.Emissive))
	brightest := max(color[0], color[1], color[2])
	if brightest <= 0 {
		return
	}
	if brightest > 1 {
		m.set("extensions.KHR_materials_emissive_strength.emissiveStrength", jsonNumber(brightest))
	}
	for i := range color {
		color[i] = clampUnit(color[i] / max(brightest, 1))
	}
	m.set("emissiveFactor", jsonVector(color[:]...))
}

// convertNormalMap takes a bump map for a normal map, unless it is grey or is the
// colour image itself, and so holds heights.
func (m *objMaterial) convertNormalMap() {
	property := obj.Normal
	if _, given := m.Textures[property]; !given {
		property = obj.Bump
	}
	t, given := m.Textures[property]
	if !given {
		return
	}
	file := m.file(t.File)
	spec := imageSpec{base: file}
	if property == obj.Bump && (file == m.file(m.Textures[obj.Diffuse].File) || m.isGrey(t.File)) {
		spec = imageSpec{channels: [4]channelSource{red: {file, t.Channel}}, heights: true}
	}
	if m.bindImage("normalTexture", m.image(spec), property) && t.BumpMultiplier != 1 {
		m.set("normalTexture.scale", jsonNumber(t.BumpMultiplier))
	}
}

// convertLayers adds an extension only where it changes the look, since each
// one makes engines use a costlier shader.
func (m *objMaterial) convertLayers() {
	const prefix = "extensions.KHR_materials_"
	if coat := m.gain(obj.Clearcoat, m.bind(prefix+"clearcoat.clearcoatTexture", obj.Clearcoat)); coat > 0 {
		mapped := m.bind(prefix+"clearcoat.clearcoatRoughnessTexture", obj.ClearcoatRoughness)
		m.set(prefix+"clearcoat.clearcoatFactor", jsonNumber(coat))
		m.set(prefix+"clearcoat.clearcoatRoughnessFactor", jsonNumber(m.gain(obj.ClearcoatRoughness, mapped)))
	}
	if sheen := m.gain(obj.Sheen, m.bind(prefix+"sheen.sheenColorTexture", obj.Sheen)); sheen > 0 {
		m.set(prefix+"sheen.sheenColorFactor", jsonVector(sheen, sheen, sheen))
		m.set(prefix+"sheen.sheenRoughnessFactor", jsonNumber(m.json.Get(pbrPath+"roughnessFactor").Num))
	}
	if strength := m.number(obj.Anisotropy, 0); strength > 0 {
		m.set(prefix+"anisotropy.anisotropyStrength", jsonNumber(strength))
		m.set(prefix+"anisotropy.anisotropyRotation", jsonNumber(2*math.Pi*m.number(obj.AnisotropyRotation, 0)))
	}
	// Beside Phong statements Ni is about refraction alone, and mostly an exporter's default.
	_, physical := m.Values[obj.Roughness]
	if ior := m.Values[obj.RefractiveIndex][0]; physical && ior > 1 && math.Abs(ior-1.5) > 0.06 {
		m.set(prefix+"ior.ior", jsonNumber(ior))
	}
}

func clampUnit(x float64) float64 { return min(max(x, 0), 1) }

func withSlashes(name string) string { return strings.ReplaceAll(name, `\`, "/") }

// jsonNumber drops the noise of arithmetic on a file's short decimals.
func jsonNumber(x float64) scene.JSON { return scene.JSON(strconv.FormatFloat(x, 'g', 9, 64)) }

func jsonVector(values ...float64) scene.JSON {
	var list scene.JSON = "[]"
	for i, x := range values {
		list = list.With(strconv.Itoa(i), jsonNumber(x))
	}
	return list
}
