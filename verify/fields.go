package verify

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/scenebatch/scenebatch/internal/gltfext"
	"github.com/scenebatch/scenebatch/internal/marks"
	"github.com/scenebatch/scenebatch/scene"
)

// fields is JSON flattened for comparison: the value at each path, whatever the
// order of keys and the spelling of numbers, and without glTF's defaults.
type fields map[string]string

func flatten(object scene.JSON) fields {
	f := fields{}
	f.add("", gjson.Parse(string(object)), false)
	return f
}

// extrasFields returns nothing for extras that hold only boilerplate and instructions.
func extrasFields(extras scene.JSON) fields {
	if extras == "" {
		return nil
	}
	f := fields{}
	if _, found := marks.CustomProperty(extras); found || extras.Get("targetNames").Exists() {
		f.add("extras", gjson.Parse(string(extras)), true)
	}
	return f
}

// propertyFields leaves out the extensions that are compared elsewhere.
func propertyFields(p *scene.Properties, elsewhere ...string) fields {
	f := flatten(p.Unknown)
	maps.Copy(f, extrasFields(p.Extras))
	f.add("extensions", gjson.Parse(string(p.Extensions)), false)
	for _, name := range elsewhere {
		f.drop("extensions." + name)
	}
	return f
}

// add records a value. Data of users and of unknown extensions is exact. For the
// rest, defaults are implied and float32 is precise enough, as it is for engines.
func (f fields) add(path string, value gjson.Result, exact bool) {
	if text, ok := literal(value, exact); ok {
		if text != "" && (exact || !isDefault(path[strings.LastIndexByte(path, '.')+1:], text)) {
			f[path] = text
		}
		return
	}
	if exact {
		f[path] = "an object" // even an empty one is something
		if value.IsArray() {
			f[path] = "a list"
		}
	}
	isExtensions := !exact && strings.HasSuffix(path, "extensions")
	value.ForEach(func(key, member gjson.Result) bool {
		inner := strings.TrimPrefix(path+"."+gjson.Escape(key.String()), ".")
		switch {
		case isExtensions && key.Str != extTransform:
			f[inner] = "present"
			f.add(inner, member, !gltfext.Understood(key.Str))
		case !exact && key.Str == "extras":
			if _, found := marks.CustomProperty(scene.JSON(member.Raw)); found {
				f.add(inner, member, true)
			}
		default:
			f.add(inner, member, exact)
		}
		return true
	})
}

// literal spells a scalar, or a list of numbers, in one way. A missing value is "".
func literal(value gjson.Result, exact bool) (text string, ok bool) {
	switch {
	case value.Type == gjson.String:
		return strconv.Quote(value.Str), true
	case value.Type == gjson.Number:
		return number(value, exact), true
	case value.Type != gjson.JSON:
		return value.Raw, true
	case !value.IsArray():
		return "", false
	}
	var numbers []string
	for _, item := range value.Array() {
		if item.Type != gjson.Number {
			return "", false
		}
		numbers = append(numbers, number(item, exact))
	}
	return "[" + strings.Join(numbers, ",") + "]", true
}

func number(value gjson.Result, exact bool) string {
	switch {
	case value.Num == 0:
		return "0"
	case !exact:
		return strconv.FormatFloat(value.Num, 'f', -1, 32)
	case !strings.ContainsAny(value.Raw, ".eE"):
		return value.Raw // an id may have more digits than a float64
	}
	return strconv.FormatFloat(value.Num, 'f', -1, 64)
}

// isDefault knows the members of materials, samplers, lights and their Khronos extensions.
func isDefault(key, text string) bool {
	switch key {
	case "texCoord", "rotation", "innerConeAngle", "transmissionFactor", "thicknessFactor", "clearcoatFactor",
		"clearcoatRoughnessFactor", "sheenRoughnessFactor", "iridescenceFactor", "anisotropyStrength",
		"anisotropyRotation", "dispersion", "diffuseTransmissionFactor":
		return text == "0"
	case "metallicFactor", "roughnessFactor", "strength", "intensity", "emissiveStrength", "glossinessFactor":
		return text == "1"
	case "scale":
		return text == "1" || text == "[1,1]"
	case "specularFactor":
		return text == "1" || text == "[1,1,1]"
	case "color", "specularColorFactor", "attenuationColor", "diffuseTransmissionColorFactor":
		return text == "[1,1,1]"
	case "baseColorFactor", "diffuseFactor":
		return text == "[1,1,1,1]"
	case "emissiveFactor", "sheenColorFactor":
		return text == "[0,0,0]"
	case "wrapS", "wrapT":
		return text == "10497"
	}
	switch key + " " + text {
	case `alphaMode "OPAQUE"`, "alphaCutoff 0.5", "doubleSided false", "offset [0,0]", "ior 1.5", "visible true",
		"outerConeAngle 0.7853982", "iridescenceIor 1.3", "iridescenceThicknessMinimum 100",
		"iridescenceThicknessMaximum 400":
		return true
	}
	return false
}

// drop removes a path and all below it.
func (f fields) drop(path string) {
	maps.DeleteFunc(f, func(key, _ string) bool { return key == path || strings.HasPrefix(key, path+".") })
}

// inline replaces the index at path by the fields of what it refers to.
func (f fields) inline(path string, target fields) {
	delete(f, path)
	for key, value := range target {
		f[path+"."+key] = value
	}
}

// String returns text that is equal for equal fields.
func (f fields) String() string {
	if len(f) == 0 {
		return ""
	}
	var text strings.Builder
	for _, path := range slices.Sorted(maps.Keys(f)) {
		text.WriteString(path + "=" + f[path] + "\n")
	}
	return text.String()
}

// change describes the first field that is different in output, or returns "".
func (f fields) change(output fields) string {
	if maps.Equal(f, output) {
		return ""
	}
	paths := slices.AppendSeq(slices.Collect(maps.Keys(f)), maps.Keys(output))
	path := slices.Min(slices.DeleteFunc(paths, func(path string) bool { return f[path] == output[path] }))
	was, is := []rune(cmp.Or(f[path], "unset")), []rune(cmp.Or(output[path], "unset"))
	common := 0
	for common < min(len(was), len(is)) && was[common] == is[common] {
		common++
	}
	return fmt.Sprintf("%s was %s and is %s", path, excerpt(was, common), excerpt(is, common))
}

// excerpt cuts a long value down to what lies around a place in it.
func excerpt(value []rune, at int) string {
	const context = 60
	start, end := max(at-context, 0), min(at+context, len(value))
	text := string(value[start:end])
	if start > 0 {
		text = "…" + text
	}
	if end < len(value) {
		text += "…"
	}
	return text
}
