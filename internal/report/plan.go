package report

import (
	"context"
	"math"
	"slices"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/scenebatch/scenebatch/internal/parallel"
	"github.com/scenebatch/scenebatch/internal/raster"
	"github.com/scenebatch/scenebatch/internal/vec"
)

// plan is a file from above. Pixels go row by row.
type plan struct {
	*projection
	pixels    []uint32  // (draw + 1) × 256 + light, or 0 where there is nothing
	altitudes []float32 // in pixels
}

// planScene is objects in a projection's space, with the draw of each.
type planScene struct {
	*raster.Scene
	draws []int
}

// drawPlan draws a storey with all that lies below it, and unless it is cut, all above it too.
func (p *projection) drawPlan(ctx context.Context, file *File, s storey, cut bool) (*plan, error) {
	const bandRows = 32
	drawn := &plan{p, make([]uint32, p.Width*p.Height), make([]float32, p.Width*p.Height)}
	solid, glass := p.place(file, s, cut)
	bounds := file.level.Bounds.Transformed(&p.fromWorld)
	top := bounds.Max[2] + 1
	if cut {
		top = p.altitude(s.Cut)
	}
	// Bands spread the work over all cores, bound its memory, and let it stop.
	err := parallel.ForWith(ctx, (p.Height+bandRows-1)/bandRows, func(picture *raster.Picture, band int) error {
		row := band * bandRows
		rows := min(bandRows, p.Height-row)
		camera := raster.Camera{
			Position: mgl64.Vec3{float64(p.Width) / 2, -float64(row) - float64(rows)/2, top},
			Forward:  mgl64.Vec3{0, 0, -1}, Up: mgl64.Vec3{0, 1, 0},
			Width: p.Width, Height: rows, OrthoHeight: float64(rows), Far: max(top-bounds.Min[2], 0) + 1,
		}
		for _, layer := range []planScene{solid, glass} {
			if len(layer.Objects) > 0 {
				layer.DrawSolid(picture, camera)
				drawn.fill(row*p.Width, picture, layer, top)
			}
		}
		return nil
	})
	drawn.shade()
	return drawn, err
}

// place puts a file's objects before the camera. Glass is kept apart, since it is to hide nothing.
func (p *projection) place(file *File, s storey, cut bool) (solid, glass planScene) {
	// A wall without thickness covers no pixel from straight above, so everything leans by this many pixels.
	const leanX, leanY = 3.0, 4.0
	lean := mgl64.Ident4()
	if rise := (s.Cut - s.Floor) * p.Scale; rise > leanY {
		middle := p.altitude((s.Floor + s.Cut) / 2)
		lean.SetCol(2, mgl64.Vec4{-leanX / rise, -leanY / rise, 1, 0})
		lean.SetCol(3, mgl64.Vec4{middle * leanX / rise, middle * leanY / rise, 0, 1})
	}
	toCamera := mgl64.Scale3D(1, -1, 1).Mul4(lean).Mul4(p.fromWorld)
	oneSided, twoSided := &raster.Material{}, &raster.Material{DoubleSided: true}
	var objects [2][]raster.Object
	var draws [2][]int
	for i, o := range file.level.Objects {
		source := file.level.Sources[i]
		draw, listed := file.byID[[2]int{source.Node, source.Primitive}]
		if !listed || cut && o.Box.Min[p.axis] > s.Cut {
			continue
		}
		placed := raster.Object{
			Mesh: o.Mesh, Material: oneSided, Transform: toCamera.Mul4(o.Transform), Box: o.Box.Transformed(&toCamera),
		}
		if cut || o.Material.DoubleSided {
			placed.Material = twoSided
		}
		layer := 0
		if o.Material.Alpha == raster.Blend {
			layer = 1
		}
		objects[layer] = append(objects[layer], placed)
		draws[layer] = append(draws[layer], draw)
	}
	return planScene{raster.NewScene(objects[0]), draws[0]}, planScene{raster.NewScene(objects[1]), draws[1]}
}

// fill copies a picture, taken from the altitude top, into the pixels from first on that are still empty.
func (p *plan) fill(first int, picture *raster.Picture, s planScene, top float64) {
	var value uint32
	previous := &raster.Pixel{Object: raster.NoObject}
	for i := range picture.Pixels {
		seen := &picture.Pixels[i]
		if seen.Object == raster.NoObject || p.pixels[first+i] != 0 {
			continue
		}
		if seen.Object != previous.Object || seen.Triangle != previous.Triangle {
			value = uint32(s.draws[seen.Object]+1)<<8 | light(s.Objects[seen.Object].Triangle(int(seen.Triangle)))
			previous = seen
		}
		p.pixels[first+i] = value
		p.altitudes[first+i] = float32(top) - seen.Depth
	}
}

// light returns the diffuse lighting of a triangle's upper side by a sun in the top left.
func light(a, b, c vec.F64) uint32 {
	const ambient, direct, upright = 105, 150, 0.3
	normal := vec.Unit(b.Sub(a).Cross(c.Sub(a)))
	facing := math.Copysign(1, normal.Z) * normal.Dot(vec.New(-0.4, 0.4, 0.82))
	switch {
	case math.Abs(normal.Z) < upright: // walls are thin lines, which need all the light
		return ambient + direct
	case facing > 0:
		return ambient + uint32(direct*min(facing, 1))
	}
	return ambient
}

// shade casts shadows and dims what lies low, so that a floor does not outshine what stands on it.
func (p *plan) shade() {
	const (
		fall          = 2.5 // of the sun's rays, from one pixel to the next along the diagonal
		floor, shadow = 0.42, 0.62
	)
	low, high := p.altitudeRange()
	// For each diagonal, the altitude below which is shadow.
	rays := slices.Repeat([]float32{-math.MaxFloat32}, p.Width+p.Height)
	for row := range p.Height {
		for column := range p.Width {
			pixel, ray := &p.pixels[row*p.Width+column], &rays[column-row+p.Height]
			*ray -= fall
			if *pixel == 0 {
				continue
			}
			z, brightness := p.altitudes[row*p.Width+column], float32(1)
			if z < high {
				brightness = floor + (1-floor)*float32(math.Sqrt(float64(max(z-low, 0)/(high-low))))
			}
			if z < *ray {
				brightness *= shadow
			} else {
				*ray = z
			}
			*pixel = *pixel&^0xff | uint32(brightness*float32(uint8(*pixel)))
		}
	}
}

// altitudeRange returns the altitudes of the floor and of what stands high on it.
// In a flat picture both are below everything, so that nothing is dimmed.
func (p *plan) altitudeRange() (low, high float32) {
	const stride = 101
	var altitudes []float32
	for i := 0; i < len(p.pixels); i += stride {
		if p.pixels[i] != 0 {
			altitudes = append(altitudes, p.altitudes[i])
		}
	}
	slices.Sort(altitudes)
	if len(altitudes) > 0 {
		low = altitudes[len(altitudes)/10]
		if raised := slices.IndexFunc(altitudes, func(z float32) bool { return z > low+1 }); raised >= 0 {
			return low, altitudes[raised+(len(altitudes)-raised)*9/10]
		}
	}
	return -math.MaxFloat32, -math.MaxFloat32
}

// draws returns which of a file's draws show.
func (p *plan) draws(count int) []bool {
	shows := make([]bool, count+1)
	for _, pixel := range p.pixels {
		shows[pixel>>8] = true
	}
	return shows[1:]
}

// encode returns a byte for each pixel, and then the owners that those do not give, in three bytes each.
// The upper half of a pixel's byte is its light, and the lower says where its owner is. page/data.js decodes it.
func (p *plan) encode() []byte {
	const asLeft, asAbove, asAboveRight, listed = 0, 1, 2, 3
	codes := make([]byte, len(p.pixels))
	var owners []byte
	for i, pixel := range p.pixels {
		codes[i] = byte(pixel) & 0xf0
		switch owner := pixel >> 8; {
		case i > 0 && p.pixels[i-1]>>8 == owner:
			codes[i] |= asLeft
		case i >= p.Width && p.pixels[i-p.Width]>>8 == owner:
			codes[i] |= asAbove
		case i >= p.Width && p.Width > 1 && p.pixels[i-p.Width+1]>>8 == owner:
			codes[i] |= asAboveRight
		default:
			codes[i] |= listed
			owners = append(owners, byte(owner), byte(owner>>8), byte(owner>>16))
		}
	}
	return append(codes, owners...)
}
