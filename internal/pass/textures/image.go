package textures

import (
	"context"
	"fmt"

	"golang.org/x/sync/semaphore"

	"github.com/scenebatch/scenebatch/diag"
	"github.com/scenebatch/scenebatch/internal/codec/assetdir"
	"github.com/scenebatch/scenebatch/internal/codec/ktx2"
	"github.com/scenebatch/scenebatch/internal/folder"
	"github.com/scenebatch/scenebatch/internal/imagetype"
	"github.com/scenebatch/scenebatch/internal/refs"
	"github.com/scenebatch/scenebatch/internal/texture"
	"github.com/scenebatch/scenebatch/scene"
)

// A texel takes about 20 bytes while its chain is made. The budget is for the whole
// process, so that memory does not grow with the CPUs or the models in flight.
const texelBudget = 4 * 4096 * 4096

var texelsInFlight = semaphore.NewWeighted(texelBudget)

// distinctImage is the images of a scene that have one content. Files are named after the first.
type distinctImage struct {
	scene.Image
	hash     string
	indices  []int
	usages   []texture.Usage
	derived  assetdir.Derived
	messages []diag.Message
}

func (d *distinctImage) label() string { return folder.Label(refs.Image, d.indices[0]) }

func (d *distinctImage) describe() string {
	return refs.Describe(refs.Image, d.indices[0], d.Name)
}

func (c *converter) wantsChains() bool { return c.job.Folder != nil && c.Textures != Copy }

func (c *converter) convert(ctx context.Context, image *distinctImage) error {
	options := fmt.Sprintln(image.hash, chainRevision, c.Textures, c.MaxTextureSize, c.job.Steps, c.job.Version)
	image.derived.Key = assetdir.Hash(fmt.Append(nil, options, chainUsages(image.usages, false)))

	width, height, unreadable := texture.Size(image.Data)
	reduce := c.MaxTextureSize > 0 && (unreadable != nil || max(width, height) > c.MaxTextureSize)
	if !reduce && !c.wantsChains() {
		return nil
	}
	if !c.reuse(image, reduce) {
		texels := min(int64(width*height), texelBudget)
		if err := texelsInFlight.Acquire(ctx, texels); err != nil {
			return err
		}
		defer texelsInFlight.Release(texels)
		if err := c.filter(ctx, image, reduce); err != nil {
			return err
		}
	}
	c.warnOfBlockSize(image)
	return nil
}

// reuse takes over what the last run made under the same key.
func (c *converter) reuse(image *distinctImage, reduced bool) bool {
	if c.job.Folder == nil {
		return false
	}
	data, found := image.Data, true
	if reduced {
		data, found = c.job.Folder.PublishedFile(image.derived.Key)
	}
	if !found {
		return false
	}
	derived, found := c.job.Folder.Reuse(image.label(), image.derived.Key)
	if !found {
		return false
	}
	image.derived = derived
	if reduced {
		image.Data, image.MimeType = data, imagetype.Of(data)
	}
	return true
}

// filter writes a chain for each usage of the image, and reduces the image itself.
func (c *converter) filter(ctx context.Context, image *distinctImage, reduce bool) error {
	decoded, err := texture.Decode(image.Data)
	if err != nil {
		image.derived.Key = "" // it cost nothing, and every run should report it
		image.messages = append(image.messages, diag.Message{
			ID: "image-copied", Object: image.describe(), Text: "copied as it is: " + err.Error(),
		})
		return nil
	}
	image.derived.Remade = true
	usages := chainUsages(image.usages, decoded.Solid())
	var levels []texture.Image
	for i, usage := range usages {
		source := decoded
		if i < len(usages)-1 {
			source = decoded.Clone()
		}
		levels = texture.Mips(source, usage, c.MaxTextureSize)
		if !c.wantsChains() {
			continue
		}
		if err := c.writeChain(ctx, image, levels, usage); err != nil {
			return err
		}
	}
	switch {
	case !reduce:
	case image.MimeType == "image/jpeg":
		image.Data, err = levels[0].JPEG()
	default:
		image.MimeType = "image/png"
		image.Data, err = levels[0].PNG()
	}
	return err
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
	data, err := chain.Encode()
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
