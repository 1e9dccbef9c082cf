package folder

import (
	"context"
	"fmt"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/scenebatch/scenebatch/diag"
	"github.com/scenebatch/scenebatch/internal/codec/assetdir"
	"github.com/scenebatch/scenebatch/internal/imagetype"
	"github.com/scenebatch/scenebatch/internal/parallel"
	"github.com/scenebatch/scenebatch/internal/refs"
	"github.com/scenebatch/scenebatch/scene"
)

// writeImages stores equal images once. The first of them owns the files.
func (w *writer) writeImages(ctx context.Context) error {
	type content struct{ hash, key string }
	entries, owners := w.byKind[refs.Image], map[content]*entry{}
	owned := make([]bool, len(entries))
	for i, e := range entries {
		image := &w.scene.Images[i]
		if image.Data == nil {
			return diag.Message{
				ID: "image-missing", Object: refs.Describe(refs.Image, i, image.Name),
				Text: fmt.Sprintf("%q was not found, and an asset folder may refer to nothing outside itself",
					image.URI),
				Remedy: "restore the file, or take the texture out of its materials",
			}
		}
		same := content{assetdir.Hash(image.Data), e.derived.Key}
		if owner := owners[same]; owner != nil {
			e.record.File, e.record.Key = owner.record.File, ""
			e.derived.Remade = false
			continue
		}
		owners[same], owned[i] = e, true
		e.record.File = e.Label + imagetype.Extension(image.MimeType)
	}
	return parallel.For(ctx, len(entries), func(i int) error {
		if !owned[i] {
			return w.attach(entries[i])
		}
		return w.complete(entries[i], w.scene.Images[i].Data)
	})
}

// WithImages returns a scene of images, one for each that the published
// folder has, and of all in that folder that says how they are used.
func WithImages(stage *assetdir.Stage, images []scene.Image) (*scene.Scene, error) {
	text, err := stage.ReadPublished(assetdir.RootName)
	if err != nil {
		return nil, err
	}
	root := gjson.ParseBytes(text).Map()
	list := func(kind refs.Kind) (objects []scene.JSON) {
		for _, object := range root[kind.List()].Array() {
			objects = append(objects, scene.JSON(object.Raw))
		}
		return objects
	}
	s := &scene.Scene{Images: slices.Clone(images), Textures: list(refs.Texture), Samplers: list(refs.Sampler)}
	for _, material := range list(refs.Material) {
		s.Materials = append(s.Materials, scene.Material{JSON: material})
	}
	for i := range s.Images {
		s.Images[i].Name = stage.Published(Label(refs.Image, i)).Name
	}
	return s, nil
}

// ReplaceImages is [Write] for a scene from [WithImages]: it keeps all else of the published folder as it lies.
// Each image must have the format and the size of the one that it replaces, and equal the same others.
func ReplaceImages(ctx context.Context, stage *assetdir.Stage, s *scene.Scene, options Options) (Written, error) {
	w := newWriter(stage, s, options)
	if err := w.writeImages(ctx); err != nil {
		return Written{}, err
	}
	records, written := w.account(w.byKind[refs.Image])
	return written, stage.Amend(ctx, records)
}
