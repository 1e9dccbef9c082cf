package atlas

import (
	"bytes"
	"compress/flate"
	"context"
	"encoding/binary"
	"hash/adler32"
	"hash/crc32"

	"github.com/scenebatch/scenebatch/internal/parallel"
	"github.com/scenebatch/scenebatch/internal/texture"
)

// PNG encodes a page on all cores, which image/png cannot: bands of rows are deflated apart and joined.
// A page without transparency is stored as RGB.
func PNG(ctx context.Context, page texture.Image) ([]byte, error) {
	const rgb, rgba, bandTexels = 2, 6, 1 << 18
	channels, colorType := 4, byte(rgba)
	if page.Solid() {
		channels, colorType = 3, rgb
	}
	header := binary.BigEndian.AppendUint32(nil, uint32(page.Width))
	header = binary.BigEndian.AppendUint32(header, uint32(page.Height))
	file := appendChunk([]byte("\x89PNG\r\n\x1a\n"), "IHDR", append(header, 8, colorType, 0, 0, 0))

	rows := max(1, bandTexels/page.Width)
	bands := (page.Height + rows - 1) / rows
	stream, checksum := []byte{0x78, 0x01}, adler32.New() // zlib's header
	err := parallel.Ordered(ctx, bands, func(b *band, i int) error {
		b.filter(page, i*rows, min((i+1)*rows, page.Height), channels)
		return b.deflate(i == bands-1)
	}, func(b *band, _ int) error {
		stream = append(stream, b.deflated.Bytes()...)
		_, err := checksum.Write(b.filtered)
		return err
	})
	if err != nil {
		return nil, err
	}
	return appendChunk(appendChunk(file, "IDAT", checksum.Sum(stream)), "IEND", nil), nil
}

func appendChunk(file []byte, kind string, data []byte) []byte {
	file = binary.BigEndian.AppendUint32(file, uint32(len(data)))
	start := len(file)
	file = append(append(file, kind...), data...)
	return binary.BigEndian.AppendUint32(file, crc32.ChecksumIEEE(file[start:]))
}

// band holds the buffers for some rows.
type band struct {
	filtered []byte
	deflated bytes.Buffer
	writer   *flate.Writer
}

// filter predicts each texel by the one above. Choosing among PNG's filters would take as long as deflating.
func (b *band) filter(page texture.Image, top, bottom, channels int) {
	const up = 2
	stride, length := 4*page.Width, 1+channels*page.Width
	b.filtered = append(b.filtered[:0], make([]byte, (bottom-top)*length)...)
	above := make([]byte, stride)
	for y := top; y < bottom; y++ {
		if y > 0 {
			above = page.Pix[(y-1)*stride:][:stride]
		}
		row, dst := page.Pix[y*stride:][:stride], b.filtered[(y-top)*length:][:length]
		dst[0] = up
		for c := range channels {
			for from, to := c, 1+c; from < len(row); from, to = from+4, to+channels {
				dst[to] = row[from] - above[from]
			}
		}
	}
}

// deflate ends on a whole byte, so that the next band can follow.
func (b *band) deflate(last bool) (err error) {
	if b.writer == nil {
		b.writer, err = flate.NewWriter(nil, flate.BestSpeed)
		if err != nil {
			return err
		}
	}
	b.deflated.Reset()
	b.writer.Reset(&b.deflated)
	if _, err := b.writer.Write(b.filtered); err != nil {
		return err
	}
	if last {
		return b.writer.Close()
	}
	return b.writer.Flush()
}
