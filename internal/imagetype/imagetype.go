// Package imagetype tells the format of an encoded image from its header or its file name.
package imagetype

import (
	"bytes"
	"encoding/binary"
	"encoding/xml"
	"io"
	"slices"
	"strings"
)

// imageTypes are told by their headers and not by their signatures alone, since a letter may well start with "BM".
var imageTypes = []struct {
	mimeType, extension string
	matches             func(imageHeader) bool
}{
	{"image/png", ".png", imageHeader.isPNG},
	{"image/jpeg", ".jpg", imageHeader.isJPEG},
	{"image/webp", ".webp", imageHeader.isWebP},
	{"image/ktx2", ".ktx2", imageHeader.isKTX2},
	{"image/avif", ".avif", imageHeader.isAVIF},
	{"image/vnd-ms.dds", ".dds", imageHeader.isDDS},
	{"image/bmp", ".bmp", imageHeader.isBMP},
	{"image/gif", ".gif", imageHeader.isGIF},
}

// Of returns the media type that data has by its header, or "".
func Of(data []byte) string {
	for _, t := range imageTypes {
		if t.matches(data) {
			return t.mimeType
		}
	}
	return ""
}

// NotAnImage is the URI of an image whose data was refused. Its own would lead other tools to the same file.
const NotAnImage = "not-an-image.png"

// OfFile returns the media type that a file's ending stands for, or "".
func OfFile(name string) string {
	for _, t := range imageTypes {
		if strings.HasSuffix(name, t.extension) {
			return t.mimeType
		}
	}
	return ""
}

// Extension returns the ending for a file of a media type, such as ".png".
func Extension(mimeType string) string {
	for _, t := range imageTypes {
		if t.mimeType == mimeType {
			return t.extension
		}
	}
	return ".bin"
}

// IsImage reports whether data has a media type by [Of], or is in one of the rarer
// formats that exporters put into glTF and that some engine reads.
func IsImage(data []byte) bool {
	h := imageHeader(data)
	return Of(data) != "" || h.isTGA() || h.isRadiance() || h.isSVG() || h.isRareFormat()
}

// imageHeader is a file that may be too short for what is asked of it.
type imageHeader []byte

func (h imageHeader) has(offset int, choices ...string) bool {
	rest := h[min(offset, len(h)):]
	return slices.ContainsFunc(choices, func(text string) bool { return bytes.HasPrefix(rest, []byte(text)) })
}

// within reports whether the little-endian number of 32 bits at offset lies between low and high.
func (h imageHeader) within(offset int, low, high uint32) bool {
	if len(h) < offset+4 {
		return false
	}
	number := binary.LittleEndian.Uint32(h[offset:])
	return number >= low && number <= high
}

// maxImageSide is more than any engine takes, and less than any four letters spell.
const maxImageSide = 1 << 20

func (h imageHeader) isPNG() bool {
	const start = "\x89PNG\r\n\x1a\n\x00\x00\x00"
	if len(h) < len(start) {
		return h.has(0, "\x89PNG") // cut off before its first chunk
	}
	return h.has(0, start) && h.has(len(start), "\x0dIHDR", "\x04CgBI") // the latter as Xcode writes it
}

// isJPEG follows the segments as far as the frame header. Like decoders, it passes over stray bytes between them.
func (h imageHeader) isJPEG() bool {
	if !h.has(0, "\xff\xd8\xff") {
		return false
	}
	for at := 2; at+5 <= len(h); {
		switch marker := h[at+1]; {
		case h[at] != 0xff || marker == 0xff || marker == 0:
			at++
		case marker&0xf0 == 0xc0 && marker != 0xc4 && marker != 0xc8 && marker != 0xcc:
			return h[at+2] == 0
		default:
			at += 2 + int(binary.BigEndian.Uint16(h[at+2:]))
		}
	}
	return false
}

func (h imageHeader) isWebP() bool {
	return h.has(0, "RIFF") && h.has(8, "WEBPVP8 ", "WEBPVP8L", "WEBPVP8X") && h.within(16, 1, uint32(len(h)))
}

func (h imageHeader) isKTX2() bool {
	return h.has(0, "\xabKTX 20\xbb\r\n\x1a\n") && h.within(20, 1, maxImageSide)
}

func (h imageHeader) isAVIF() bool { return h.has(0, "\x00\x00") && h.has(4, "ftypavif", "ftypavis") }
func (h imageHeader) isDDS() bool  { return h.has(0, "DDS ") && h.within(4, 124, 124) }
func (h imageHeader) isBMP() bool  { return h.has(0, "BM") && h.within(14, 12, 124) }

// isGIF wants the end of a block too, since all of the header could be text.
func (h imageHeader) isGIF() bool {
	return h.has(0, "GIF87a", "GIF89a") && bytes.Contains(h, []byte("\x00;"))
}

// isTGA goes by the kinds of colour map and image, the size and the bits of a pixel. The format has no signature.
func (h imageHeader) isTGA() bool {
	const noColorMap = "\x00\x00\x00\x00"
	mapped := h.has(1, "\x01\x01", "\x01\x09") && h.has(7, "\x0f", "\x10", "\x18", "\x20")
	direct := h.has(1, "\x00\x02", "\x00\x03", "\x00\x0a", "\x00\x0b") && h.has(3, noColorMap)
	sized := !h.has(12, "\x00\x00") && !h.has(14, "\x00\x00")
	return (mapped || direct) && sized && h.has(16, "\x08", "\x0f", "\x10", "\x18", "\x20")
}

func (h imageHeader) isRadiance() bool {
	return h.has(0, "#?RADIANCE", "#?RGBE") && bytes.Contains(h[:min(len(h), 4096)], []byte("\nFORMAT=32-bit_rle_"))
}

func (h imageHeader) isSVG() bool {
	decoder := xml.NewDecoder(bytes.NewReader(h[:min(len(h), 16<<10)]))
	decoder.Strict = false
	decoder.CharsetReader = func(_ string, text io.Reader) (io.Reader, error) { return text, nil } // the tag is ASCII
	for {
		token, err := decoder.Token()
		if err != nil {
			return false
		}
		switch token := token.(type) {
		case xml.StartElement:
			return token.Name.Local == "svg"
		case xml.CharData:
			if len(bytes.Trim(token, "\ufeff \t\r\n")) > 0 {
				return false
			}
		}
	}
}

// isRareFormat knows signatures that hold a zero byte or are followed by one, as no text is.
func (h imageHeader) isRareFormat() bool {
	return h.has(0, "II*\x00", "MM\x00*") || // TIFF
		h.has(0, "\xabKTX 11\xbb\r\n\x1a\n") && h.has(12, "\x01\x02\x03\x04", "\x04\x03\x02\x01") ||
		h.has(0, "v/1\x01\x02") && h.has(6, "\x00\x00") || // OpenEXR
		h.has(0, "sB") && h.has(3, "\x00\x4d\x00") || // Basis Universal
		h.has(0, "\x13\xab\xa1\x5c") && h.has(14, "\x00\x00") || // ASTC
		h.has(0, "PVR\x03") && h.within(24, 1, maxImageSide) ||
		h.has(0, "8BPS\x00\x01", "qoif\x00", "Hx\x00") || // Photoshop, QOI, Crunch
		h.has(0, "\x00\x00") && h.has(4, "ftypmif1", "ftypheic", "JXL \r\n", "jP  \r\n") // HEIF, JPEG XL, JPEG 2000
}
