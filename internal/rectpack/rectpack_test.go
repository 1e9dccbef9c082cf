package rectpack

import (
	"image"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestPackFindsTheSmallestPage(t *testing.T) {
	sizes := []image.Point{{32, 32}, {64, 64}, {32, 32}, {32, 32}, {32, 32}}
	if _, page, ok := Pack(sizes, 1024); !ok || page != image.Pt(128, 64) {
		t.Errorf("got a page of %v, %v; want 128×64", page, ok)
	}
}

func TestPackRefusesWhatIsTooLarge(t *testing.T) {
	for _, sizes := range [][]image.Point{{{65, 1}}, {{1, 65}}, slices.Repeat([]image.Point{{33, 33}}, 2)} {
		if _, _, ok := Pack(sizes, 64); ok || Fits(sizes, 64) {
			t.Errorf("%v were put on a page of 64", sizes)
		}
	}
}

func TestPackedRectanglesAreAlignedAndApart(t *testing.T) {
	for seed := range uint64(50) {
		random := rand.New(rand.NewPCG(seed, 0))
		sizes, area := make([]image.Point, 20+random.IntN(40)), 0
		for i := range sizes {
			sizes[i] = image.Pt(1+random.IntN(12), 1+random.IntN(12)).Mul(16)
			area += sizes[i].X * sizes[i].Y
		}
		corners, page, ok := Pack(sizes, 2048)
		if !ok || 4*area < 3*page.X*page.Y {
			t.Fatalf("seed %d: %d texels got a page of %v, %v", seed, area, page, ok)
		}
		var placed []image.Rectangle
		for i, corner := range corners {
			r := image.Rectangle{corner, corner.Add(sizes[i])}
			aligned := (corner.X|corner.Y)%16 == 0
			if !r.In(image.Rectangle{Max: page}) || !aligned || slices.ContainsFunc(placed, r.Overlaps) {
				t.Fatalf("seed %d: %v on a page of %v with %v", seed, r, page, placed)
			}
			placed = append(placed, r)
		}
	}
}
