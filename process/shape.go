package process

import (
	"context"
	"fmt"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/scenebatch/scenebatch/bundle"
	"github.com/scenebatch/scenebatch/internal/codec/gltf"
	"github.com/scenebatch/scenebatch/internal/texture"
	"github.com/scenebatch/scenebatch/pipeline"
	"github.com/scenebatch/scenebatch/scene"
)

// A shape is all of a source but its texels. While it holds, only the images of
// the output can differ, and nothing need be welded, batched or compressed again.
type shape struct {
	Hash string `json:"hash"`
	// Images holds the source's index for each image of the output.
	Images []int `json:"images"`
}

// imageIndex finds the first image of a scene that has some content.
type imageIndex map[xxh3.Uint128]int

func indexImages(images []scene.Image) imageIndex {
	index := imageIndex{}
	for i, image := range slices.Backward(images) {
		index[xxh3.Hash128(image.Data)] = i
	}
	return index
}

func (index imageIndex) find(images []scene.Image) []int {
	found := make([]int, len(images))
	for i, image := range images {
		found[i] = index[xxh3.Hash128(image.Data)]
	}
	return found
}

// hashShape returns "" where there are no texels, or where they may bear on more than the images.
func (m *model) hashShape(ctx context.Context, index imageIndex) (string, error) {
	if len(m.Scene.Images) == 0 || m.texelsMatter() {
		return "", nil
	}
	// Sizes decide how UVs are rounded, and equal images which materials merge.
	descriptions := make([]string, len(m.Scene.Images))
	for i, first := range index.find(m.Scene.Images) {
		image := &m.Scene.Images[i]
		width, height, _ := texture.Size(image.Data) // zero for a format that we do not read
		descriptions[i] = fmt.Sprintln(width, height, first, image.URI)
	}
	file, err := gltf.Arrange(ctx, m.Scene, gltf.SideFiles, gltf.Options{})
	if err != nil {
		return "", err
	}
	hash := xxh3.New()
	_, _ = hash.Write(append(file.JSON(nil, descriptions), m.source.recipe...)) // a hash takes anything
	for i := range file.BufferSizes() {
		if err := file.WriteBuffer(ctx, i, hash); err != nil {
			return "", err
		}
	}
	return fmt.Sprintf("%x", hash.Sum128().Bytes()), nil
}

func (m *model) texelsMatter() bool {
	limited := m.settings.SizeLimit != pipeline.Size{} || m.settings.Target != ""
	hasWebP := slices.ContainsFunc(m.Scene.Images, func(image scene.Image) bool { return image.MimeType == "image/webp" })
	return slices.ContainsFunc(m.source.rules, func(r *rule) bool {
		return slices.ContainsFunc(r.steps, (*Step).isOwn) || // which may look at anything
			r.has("batch") && limited || // the bytes of images count toward the limit
			r.has("limit") && hasWebP // which becomes a PNG, and its textures say so
	})
}

// replaceImages brings a folder that has the model's shape up to date.
func (m *model) replaceImages(ctx context.Context, claim *bundle.Claim, old *shape) (redone []string, err error) {
	images := make([]scene.Image, len(old.Images))
	for i, source := range old.Images {
		images[i] = m.Scene.Images[source]
	}
	redone, m.messages, err = claim.ReplaceImages(ctx, images, m.storage)
	return redone, err
}

// fits reports whether s, which may be nil or come from a damaged state, is the shape with a hash.
func (s *shape) fits(hash string, images int) bool {
	return s != nil && s.Hash == hash && !slices.ContainsFunc(s.Images, func(i int) bool { return i < 0 || i >= images })
}
