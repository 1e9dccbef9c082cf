package importer

import (
	"context"

	"github.com/qmuntal/gltf"

	"github.com/scenebatch/scenebatch/internal/parallel"
	"github.com/scenebatch/scenebatch/internal/texture"
	"github.com/scenebatch/scenebatch/scene"
)

// alphaCounts are an image's texels by their opacity.
type alphaCounts struct{ hidden, partial, solid int }

func countAlpha(pix []byte) (counts alphaCounts) {
	const margin = 16 // for the noise of JPEG
	for i := alpha; i < len(pix); i += 4 {
		switch a := pix[i]; {
		case a < margin:
			counts.hidden++
		case a > 255-margin:
			counts.solid++
		default:
			counts.partial++
		}
	}
	return counts
}

// mode tells a cut-out, whose translucent texels are only its soft edges, from
// an image that is meant to be seen through. It is "" for neither.
func (c alphaCounts) mode() string {
	switch {
	case c.hidden+c.partial == 0:
		return ""
	case c.hidden > 0 && 2*c.partial < c.solid:
		return "MASK"
	}
	return "BLEND"
}

// accidental reports alpha that nobody meant as opacity: a channel that was left
// at zero, or the translucent rim that resizing leaves on a solid image.
func (c alphaCounts) accidental() bool {
	return c.partial+c.solid == 0 || c.hidden == 0 && 32*c.partial < c.solid
}

// useDiffuseAlpha gives each material that is still opaque the alpha mode that
// its base colour image calls for. It comes last, to decode those side by side.
func (o *objImport) useDiffuseAlpha(ctx context.Context) error {
	s := o.scene
	users := make([][]*scene.Material, len(s.Images))
	for i := range s.Materials {
		material := &s.Materials[i]
		if view := material.View(); view.BaseColorMap != nil && view.AlphaMode == gltf.AlphaOpaque {
			image := s.Texture(view.BaseColorMap.Texture).Images[0]
			users[image] = append(users[image], material)
		}
	}
	return parallel.For(ctx, len(users), func(i int) error {
		if len(users[i]) == 0 {
			return nil
		}
		if mode := diffuseAlphaMode(s.Images[i].Data); mode != "" {
			for _, material := range users[i] {
				material.JSON = material.With("alphaMode", scene.Quote(mode))
			}
		}
		return nil
	})
}

func diffuseAlphaMode(file []byte) string {
	if !texture.MayHaveAlpha(file) {
		return ""
	}
	picture, err := texture.Decode(file)
	counts := countAlpha(picture.Pix)
	if err != nil || counts.accidental() {
		return ""
	}
	return counts.mode()
}
