// Package opacity finds the materials that are BLEND although nothing can be seen through them.
// Engines sort such surfaces and write no depth for them, so they merge only once they are OPAQUE.
package opacity

import (
	"context"
	"slices"
	"strings"

	"github.com/scenebatch/scenebatch/internal/attrib"
	"github.com/scenebatch/scenebatch/internal/canonical"
	"github.com/scenebatch/scenebatch/internal/gltfext"
	"github.com/scenebatch/scenebatch/internal/marks"
	"github.com/scenebatch/scenebatch/internal/parallel"
	"github.com/scenebatch/scenebatch/internal/refs"
	"github.com/scenebatch/scenebatch/internal/texture"
	"github.com/scenebatch/scenebatch/scene"
)

// fading lists the extensions of a whole file by which any material may become transparent.
var fading = []string{"KHR_interactivity", "VRM", "VRMC_vrm"}

// NeedlessBlends reports for each material whether it is BLEND while its factor, its texture
// and the vertex colours of all its meshes are opaque, and no pattern of keep matches it.
func NeedlessBlends(ctx context.Context, s *scene.Scene, keep []string) ([]bool, error) {
	possible, err := PossiblyNeedless(s, keep)
	if err != nil {
		return nil, err
	}
	return WithSolidTextures(ctx, s, possible)
}

// PossiblyNeedless is [NeedlessBlends] without a look at any image.
func PossiblyNeedless(s *scene.Scene, keep []string) ([]bool, error) {
	needless := make([]bool, len(s.Materials))
	if slices.ContainsFunc(fading, func(name string) bool { return s.Extensions.Get(name).Exists() }) {
		return needless, nil
	}
	for i, material := range s.Materials {
		if material.Get("alphaMode").Str == "BLEND" {
			_, needless[i] = alphaImages(s, material)
		}
	}
	if !slices.Contains(needless, true) {
		return needless, nil
	}
	kept, err := marks.Match(s, s.Tree(), keep)
	if err != nil {
		return nil, err
	}
	for i := range needless {
		needless[i] = needless[i] && !kept.Materials[i]
	}
	excludeAnimated(s, needless)
	excludeVertexAlpha(s, needless)
	return needless, nil
}

// ReadsTexels reports whether [NeedlessBlends] may depend on an image of s, which may be nil.
func ReadsTexels(s *scene.Scene) bool {
	return s != nil && slices.ContainsFunc(s.Materials, func(material scene.Material) bool {
		if material.Get("alphaMode").Str != "BLEND" {
			return false
		}
		images, _ := alphaImages(s, material)
		return len(images) > 0
	})
}

// alphaImages returns the images that a material takes alpha from, and whether it is opaque but for them.
func alphaImages(s *scene.Scene, material scene.Material) (images []int, opaque bool) {
	view := material.View()
	diffuse := material.Get("extensions.KHR_materials_pbrSpecularGlossiness.diffuseFactor.3")
	unknown := slices.ContainsFunc(view.Extensions, func(name string) bool { return !canonical.Knows(name) })
	if view.BaseColor[3] < 1 || diffuse.Exists() && diffuse.Num < 1 || unknown {
		return nil, false
	}
	for _, slot := range view.Slots {
		if slot.Role != scene.BaseColorRole {
			continue
		}
		sources := s.Texture(slot.Texture).Images
		if len(sources) == 0 {
			return nil, false
		}
		images = append(images, sources...)
	}
	return images, true
}

func excludeAnimated(s *scene.Scene, needless []bool) {
	for _, animation := range s.Animations {
		for _, channel := range animation.Channels {
			kind, i, property, ok := refs.Target(&channel)
			fades := strings.Contains(property, "baseColorFactor") || strings.Contains(property, "diffuseFactor")
			if ok && kind == refs.Material && fades {
				needless[i] = false
			}
		}
	}
}

func excludeVertexAlpha(s *scene.Scene, needless []bool) {
	translucent := map[*scene.Accessor]bool{}
	hasAlpha := func(colors *scene.Accessor) bool {
		if colors == nil || colors.Format.Dimension < 4 {
			return false
		}
		if _, known := translucent[colors]; !known {
			translucent[colors] = anyAlphaBelowOne(colors.Floats())
		}
		return translucent[colors]
	}
	tinted := make([]bool, len(s.Meshes))
	for i := range s.Nodes {
		if node := &s.Nodes[i]; node.Mesh != scene.None && hasAlpha(node.Instances.Get("_COLOR_0")) {
			tinted[node.Mesh] = true
		}
	}
	morphsColor := func(target scene.Attributes) bool { return target.Get(attrib.Color0) != nil }
	for m, mesh := range s.Meshes {
		for _, p := range mesh.Primitives {
			for _, material := range gltfext.Materials(&p) {
				if material != scene.None && needless[material] {
					needless[material] = !tinted[m] && !slices.ContainsFunc(p.Targets, morphsColor) &&
						!hasAlpha(p.Load(nil).Attributes.Get(attrib.Color0))
				}
			}
		}
	}
}

func anyAlphaBelowOne(rgba []float32) bool {
	for i := 3; i < len(rgba); i += 4 {
		if rgba[i] < 1 {
			return true
		}
	}
	return false
}

// WithSolidTextures returns those of some materials whose images have no alpha below 1.
// It decodes only their images, and only those whose format can hold alpha.
func WithSolidTextures(ctx context.Context, s *scene.Scene, materials []bool) ([]bool, error) {
	images, wanted := make([][]int, len(materials)), make([]bool, len(s.Images))
	for i := range materials {
		if materials[i] {
			images[i], _ = alphaImages(s, s.Materials[i])
		}
		for _, image := range images[i] {
			wanted[image] = true
		}
	}
	translucent := make([]bool, len(s.Images))
	err := parallel.For(ctx, len(s.Images), func(i int) error {
		translucent[i] = wanted[i] && !texture.IsSolid(ctx, s.Images[i].Data)
		return ctx.Err()
	})
	solid := make([]bool, len(materials))
	for i := range materials {
		solid[i] = materials[i] && !slices.ContainsFunc(images[i], func(image int) bool { return translucent[image] })
	}
	return solid, err
}
