package ksp

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"path"
	"slices"
	"strings"

	"github.com/scenebatch/scenebatch/diag"
	"github.com/scenebatch/scenebatch/internal/codec/dds"
	"github.com/scenebatch/scenebatch/internal/codec/mbm"
	"github.com/scenebatch/scenebatch/internal/codec/mu"
	"github.com/scenebatch/scenebatch/internal/codec/pixels"
	"github.com/scenebatch/scenebatch/internal/imagetype"
	"github.com/scenebatch/scenebatch/internal/parallel"
	"github.com/scenebatch/scenebatch/internal/texture"
	"github.com/scenebatch/scenebatch/scene"
)

// imageExtensions are those that the game loads. A .truecolor file is a PNG.
var imageExtensions = []string{".dds", ".png", ".tga", ".mbm", ".jpg", ".jpeg", ".truecolor"}

// stem removes an image extension and no other, since names have dots in them.
func stem(name string) string {
	if extension := path.Ext(name); slices.Contains(imageExtensions, strings.ToLower(extension)) {
		return strings.TrimSuffix(name, extension)
	}
	return name
}

// picture is a texture on its way to an image that glTF can hold.
type picture struct {
	mu.Texture
	data    []byte
	err     error
	indices []int32 // of the model's textures that mean this one
}

// addTextures adds the images that glTF can show of some materials. It returns
// the scene's index for each of the model's textures that it found.
func (c *converter) addTextures(ctx context.Context, materials []shader) (map[int32]int, error) {
	if c.ForUnity {
		return nil, nil
	}
	pictures := c.findPictures(materials)
	err := parallel.For(ctx, len(pictures), func(i int) error {
		if p := pictures[i]; p.err == nil {
			p.data, p.err = webImage(p.data, p.NormalMap)
		}
		return nil
	})
	textures := map[int32]int{}
	for _, p := range pictures {
		if p.err != nil {
			c.messages = append(c.messages, p.warning())
			continue
		}
		for _, index := range p.indices {
			textures[index] = len(c.Textures)
		}
		c.Textures = append(c.Textures, scene.JSON(fmt.Sprintf(`{"source":%d}`, len(c.Images))))
		c.Images = append(c.Images, scene.Image{Name: stem(p.Name), MimeType: imagetype.Of(p.data), Data: p.data})
	}
	return textures, err
}

func (c *converter) findPictures(materials []shader) []*picture {
	var pictures []*picture
	known := map[mu.Texture]*picture{}
	for _, material := range materials {
		color, normal, emissive := material.maps()
		for _, property := range []*mu.Property{color, normal, emissive} {
			if property == nil {
				continue
			}
			named := c.model.Textures[property.Texture]
			if known[named] == nil {
				p := &picture{Texture: named}
				p.data, p.err = c.readByStem(named.Name)
				known[named] = p
				pictures = append(pictures, p)
			}
			known[named].indices = append(known[named].indices, property.Texture)
		}
	}
	return pictures
}

// readByStem tries every image extension, the named one first. That records
// what the author exported, and many mods ship something else.
func (c *converter) readByStem(name string) ([]byte, error) {
	base, extensions := stem(name), imageExtensions
	if base != name {
		extensions = append([]string{name[len(base):]}, extensions...)
	}
	for _, extension := range extensions {
		if data, err := c.Read(base + extension); !errors.Is(err, fs.ErrNotExist) {
			return data, err
		}
	}
	return nil, fs.ErrNotExist
}

func (p *picture) warning() diag.Message {
	object := fmt.Sprintf("texture %q", stem(p.Name))
	m := diag.Message{ID: "image-unreadable", Object: object, Text: "left out: " + p.err.Error()}
	if errors.Is(p.err, fs.ErrNotExist) {
		m.ID, m.Text = "image-missing", "left out: no image of that name lies beside the model"
		m.Remedy = "if the part's .cfg takes it from elsewhere, copy it here"
	}
	return m
}

// webImage returns a PNG or JPEG file as it is, and any other as an upright PNG.
func webImage(file []byte, normalMap bool) ([]byte, error) {
	if kind := imagetype.Of(file); kind == "image/png" || kind == "image/jpeg" {
		return file, nil
	}
	img, err := texture.DecodeAny(file)
	if err != nil {
		return nil, err
	}
	if dds.Detect(file) {
		pixels.FlipRows(img.NRGBA()) // the game hands the rows to Unity, which starts at the bottom
	}
	// The game packs the normal maps of other formats itself, so they are plain.
	if normalMap && (dds.Detect(file) || mbm.Detect(file)) {
		unpackNormals(img)
	}
	return img.PNG()
}

// unpackNormals restores x, y and z from two channels: y is green, and x is
// alpha or, where there is none, red.
func unpackNormals(img texture.Image) {
	xChannel := 3
	if img.Solid() {
		xChannel = 0
	}
	for texel := range slices.Chunk(img.Pix, 4) {
		x, y := 2*int(texel[xChannel])-255, 2*int(texel[1])-255
		z := math.Sqrt(float64(max(255*255-x*x-y*y, 0)))
		texel[0], texel[2], texel[3] = texel[xChannel], byte(z/2+128), 255
	}
}
