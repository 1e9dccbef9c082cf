// Package textures is the pass that reduces images to a size limit, and gives those of an asset folder mip chains.
package textures

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/scenebatch/scenebatch/bundle"
	"github.com/scenebatch/scenebatch/internal/codec/assetdir"
	"github.com/scenebatch/scenebatch/internal/enum"
	"github.com/scenebatch/scenebatch/internal/folder"
	"github.com/scenebatch/scenebatch/internal/parallel"
	"github.com/scenebatch/scenebatch/internal/pass"
	"github.com/scenebatch/scenebatch/internal/refs"
	"github.com/scenebatch/scenebatch/scene"
)

// Images is the options of the pass.
type Images struct {
	Textures Mode `toml:"textures" forms:"folder" help:"in an asset folder, give each image a KTX2 file by 'MODE': mips (the default), bc (BC7, or BC5 for normal maps), or copy for none"`
	// MaxTextureSize, unless 0, is the longest side that an image may keep.
	MaxTextureSize int `toml:"-"`
}

// Validate reports an option that has none of its values.
func (o *Images) Validate() error { return enum.Check("textures", o.Textures) }

// Mode says what an asset folder holds beside each image. The empty value is Mips.
type Mode string

const (
	Copy Mode = "copy" // nothing
	Mips Mode = "mips" // a KTX2 mip chain of 8-bit RGBA
	BC   Mode = "bc"   // a KTX2 mip chain in BC7, or BC5 for a normal map
)

// UnmarshalText reads a flag or a setting.
func (m *Mode) UnmarshalText(text []byte) error { return enum.Set(m, text, Copy, Mips, BC) }

// chainRevision must rise whenever the same image would get another chain, since
// a folder's chains are kept for as long as their key holds.
const chainRevision = 2

// Pass works once on each distinct image.
func Pass(options Images, job *pass.Job) pass.Pass {
	if job.Form != bundle.Folder && options.MaxTextureSize == 0 {
		return pass.Pass{}
	}
	options.Textures = cmp.Or(options.Textures, Mips)
	isWebP := func(image scene.Image) bool { return image.MimeType == "image/webp" }
	return pass.Pass{
		Name: "textures", Scope: pass.Images,
		Key: pass.KeyOf([]string{string(options.Textures), fmt.Sprint(options.MaxTextureSize, job.Steps)}),
		// A WebP that can be decoded and reduced becomes a PNG, and its textures say so.
		ReadsTexels: options.MaxTextureSize > 0 && slices.ContainsFunc(job.Source.Images, isWebP),
		Run:         (&converter{options, job}).run,
	}
}

type converter struct {
	Images
	job *pass.Job
}

func (c *converter) run(ctx context.Context, s *scene.Scene) (*scene.Scene, pass.Report, error) {
	images := c.distinctImages(s)
	var bytes int64
	for _, image := range images {
		bytes += int64(len(image.Data))
	}
	advance := parallel.Progress(bytes, c.job.Progress)
	err := parallel.For(ctx, len(images), func(i int) error {
		defer advance(int64(len(images[i].Data)))
		if err := c.convert(ctx, images[i]); err != nil {
			return fmt.Errorf("%s: %w", images[i].describe(), err)
		}
		return nil
	})
	if err != nil {
		return nil, pass.Report{}, err
	}
	var report pass.Report
	s = s.Clone()
	for _, image := range images {
		report.Messages = append(report.Messages, image.messages...)
		for _, index := range image.indices {
			Replace(s, index, &image.Image)
			if c.job.Folder != nil {
				c.job.Folder.SetDerived(folder.Label(refs.Image, index), image.derived)
			}
		}
	}
	return s, report, nil
}

// distinctImages leaves out an image that was not found.
func (c *converter) distinctImages(s *scene.Scene) []*distinctImage {
	var images []*distinctImage
	byHash := map[string]*distinctImage{}
	for i, usages := range imageUsages(s) {
		if s.Images[i].Data == nil || !c.job.Selects(i) {
			continue
		}
		hash := assetdir.Hash(s.Images[i].Data)
		image := byHash[hash]
		if image == nil {
			image = &distinctImage{Image: s.Images[i], hash: hash}
			byHash[hash] = image
			images = append(images, image)
		}
		image.indices = append(image.indices, i)
		image.usages = append(image.usages, usages...)
	}
	return images
}

// Replace gives an image new content in s, which must be a clone.
// A WebP that became a PNG or a JPEG no longer needs the extension that its textures name it in.
func Replace(s *scene.Scene, index int, content *scene.Image) {
	const webp = "EXT_texture_webp"
	image := &s.Images[index]
	image.Data = content.Data
	if image.MimeType == content.MimeType {
		return
	}
	image.MimeType = content.MimeType
	if image.MimeType != "image/png" && image.MimeType != "image/jpeg" {
		return
	}
	for i, t := range s.Textures {
		source := t.Get("extensions." + webp + ".source")
		if !source.Exists() || int(source.Int()) != index {
			continue
		}
		t = t.With("source", scene.JSON(source.Raw)).Without("extensions." + webp)
		if len(t.Get("extensions").Map()) == 0 {
			t = t.Without("extensions")
		}
		s.Textures[i] = t
	}
}
