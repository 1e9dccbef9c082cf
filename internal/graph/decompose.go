package graph

import (
	"math"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/scenebatch/scenebatch/scene"
)

// Decompose returns m as translation, rotation and scale. A mirror becomes a
// negative X scale. It reports false if m shears or flattens and so has no such form.
func Decompose(m *mgl64.Mat4) (scene.Transform, bool) {
	const squareEnough = 1e-6 // rotations written as float32 are a little off
	t := scene.Transform{Translation: m.Col(3).Vec3()}
	var axes [3]mgl64.Vec3
	for i := range axes {
		axes[i] = m.Col(i).Vec3()
		t.Scale[i] = axes[i].Len()
	}
	if m.Mat3().Det() < 0 {
		t.Scale[0] = -t.Scale[0]
	}
	for i := range axes {
		axes[i] = axes[i].Mul(1 / t.Scale[i])
	}
	for i := range axes {
		if !(math.Abs(axes[i].Dot(axes[(i+1)%3])) < squareEnough) {
			return scene.Transform{}, false
		}
	}
	q := mgl64.Mat4ToQuat(mgl64.Mat3FromCols(axes[0], axes[1], axes[2]).Mat4()).Normalize()
	t.Rotation = q.V.Vec4(q.W)
	return t, true
}
