package texture

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"slices"
	"testing"
)

// exifData has a tag ahead of the orientation, as that of a camera does.
func exifData(order binary.ByteOrder, value uint16) []byte {
	mark := map[binary.ByteOrder]string{binary.LittleEndian: "II*\x00", binary.BigEndian: "MM\x00*"}[order]
	type entry struct {
		Tag, Type uint16
		Count     uint32
		Value, _  uint16
	}
	return must(binary.Append([]byte(mark), order, struct {
		Offset  uint32
		Count   uint16
		Entries [2]entry
		_       uint32
	}{Offset: 8, Count: 2, Entries: [2]entry{{0x103, 3, 1, 6, 0}, {0x112, 3, 1, value, 0}}}))
}

func exifSegment(exif []byte) []byte {
	return slices.Concat([]byte{0xff, 0xe1, 0, byte(8 + len(exif))}, []byte("Exif\x00\x00"), exif)
}

func exifChunk(exif []byte) []byte {
	body := append([]byte("eXIf"), exif...)
	return binary.BigEndian.AppendUint32(append([]byte{0, 0, 0, byte(len(exif))}, body...), crc32.ChecksumIEEE(body))
}

func insert(file []byte, at int, parts ...[]byte) []byte {
	return slices.Concat(file[:at], slices.Concat(parts...), file[at:])
}

const afterJPEGStart, afterPNGHeader = 2, 33

// numbered is 3×2 greys, which count up in steps of 40.
func numbered() Image {
	m := newImage(3, 2)
	for i := range byte(6) {
		copy(m.Pix[4*i:], []byte{40 * (i + 1), 40 * (i + 1), 40 * (i + 1), 255})
	}
	return m
}

// shown returns the rows of a file of [numbered], which must have the size that its header is said to give.
func shown(t *testing.T, file []byte) string {
	t.Helper()
	m := must(Decode(file))
	if width, height, err := Size(file); width != m.Width || height != m.Height {
		t.Errorf("Size gives %d×%d, %v, and Decode %d×%d", width, height, err, m.Width, m.Height)
	}
	var numbers []int
	for texel := range slices.Chunk(m.Pix, 4) {
		numbers = append(numbers, (int(texel[0])+20)/40)
	}
	return fmt.Sprint(slices.Collect(slices.Chunk(numbers, m.Width)))
}

const upright, turnedRight = "[[1 2 3] [4 5 6]]", "[[4 1] [5 2] [6 3]]"

// The rows are those that Chromium's createImageBitmap gives.
func TestImagesAreTurnedAsExifSays(t *testing.T) {
	for value, want := range []string{
		upright, upright, "[[3 2 1] [6 5 4]]", "[[6 5 4] [3 2 1]]", "[[4 5 6] [1 2 3]]",
		"[[1 4] [2 5] [3 6]]", turnedRight, "[[6 3] [5 2] [4 1]]", "[[3 6] [2 5] [1 4]]", upright,
	} {
		for _, order := range []binary.ByteOrder{binary.LittleEndian, binary.BigEndian} {
			exif := exifData(order, uint16(value))
			for format, file := range map[string][]byte{
				"jpeg": insert(must(numbered().JPEG(95)), afterJPEGStart, exifSegment(exif)),
				"png":  insert(must(numbered().PNG()), afterPNGHeader, exifChunk(exif)),
			} {
				if got := shown(t, file); got != want {
					t.Errorf("%s, %v, orientation %d: got %s, want %s", format, order, value, got, want)
				}
			}
		}
	}
}

func TestOnlyTheExifThatChromiumHeedsCounts(t *testing.T) {
	jpeg, png := must(numbered().JPEG(95)), must(numbered().PNG())
	plain, turn := exifData(binary.BigEndian, 1), exifData(binary.BigEndian, 6)
	xmp := []byte("\xff\xe1\x00\x06http")
	for name, c := range map[string]struct {
		file []byte
		want string
	}{
		"second":           {insert(jpeg, afterJPEGStart, exifSegment(plain), exifSegment(turn)), upright},
		"behind XMP":       {insert(jpeg, afterJPEGStart, xmp, exifSegment(turn)), turnedRight},
		"behind padding":   {insert(jpeg, afterJPEGStart, []byte{0xff, 0xff}, exifSegment(turn)), turnedRight},
		"behind the frame": {insert(jpeg, bytes.Index(jpeg, []byte{0xff, 0xda}), exifSegment(turn)), turnedRight},
		"behind texels":    {insert(png, len(png)-12, exifChunk(turn)), upright},
	} {
		if got := shown(t, c.file); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
	for size := range len(turn) - 4 {
		if got := shown(t, insert(jpeg, afterJPEGStart, exifSegment(turn[:size]))); got != upright {
			t.Errorf("cut to %d bytes: got %s", size, got)
		}
	}
}
