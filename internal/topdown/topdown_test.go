package topdown

import (
	"math"
	"testing"
)

func TestFloorsShowThroughCeilingsAndTowersCastShadows(t *testing.T) {
	p := New(6, 4)
	square := func(surface Surface, x, y, side, z float32) {
		corners := []Point{{x, y, z}, {x, y + side, z}, {x + side, y + side, z}, {x + side, y, z}}
		p.Draw(surface, corners, []uint32{0, 1, 2, 0, 2, 3}, 3)
	}
	square(Surface{Owner: 2}, 1, 1, 1, 2)
	square(Surface{Owner: 1}, -9, -9, 13, -1)
	square(Surface{Owner: 3, Mirrored: true}, 3, 0, 2, 50)
	square(Surface{Owner: 4}, 0, 0, float32(math.NaN()), 99)
	got := ""
	for i, pixel := range p.Pixels() {
		if i%6 == 0 {
			got += "\n"
		}
		if letters := ".ABCD"; pixel != 0 && pixel&0xff < 200 {
			got += "#"
		} else {
			got += letters[pixel>>8:][:1]
		}
	}
	if want := "\nAAAAC.\nABAAC.\nAA#A..\nAAAA.."; got != want {
		t.Errorf("got%s\nwant%s", got, want)
	}
}

func TestWallsWithoutThicknessShow(t *testing.T) {
	p := New(20, 4)
	p.Draw(Surface{Owner: 7}, []Point{{2, 2, 0}, {18, 2, 0}, {18, 2, 5}}, []uint32{0, 1, 2}, 3)
	if pixels := p.Pixels(); pixels[2*20+10]>>8 != 7 || pixels[10] != 0 {
		t.Errorf("on the wall %#x, beside it %#x", pixels[2*20+10], pixels[10])
	}
}
