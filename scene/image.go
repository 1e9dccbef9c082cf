package scene

import (
	"bytes"
	"strings"
)

// Image is an encoded picture.
type Image struct {
	Name     string
	MimeType string
	Data     []byte // nil if the file could not be read
	URI      string // what a writer names in that case
	Properties
}

var imageTypes = []struct {
	mimeType, extension string
	offset              int
	signature           string
}{
	{"image/png", ".png", 0, "\x89PNG"},
	{"image/jpeg", ".jpg", 0, "\xff\xd8\xff"},
	{"image/webp", ".webp", 8, "WEBP"},
	{"image/ktx2", ".ktx2", 0, "\xabKTX 20"},
	{"image/avif", ".avif", 4, "ftypavi"},
	{"image/vnd-ms.dds", ".dds", 0, "DDS "},
	{"image/bmp", ".bmp", 0, "BM"},
	{"image/gif", ".gif", 0, "GIF8"},
}

// ImageType returns the media type that data has by its content, or "".
func ImageType(data []byte) string {
	for _, t := range imageTypes {
		if bytes.HasPrefix(data[min(t.offset, len(data)):], []byte(t.signature)) {
			return t.mimeType
		}
	}
	return ""
}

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
