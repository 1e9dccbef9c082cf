// Package mutest writes .mu files for tests. It spells the format out by
// number and shares nothing with the reader.
package mutest

import (
	"encoding/binary"
	"fmt"
)

// Bytes lays values out as a file does: an int as 32 bits, a float64 as a
// float32, a string behind its length, and anything of fixed size as it is.
func Bytes(values ...any) []byte {
	var out []byte
	for _, value := range values {
		switch v := value.(type) {
		case int:
			value = int32(v)
		case float64:
			value = float32(v)
		case string:
			value = append(binary.AppendUvarint(nil, uint64(len(v))), v...)
		}
		var err error
		out, err = binary.Append(out, binary.LittleEndian, value)
		if err != nil {
			panic(fmt.Sprintf("mutest: %T: %v", value, err))
		}
	}
	return out
}

// Floats is a run of float32 values.
type Floats []float32

// Identity is the transform of an object that stands where its parent does.
func Identity() Floats { return At(0, 0, 0) }

// At is the transform of an object that is only moved.
func At(x, y, z float32) Floats { return Floats{x, y, z, 0, 0, 0, 1, 1, 1, 1} }

// File is a model whose root, named "root", has the given records.
func File(version int, records ...any) []byte {
	return Bytes(76543, version, "model", "root", Identity(), Bytes(records...))
}

// Child is the record of an object with records of its own.
func Child(name string, transform Floats, records ...any) []byte {
	return Bytes(0, name, transform, Bytes(records...), 1)
}

// Triangle is a mesh that faces +Z, with normals, UVs and any further blocks.
func Triangle(blocks ...any) []byte {
	return Bytes(13, 3, 1,
		14, Floats{0, 0, 0, 1, 0, 0, 0, 2, 0},
		15, Floats{0, 0, 1, 0, 0, 0.75},
		17, Floats{0, 0, 1, 0, 0, 1, 0, 0, 1},
		19, 3, 0, 1, 2,
		Bytes(blocks...), 22)
}

// Drawn is the records of a mesh filter and its renderer, from version 1 on.
func Drawn(mesh []byte, materials ...int32) []byte {
	return Bytes(7, mesh, 8, true, true, len(materials), materials)
}

// Skinned is the record of a skinned renderer with material 0.
func Skinned(mesh []byte, bones ...any) []byte {
	return Bytes(9, 1, 0, Floats{0, 1, 0, 1, 2, 1}, 4, true, len(bones), Bytes(bones...), mesh)
}

// Texture is the value of a texture property that is neither scaled nor moved.
func Texture(index int) []byte { return Bytes(index, Floats{1, 1, 0, 0}) }

// Animation is the record of one looping clip that plays by itself.
func Animation(name string, curves ...any) []byte {
	return Bytes(2, 1, name, make(Floats, 6), 2, len(curves), Bytes(curves...), name, true)
}

// Curve drives a transform's property. A key is time, value, in and out slope.
func Curve(path, property string, keys ...[4]float32) []byte {
	out := Bytes(path, property, 0, 8, 8, len(keys))
	for _, key := range keys {
		out = append(out, Bytes(key, 0)...)
	}
	return out
}

// Part is a version 5 model with every kind of record that exporters still write.
func Part() []byte {
	weights := Bytes(0, 0.75, 1, 0.25, 0, 0.0, 0, 0.0)
	pose := Floats{1, 0, 0, -1, 0, 1, 0, -2, 0, 0, 1, -3, 0, 0, 0, 1}
	return File(5,
		24, "Untagged", 0,
		Animation("deploy", Curve("arm", "m_LocalPosition.x", [4]float32{0, 1, 0, 2}, [4]float32{1, 3, 2, 0})),
		Child("hull", At(1, 0, 0),
			24, "Ladder", 21,
			Drawn(Triangle(18, Floats{1, 0, 0, 1, 1, 0, 0, 1, 1, 0, 0, 1}), 0),
			25, false, true, Triangle()),
		Child("arm", At(1, 2, 3),
			26, true, 0.5, Floats{1, 2, 3},
			27, false, 0.5, 2.0, 1, Floats{1, 2, 3},
			Child("hand", Identity(),
				28, true, Floats{4, 5, 6}, Floats{1, 2, 3},
				29, Floats{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19})),
		Child("sleeve", Identity(), Skinned(Triangle(20, weights, weights, weights, 21, 2, pose, pose), "arm", "hand")),
		Child("lamp", Identity(), 23, 0, 2.0, 10.0, Floats{1, 0.5, 0, 1}, 255, 60.0),
		Child("eye", Identity(), 30, 2, Floats{0, 0, 1, 1}, 7, false, Floats{90, 0.25, 100, -1}),
		Child("smoke", Identity(), 31, true, make([]byte, 273), 4, 2, 3, 0),
		10, 1, "paint", "KSP/Bumped", 5,
		"_MainTex", 4, Texture(0), "_BumpMap", 4, Texture(1),
		"_Color", 0, Floats{1, 0.5, 0, 1}, "_Wind", 1, Floats{1, 2, 3, 4}, "_Opacity", 3, 0.5,
		12, 2, "paint.mbm", 0, "paint_NRM.png", 1)
}
