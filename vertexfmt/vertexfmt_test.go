package vertexfmt

import (
	"fmt"
	"slices"
	"testing"
)

func ExampleConvert() {
	normals := FloatArray([]float32{0, 0.6, -0.8}, 3)
	narrow := NewArray(AsSnorm8.Format(3), normals.Count)
	Convert(narrow, normals)
	fmt.Printf("%s: % x, or %.3f\n", narrow.Format, narrow.Data, narrow.Floats())
	// Output: snorm8x3: 00 4c 9a 00, or [0.000 0.598 -0.803]
}

func ExampleStorage_Split() {
	layout := Layout{{Position, Float(3)}, {Normal, AsSnorm8.Format(3)}, {TexCoord0, AsFloat16.Format(2)}}
	storage := Storage{Streams: TwoStreams}
	for _, stream := range storage.Split(layout, Separate) {
		fmt.Println(stream, stream.Stride())
	}
	// Output:
	// [{NORMAL snorm8x3} {TEXCOORD_0 float16x2}] 8
	// [{POSITION float32x3}] 12
}

func TestConvertRoundsAndClamps(t *testing.T) {
	values := []float32{-2, -0.5, 0.1, 1.5}
	for encoding, want := range map[Encoding][]float32{
		AsFloat32: values,
		AsFloat16: {-2, -0.5, 0.099975586, 1.5},
		AsSnorm16: {-1, -16384.0 / 32767, 3277.0 / 32767, 1},
		AsUnorm16: {0, 0, 6554.0 / 65535, 1},
		AsSnorm8:  {-1, -64.0 / 127, 13.0 / 127, 1},
		AsUnorm8:  {0, 0, 26.0 / 255, 1},
	} {
		stored := NewArray(encoding.Format(2), 2)
		if Convert(stored, FloatArray(values, 2)); !slices.Equal(stored.Floats(), want) {
			t.Errorf("%s: %v, want %v", encoding, stored.Floats(), want)
		}
	}
}

func TestConvertSuppliesMissingComponentsAndSparesGaps(t *testing.T) {
	dst := Array{Format: AsUnorm8.Format(4), Count: 2, Stride: 5, Data: slices.Repeat([]byte{7}, 9)}
	Convert(dst, FloatArray([]float32{1, 0.2, 0, 1}, 2))
	if want := []byte{255, 51, 0, 255, 7, 0, 255, 0, 255}; !slices.Equal(dst.Data, want) {
		t.Errorf("got %v, want %v", dst.Data, want)
	}
}

func TestHolds(t *testing.T) {
	for _, c := range []struct {
		encoding        Encoding
		inside, outside float64
	}{
		{AsUnorm8, 1.0019, 1.002}, {AsUnorm16, -7e-6, -8e-6}, {AsSnorm8, -1.003, -1.004}, {AsFloat16, 65519, 65520},
	} {
		if format := c.encoding.Format(1); !format.Holds(c.inside) || format.Holds(c.outside) {
			t.Errorf("%+v: holds them %v and %v", c, format.Holds(c.inside), format.Holds(c.outside))
		}
	}
}

func TestUnion(t *testing.T) {
	for _, c := range []struct {
		a, b Format
		want string
	}{
		{AsUnorm8.Format(4), AsUnorm16.Format(3), "unorm16x4"},
		{AsSnorm8.Format(3), AsSnorm16.Format(3), "float32x3"},
		{Format{Int8, false, 1}, Format{Uint8, false, 1}, "int16"},
		{AsUnorm8.Format(2), Format{Uint8, false, 2}, "float32x2"},
	} {
		if got := c.a.Union(c.b); got.String() != c.want || got != c.b.Union(c.a) {
			t.Errorf("%s and %s give %s, want %s", c.a, c.b, got, c.want)
		}
	}
}

func TestMatches(t *testing.T) {
	attributes := []string{Position, Normal, Color0, TexCoord0, TexCoord1, "TEXCOORD_10", Weights0, "_Wind"}
	for name, want := range map[string]string{
		" Normals": "[NORMAL]", "uv": "[TEXCOORD_0 TEXCOORD_1 TEXCOORD_10]", "uv1": "[TEXCOORD_1]", "texcoord_0": "[TEXCOORD_0]",
		"weights": "[WEIGHTS_0]", "_wind": "[_Wind]", "wind": "[]", "": "[]",
	} {
		matched := slices.DeleteFunc(slices.Clone(attributes), func(attribute string) bool { return !Matches(name, attribute) })
		if fmt.Sprint(matched) != want {
			t.Errorf("%q matches %v, want %s", name, matched, want)
		}
	}
}

func ExampleUnion() {
	position := Attribute{Position, Float(3)}
	rgba8, rgb16 := Format{Uint8, true, 4}, Format{Uint16, true, 3}
	fmt.Println(Union(Layout{position, {Color0, rgba8}}, Layout{position, {Normal, Float(3)}, {Color0, rgb16}}))
	// Output: [{POSITION float32x3} {NORMAL float32x3} {COLOR_0 unorm16x4}]
}
