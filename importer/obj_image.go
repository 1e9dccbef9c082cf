package importer

import (
	"cmp"
	"errors"
	"fmt"
	"image"
	"io/fs"
	"net/url"
	"path"
	"strings"

	"github.com/scenebatch/scenebatch/internal/imagetype"
	"github.com/scenebatch/scenebatch/internal/texture"
	"github.com/scenebatch/scenebatch/scene"
)

// An imageFile is a name as a material library spells it, and that library's
// folder. The zero value is none.
type imageFile struct{ folder, name string }

func (m *objMaterial) file(name string) imageFile {
	if name == "" {
		return imageFile{}
	}
	return imageFile{m.folder, path.Clean(withSlashes(name))}
}

func (f imageFile) isAbsolute() bool { return path.IsAbs(f.name) || strings.Contains(f.name, ":") }

// An imageSpec is a base file, or white, with some channels replaced. MTL has an
// image for each property where glTF packs several into one.
type imageSpec struct {
	base     imageFile
	channels [4]channelSource
	heights  bool // red holds heights, and the image is their normal map
}

const red, green, blue, alpha = 0, 1, 2, 3

type channelSource struct {
	imageFile
	channel string // "r", "g", "b", "m" for alpha, alphaOrLuminance, or else luminance
}

// alphaOrLuminance is what an opacity map means: it is a cut-out or a grey mask.
const alphaOrLuminance = "m or l"

type objImage struct {
	index     int    // or scene.None if it could not be made
	alphaMode string // if its spec has a source of alpha that is not all opaque
}

// image returns the image that spec describes, adding it on first use.
func (m *objMaterial) image(spec imageSpec) objImage {
	made, known := m.images[spec]
	if known {
		return made
	}
	picture, alphaMode, err := m.makeImage(spec)
	if err != nil {
		made.index = scene.None
		m.warn("image-unreadable", m.object, err.Error(),
			"the material goes without it; supply it as a PNG or JPEG file")
	} else {
		made = objImage{len(m.scene.Images), alphaMode}
		m.scene.Images = append(m.scene.Images, picture)
	}
	m.images[spec] = made
	return made
}

// makeImage keeps the bytes of a PNG or JPEG file that can serve as it is, and
// otherwise encodes a PNG.
func (m *objMaterial) makeImage(spec imageSpec) (picture scene.Image, alphaMode string, err error) {
	named := spec.base
	for _, source := range spec.channels {
		named = cmp.Or(named, source.imageFile)
	}
	picture.Name = strings.TrimSuffix(path.Base(named.name), path.Ext(named.name))
	plain := spec.channels == [4]channelSource{}
	if spec.base != (imageFile{}) {
		picture.Data, err = m.readImage(spec.base)
		if plain && errors.Is(err, fs.ErrNotExist) {
			m.warn("image-missing", m.object, err.Error(), "the output still refers to it by that name")
			picture.URI = spec.base.uri()
			return picture, "", nil
		}
	}
	picture.MimeType = imagetype.Of(picture.Data)
	fit := picture.MimeType == "image/png" || picture.MimeType == "image/jpeg"
	if err != nil || plain && fit {
		return picture, "", err
	}
	packed, changed, err := m.pack(spec)
	if err != nil {
		return picture, "", err
	}
	if spec.channels[alpha] != (channelSource{}) {
		alphaMode = countAlpha(packed.Pix).mode()
	}
	if spec.heights {
		packed = texture.NormalsOfHeights(texture.FromNRGBA(packed)).NRGBA()
	}
	if changed || !fit {
		picture.MimeType = "image/png"
		picture.Data, err = texture.FromNRGBA(packed).PNG()
	}
	return picture, alphaMode, err
}

// uri names f from the model's folder, and tells nothing of its author's disk.
func (f imageFile) uri() string {
	name := path.Join(f.folder, f.name)
	if f.isAbsolute() || (imageFile{name: name}).isAbsolute() {
		name = path.Base(name)
	}
	return (&url.URL{Path: name}).EscapedPath()
}

// readImage looks from the library's folder, then from the model's, and at last
// for the bare name, since models are often shipped with their folders flattened.
func (o *objImport) readImage(f imageFile) ([]byte, error) {
	first := f.name
	if !f.isAbsolute() {
		first = path.Join(f.folder, f.name)
	}
	var missing error
	for _, name := range []string{first, f.name, path.Join(f.folder, path.Base(f.name))} {
		data, err := o.files.read(name)
		if !errors.Is(err, fs.ErrNotExist) {
			o.err = cmp.Or(o.err, err)
			return data, err
		}
		missing = cmp.Or(missing, err)
	}
	return nil, missing
}

func (o *objImport) decodeImage(f imageFile) (*image.NRGBA, error) {
	data, err := o.readImage(f)
	if err != nil {
		return nil, err
	}
	picture, err := texture.DecodeAny(data)
	if err != nil {
		return nil, fmt.Errorf("%q: %w", f.name, err)
	}
	return picture.NRGBA(), nil
}
