package textures

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/qmuntal/gltf"

	"github.com/scenebatch/scenebatch/internal/attrib"
	"github.com/scenebatch/scenebatch/internal/gltfext"
	"github.com/scenebatch/scenebatch/internal/texture"
	"github.com/scenebatch/scenebatch/scene"
)

// demands is what the textures of an image ask of it.
type demands struct {
	usages      []texture.Usage
	nearest     bool // single texels are seen
	readsAlpha  bool
	vertexAlpha bool // vertex colours scale its alpha, so a mask may be cut at any value
	atlas       bool
	unknown     bool // a texture of it is in no material, so a program may read it in any way
	// keepsType says that it is in no texture, or in one with an image for each kind of loader.
	keepsType bool
}

func (d *demands) add(other demands) {
	for _, usage := range other.usages {
		if !slices.Contains(d.usages, usage) {
			d.usages = append(d.usages, usage)
		}
	}
	d.nearest = d.nearest || other.nearest
	d.readsAlpha = d.readsAlpha || other.readsAlpha
	d.vertexAlpha = d.vertexAlpha || other.vertexAlpha
	d.atlas = d.atlas || other.atlas
	d.unknown = d.unknown || other.unknown
	d.keepsType = d.keepsType || other.keepsType
}

// imageDemands returns those of each image.
func imageDemands(s *scene.Scene) []demands {
	all := make([]demands, len(s.Images))
	inMaterial := make([]bool, len(s.Textures))
	add := func(t int, usage texture.Usage, readsAlpha, vertexAlpha bool) {
		view := s.Texture(t)
		usage.WrapS, usage.WrapT = wraps[view.WrapS], wraps[view.WrapT]
		for _, i := range view.Images {
			all[i].add(demands{keepsType: len(view.Images) > 1})
			// A texture that no material uses says less about its image than one that does.
			if inMaterial[t] || all[i].usages == nil {
				all[i].add(demands{
					usages: []texture.Usage{usage}, nearest: view.IsNearest(), readsAlpha: readsAlpha,
					vertexAlpha: vertexAlpha && usage.Alpha == texture.Mask, unknown: !inMaterial[t],
				})
			}
		}
	}
	vertexAlpha := withVertexAlpha(s)
	for i, material := range s.Materials {
		for _, slot := range material.Slots() {
			inMaterial[slot.Texture] = true
			add(slot.Texture, slotUsage(material, &slot), readsAlpha(material, &slot), vertexAlpha[i])
		}
	}
	for t, used := range inMaterial {
		if !used {
			add(t, texture.Usage{Kind: texture.Color}, true, false)
		}
	}
	for i := range all {
		all[i].add(demands{keepsType: all[i].usages == nil, atlas: s.Images[i].IsAtlas})
	}
	return all
}

// ReadsMeshes reports whether the images of s could come out otherwise in a scene without its meshes.
func ReadsMeshes(s *scene.Scene) bool {
	return slices.ContainsFunc(imageDemands(s), func(d demands) bool { return d.vertexAlpha })
}

// withVertexAlpha returns the materials of the primitives whose colours have four components.
func withVertexAlpha(s *scene.Scene) map[int]bool {
	found := map[int]bool{}
	for _, mesh := range s.Meshes {
		for i := range mesh.Primitives {
			p := &mesh.Primitives[i]
			if colors := p.Attributes.Get(attrib.Color0); colors != nil && colors.Format.Dimension == 4 {
				for _, material := range gltfext.Materials(p) {
					found[material] = true
				}
			}
		}
	}
	return found
}

// readsAlpha assumes that the slot of an extension does, as several keep data there.
func readsAlpha(material scene.Material, slot *scene.Slot) bool {
	if slot.Role == scene.BaseColorRole {
		return material.View().AlphaMode != gltf.AlphaOpaque
	}
	return strings.HasPrefix(slot.Path, "extensions.")
}

var wraps = [...]texture.Wrap{
	gltf.WrapRepeat: texture.Repeat, gltf.WrapClampToEdge: texture.Clamp, gltf.WrapMirroredRepeat: texture.Mirror,
}

func slotUsage(material scene.Material, slot *scene.Slot) texture.Usage {
	switch slot.Role {
	case scene.DataRole:
		return texture.Usage{Kind: texture.Data}
	case scene.NormalRole:
		return texture.Usage{Kind: texture.Normal}
	case scene.ColorRole:
		return texture.Usage{Kind: texture.Color}
	}
	view := material.View()
	switch view.AlphaMode {
	case gltf.AlphaBlend:
		return texture.Usage{Alpha: texture.Blend}
	case gltf.AlphaMask:
		opacity := 1.0 // of the slot's own factor, which for a diffuse texture is not the base colour
		if alpha := material.Get(strings.TrimSuffix(slot.Path, "Texture") + "Factor.3"); alpha.Exists() {
			opacity = alpha.Num
		}
		// The margin is for cutoffs such as 0.2 that were float32 on the way.
		if least := math.Ceil(255*view.AlphaCutoff/opacity - 1e-4); least >= 1 && least <= 255 {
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
