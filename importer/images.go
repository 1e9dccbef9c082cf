package importer

import (
	"github.com/scenebatch/scenebatch/diag"
	"github.com/scenebatch/scenebatch/internal/imagetype"
	"github.com/scenebatch/scenebatch/internal/refs"
	"github.com/scenebatch/scenebatch/scene"
)

// dropNonImages takes away the data that is no image. A model can name any file near it as its
// texture, and writers copy images without decoding them.
func dropNonImages(s *scene.Scene) (messages []diag.Message) {
	for i := range s.Images {
		image := &s.Images[i]
		if len(image.Data) == 0 || imagetype.IsImage(image.Data) {
			continue
		}
		image.Data, image.MimeType, image.URI = nil, "", imagetype.NotAnImage
		messages = append(messages, diag.Message{
			ID: "not-an-image", Object: refs.Describe(refs.Image, i, image.Name),
			Text:   "left out: its data is in no known image format, so the output names " + imagetype.NotAnImage,
			Remedy: "supply it as a PNG or JPEG file",
		})
	}
	return messages
}
