package gltfext

import (
	"strings"

	"github.com/tidwall/gjson"

	"github.com/scenebatch/scenebatch/scene"
)

// lightsPrefix starts the extensions for area lights, IES profiles and environment maps.
const lightsPrefix = "EXT_lights_"

// LightImages returns how many images must keep their numbers: all up to the last that an environment light names.
// The lights belong to the file as a whole, so every part of it carries them, with the same JSON.
func LightImages(s *scene.Scene) (count int) {
	for name, extension := range s.Extensions.Members() {
		if strings.HasPrefix(name, lightsPrefix) {
			eachNumber(extension, "", func(key string, number int) {
				if (key == "specularImages" || key == "source") && number < len(s.Images) {
					count = max(count, number+1)
				}
			})
		}
	}
	return count
}

// OpaqueLights returns the extensions for lights that are [Understood] as a rule, but that in s
// refer to something other than images, as an IES profile in a buffer view does.
func OpaqueLights(s *scene.Scene) (names []string) {
	for name, extension := range s.Extensions.Members() {
		opaque := false
		if strings.HasPrefix(name, lightsPrefix) {
			eachNumber(extension, "", func(key string, _ int) {
				opaque = opaque || key == "bufferView" || key == "index" || strings.HasSuffix(key, "exture")
			})
		}
		if opaque {
			names = append(names, name)
		}
	}
	return names
}

// eachNumber visits the numbers in value, outside extras, each with the nearest key above it.
func eachNumber(value gjson.Result, key string, visit func(key string, number int)) {
	switch {
	case key == "extras":
	case value.Type == gjson.Number:
		visit(key, int(value.Int()))
	case value.IsArray():
		for _, element := range value.ForEach {
			eachNumber(element, key, visit)
		}
	case value.IsObject():
		for name, member := range value.ForEach {
			eachNumber(member, name.Str, visit)
		}
	}
}
