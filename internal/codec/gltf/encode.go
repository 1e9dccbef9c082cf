package gltf

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/scenebatch/scenebatch/internal/gltfext"
	"github.com/scenebatch/scenebatch/scene"
)

// Form says where a file keeps its data.
type Form uint8

// The forms of a glTF file.
const (
	GLB       Form = iota // one buffer that holds the images too
	SideFiles             // buffers and images in files of their own
)

// File is a scene arranged for writing: its JSON is known, and so is the place
// of every byte of its buffers, but lazy geometry has not been made yet.
type File struct {
	scene *scene.Scene
	*storage
	json       text  // all but the buffers and images, which name files
	imageViews []int // or scene.None
}

// Arrange lays out s. Equal scenes give equal bytes.
func Arrange(ctx context.Context, s *scene.Scene, form Form, options Options) (*File, error) {
	f := &File{scene: s, storage: newStorage(form, s.Frozen, options)}
	e := encoder{Scene: s, text: &f.json, storage: f.storage}
	e.bytes = append(e.bytes, '{')
	e.writeObjects()
	for _, image := range s.Images {
		view := scene.None
		if form == GLB && image.Data != nil {
			view = f.addImage(image.Data)
		}
		f.imageViews = append(f.imageViews, view)
	}
	if err := f.finish(ctx); err != nil {
		return nil, err
	}
	f.describe(e.text)
	e.compressed = f.fallbackSize > 0
	e.writeExtensionLists()
	e.properties(s.Properties)
	if e.nonFinite {
		return nil, errNotFinite
	}
	return f, nil
}

var errNotFinite = errors.New(
	"a transform or a position is not a finite number: the level's coordinates exceed what float32 holds")

// writeObjects writes all that does not depend on where data lies.
func (e *encoder) writeObjects() {
	e.verbatim("asset", asset(e.Asset))
	e.writeGraph()
	e.writeMeshes()
	e.writeSkins()
	e.writeAnimations()
	e.array("materials", len(e.Materials), func(i int) { e.verbatim("", cmp.Or(e.Materials[i].JSON, "{}")) })
	e.verbatims("textures", e.Textures)
	e.verbatims("samplers", e.Samplers)
	e.verbatims("cameras", e.Cameras)
}

func asset(source scene.JSON) scene.JSON {
	if !source.Get("generator").Exists() {
		source = source.With("generator", `"scenebatch"`)
	}
	return source.With("version", `"2.0"`)
}

func (e *encoder) writeExtensionLists() {
	used, required := gltfext.Used(e.Scene), slices.Clone(e.Required)
	if e.Frozen != nil {
		used = append(used, e.Frozen.Extensions...)
	}
	if e.instanced {
		used = append(used, gltfext.Instancing)
	}
	if e.quantized {
		used, required = append(used, gltfext.Quantization), append(required, gltfext.Quantization)
	}
	if e.compressed {
		used, required = append(used, extMeshopt), append(required, extMeshopt)
	}
	required = slices.DeleteFunc(required, func(name string) bool { return !slices.Contains(used, name) })
	e.strings("extensionsUsed", slices.Compact(slices.Sorted(slices.Values(used))))
	e.strings("extensionsRequired", slices.Compact(slices.Sorted(slices.Values(required))))
}

// JSON returns the document, given a URI for each buffer and for each image that has data.
func (f *File) JSON(bufferURIs, imageURIs []string) []byte {
	t := text{bytes: slices.Clip(f.json.bytes)}
	t.images(f.scene.Images, f.imageViews, imageURIs)
	f.describeBuffers(&t, bufferURIs)
	return append(t.bytes, '}')
}

// images refers to each image by its view, if there are views, or else by its URI.
func (t *text) images(images []scene.Image, views []int, uris []string) {
	t.objects("images", len(images), func(i int) {
		image := &images[i]
		t.string("name", image.Name)
		switch {
		case views != nil && views[i] != scene.None:
			t.int("bufferView", views[i])
			t.string("mimeType", cmp.Or(image.MimeType, "application/octet-stream"))
		case image.Data != nil:
			t.string("uri", uris[i])
			t.string("mimeType", image.MimeType)
		default:
			t.string("uri", image.URI)
			t.string("mimeType", image.MimeType)
		}
		t.properties(image.Properties)
	})
}

// GLBWriter returns the size of the file in the GLB form and a function that
// writes it. It fails if the file would be too large for that form.
func (f *File) GLBWriter() (size int64, write func(context.Context, io.Writer) error, err error) {
	var binarySize int64
	if len(f.buffers) > 0 {
		binarySize = f.buffers[0].size
	}
	json := f.JSON(nil, nil)
	if f.frozen != nil { // the binary chunk is to be aligned too
		for (glbHeaderSize+chunkHeaderSize+len(json))%frozenAlignment != 0 {
			json = append(json, ' ')
		}
	}
	prefix := glbPrefix(json, binarySize)
	size = int64(len(prefix)) + binarySize
	if size > maxGLBSize {
		return size, nil, fmt.Errorf(
			"it would take %.1f GiB, and a .glb holds at most 4 GiB; write a .gltf instead, or set --size-limit",
			float64(size)/(1<<30))
	}
	return size, func(ctx context.Context, w io.Writer) error {
		if _, err := w.Write(prefix); err != nil || binarySize == 0 {
			return err
		}
		return f.WriteBuffer(ctx, 0, w)
	}, nil
}
