package bundle

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"

	"golang.org/x/sync/semaphore"

	"github.com/scenebatch/scenebatch/diag"
	"github.com/scenebatch/scenebatch/internal/codec/assetdir"
	"github.com/scenebatch/scenebatch/internal/codec/ktx2"
	"github.com/scenebatch/scenebatch/internal/parallel"
	"github.com/scenebatch/scenebatch/internal/texture"
	"github.com/scenebatch/scenebatch/scene"
)

// chainRevision must rise whenever the same image would get another chain, since
// a folder's chains are kept for as long as their key holds.
const chainRevision = 2

// A texel takes about 20 bytes while its chain is made. The budget is for the whole
// process, so that memory does not grow with the CPUs or the models in flight.
const texelBudget = 4 * 4096 * 4096

var texelsInFlight = semaphore.NewWeighted(texelBudget)

// distinctImage is the entries that have the same content and treatment. The first owns the files.
type distinctImage struct {
	*entry
	copies []*entry
	image  scene.Image
	usages []texture.Usage
	recipe string
}

func (w *folderWriter) writeImages(ctx context.Context) error {
	images, err := w.distinctImages()
	if err != nil {
		return err
	}
	err = parallel.For(ctx, len(images), func(i int) error {
		defer w.advance(len(images[i].image.Data) * len(images[i].copies))
		if err := w.writeImage(ctx, images[i]); err != nil {
			return fmt.Errorf("%s: %w", images[i].describe(), err)
		}
		return nil
	})
	if err != nil {
		return err
	}
	for _, d := range images {
		d.report()
		for _, e := range d.copies {
			e.record.File, e.record.Chains, e.record.Attached = d.record.File, d.record.Chains, d.record.Attached
			w.retype(e.Index, d.record.File)
		}
	}
	return nil
}

func (w *folderWriter) distinctImages() ([]*distinctImage, error) {
	var images []*distinctImage
	byRecipe := map[string]*distinctImage{}
	for i, usages := range imageUsages(w.scene) {
		image, e := w.scene.Images[i], w.byKind[scene.KindImage][i]
		if image.Data == nil {
			return nil, diag.Message{
				ID: "image-missing", Object: scene.Describe(scene.KindImage, i, image.Name),
				Text:   fmt.Sprintf("%q was not found, and an asset folder may refer to nothing outside itself", image.URI),
				Remedy: "restore the file, or take the texture out of its materials",
			}
		}
		e.Textures = cmp.Or(e.Textures, Mips)
		recipe := fmt.Sprintln(assetdir.Hash(image.Data), chainRevision, e.Textures, e.MaxSize, e.Steps, e.Version)
		if e.EditImage != nil {
			recipe += e.Label + image.Name // An edit may depend on them.
		}
		d := byRecipe[recipe]
		if d == nil {
			d = &distinctImage{entry: e, image: image, recipe: recipe}
			byRecipe[recipe], images = d, append(images, d)
		}
		d.copies, d.usages = append(d.copies, e), append(d.usages, usages...)
	}
	return images, nil
}

func (d *distinctImage) describe() string {
	return scene.Describe(scene.KindImage, d.Index, d.image.Name)
}

func (w *folderWriter) writeImage(ctx context.Context, d *distinctImage) error {
	d.record.Key = assetdir.Hash(fmt.Append(nil, d.recipe, chainUsages(d.usages, false)))
	if old, ok := w.stage.Reuse(d.Label, d.record.Key, ""); ok {
		d.record.File, d.record.Files, d.record.Chains, d.record.Attached = old.File, old.Files, old.Chains, old.Attached
		return nil
	}
	d.remade = true
	image := d.image
	if d.EditImage != nil {
		attached, err := d.EditImage(ctx, &image)
		if err == nil {
			err = w.attach(d.entry, attached)
		}
		if err != nil {
			return err
		}
		image.MimeType = cmp.Or(scene.ImageType(image.Data), image.MimeType)
	}
	if err := w.filterImage(ctx, d, &image); err != nil {
		return err
	}
	if len(d.messages) > 0 {
		d.record.Key, d.remade = "", false // It cost nothing, and every run should report it.
	}
	d.record.File = d.Label + image.FileExtension()
	if err := w.write(d.entry, d.record.File, image.Data); err != nil {
		return err
	}
	return w.attach(d.entry, d.Attached)
}

// filterImage writes the chains of image, and reduces image itself to its size limit.
func (w *folderWriter) filterImage(ctx context.Context, d *distinctImage, image *scene.Image) error {
	width, height, err := texture.Size(image.Data)
	tooLarge := d.MaxSize > 0 && max(width, height) > d.MaxSize
	if d.Textures == Copy && !tooLarge && (err == nil || d.MaxSize == 0) {
		return nil
	}
	texels := min(int64(width*height), texelBudget)
	if err := texelsInFlight.Acquire(ctx, texels); err != nil {
		return err
	}
	defer texelsInFlight.Release(texels)
	decoded, err := texture.Decode(image.Data)
	if err != nil {
		d.messages = append(d.messages, diag.Message{ID: "image-copied", Object: d.describe(), Text: "copied as it is: " + err.Error()})
		return nil
	}
	usages := chainUsages(d.usages, decoded.Solid())
	var levels []texture.Image
	for i, usage := range usages {
		source := decoded
		if i < len(usages)-1 {
			source = decoded.Clone()
		}
		if levels = texture.Mips(source, usage, d.MaxSize); d.Textures != Copy {
			if err := w.writeChain(ctx, d, levels, usage); err != nil {
				return err
			}
		}
	}
	switch {
	case !tooLarge:
	case image.MimeType == "image/jpeg":
		image.Data, err = levels[0].JPEG()
	default:
		image.MimeType = "image/png"
		image.Data, err = levels[0].PNG()
	}
	return err
}

func (w *folderWriter) writeChain(ctx context.Context, d *distinctImage, levels []texture.Image, usage texture.Usage) error {
	chain := ktx2.Texture{Format: chainFormat(d.Textures, usage.Kind), Width: levels[0].Width, Height: levels[0].Height}
	for _, level := range levels {
		data := level.Pix
		if d.Textures == BC {
			var err error
			if data, err = texture.Compress(ctx, level, usage); err != nil {
				return err
			}
		}
		chain.Levels = append(chain.Levels, data)
	}
	file, err := chain.Encode()
	if err != nil {
		return err
	}
	name := d.Label + ".ktx2"
	if len(d.record.Chains) > 0 {
		name = d.Label + "." + usageName(usage) + ".ktx2"
	}
	d.record.Chains = append(d.record.Chains, assetdir.Chain{
		File: name, Format: chain.Format.String(), Width: chain.Width, Height: chain.Height, Levels: len(levels),
		Kind: usage.Kind.String(), Alpha: usage.Alpha.String(), Cutoff: int(usage.Cutoff), WrapS: usage.WrapS.String(), WrapT: usage.WrapT.String(),
	})
	return w.write(d.entry, name, file)
}

func chainFormat(textures Textures, kind texture.Kind) ktx2.Format {
	if textures == BC {
		return [...]ktx2.Format{texture.Color: ktx2.BC7SRGB, texture.Data: ktx2.BC7, texture.Normal: ktx2.BC5}[kind]
	}
	return [...]ktx2.Format{texture.Color: ktx2.RGBA8SRGB, texture.Data: ktx2.RGBA8, texture.Normal: ktx2.RGBA8}[kind]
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

// report warns of chains that not every graphics API takes, be they new or kept.
func (d *distinctImage) report() {
	if chains := d.record.Chains; d.Textures == BC && len(chains) > 0 && (chains[0].Width|chains[0].Height)%4 != 0 {
		d.messages = append(d.messages, diag.Message{
			ID: "bc-size", Object: d.describe(),
			Text:   fmt.Sprintf("it is %d×%d, and WebGL, WebGPU and Direct3D 11 take BC textures only in multiples of 4", chains[0].Width, chains[0].Height),
			Remedy: "resize the image if you ship on those",
		})
	}
}

// retype gives an image the format of its file. A WebP that became
// a PNG no longer needs the extension that its textures name it in.
func (w *folderWriter) retype(index int, file string) {
	const webp = "EXT_texture_webp"
	image := &w.scene.Images[index]
	if filepath.Ext(file) == image.FileExtension() {
		return
	}
	if image.MimeType = scene.ImageTypeOfFile(file); image.MimeType != "image/png" && image.MimeType != "image/jpeg" {
		return
	}
	for i, t := range w.scene.Textures {
		if source := t.Get("extensions." + webp + ".source"); source.Exists() && int(source.Int()) == index {
			w.scene.Textures[i] = stripExtensions(t.With("source", scene.JSON(source.Raw)), []string{webp}, false)
		}
	}
}
