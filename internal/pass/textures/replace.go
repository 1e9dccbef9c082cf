package textures

import (
	"slices"

	"github.com/scenebatch/scenebatch/scene"
)

const pngType, jpegType, webpType, ktx2Type = "image/png", "image/jpeg", "image/webp", "image/ktx2"

// extensionOf names the extension in which a texture must name an image of some type. glTF's own types have none.
var extensionOf = map[string]string{
	pngType: "", jpegType: "", webpType: "EXT_texture_webp", ktx2Type: "KHR_texture_basisu",
}

// A Replacer gives the images of a scene new content.
type Replacer struct {
	scene    *scene.Scene
	textures map[int][]int // of each image
}

// NewReplacer takes a clone, which it will change.
func NewReplacer(s *scene.Scene) Replacer {
	r := Replacer{s, map[int][]int{}}
	for t := range s.Textures {
		for _, image := range s.Texture(t).Images {
			r.textures[image] = append(r.textures[image], t)
		}
	}
	return r
}

// Replace sets the content of an image. If its type changes, so does the way in which its textures name it,
// and an extension that they come to depend on is required.
func (r Replacer) Replace(index int, content *scene.Image) {
	s := r.scene
	image := &s.Images[index]
	from := extensionOf[image.MimeType]
	image.Data, image.MimeType = content.Data, content.MimeType
	to, known := extensionOf[image.MimeType]
	if !known || from == to {
		return
	}
	for _, i := range r.textures[index] {
		t := s.Textures[i]
		source := t.Get(sourcePath(from))
		if !source.Exists() || int(source.Int()) != index {
			continue
		}
		t = t.Without(sourcePath(from))
		if from != "" {
			t = t.Without("extensions." + from)
		}
		t = t.With(sourcePath(to), scene.JSON(source.Raw))
		if len(t.Get("extensions").Map()) == 0 {
			t = t.Without("extensions")
		}
		s.Textures[i] = t
		if to != "" && !slices.Contains(s.Required, to) {
			s.Required = append(s.Required, to)
		}
	}
}

func sourcePath(extension string) string {
	if extension == "" {
		return "source"
	}
	return "extensions." + extension + ".source"
}
