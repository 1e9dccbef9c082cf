package bundle

import (
	"context"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/scenebatch/scenebatch/diag"
	"github.com/scenebatch/scenebatch/internal/codec/assetdir"
	"github.com/scenebatch/scenebatch/scene"
)

// A Claim is the sole right to write an asset folder. Taken before a source is
// read, it makes readers and other writers wait for the result. A folder written
// under a claim keeps any file that scenebatch did not write, rather than refusing it.
type Claim struct {
	// Source, if set, is recorded in the manifest.
	Source string

	stage *assetdir.Stage
}

// ClaimFolder waits until the folder at path is free, and mends what a killed writer left.
func ClaimFolder(ctx context.Context, path string) (*Claim, error) {
	stage, err := assetdir.Begin(ctx, path)
	if err != nil {
		return nil, err
	}
	stage.KeepForeign = true
	return &Claim{stage: stage}, nil
}

// PublishedSource returns the Source that the folder was last written with, if any.
func (c *Claim) PublishedSource() string { return c.stage.Published(assetdir.RootLabel).Source }

// Remove deletes the files that scenebatch wrote, and the folder unless it holds others.
func (c *Claim) Remove() error { return c.stage.Remove() }

// Release frees the folder. A claim serves for one output.
func (c *Claim) Release() { c.stage.Close() }

// ReplaceImages gives the folder new images, one for each that it has, and keeps all
// else as it lies. Each must have the format and the size of the one that it replaces, and
// equal the same others. It returns what [Output] would as Redone and Messages.
func (c *Claim) ReplaceImages(ctx context.Context, images []scene.Image, treat func(SubAsset) Treatment) ([]string, []diag.Message, error) {
	s, err := c.withImages(images)
	if err != nil {
		return nil, nil, err
	}
	w := newFolderWriter(s, c.stage, Options{Treat: treat})
	if err := w.writeImages(ctx); err != nil {
		return nil, nil, err
	}
	w.entries = slices.DeleteFunc(w.entries, func(e *entry) bool { return e.Kind != scene.KindImage })
	var output Output
	if err := c.stage.Amend(ctx, w.account(&output)); err != nil {
		return nil, nil, err
	}
	return output.Redone, output.Messages, c.stage.Commit()
}

// withImages returns a scene of images, and of all in the published one that says how they are used.
func (c *Claim) withImages(images []scene.Image) (*scene.Scene, error) {
	text, err := c.stage.ReadPublished(assetdir.RootName)
	if err != nil {
		return nil, err
	}
	root := gjson.ParseBytes(text).Map()
	list := func(kind scene.Kind) (objects []scene.JSON) {
		for _, object := range root[kind.List()].Array() {
			objects = append(objects, scene.JSON(object.Raw))
		}
		return objects
	}
	s := &scene.Scene{Images: slices.Clone(images), Textures: list(scene.KindTexture), Samplers: list(scene.KindSampler)}
	for _, material := range list(scene.KindMaterial) {
		s.Materials = append(s.Materials, scene.Material{JSON: material})
	}
	for i := range s.Images {
		s.Images[i].Name = c.stage.Published(label(scene.KindImage, i)).Name
	}
	return s, nil
}
