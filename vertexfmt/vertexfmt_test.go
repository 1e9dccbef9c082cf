package vertexfmt

import (
	"fmt"
	"slices"
	"testing"
)

func ExampleConvert() {
	normals := FloatArray([]float32{0, 0.6, -0.8}, 3)
	narrow := NewArray(Format{Int8, true, 3}, normals.Count)
	Convert(narrow, normals)
	fmt.Printf("%s: % x, or %.3f\n", narrow.Format, narrow.Data, narrow.Floats())
	// Output: snorm8x3: 00 4c 9a 00, or [0.000 0.598 -0.803]
}

func TestConvertSuppliesMissingComponentsAndSparesGaps(t *testing.T) {
	dst := Array{Format: Format{Uint8, true, 4}, Count: 2, Stride: 5, Data: slices.Repeat([]byte{7}, 9)}
	Convert(dst, FloatArray([]float32{1, 0.2, 0, 1}, 2))
	if want := []byte{255, 51, 0, 255, 7, 0, 255, 0, 255}; !slices.Equal(dst.Data, want) {
		t.Errorf("got %v, want %v", dst.Data, want)
	}
}

func TestUnion(t *testing.T) {
	for _, c := range []struct {
		a, b Format
		want string
	}{
		{Format{Uint8, true, 4}, Format{Uint16, true, 3}, "unorm16x4"},
		{Format{Int8, true, 3}, Format{Int16, true, 3}, "float32x3"},
		{Format{Int8, false, 1}, Format{Uint8, false, 1}, "int16"},
		{Format{Uint8, true, 2}, Format{Uint8, false, 2}, "float32x2"},
	} {
		if got := c.a.union(c.b); got.String() != c.want || got != c.b.union(c.a) {
			t.Errorf("%s and %s give %s, want %s", c.a, c.b, got, c.want)
		}
	}
}

func ExampleUnion() {
	position := Attribute{"POSITION", Float(3)}
	rgba8, rgb16 := Format{Uint8, true, 4}, Format{Uint16, true, 3}
	fmt.Println(Union(Layout{position, {"COLOR_0", rgba8}}, Layout{position, {"NORMAL", Float(3)}, {"COLOR_0", rgb16}}))
	// Output: [{POSITION float32x3} {NORMAL float32x3} {COLOR_0 unorm16x4}]
}
