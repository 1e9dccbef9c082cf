package classify

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/scenebatch/scenebatch/scene"
)

func randomVolumes(n int, random *rand.Rand) (*volumes, func() mgl64.Vec3) {
	point := func() mgl64.Vec3 {
		return mgl64.Vec3{random.Float64(), random.Float64() / 10, random.Float64()}.Mul(300)
	}
	vs := new(volumes)
	for i := range n {
		centre, size, angles := point(), point().Mul(0.05).Add(mgl64.Vec3{1, 1, 1}), point()
		rotation := mgl64.AnglesToQuat(angles[0], angles[1], angles[2], mgl64.XYZ).Mat4()
		matrix := mgl64.Translate3D(centre.Elem()).Mul4(rotation).Mul4(mgl64.Scale3D(size.Mul(0.5).Elem()))
		vs.list = append(vs.list, newVolume(Volume{fmt.Sprint(i), float64(random.IntN(2)), matrix}))
	}
	vs.index()
	return vs, point
}

func TestLookupAgreesWithTryingEveryVolume(t *testing.T) {
	vs, point := randomVolumes(5000, rand.New(rand.NewPCG(1, 0)))
	inside := 0
	for range 1000 {
		p, want := point(), scene.None
		for i := range vs.list {
			v, best := &vs.list[i], &vs.list[max(want, 0)]
			better := v.priority > best.priority || v.priority == best.priority && v.size < best.size
			if v.holds(p) && (want == scene.None || better) {
				want = i
			}
		}
		if got, _ := vs.holding(p, scene.None); got != want {
			t.Fatalf("%v is in volume %d, want %d", p, got, want)
		} else if got != scene.None {
			inside++
		}
	}
	if inside < 100 {
		t.Errorf("only %d points were in any volume", inside)
	}
}

func BenchmarkVolumeLookup(b *testing.B) {
	vs, point := randomVolumes(5000, rand.New(rand.NewPCG(1, 0)))
	for b.Loop() {
		vs.holding(point(), scene.None)
	}
}
