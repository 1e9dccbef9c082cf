package textures

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/qmuntal/gltf"

	"github.com/scenebatch/scenebatch/internal/refs"
	"github.com/scenebatch/scenebatch/internal/texture"
	"github.com/scenebatch/scenebatch/scene"
)

// imageUsages returns every way in which each image is sampled.
func imageUsages(s *scene.Scene) [][]texture.Usage {
	usages := make([][]texture.Usage, len(s.Images))
	inMaterial := make([]bool, len(s.Textures))
	add := func(t int, usage texture.Usage) {
		if sampler := s.Textures[t].Get("sampler"); sampler.Exists() {
			usage.WrapS = wrapMode(s.Samplers[sampler.Int()].Get("wrapS").Int())
			usage.WrapT = wrapMode(s.Samplers[sampler.Int()].Get("wrapT").Int())
		}
		refs.Visit(s, refs.Texture, t, func(kind refs.Kind, i int) {
			// A texture that no material explains says less than one that does.
			if kind == refs.Image && (inMaterial[t] || usages[i] == nil) && !slices.Contains(usages[i], usage) {
				usages[i] = append(usages[i], usage)
			}
		})
	}
	for _, material := range s.Materials {
		for _, slot := range material.Slots() {
			inMaterial[slot.Texture] = true
			add(slot.Texture, slotUsage(material, slot))
		}
	}
	for t, explained := range inMaterial {
		if !explained {
			add(t, texture.Usage{Kind: texture.Color})
		}
	}
	return usages
}

func wrapMode(code int64) texture.Wrap {
	const clampToEdge, mirroredRepeat = 33071, 33648
	switch code {
	case clampToEdge:
		return texture.Clamp
	case mirroredRepeat:
		return texture.Mirror
	}
	return texture.Repeat
}

func slotUsage(material scene.Material, slot scene.Slot) texture.Usage {
	name := strings.ToLower(slot.Path[strings.LastIndex(slot.Path, ".")+1:])
	switch {
	case name == "basecolortexture":
		return baseColorUsage(material, material.BaseColor()[3])
	case name == "diffusetexture":
		opacity := material.Get(strings.TrimSuffix(slot.Path, "Texture") + "Factor.3")
		if !opacity.Exists() {
			opacity.Num = 1
		}
		return baseColorUsage(material, opacity.Num)
	case strings.HasSuffix(name, "normaltexture"):
		return texture.Usage{Kind: texture.Normal}
	case strings.Contains(name, "color"), strings.Contains(name, "lightmap"), name == "emissivetexture", name == "specularglossinesstexture":
		return texture.Usage{Kind: texture.Color}
	}
	return texture.Usage{Kind: texture.Data}
}

func baseColorUsage(material scene.Material, opacity float64) texture.Usage {
	switch material.AlphaMode() {
	case gltf.AlphaBlend:
		return texture.Usage{Alpha: texture.Blend}
	case gltf.AlphaMask:
		cutoff := 0.5
		if given := material.Get("alphaCutoff"); given.Exists() {
			cutoff = given.Num
		}
		// The margin is for cutoffs such as 0.2 that were float32 on the way.
		if least := math.Ceil(255*cutoff/opacity - 1e-4); least >= 1 && least <= 255 {
			return texture.Usage{Alpha: texture.Mask, Cutoff: uint8(least)}
		}
	}
	return texture.Usage{}
}

// chainUsages returns the usages that need a chain each, the most particular first.
// Those that differ only in wrapping share one that clamps, and so invents no neighbours.
func chainUsages(usages []texture.Usage, solid bool) []texture.Usage {
	var chains []texture.Usage
	for _, usage := range usages {
		if solid {
			usage.Alpha, usage.Cutoff = texture.Opaque, 0
		}
		i := slices.IndexFunc(chains, func(other texture.Usage) bool { return compareUsages(usage, other) == 0 })
		if i < 0 {
			chains = append(chains, usage)
			continue
		}
		if chains[i].WrapS != usage.WrapS {
			chains[i].WrapS = texture.Clamp
		}
		if chains[i].WrapT != usage.WrapT {
			chains[i].WrapT = texture.Clamp
		}
	}
	if chains == nil {
		return []texture.Usage{{Kind: texture.Color}}
	}
	slices.SortFunc(chains, compareUsages)
	return chains
}

func compareUsages(a, b texture.Usage) int {
	return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(b.Alpha, a.Alpha), cmp.Compare(a.Cutoff, b.Cutoff))
}
