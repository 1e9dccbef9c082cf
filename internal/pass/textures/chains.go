package textures

import (
	"context"
	"fmt"

	"github.com/scenebatch/scenebatch/diag"
	"github.com/scenebatch/scenebatch/internal/codec/assetdir"
	"github.com/scenebatch/scenebatch/internal/codec/ktx2"
	"github.com/scenebatch/scenebatch/internal/parallel"
	"github.com/scenebatch/scenebatch/internal/texture"
)

// wantsChains is false for a KTX2 image, which is a chain itself.
func (c *converter) wantsChains(image *distinctImage) bool {
	return c.job.Folder != nil && (c.Textures == Mips || c.Textures == BC) && image.MimeType != ktx2Type
}

// writeChains writes one for each usage, and returns the largest level of the last. It uses up the subject's texels.
func (c *converter) writeChains(ctx context.Context, image *distinctImage, s *subject) (texture.Image, error) {
	var levels []texture.Image
	for i, usage := range s.usages {
		source := s.Image
		if i < len(s.usages)-1 {
			source = source.Clone()
		}
		var err error
		levels, err = parallel.Await(ctx, func() ([]texture.Image, error) {
			return texture.Mips(source, usage, image.sideLimit), nil
		})
		if err != nil {
			return texture.Image{}, err
		}
		if err := c.writeChain(ctx, image, levels, usage); err != nil {
			return texture.Image{}, err
		}
	}
	return levels[0], nil
}

func (c *converter) writeChain(ctx context.Context, d *distinctImage, levels []texture.Image, use texture.Usage) error {
	chain := ktx2.Texture{Format: chainFormat(c.Textures, use.Kind), Width: levels[0].Width, Height: levels[0].Height}
	for _, level := range levels {
		data := level.Pix
		if c.Textures == BC {
			var err error
			data, err = texture.Compress(ctx, level, use)
			if err != nil {
				return err
			}
		}
		chain.Levels = append(chain.Levels, data)
	}
	data, err := parallel.Await(ctx, chain.Encode)
	if err != nil {
		return err
	}
	name := d.label() + ".ktx2"
	if len(d.derived.Chains) > 0 {
		name = d.label() + "." + usageName(use) + ".ktx2"
	}
	file, err := c.job.Folder.Write(name, data)
	d.derived.Files = append(d.derived.Files, file)
	d.derived.Chains = append(d.derived.Chains, assetdir.Chain{
		File: name, Format: chain.Format.String(), Width: chain.Width, Height: chain.Height, Levels: len(levels),
		Kind: use.Kind.String(), Alpha: use.Alpha.String(), Cutoff: int(use.Cutoff),
		WrapS: use.WrapS.String(), WrapT: use.WrapT.String(),
	})
	return err
}

func chainFormat(mode Mode, kind texture.Kind) ktx2.Format {
	switch {
	case mode == BC && kind == texture.Color:
		return ktx2.BC7SRGB
	case mode == BC && kind == texture.Normal:
		return ktx2.BC5
	case mode == BC:
		return ktx2.BC7
	case kind == texture.Color:
		return ktx2.RGBA8SRGB
	}
	return ktx2.RGBA8
}

func usageName(usage texture.Usage) string {
	switch usage.Alpha {
	case texture.Mask:
		return fmt.Sprint("mask", usage.Cutoff)
	case texture.Blend:
		return "blend"
	}
	return usage.Kind.String()
}

// warnOfBlockSize names a chain that not every graphics API takes, be it new or kept.
func (c *converter) warnOfBlockSize(image *distinctImage) {
	chains := image.derived.Chains
	if c.Textures != BC || len(chains) == 0 || (chains[0].Width|chains[0].Height)%4 == 0 {
		return
	}
	image.messages = append(image.messages, diag.Message{
		ID: "bc-size", Object: image.describe(),
		Text: fmt.Sprintf("it is %d×%d, and WebGL, WebGPU and Direct3D 11 take BC textures only in multiples of 4",
			chains[0].Width, chains[0].Height),
		Remedy: "resize the image if you ship on those",
	})
}
