package vertexstore

import (
	"fmt"
	"slices"
	"testing"

	"github.com/scenebatch/scenebatch/vertexfmt"
)

func ExampleStorage_Split() {
	layout := vertexfmt.Layout{
		{Name: "POSITION", Format: vertexfmt.Float(3)},
		{Name: "NORMAL", Format: AsSnorm8.Format(3)},
		{Name: "TEXCOORD_0", Format: AsFloat16.Format(2)},
	}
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
		stored := vertexfmt.NewArray(encoding.Format(2), 2)
		vertexfmt.Convert(stored, vertexfmt.FloatArray(values, 2))
		if !slices.Equal(stored.Floats(), want) {
			t.Errorf("%s: %v, want %v", encoding, stored.Floats(), want)
		}
	}
}

func TestHolds(t *testing.T) {
	for _, c := range []struct {
		encoding        Encoding
		inside, outside float64
	}{
		{AsUnorm8, 1.0019, 1.002}, {AsUnorm16, -7e-6, -8e-6}, {AsSnorm8, -1.003, -1.004}, {AsFloat16, 65519, 65520},
	} {
		if format := c.encoding.Format(1); !Holds(format, c.inside) || Holds(format, c.outside) {
			t.Errorf("%+v: holds them %v and %v", c, Holds(format, c.inside), Holds(format, c.outside))
		}
	}
}

func TestMatches(t *testing.T) {
	attributes := []string{
		"POSITION", "NORMAL", "COLOR_0", "TEXCOORD_0", "TEXCOORD_1", "TEXCOORD_10", "WEIGHTS_0", "_Wind",
	}
	for name, want := range map[string]string{
		" Normals": "[NORMAL]", "uv": "[TEXCOORD_0 TEXCOORD_1 TEXCOORD_10]", "uv1": "[TEXCOORD_1]",
		"texcoord_0": "[TEXCOORD_0]",
		"weights":    "[WEIGHTS_0]", "_wind": "[_Wind]", "wind": "[]", "": "[]",
	} {
		matched := slices.DeleteFunc(slices.Clone(attributes), func(attribute string) bool {
			return !Matches(name, attribute)
		})
		if fmt.Sprint(matched) != want {
			t.Errorf("%q matches %v, want %s", name, matched, want)
		}
	}
}

func TestChoicesThatAProgramWrites(t *testing.T) {
	var storage Storage
	storage.Formats = append(storage.Formats, "uv=float16", " UV1 = Unorm16")
	if err := storage.Validate(); err != nil {
		t.Fatal(err)
	}
	got := [2]Encoding{storage.Encoding("TEXCOORD_0"), storage.Encoding("TEXCOORD_1")}
	if got != [2]Encoding{AsFloat16, AsUnorm16} {
		t.Errorf("got %v", got)
	}
	for _, choice := range []Choice{"normal", "normal=", "normal=int3", "wind=unorm8"} {
		if err := (&Storage{Formats: []Choice{choice}}).Validate(); err == nil {
			t.Errorf("%q is accepted", choice)
		}
	}
}
