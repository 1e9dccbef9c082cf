package scene

import "strings"

// Image is an encoded picture.
type Image struct {
	Name     string
	MimeType string
	Data     []byte // nil if the file could not be read
	URI      string // what a writer names in that case
	Properties
}

// NotAnImage is the URI of an image whose data was refused. Its own would lead other tools to the same file.
const NotAnImage = "not-an-image.png"

// ImageTypeOfFile returns the media type that a file's ending stands for, or "".
func ImageTypeOfFile(name string) string {
	for _, t := range imageTypes {
		if strings.HasSuffix(name, t.extension) {
			return t.mimeType
		}
	}
	return ""
}

// FileExtension returns the ending for a file that holds the image, such as ".png".
func (image *Image) FileExtension() string {
	for _, t := range imageTypes {
		if t.mimeType == image.MimeType {
			return t.extension
		}
	}
	return ".bin"
}
