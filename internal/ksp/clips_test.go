package ksp_test

import (
	"math"
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	. "github.com/scenebatch/scenebatch/internal/dev/mutest"
	"github.com/scenebatch/scenebatch/scene"
)

type key = [4]float32

// play evaluates a cubic sampler as the glTF specification says.
func play(s scene.AnimationSampler, time float32) []float32 {
	times, output, n := s.Input.Floats(), s.Output.Floats(), int(s.Output.Format.Dimension)
	i := 0
	for i < len(times)-2 && times[i+1] <= time {
		i++
	}
	span := times[i+1] - times[i]
	u := (time - times[i]) / span
	value := make([]float32, n)
	for c := range value {
		at := func(part int) float32 { return output[(3*i+part)*n+c] }
		value[c] = (2*u*u*u-3*u*u+1)*at(1) + span*(u*u*u-2*u*u+u)*at(2) + span*(u*u*u-u*u)*at(3) + (3*u*u-2*u*u*u)*at(4)
	}
	return value
}

func animate(t *testing.T, rest Floats, curves ...any) scene.Animation {
	t.Helper()
	file := File(3, Animation("clip", curves...),
		Child("arm", Identity(), Child("hand", rest)), Child("arm", Identity()))
	s, _ := convert(t, file, nil)
	equal(t, "clips", len(s.Animations), 1)
	return s.Animations[0]
}

func TestAxesWithKeysOfTheirOwn(t *testing.T) {
	clip := animate(t, At(1, 2, 3),
		Curve("arm/hand", "m_LocalPosition.x", key{0, 0, 0, 0}, key{2, 8, 12, 0}), // t³
		Curve("arm/hand", "m_LocalPosition.y", key{0.5, 1, 0, 2}, key{1, 2, 2, 0}),
		Curve("arm/gone", "m_LocalPosition.y", key{}),
		Curve("arm", "_EmissiveColor.r", key{}))
	equal(t, "channels", clip.Channels, []scene.Channel{{Node: 2, Path: "translation"}})
	near(t, "at 0.25", play(clip.Samplers[0], 0.25), -0.015625, 1, 3)
	near(t, "at 0.75", play(clip.Samplers[0], 0.75), -0.421875, 1.5, 3)
	near(t, "at 1.5", play(clip.Samplers[0], 1.5), -3.375, 2, 3)
}

func TestInfiniteSlopeIsAStep(t *testing.T) {
	step := float32(math.Inf(1))
	curve := Curve("", "m_LocalScale.y", key{-1, 5, 0, step}, key{1, 7, step, 1}, key{2, 8, 1, 0})
	clip := animate(t, Identity(), curve)
	equal(t, "start", clip.Samplers[0].Input.Floats()[0], 0)
	near(t, "before", play(clip.Samplers[0], 0.999), 1, 5, 1)
	near(t, "after", play(clip.Samplers[0], 1.5), 1, 7.5, 1)
}

func TestSingleKeyIsAUnitQuaternion(t *testing.T) {
	sampler := animate(t, Identity(), Curve("arm", "m_LocalRotation.y", key{0, 1, 0, 0})).Samplers[0]
	equal(t, "interpolation", sampler.Interpolation, "")
	near(t, "value", sampler.Output.Floats(), 0, -math.Sqrt2/2, 0, math.Sqrt2/2)
}

func TestEulerAnglesTurnAllTheWay(t *testing.T) {
	tilted := Floats{0, 0, 0, 0.5, 0, 0, float32(math.Sqrt(0.75)), 1, 1, 1} // 60° about X
	clip := animate(t, tilted, Curve("arm/hand", "localEulerAnglesRaw.y", key{0, 0, 0, 720}, key{1, 720, 720, 0}))
	for _, time := range []float32{0.125, 0.31, 0.625} {
		q := play(clip.Samplers[0], time)
		forward := mgl32.Quat{V: mgl32.Vec3(q[:3]), W: q[3]}.Rotate(mgl32.Vec3{0, 0, 1})
		// In Unity the nose points down, and then swings toward +X, which is glTF's -X.
		sin, cos := math.Sincos(4 * math.Pi * float64(time))
		near(t, "forward", forward[:], float32(-sin/2), float32(-math.Sqrt(0.75)), float32(cos/2))
	}
}
