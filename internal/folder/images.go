package folder

import (
	"context"
	"fmt"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/scenebatch/scenebatch/diag"
	"github.com/scenebatch/scenebatch/internal/canonical"
	"github.com/scenebatch/scenebatch/internal/codec/assetdir"
	"github.com/scenebatch/scenebatch/internal/imagetype"
	"github.com/scenebatch/scenebatch/internal/parallel"
	"github.com/scenebatch/scenebatch/internal/refs"
	"github.com/scenebatch/scenebatch/scene"
)

// nameImages gives equal images one file, and returns for each image the first of them, which owns it.
func (w *writer) nameImages() (owners []int, _ error) {
	type content struct {
		hash canonical.Hash
		key  string
	}
	entries, images := w.byKind[refs.Image], w.scene.Images
	owners = canonical.FirstEqual(len(images), func(i int) content {
		return content{canonical.ImageHash(&images[i]), entries[i].derived.Key}
	})
	for i, e := range entries {
		switch image := &images[i]; {
		case image.Data == nil:
			return nil, diag.Message{
				ID: "image-missing", Object: refs.Describe(refs.Image, i, image.Name),
				Text: fmt.Sprintf("%q was not found, and an asset folder may refer to nothing outside itself",
					image.URI),
				Remedy: "restore the file, or take the texture out of its materials",
			}
		case owners[i] == i:
			e.record.File = e.Label + imagetype.Extension(image.MimeType)
			w.loaded += int64(len(image.Data))
		default:
			e.record.File, e.record.Key = entries[owners[i]].record.File, ""
			e.derived.Remade = false
		}
	}
	return owners, nil
}

func (w *writer) writeImages(ctx context.Context) error {
	owners, err := w.nameImages()
	if err != nil {
		return err
	}
	return parallel.For(ctx, len(owners), func(i int) error {
		e := w.byKind[refs.Image][i]
		if owners[i] != i {
			return w.attach(e)
		}
		return w.complete(e, w.scene.Images[i].Data)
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
