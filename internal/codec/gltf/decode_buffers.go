package gltf

import (
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"strings"

	"github.com/scenebatch/scenebatch/diag"
	"github.com/scenebatch/scenebatch/internal/imagetype"
	"github.com/scenebatch/scenebatch/internal/refs"
	"github.com/scenebatch/scenebatch/scene"
)

func (d *decoder) readBuffers(*scene.Scene) error {
	d.buffers = make([][]byte, len(d.Buffers))
	for i, buffer := range d.Buffers {
		var data []byte
		var err error
		switch {
		case isMeshopt(buffer.Extensions, ".fallback"):
			continue // only for loaders without the extension, and often not shipped
		case buffer.URI != "":
			data, _, err = d.fetch(buffer.URI)
			if err != nil {
				return fmt.Errorf("buffer %d: %w", i, err)
			}
			if d.foreign(data) {
				d.foreignBuffers[i] = true
			}
		case i == 0 && d.binary != nil:
			data = d.binary
		default:
			continue // a placeholder, which is an error only if a view needs it
		}
		length := buffer.ByteLength.int()
		if length == invalid || length > len(data) {
			return fmt.Errorf("buffer %d is truncated: it should have %.0f bytes, but has %d",
				i, buffer.ByteLength, len(data))
		}
		d.buffers[i] = data[:length]
	}
	return nil
}

func (d *decoder) readViews(*scene.Scene) error {
	d.views = make([][]byte, len(d.BufferViews))
	for i, view := range d.BufferViews {
		if stride := view.ByteStride.int(); stride == invalid || stride > maxStride {
			return fmt.Errorf("buffer view %d: the stride %v is not between 4 and %d", i, view.ByteStride, maxStride)
		}
		if isMeshopt(view.Extensions, "") {
			d.generated += int64(view.ByteLength.int()) // decompressViews checks and fills it
			continue
		}
		if view.ByteLength == 0 {
			continue // wherever it is said to lie
		}
		var err error
		d.views[i], err = d.bufferRange(view.Buffer.int(), view.ByteOffset.int(), view.ByteLength.int())
		if err != nil {
			return fmt.Errorf("buffer view %d: %w", i, err)
		}
	}
	return nil
}

const maxStride = 252

func (d *decoder) bufferRange(buffer, offset, length int) ([]byte, error) {
	if buffer == invalid || buffer >= len(d.buffers) {
		return nil, fmt.Errorf("its buffer is not among the file's %d", len(d.buffers))
	}
	data := d.buffers[buffer]
	if data == nil {
		return nil, fmt.Errorf("buffer %d has no data: it has no uri, and is not the binary chunk of a .glb", buffer)
	}
	if offset == invalid || length == invalid || length > len(data)-offset {
		return nil, fmt.Errorf("it lies outside the %d bytes of buffer %d", len(data), buffer)
	}
	return data[offset : offset+length : offset+length], nil
}

func (d *decoder) view(index int) ([]byte, error) {
	if index < 0 || index >= len(d.views) {
		return nil, fmt.Errorf("its buffer view is not among the file's %d", len(d.views))
	}
	return d.views[index], nil
}

// fetch returns what a URI holds or names, and the media type of a data URI.
func (d *decoder) fetch(uri string) (data []byte, mediaType string, err error) {
	const scheme = "data:"
	if len(uri) >= len(scheme) && strings.EqualFold(uri[:len(scheme)], scheme) {
		data, mediaType, err = decodeDataURI(uri[len(scheme):])
	} else {
		data, err = d.resolve(uri)
	}
	if len(data) > 0 && !d.files[&data[0]] { // naming a file again adds no data
		d.files[&data[0]] = true
		d.fetched += int64(len(data))
	}
	return data, mediaType, err
}

func decodeDataURI(rest string) (data []byte, mediaType string, err error) {
	header, payload, _ := strings.Cut(rest, ",")
	mediaType, _, _ = strings.Cut(header, ";")
	payload, err = url.PathUnescape(payload)
	data = []byte(payload)
	if err == nil && strings.HasSuffix(strings.ToLower(header), ";base64") {
		data, err = base64.RawStdEncoding.DecodeString(strings.TrimRight(payload, "=\r\n"))
	}
	if err != nil {
		return nil, "", fmt.Errorf("its data URI is damaged: %w", err)
	}
	return data, mediaType, nil
}

func (d *decoder) readImages(s *scene.Scene) error {
	for i, source := range d.Images {
		image := scene.Image{Name: source.Name, Properties: source.scene()}
		var (
			mediaType string
			err       error
		)
		if source.BufferView.optional() != scene.None {
			image.Data, err = d.view(source.BufferView.int())
		} else if source.URI != "" {
			image.Data, mediaType, err = d.fetch(source.URI)
		}
		object := refs.Describe(refs.Image, i, source.Name)
		if errors.Is(err, fs.ErrNotExist) {
			image.URI = strings.ReplaceAll(source.URI, `\`, "/")
			d.messages = append(d.messages, diag.Message{
				ID: "image-missing", Object: object, Text: err.Error(),
				Remedy: "the output still refers to it by that name",
			})
		} else if err != nil {
			return fmt.Errorf("%s: %w", object, err)
		} else if len(image.Data) == 0 && image.Extensions == "" {
			// glTF wants a source, and has no empty views.
			image.Data, image.URI = nil, cmp.Or(source.URI, "missing.png")
			d.warn("image-empty", object,
				"it has no data", fmt.Sprintf("the output refers to %q instead", image.URI))
		}
		image.MimeType = cmp.Or(imagetype.Of(image.Data), source.MimeType, mediaType)
		s.Images = append(s.Images, image)
	}
	return nil
}
