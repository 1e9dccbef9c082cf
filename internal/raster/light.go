package raster

import (
	"image"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/scenebatch/scenebatch/internal/vec"
)

// Lit returns the picture under a sun and a sky, for people to look at. It is transparent where nothing is drawn.
// There are no shadows or highlights.
func (p *Picture) Lit(up mgl64.Vec3) *image.NRGBA {
	const ambient, fromSky, fromSun, brightest = 0.42, 0.16, 0.55, 0.999
	fillTables()
	zenith := vec.Unit(vector(up))
	// The sun stands askew, so that no two sides of a box are equally bright.
	east, north := vec.New(zenith.Y, zenith.Z, zenith.X), vec.New(zenith.Z, zenith.X, zenith.Y)
	sun := vec.Unit(zenith.Scale(5).Add(east.Scale(3)).Add(north.Scale(2)))
	lit := image.NewNRGBA(image.Rect(0, 0, p.Width, p.Height))
	for i := range p.Pixels {
		c := &p.Pixels[i].Channels
		if c[Coverage] == 0 {
			continue
		}
		coverage := fromUnorm[c[Coverage]]
		normal := vec.Unit(vec.New(float64(c[Normal])-128, float64(c[Normal+1])-128, float64(c[Normal+2])-128))
		light := float32(ambient+fromSky*normal.Dot(zenith)) * (1 - fromUnorm[c[Occlusion]])
		light += float32(fromSun * max(normal.Dot(sun), 0))
		light *= 1 - 0.3*fromUnorm[c[Metal]]*(2-fromUnorm[c[Roughness]])/2 // metal mirrors more than it scatters
		light += (1 - light) * fromUnorm[c[Unlit]]
		for k := range 3 {
			emission := min(fromSRGB[c[Emission+k]], brightest)
			lit.Pix[4*i+k] = encodeSRGB((fromSRGB[c[Red+k]]*light + emission/(1-emission)) / coverage)
		}
		lit.Pix[4*i+3] = c[Coverage]
	}
	return lit
}
