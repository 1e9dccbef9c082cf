// Package unityfs reads and writes Unity asset bundles that hold meshes. It
// writes those of Unity 2019.4, and reads those from 2019.2 on by their own type
// trees. All values are in Unity's left-handed space; it knows nothing of scenes.
//
// A bundle is an archive of files, packed in blocks. A serialized file among
// them holds objects, and a type tree for each class of object.
package unityfs

import "github.com/scenebatch/scenebatch/internal/codec/unityfs/typetree"

// The engine's small value types.
type (
	Vector3    [3]float32
	Quaternion [4]float32
	Color      [4]float32
	Matrix     [16]float32 // row by row
)

// AABB is a box given by its centre and half its size.
type AABB struct {
	Center Vector3 `unity:"m_Center"`
	Extent Vector3 `unity:"m_Extent"`
}

// MinMaxAABB is a box given by its corners.
type MinMaxAABB struct {
	Min Vector3 `unity:"m_Min"`
	Max Vector3 `unity:"m_Max"`
}

// A Pointer refers to an object. The zero Pointer refers to none.
type Pointer struct {
	File int32 `unity:"m_FileID,hidden,notanimatable"` // 0 for the same file, else 1 + an index into its externals
	ID   int64 `unity:"m_PathID,hidden,notanimatable"`
}

func (Vector3) UnityType() typetree.Info    { return vectorType("Vector3f", "x y z") }
func (Quaternion) UnityType() typetree.Info { return vectorType("Quaternionf", "x y z w") }
func (Color) UnityType() typetree.Info      { return vectorType("ColorRGBA", "r g b a") }
func (Pointer) UnityType() typetree.Info    { return typetree.Info{Name: "PPtr<Object>"} }

func (Matrix) UnityType() typetree.Info {
	return typetree.Info{Name: "Matrix4x4f", Items: "e00 e01 e02 e03 e10 e11 e12 e13 e20 e21 e22 e23 e30 e31 e32 e33"}
}

func vectorType(name, items string) typetree.Info {
	return typetree.Info{Name: name, Items: items, Flags: typetree.OneLine}
}

// alignUp rounds n up to a multiple of a power of two.
func alignUp[T int | int64](n, multiple T) T {
	return (n + multiple - 1) &^ (multiple - 1)
}
