package process

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/scenebatch/scenebatch/internal/canonical"
	"github.com/scenebatch/scenebatch/internal/codec/gltf"
	"github.com/scenebatch/scenebatch/internal/folder"
	"github.com/scenebatch/scenebatch/internal/pass"
	"github.com/scenebatch/scenebatch/internal/pass/textures"
	"github.com/scenebatch/scenebatch/internal/texture"
	"github.com/scenebatch/scenebatch/scene"
)

// A structure is all of a source but its texels. While it holds, only the images of
// the output can differ, and nothing need be welded, batched or compressed again.
type structure struct {
	Hash string
	// Images holds the source's index for each image of the output.
	Images []int
	// Stored describes the images of the output. Textures name their types, and UVs are rounded for their sizes.
	Stored []string
}

// describeImages returns all that passes know of each image without decoding it.
func describeImages(images []scene.Image) []string {
	descriptions := make([]string, len(images))
	for i, first := range canonical.FirstEqualImages(images) {
		image := &images[i]
		width, height, _ := texture.Size(image.Data) // zero for a format that we do not read
		descriptions[i] = fmt.Sprintln(width, height, first, image.MimeType, image.URI)
	}
	return descriptions
}

// structure returns that of a model that has been transformed, or nil if its images cannot be redone alone.
func (m *model) structure(hash string) *structure {
	if hash == "" || textures.ReadsMeshes(m.plan.scene) {
		return nil
	}
	return &structure{hash, sourceImages(m.job.Source.Images, m.plan.scene.Images), describeImages(m.scene.Images)}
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
	descriptions := describeImages(m.scene.Images)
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

// errOtherStructure says that an edited image came out in another type or size, which more than itself depends on.
var errOtherStructure = errors.New("an image is stored in another way than before")

// replaceImages brings a folder that has the model's structure up to date, or fails with errOtherStructure.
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
	if !slices.Equal(describeImages(m.scene.Images), old.Stored) {
		return folder.Written{}, errOtherStructure
	}
	return folder.ReplaceImages(ctx, m.job.Folder, m.scene, m.layout())
}

// fits reports whether s, which may be nil or come from a damaged state, is the structure with a hash.
func (s *structure) fits(hash string, images int) bool {
	outside := func(i int) bool { return i < 0 || i >= images }
	return s != nil && s.Hash == hash && !slices.ContainsFunc(s.Images, outside)
}
