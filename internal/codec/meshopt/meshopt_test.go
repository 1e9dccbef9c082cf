package meshopt

import (
	"bytes"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/scenebatch/scenebatch/internal/raw"
)

func TestRoundTrip(t *testing.T) {
	for seed := range uint64(100) {
		for _, s := range samples(seed, 1+7*int(seed)) {
			compressed := s.Append([]byte("kept"), s.data)
			decoded, err := s.Decode(compressed[4:])
			if err != nil || !s.matches(decoded) || string(compressed[:4]) != "kept" {
				t.Fatalf("seed %d, %+v: does not come back (error: %v)", seed, s.Stream, err)
			}
		}
	}
}

func TestGroupOfTheSpecification(t *testing.T) {
	var got [groupLength]byte
	size := unpackGroup(&got, []byte{0x17, 0x5f, 0xf0, 0xbc, 0x77, 0xa9, 0x21, 0x00, 0x34, 0xb5}, 4)
	deltas := make([]int32, groupLength)
	for i, v := range got {
		deltas[i] = int32(unzigzag(uint32(v)))
	}
	want := []int32{-1, -4, -3, 26, -91, 0, -6, 6, -4, -4, 5, -5, 1, -1, 0, 0}
	if size != 10 || !slices.Equal(deltas, want) {
		t.Errorf("%v in %d bytes, want %v in 10", deltas, size, want)
	}
}

// triangleStream adds the header and an empty table to codes and data.
func triangleStream(body ...byte) []byte {
	return slices.Concat([]byte{trianglesV1}, body, make([]byte, tableSize))
}

func TestTriangleRestart(t *testing.T) {
	s, twoQuads := Stream{Triangles, NoFilter, 12, 2}, raw.Bytes([]uint16{0, 1, 2, 2, 1, 3, 0, 1, 2, 2, 1, 3})
	compressed := triangleStream(0xf0, 0x10, 0xfe, 0x10, 0x00)
	if got := s.Append(nil, twoQuads); !bytes.Equal(got, compressed) {
		t.Errorf("encoded as % x, want % x", got, compressed)
	}
	if got, err := s.Decode(compressed); err != nil || !bytes.Equal(got, twoQuads) {
		t.Errorf("decoded as % x, %v; want % x", got, err, twoQuads)
	}
}

func TestInvalidStreams(t *testing.T) {
	zeros := func(header byte, n int, last ...byte) []byte {
		return slices.Concat([]byte{header}, make([]byte, n), last)
	}
	for _, c := range []struct {
		stream Stream
		src    []byte
		want   string
	}{
		{Stream{"LINES", NoFilter, 1, 4}, zeros(0xa0, 36), `unknown mode "LINES"`},
		{Stream{Attributes, "SRGB", 1, 4}, zeros(0xa0, 36), `unknown filter "SRGB"`},
		{Stream{Attributes, Quaternion, 1, 4}, zeros(0xa0, 36), "filter QUATERNION does not go with"},
		{Stream{Indices, Exponential, 1, 4}, zeros(0xd1, 5), "filter EXPONENTIAL does not go with"},
		{Stream{Attributes, NoFilter, 1, 6}, zeros(0xa0, 38), "byteStride is 6"},
		{Stream{Indices, NoFilter, 1, 1}, zeros(0xd1, 5), "byteStride is 1"},
		{Stream{Triangles, NoFilter, 4, 2}, triangleStream(0xf0), "multiple of 3"},
		{Stream{Attributes, NoFilter, -1, 4}, zeros(0xa0, 36), "invalid count -1"},
		{Stream{Attributes, NoFilter, 1 << 22, 256}, zeros(0xa1, 999), "1000 compressed bytes cannot hold 4194304"},
		{Stream{Attributes, NoFilter, 0, 4}, nil, "0 compressed bytes"},
		{Stream{Attributes, NoFilter, 1, 4}, zeros(0xa2, 36), "starts with 0xa2"},
		{Stream{Attributes, NoFilter, 1, 4}, zeros(0xa0, 35), "ends early"},
		{Stream{Attributes, NoFilter, 1, 4}, zeros(0xa0, 37), "longer than"},
		{Stream{Attributes, NoFilter, 1, 4}, zeros(0xa1, 28, 0x10), "channel mode 0x10"},
		{Stream{Triangles, NoFilter, 3, 2}, triangleStream(0x00), "before the first"},
		{Stream{Triangles, NoFilter, 3, 2}, triangleStream(0xfe, 0x10), "before the first"},
		{Stream{Triangles, NoFilter, 3, 2}, triangleStream(0xff), "ends early"},
		{Stream{Triangles, NoFilter, 3, 2}, triangleStream(0xf0, 0), "longer than"},
		{Stream{Triangles, NoFilter, 3, 2}, zeros(0xe1, 16, 0x1f), "invalid table"},
		{
			Stream{Indices, NoFilter, 1, 4}, []byte{0xd1, 0x80, 0x80, 0x80, 0x80, 0x80, 0, 0, 0, 0, 0},
			"more than five bytes",
		},
	} {
		if _, err := c.stream.Decode(c.src); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%+v: error %v, want %q", c.stream, err, c.want)
		}
	}
}

func TestPackOctahedral(t *testing.T) {
	vectors := append(unitVectors(rand.New(rand.NewPCG(1, 0)), 5000, 3), 0, 0, -1, 1, -1, 0, 0, -1)
	narrow, wide := make([]int8, len(vectors)), make([]int16, len(vectors))
	PackOctahedral(narrow, vectors, 4, 8)
	PackOctahedral(wide, vectors, 4, 12)
	Octahedral.apply(raw.Bytes(narrow), 4)
	Octahedral.apply(raw.Bytes(wide), 8)
	for i, want := range vectors {
		if abs(float32(narrow[i])/127-want) > 0.02 || abs(float32(wide[i])/32767-want) > 0.001 {
			t.Fatalf("component %d: %v became %d and %d", i, want, narrow[i], wide[i])
		}
	}
	PackOctahedral(narrow, []float32{0, 0, 0, 0, 5, 0}, 3, 8)
	if want := []int8{0, 0, 127, 0, 0, 127, 127, 0}; !slices.Equal(narrow[:8], want) {
		t.Errorf("vectors of length 0 and 5 became %v, want %v", narrow[:8], want)
	}
}

func TestPackExponential(t *testing.T) {
	values := []float32{0, 1.3, -1.3, 0.1, MaxMantissa / 4.0, -MaxMantissa / 4.0, -3e9, float32(math.NaN())}
	PackExponential(raw.Cast[uint32](values), values, -2)
	Exponential.apply(raw.Bytes(values), 4)
	if want := []float32{0, 1.25, -1.25, 0, 2097151.75, -2097151.75, -3000000512, 0}; !slices.Equal(values, want) {
		t.Errorf("got %v, want %v", values, want)
	}
}

// FuzzDecode also encodes whatever decodes, which tries the encoder on odd data.
func FuzzDecode(f *testing.F) {
	modes := []Mode{Attributes, Triangles, Indices}
	filters := []Filter{NoFilter, Octahedral, Quaternion, Exponential, Color}
	for _, v := range storedVectors(f) {
		f.Add(uint8(slices.Index(modes, v.Mode)), uint8(slices.Index(filters, v.Filter)), v.Count, v.Stride,
			v.Compressed)
	}
	f.Fuzz(func(t *testing.T, mode, filter uint8, count, stride int, src []byte) {
		s := Stream{modes[int(mode)%len(modes)], filters[int(filter)%len(filters)], count, stride}
		data, err := s.Decode(src)
		if err != nil {
			return
		}
		if len(data) != count*stride || len(data) > 1024*len(src) {
			t.Fatalf("%d bytes became %d", len(src), len(data))
		}
		if s.Mode == Indices && stride == 4 && count > 0 && slices.Max(raw.As[uint32](data)) >= 1<<30 {
			return
		}
		s.Filter = NoFilter
		if again, err := s.Decode(s.Append(nil, data)); err != nil || !(sample{s, data}).matches(again) {
			t.Fatalf("does not come back (error: %v)", err)
		}
	})
}

func BenchmarkCodec(b *testing.B) {
	const side = 250
	var positions []uint16
	for i := range side * side {
		x, z := float64(i%side), float64(i/side)
		positions = append(positions, uint16(40*x), uint16(3000+900*math.Sin(x/9)*math.Cos(z/7)), uint16(40*z), 0)
	}
	indices := indexBytes(byFirstUse(grid(side)), 2)
	for _, s := range []sample{
		{Stream{Attributes, NoFilter, side * side, 8}, raw.Bytes(positions)},
		{Stream{Triangles, NoFilter, len(indices) / 2, 2}, indices},
	} {
		compressed := s.Append(nil, s.data)
		b.Run("encode/"+string(s.Mode), func(b *testing.B) {
			b.SetBytes(int64(len(s.data)))
			for buffer := bytes.Clone(compressed); b.Loop(); {
				buffer = s.Append(buffer[:0], s.data)
			}
		})
		b.Run("decode/"+string(s.Mode), func(b *testing.B) {
			b.SetBytes(int64(len(s.data)))
			for b.Loop() {
				if _, err := s.Decode(compressed); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
