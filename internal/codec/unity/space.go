package unity

import (
	"math"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/scenebatch/scenebatch/internal/codec/unityfs"
	"github.com/scenebatch/scenebatch/internal/graph"
	"github.com/scenebatch/scenebatch/scene"
)

// Unity's space is glTF's mirrored in X, with v running up an image. Each
// conversion here is its own inverse.

// mirror copies the packed vectors of a channel to the other space. Those of
// dst are stride floats apart. dst may be src.
func mirror(dst []float32, stride int, src []float32, channel unityfs.Channel) {
	switch dimension := dimensionOf(channel); dimension {
	case 2:
		for at := 0; len(src) >= 2; at, src = at+stride, src[2:] {
			v := (*[2]float32)(dst[at:])
			v[0], v[1] = src[0], 1-src[1]
		}
	case 3:
		for at := 0; len(src) >= 3; at, src = at+stride, src[3:] {
			v := (*[3]float32)(dst[at:])
			v[0], v[1], v[2] = -src[0], src[1], src[2]
		}
	default:
		sign := float32(1)
		if channel == unityfs.Tangent {
			sign = -1
		}
		for at := 0; len(src) >= 4; at, src = at+stride, src[4:] {
			v := (*[4]float32)(dst[at:])
			v[0], v[1], v[2], v[3] = sign*src[0], src[1], src[2], sign*src[3]
		}
	}
}

// mirrorTriangles copies a triangle list with the other winding. dst may be src.
func mirrorTriangles[T uint16 | uint32](dst []T, src []uint32) {
	for i := 0; i+3 <= len(src); i += 3 {
		to, from := (*[3]T)(dst[i:]), (*[3]uint32)(src[i:])
		to[0], to[1], to[2] = T(from[0]), T(from[2]), T(from[1])
	}
}

func mirrorVector(v unityfs.Vector3) unityfs.Vector3 { return unityfs.Vector3{-v[0], v[1], v[2]} }

// mirrorMatrix also turns glTF's columns into Unity's rows.
func mirrorMatrix(m [16]float32) (mirrored [16]float32) {
	for i, value := range m {
		major, minor := i/4, i%4
		if (major == 0) != (minor == 0) {
			value = 0 - value // keeps a zero positive
		}
		mirrored[4*minor+major] = value
	}
	return mirrored
}

// placementOf reports false if t shears, which a Unity transform cannot.
func placementOf(t scene.Transform) (p placement, exact bool) {
	exact = true
	if t.Matrix != nil {
		t, exact = decompose(t.Matrix)
	}
	if x, y, z := t.Translation.Elem(); x != 0 || y != 0 || z != 0 {
		p.Position = &[3]float32{narrow(0 - x), narrow(y), narrow(z)}
	}
	if x, y, z, w := t.Rotation.Elem(); x != 0 || y != 0 || z != 0 {
		p.Rotation = &[4]float32{narrow(x), narrow(0 - y), narrow(0 - z), narrow(w)}
	}
	if x, y, z := t.Scale.Elem(); x != 1 || y != 1 || z != 1 {
		p.Scale = &[3]float32{narrow(x), narrow(y), narrow(z)}
	}
	return p, exact
}

// decompose falls back on the nearest orthogonal axes for a matrix that flattens or shears.
func decompose(m *mgl64.Mat4) (_ scene.Transform, exact bool) {
	if t, ok := graph.Decompose(m); ok {
		return t, true
	}
	t := scene.Identity()
	t.Translation = m.Col(3).Vec3()
	rotation, placed := mgl64.QuatIdent(), 0
	for axis := range 3 {
		var unit mgl64.Vec3
		unit[axis] = 1
		column := rotation.Inverse().Rotate(m.Col(axis).Vec3())
		for earlier := range axis {
			if t.Scale[earlier] != 0 {
				column[earlier] = 0
			}
		}
		t.Scale[axis] = math.Copysign(column.Len(), column[axis])
		if t.Scale[axis] != 0 && placed < 2 {
			rotation = rotation.Mul(mgl64.QuatBetweenVectors(unit, column.Mul(1/t.Scale[axis])))
			placed++
		}
	}
	t.Rotation = rotation.V.Vec4(rotation.W)
	return t, t.Mat4().ApproxFuncEqual(*m, func(a, b float64) bool { return math.Abs(a-b) <= 1e-6*t.Scale.Len() })
}

// Transform returns the local transform of a Unity object in glTF's space.
func Transform(position [3]float32, rotation [4]float32, scale [3]float32) scene.Transform {
	return placement{&position, &rotation, &scale}.transform()
}

func (p placement) transform() scene.Transform {
	t := scene.Identity()
	if v := p.Position; v != nil {
		t.Translation = mgl64.Vec3{0 - float64(v[0]), float64(v[1]), float64(v[2])}
	}
	if v := p.Rotation; v != nil && *v != [4]float32{} {
		t.Rotation = mgl64.Vec4{float64(v[0]), 0 - float64(v[1]), 0 - float64(v[2]), float64(v[3])}
	}
	if v := p.Scale; v != nil {
		t.Scale = mgl64.Vec3{float64(v[0]), float64(v[1]), float64(v[2])}
	}
	return t
}

// narrow returns the nearest float32 that JSON can hold.
func narrow(x float64) float32 {
	if x != x {
		return 0
	}
	const most = 3.4e38 // the shortest digits of the largest float32 lie above it, and some readers refuse them
	return float32(max(-most, min(x, most)))
}
