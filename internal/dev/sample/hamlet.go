package sample

import (
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/scenebatch/scenebatch/internal/gamma"
	"github.com/scenebatch/scenebatch/internal/texture"
	"github.com/scenebatch/scenebatch/scene"
)

// Hamlet is a small [Village] with a painted texture on each material but glass. It is testdata/hamlet.glb.
func Hamlet() *scene.Scene {
	s := Village(6)
	for i, material := range s.Materials {
		pattern := patterns[material.Name()]
		if pattern == nil {
			continue
		}
		const color = "pbrMetallicRoughness.baseColor"
		slot := scene.JSON(fmt.Sprintf(`{"index":%d}`, len(s.Textures)))
		s.Materials[i].JSON = material.Without(color+"Factor").With(color+"Texture", slot)
		s.Textures = append(s.Textures, scene.JSON(fmt.Sprintf(`{"source":%d}`, len(s.Images))))
		s.Images = append(s.Images, paint(material.Name(), material.View().BaseColor, pattern))
	}
	return s
}

// noise is smooth and tiles, with some number of cells along each side.
type noise func(cellsU, cellsV int) float64

// pattern gives the brightness at a place.
type pattern func(u, v float64, noise noise) float64

var patterns = map[string]pattern{
	"wood": func(u, _ float64, noise noise) float64 {
		return groove(6*u) * (0.7 + 0.6*noise(64, 3))
	},
	"leaves": func(_, _ float64, noise noise) float64 {
		return 0.3 + noise(24, 12) + noise(48, 24)/2
	},
	"grass": func(_, _ float64, noise noise) float64 {
		return 0.6 + noise(6, 6)/2 + noise(48, 48)/3
	},
	"plaster": func(u, v float64, noise noise) float64 {
		return masonry(u, v, 8) * (0.7 + noise(20, 20)/3)
	},
	"tiles": func(u, v float64, noise noise) float64 {
		return masonry(u, v, 14) * (0.6 + noise(9, 9))
	},
}

// groove is dark at each whole number.
func groove(x float64) float64 { return 1 - 0.6*math.Pow(math.Abs(math.Cos(math.Pi*x)), 40) }

func masonry(u, v, rows float64) float64 {
	return groove(rows*v) * groove(rows*u/2+math.Floor(rows*v)/2)
}

func paint(name string, color [4]float64, pattern pattern) scene.Image {
	const side, lattice = 256, 64
	random, values := rand.New(rand.NewPCG(3, 4)), [lattice][lattice]float64{}
	for i := range lattice * lattice {
		values[i/lattice][i%lattice] = random.Float64()
	}
	image := texture.Image{Width: side, Height: side}
	for i := range side * side {
		u, v := (float64(i%side)+0.5)/side, (float64(i/side)+0.5)/side
		brightness := pattern(u, v, func(cellsU, cellsV int) float64 {
			x, y := u*float64(cellsU), v*float64(cellsV)
			at := func(dx, dy int) float64 { return values[(int(y)+dy)%cellsV][(int(x)+dx)%cellsU] }
			s, t := x-math.Floor(x), y-math.Floor(y)
			return (at(0, 0)*(1-s)+at(1, 0)*s)*(1-t) + (at(0, 1)*(1-s)+at(1, 1)*s)*t
		})
		for _, channel := range color[:3] {
			image.Pix = append(image.Pix, byte(255*gamma.Encode(min(channel*brightness, 1))))
		}
		image.Pix = append(image.Pix, 255)
	}
	data, _ := image.PNG() // it is written to memory
	return scene.Image{Name: name, MimeType: "image/png", Data: data}
}
