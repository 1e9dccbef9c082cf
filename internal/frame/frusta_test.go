package frame

import (
	"bytes"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/scenebatch/scenebatch/aabb"
)

func boxAround(centre, half mgl64.Vec3) aabb.Box {
	return aabb.Box{Min: centre.Sub(half), Max: centre.Add(half)}
}

func TestVisible(t *testing.T) {
	// Far from the origin, looking along -Z, 90° wide and high, 100 deep.
	eye := mgl64.Vec3{1e7, 0, 1e7}
	frusta := NewFrusta([]View{{
		Position: eye, Forward: mgl64.Vec3{0, 0, -2}, Up: mgl64.Vec3{0, 1, 0},
		FOV: 90, Aspect: 1, Near: 0.1, Far: 100,
	}}, 100)
	for _, test := range []struct {
		centre, half mgl64.Vec3
		box, sphere  byte
	}{
		{mgl64.Vec3{0, 0, -10}, mgl64.Vec3{1, 1, 1}, 1, 1},
		{mgl64.Vec3{0, 0, 10}, mgl64.Vec3{1, 1, 1}, 0, 0},
		{mgl64.Vec3{11.9, 0, -10}, mgl64.Vec3{1, 1, 1}, 1, 1},
		{mgl64.Vec3{12.1, 0, -10}, mgl64.Vec3{1, 1, 1}, 0, 1},
		{mgl64.Vec3{0, -12.5, -10}, mgl64.Vec3{1, 1, 1}, 0, 0},
		{mgl64.Vec3{0, 0, -102}, mgl64.Vec3{50, 1, 1}, 0, 1},
	} {
		bounds := BoundsOf(new(boxAround(eye.Add(test.centre), test.half)), nil)
		for culling, want := range map[Culling]byte{CullBox: test.box, CullSphere: test.sphere} {
			mask := frusta.newMask()
			frusta.visible(mask, &bounds, culling)
			if mask[0] != want {
				t.Errorf("%v ± %v by %s: mask %b, want %b", test.centre, test.half, culling, mask[0], want)
			}
		}
	}
}

// scatter returns boxes over a level 100 × 100 × 4, with its axes permuted and scaled.
func scatter(up int, unit float64) []aabb.Box {
	random, boxes := rand.New(rand.NewPCG(3, 0)), make([]aabb.Box, 500)
	for i := range boxes {
		var centre mgl64.Vec3
		centre[up] = 4 * random.Float64()
		centre[(up+1)%3], centre[(up+2)%3] = 100*random.Float64(), 100*random.Float64()
		boxes[i] = boxAround(centre.Mul(unit), mgl64.Vec3{unit, unit, unit}.Mul(3*random.Float64()))
	}
	return boxes
}

func frustaIn(boxes []aabb.Box, sampling Sampling) (*Extent, *Frusta) {
	extent := NewExtent(len(boxes), func(i int) *aabb.Box { return &boxes[i] })
	return extent, NewFrusta(extent.Views(sampling), extent.Span())
}

func TestViewsAssumeNoUnitAndNoUpAxis(t *testing.T) {
	for up, unit := range []float64{1e-3, 1, 1e4} {
		boxes := scatter(up, unit)
		extent, frusta := frustaIn(boxes, Sampling{Count: 2048})
		mean := 0.0
		for i := range boxes {
			mean += frusta.VisibleProbability(new(BoundsOf(&boxes[i], nil)), CullBox) / float64(len(boxes))
		}
		if extent.Up() != up || math.Abs(mean-0.19) > 0.01 {
			t.Errorf("up %d, unit %v: took %d for up, and sees %.3f of the level, want 0.19",
				up, unit, extent.Up(), mean)
		}
	}
}

func TestKernelAgreesWithItsPortableTwin(t *testing.T) {
	boxes := scatter(1, 1)
	_, frusta := frustaIn(boxes, Sampling{Count: 61})
	fast, slow := frusta.newMask(), frusta.newMask()
	for i := range boxes {
		v := frusta.volume(new(BoundsOf(&boxes[i], nil)), []Culling{CullBox, CullSphere}[i%2])
		got, want := cull(fast, frusta.packs, &v), cullPortable(slow, frusta.packs, &v)
		if !bytes.Equal(fast, slow) || math.Abs(float64(got-want)) > 1e-3 || cull(nil, frusta.packs, &v) != got {
			t.Fatalf("box %d: %v views %08b, want %v views %08b", i, got, fast, want, slow)
		}
	}
}
