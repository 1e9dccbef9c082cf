package process

import (
	"context"
	"fmt"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/scenebatch/scenebatch/internal/codec/gltf"
	"github.com/scenebatch/scenebatch/internal/folder"
	"github.com/scenebatch/scenebatch/internal/pass"
	"github.com/scenebatch/scenebatch/internal/texture"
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
	if len(m.scene.Images) == 0 || m.readsTexels() {
		return "", nil
	}
	// Sizes decide how UVs are rounded, and equal images which materials merge.
	descriptions := make([]string, len(m.scene.Images))
	for i, first := range index.find(m.scene.Images) {
		image := &m.scene.Images[i]
		width, height, _ := texture.Size(image.Data) // zero for a format that we do not read
		descriptions[i] = fmt.Sprintln(width, height, first, image.URI)
	}
	file, err := gltf.Arrange(ctx, m.scene, gltf.SideFiles, gltf.Options{})
	if err != nil {
		return "", err
	}
	hash := xxh3.New()
	_, _ = hash.Write(append(file.JSON(nil, descriptions), m.source.key...)) // a hash takes anything
	for i := range file.BufferSizes() {
		if err := file.WriteBuffer(ctx, i, hash); err != nil {
			return "", err
		}
	}
	return fmt.Sprintf("%x", hash.Sum128().Bytes()), nil
}

// replaceImages brings a folder that has the model's shape up to date.
func (m *model) replaceImages(ctx context.Context, old *shape) (folder.Written, error) {
	images := make([]scene.Image, len(old.Images))
	for i, source := range old.Images {
		images[i] = m.scene.Images[source]
	}
	var err error
	m.scene, err = folder.WithImages(m.job.Folder, images)
	if err != nil {
		return folder.Written{}, err
	}
	m.plan = newPlan(m.scene)
	if err := m.runAssetPasses(ctx, Image, pass.Images); err != nil {
		return folder.Written{}, err
	}
	return folder.ReplaceImages(ctx, m.job.Folder, m.scene, m.layout())
}

// fits reports whether s, which may be nil or come from a damaged state, is the shape with a hash.
func (s *shape) fits(hash string, images int) bool {
	return s != nil && s.Hash == hash && !slices.ContainsFunc(s.Images, func(i int) bool { return i < 0 || i >= images })
}
