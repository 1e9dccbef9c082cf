package gltf

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/goccy/go-json"

	"github.com/scenebatch/scenebatch/internal/codec/meshopt"
	"github.com/scenebatch/scenebatch/internal/parallel"
	"github.com/scenebatch/scenebatch/scene"
)

// The two extensions differ only in what their streams may hold.
const (
	extMeshopt    = "EXT_meshopt_compression"
	extMeshoptKHR = "KHR_meshopt_compression"
)

var meshoptExtensions = []string{extMeshopt, extMeshoptKHR}

// isMeshopt reports whether extensions holds either one, with a member at path that is not false.
func isMeshopt(extensions verbatim, path string) bool {
	return slices.ContainsFunc(meshoptExtensions, func(name string) bool {
		value := scene.JSON(extensions).Get(name + path)
		return value.Exists() && value.Raw != "false"
	})
}

// compressedView is a buffer view that has yet to be decoded.
type compressedView struct {
	meshopt.Stream
	data []byte
}

// decompressViews gives the views that meshopt compressed their bytes, and takes the extension off them.
func (d *decoder) decompressViews(ctx context.Context, s *scene.Scene) error {
	pending := make([]compressedView, len(d.BufferViews))
	allowance := d.impliedAllowance()
	for i := range d.BufferViews {
		view := &d.BufferViews[i]
		for _, name := range meshoptExtensions {
			extension := scene.JSON(view.Extensions).Get(name)
			if !extension.Exists() {
				continue
			}
			var err error
			pending[i], err = d.compressedView(extension.Raw, view.ByteLength.int())
			if err != nil {
				return d.viewError(i, name, err)
			}
			// Views may overlap, and so multiply what the bytes of the file can become.
			allowance -= int64(view.ByteLength)
			if allowance < 0 {
				return d.viewError(i, name, errors.New("the views claim far more than the file has data for"))
			}
			view.Buffer = integer(extension.Get("buffer").Num) // where its bytes come from, and not the fallback
			view.Extensions = verbatim(scene.JSON(view.Extensions).Without(name))
			s.Compression = name
		}
	}
	if s.Compression == "" {
		return nil
	}
	return parallel.For(ctx, len(pending), func(i int) (err error) {
		if view := &pending[i]; view.Mode != "" {
			d.views[i], err = view.Decode(view.data)
			if err != nil {
				return d.viewError(i, s.Compression,
					fmt.Errorf("%w; the file is damaged, so export or download it again", err))
			}
		}
		return nil
	})
}

func (d *decoder) compressedView(extension string, length int) (view compressedView, err error) {
	var source struct {
		Buffer     integer        `json:"buffer"`
		ByteOffset integer        `json:"byteOffset"`
		ByteLength integer        `json:"byteLength"`
		ByteStride integer        `json:"byteStride"`
		Count      integer        `json:"count"`
		Mode       meshopt.Mode   `json:"mode"`
		Filter     meshopt.Filter `json:"filter"`
	}
	if err := json.Unmarshal([]byte(extension), &source); err != nil {
		return view, err
	}
	view.Stream = meshopt.Stream{
		Mode: source.Mode, Filter: source.Filter, Count: source.Count.int(), Stride: source.ByteStride.int(),
	}
	view.data, err = d.bufferRange(source.Buffer.int(), source.ByteOffset.int(), source.ByteLength.int())
	if err != nil {
		return view, err
	}
	if err := view.Check(len(view.data)); err != nil {
		return view, err
	}
	if view.Count*view.Stride != length {
		return view, fmt.Errorf("%d elements of %d bytes do not make the view's byteLength", view.Count, view.Stride)
	}
	return view, nil
}

// viewError names a compressed view by the first primitive that reads it, if any does.
func (d *decoder) viewError(view int, extension string, err error) error {
	err = fmt.Errorf("buffer view %d: %s: %w", view, extension, err)
	reads := func(accessor int) bool {
		return accessor >= 0 && accessor < len(d.Accessors) && d.Accessors[accessor].BufferView.optional() == view
	}
	for m, mesh := range d.Meshes {
		for i, p := range mesh.Primitives {
			if reads(p.Indices.optional()) {
				return d.inPrimitive(m, i, fmt.Errorf("indices: %w", err))
			}
			for _, attributes := range append([]map[string]integer{p.Attributes}, p.Targets...) {
				for _, semantic := range slices.Sorted(maps.Keys(attributes)) {
					if reads(attributes[semantic].int()) {
						return d.inPrimitive(m, i, fmt.Errorf("%s: %w", semantic, err))
					}
				}
			}
		}
	}
	return err
}
