package process

import (
	"context"
	"fmt"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/scenebatch/scenebatch/internal/canonical"
	"github.com/scenebatch/scenebatch/internal/codec/gltf"
	"github.com/scenebatch/scenebatch/internal/folder"
	"github.com/scenebatch/scenebatch/internal/pass"
	"github.com/scenebatch/scenebatch/internal/texture"
	"github.com/scenebatch/scenebatch/scene"
)

// A structure is all of a source but its texels. While it holds, only the images of
// the output can differ, and nothing need be welded, batched or compressed again.
type structure struct {
	Hash string
	// Images holds the source's index for each image of the output.
	Images []int
}

// sourceImages returns the index in source of an image equal to each of images.
func sourceImages(source, images []scene.Image) []int {
	return canonical.FirstEqualImages(slices.Concat(source, images))[len(source):]
}

// hashStructure returns "" where there are no texels, or where they may affect more than the images.
func (m *model) hashStructure(ctx context.Context) (string, error) {
	if len(m.scene.Images) == 0 || m.readsTexels() {
		return "", nil
	}
	// Sizes decide how UVs are rounded, and equal images which materials merge.
	descriptions := make([]string, len(m.scene.Images))
	for i, first := range canonical.FirstEqualImages(m.scene.Images) {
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

// replaceImages brings a folder that has the model's structure up to date.
func (m *model) replaceImages(ctx context.Context, old *structure) (folder.Written, error) {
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

// fits reports whether s, which may be nil or come from a damaged state, is the structure with a hash.
func (s *structure) fits(hash string, images int) bool {
	outside := func(i int) bool { return i < 0 || i >= images }
	return s != nil && s.Hash == hash && !slices.ContainsFunc(s.Images, outside)
}
