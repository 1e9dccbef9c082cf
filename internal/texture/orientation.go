package texture

import (
	"bytes"
	"encoding/binary"

	"github.com/scenebatch/scenebatch/internal/parallel"
)

// An orientation is how stored texels are turned for display: they are mirrored
// first, and then transposed. The zero value leaves them as they are.
type orientation struct{ mirrorX, mirrorY, transpose bool }

// exifOrientations go by the value of Exif's tag.
var exifOrientations = map[uint16]orientation{
	2: {mirrorX: true},
	3: {mirrorX: true, mirrorY: true},
	4: {mirrorY: true},
	5: {transpose: true},
	6: {mirrorY: true, transpose: true},
	7: {mirrorX: true, mirrorY: true, transpose: true},
	8: {mirrorX: true, transpose: true},
}

// orientationOf follows Chromium, which decodes the images of web engines: it
// heeds the first Exif data ahead of the texels of a JPEG or PNG, and none in a WebP.
func orientationOf(file []byte, format string) orientation {
	switch format {
	case "jpeg":
		return exifOrientation(jpegExif(file))
	case "png":
		return exifOrientation(pngChunk(file, "eXIf"))
	case "tiff":
		return exifOrientation(file)
	}
	return orientation{}
}

func (o orientation) size(width, height int) (int, int) {
	if o.transpose {
		return height, width
	}
	return width, height
}

func (o orientation) apply(m Image) Image {
	if o == (orientation{}) {
		return m
	}
	// Where the first texel shown is stored, and the steps to the next in its row and column.
	first, across, down := 0, 4, 4*m.Width
	if o.mirrorX {
		first += across * (m.Width - 1)
		across = -across
	}
	if o.mirrorY {
		first += down * (m.Height - 1)
		down = -down
	}
	if o.transpose {
		across, down = down, across
	}
	turned := newImage(o.size(m.Width, m.Height))
	parallel.Ranges(turned.Height, rowGrain(turned.Width), func(lo, hi int) {
		for y := lo; y < hi; y++ {
			row := turned.row(y)
			for x := range turned.Width {
				*(*[4]byte)(row[4*x:]) = [4]byte(m.Pix[first+y*down+x*across:])
			}
		}
	})
	return turned
}

// exifOrientation reads the first directory of Exif data, which is laid out as a TIFF file.
func exifOrientation(exif []byte) orientation {
	const headerSize, entrySize, orientationTag, shortType = 8, 12, 0x112, 3
	if len(exif) < headerSize {
		return orientation{}
	}
	var order binary.ByteOrder
	switch string(exif[:4]) {
	case "II*\x00":
		order = binary.LittleEndian
	case "MM\x00*":
		order = binary.BigEndian
	default:
		return orientation{}
	}
	directory := skip(exif, order.Uint32(exif[4:]))
	if len(directory) < 2 {
		return orientation{}
	}
	entries := directory[2:]
	for i := range min(int(order.Uint16(directory)), len(entries)/entrySize) {
		entry := entries[i*entrySize:]
		tag, kind, count := order.Uint16(entry), order.Uint16(entry[2:]), order.Uint32(entry[4:])
		if tag == orientationTag && kind == shortType && count == 1 {
			return exifOrientations[order.Uint16(entry[8:])]
		}
	}
	return orientation{}
}

// jpegExif returns the first Exif data ahead of the first scan, or nil.
func jpegExif(file []byte) []byte {
	const firstRestart, startOfImage, startOfScan, app1 = 0xd0, 0xd8, 0xda, 0xe1
	for len(file) >= 4 {
		marker := file[1]
		switch {
		case file[0] != 0xff || marker == 0xff || marker == 0: // padding
			file = file[1:]
		case marker >= firstRestart && marker <= startOfImage: // these have no length
			file = file[2:]
		case marker == startOfScan:
			return nil
		default:
			end := min(2+int(binary.BigEndian.Uint16(file[2:])), len(file))
			if exif, ok := bytes.CutPrefix(skip(file[:end], 4), []byte("Exif\x00\x00")); ok && marker == app1 {
				return exif
			}
			file = file[end:]
		}
	}
	return nil
}

// pngChunk returns the content of the first chunk of a kind ahead of the texels, or nil.
func pngChunk(file []byte, kind string) []byte {
	const signatureSize, headerSize, checksumSize = 8, 8, 4
	for file = skip(file, signatureSize); len(file) >= headerSize && string(file[4:headerSize]) != "IDAT"; {
		rest := skip(file[headerSize:], binary.BigEndian.Uint32(file))
		if string(file[4:headerSize]) == kind {
			return file[headerSize : len(file)-len(rest)]
		}
		file = skip(rest, checksumSize)
	}
	return nil
}

// skip returns what follows the first n bytes of data, which may be nothing.
func skip(data []byte, n uint32) []byte {
	return data[min(int64(n), int64(len(data))):]
}
