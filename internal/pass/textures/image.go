package textures

import (
	"bytes"
	"context"
	"fmt"

	"github.com/scenebatch/scenebatch/diag"
	"github.com/scenebatch/scenebatch/internal/codec/assetdir"
	"github.com/scenebatch/scenebatch/internal/codec/webp"
	"github.com/scenebatch/scenebatch/internal/folder"
	"github.com/scenebatch/scenebatch/internal/imagetype"
	"github.com/scenebatch/scenebatch/internal/parallel"
	"github.com/scenebatch/scenebatch/internal/pass"
	"github.com/scenebatch/scenebatch/internal/refs"
	"github.com/scenebatch/scenebatch/internal/texture"
	"github.com/scenebatch/scenebatch/scene"
)

// distinctImage is the images of a scene that have one content. Files are named after the first.
type distinctImage struct {
	scene.Image
	demands
	hash    string
	indices []int
	area    float64 // see [coveredAreas]

	sideLimit int  // 0 unless it is to be reduced
	encodes   bool // it goes to the codec
	derived   assetdir.Derived
	messages  []diag.Message
}

func (d *distinctImage) label() string { return folder.Label(refs.Image, d.indices[0]) }

func (d *distinctImage) describe() string {
	return refs.Describe(refs.Image, d.indices[0], d.Name)
}

func (d *distinctImage) warn(id, text string) {
	d.messages = append(d.messages, diag.Message{ID: id, Object: d.describe(), Text: text})
}

func (d *distinctImage) setFile(file []byte) {
	if !bytes.Equal(file, d.Data) {
		d.Data, d.MimeType = file, imagetype.Of(file)
	}
}

func (d *distinctImage) outcome(source *scene.Image) pass.ImageCounts {
	counts := pass.ImageCounts{BytesBefore: int64(len(source.Data)), BytesAfter: int64(len(d.Data))}
	switch {
	case bytes.Equal(source.Data, d.Data):
		counts.Kept = 1
	case longestSide(d.Data) < longestSide(source.Data):
		counts.Reduced = 1
	default:
		counts.Encoded = 1
	}
	return counts
}

func longestSide(file []byte) int {
	width, height, _ := texture.Size(file) // zero for a format that we do not read
	return max(width, height)
}

// plan decides what becomes of an image, from its header.
func (c *converter) plan(image *distinctImage) (texels int) {
	width, height, unreadable := texture.Size(image.Data)
	longest := max(width, height)
	side := sideForDensity(width, height, image.area, c.TexelDensity)
	if c.MaxTextureSize > 0 {
		side = min(side, c.MaxTextureSize)
	}
	switch {
	case unreadable != nil:
		image.sideLimit = c.MaxTextureSize // so that it is tried, and reported
	case side < longest && !image.nearest:
		image.sideLimit = side
	case c.MaxTextureSize > 0 && longest > c.MaxTextureSize:
		image.warn("image-not-reduced",
			fmt.Sprintf("it stays at %d×%d, since it is sampled with the nearest filter", width, height))
	}
	image.encodes = c.codec != nil && !image.keepsType && (image.sideLimit > 0 || !c.codec.skips(image.Data))
	// Only a mode that is about the GPU, or about doing without extensions, takes an image out of KTX2.
	if image.MimeType == ktx2Type && c.Textures == WebP {
		image.encodes = false
	}
	return width * height
}

func (c *converter) convert(ctx context.Context, image *distinctImage) error {
	texels := c.plan(image)
	key := fmt.Sprintln(image.hash, revision, c.Images, image.sideLimit, c.job.Steps, c.job.Version)
	demands := image.demands
	demands.usages = chainUsages(image.usages, false)
	image.derived.Key = assetdir.Hash(fmt.Append(nil, key, demands))

	if image.sideLimit == 0 && !image.encodes && !c.wantsChains(image) {
		return nil
	}
	if !c.reuse(image) {
		release, err := texture.Reserve(ctx, texels)
		if err != nil {
			return err
		}
		defer release()
		if err := c.remake(ctx, image); err != nil {
			return err
		}
	}
	c.warnOfBlockSize(image)
	return nil
}

// reuse takes over what the last run, or this one, made under the same key.
func (c *converter) reuse(image *distinctImage) bool {
	if c.job.Folder != nil && c.reusePublished(image) {
		return true
	}
	file, found := c.memo.byKey.Load(image.derived.Key)
	if !found || c.wantsChains(image) {
		return false
	}
	image.setFile(file.([]byte))
	image.derived.Remade = true
	return true
}

func (c *converter) reusePublished(image *distinctImage) bool {
	file, found := image.Data, true
	if image.sideLimit > 0 || image.encodes {
		file, found = c.job.Folder.PublishedFile(image.derived.Key)
	}
	if !found {
		return false
	}
	derived, found := c.job.Folder.Reuse(image.label(), image.derived.Key)
	if found {
		image.derived = derived
		image.setFile(file)
	}
	return found
}

// remake decodes the image once, and makes all else from those texels.
func (c *converter) remake(ctx context.Context, image *distinctImage) error {
	decoded, err := parallel.Await(ctx, func() (texture.Image, error) { return texture.Decode(image.Data) })
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if err != nil {
		image.derived.Key = "" // it cost nothing, and every run should report it
		image.warn("image-copied", "copied as it is: "+err.Error())
		return nil
	}
	image.derived.Remade = true
	if image.sideLimit > 0 && isPalette(decoded) { // density says nothing of what it needs
		image.sideLimit = c.MaxTextureSize
	}
	if image.sideLimit >= max(decoded.Width, decoded.Height) {
		image.sideLimit = 0
	}
	s := &subject{Image: decoded, demands: image.demands, file: image.Data, tolerance: c.tolerance()}
	s.maxSide = c.MaxTextureSize
	s.usages = chainUsages(image.usages, decoded.Solid())
	if c.wantsChains(image) {
		s.Image, err = c.writeChains(ctx, image, s)
	} else if image.sideLimit > 0 {
		s.Image, err = parallel.Await(ctx, func() (texture.Image, error) {
			return texture.Reduce(decoded, s.usages[len(s.usages)-1], image.sideLimit), nil
		})
	}
	if err != nil {
		return err
	}
	if image.sideLimit > 0 {
		s.file = nil
	}
	file, err := parallel.Await(ctx, func() ([]byte, error) { return c.encode(ctx, image, s) })
	if err != nil {
		return err
	}
	if file != nil {
		image.setFile(file)
	}
	c.memo.byKey.Store(image.derived.Key, image.Data)
	return nil
}

// encode returns nil if the image's file stays.
func (c *converter) encode(ctx context.Context, image *distinctImage, s *subject) ([]byte, error) {
	if image.encodes {
		if file, err := c.codec.encode(ctx, s); file != nil || err != nil {
			return file, err
		}
	}
	switch {
	case s.file != nil:
		return nil, nil
	case image.MimeType == ktx2Type && (image.keepsType || c.Textures != Core):
		return encodeAsBefore(ctx, s, image.Data)
	case image.MimeType == jpegType:
		return s.JPEG(95)
	case image.MimeType == webpType && image.keepsType:
		return webp.Lossless(s.NRGBA(), 0)
	}
	return s.PNG()
}
