package raster

import (
	"slices"
	"sync"

	"github.com/scenebatch/scenebatch/internal/vec"
)

// The places in [Channels]. Emission, Normal and Bump take three each.
const (
	Red = iota // the base colour, in sRGB
	Green
	Blue
	Coverage // below 255 where the background shows through
	Metal
	Roughness
	Occlusion // 0 where light is not held back
	Unlit
	Emission                    // e/(1+e) in sRGB, so that any strength fits
	Normal       = Emission + 3 // in world space, with 128 for 0
	Bump         = Normal + 3   // what the normal map added to Normal, likewise
	ChannelCount = Bump + 3
)

// Channels is what materials give at a pixel. Blended surfaces are mixed in by their opacity.
type Channels [ChannelCount]uint8

// NoObject is the object of a pixel that shows none.
const NoObject = -1

// Pixel is what is seen at one place in a picture.
type Pixel struct {
	Object   int32 // the foremost, or NoObject
	Triangle uint32
	Depth    float32 // of that triangle, along the camera's direction
	// Clearance is 1 unless a surface that looks different lies so close that the two fight for depth on a GPU.
	// It falls to 0 as they come to lie in one plane.
	Clearance float32
	Channels
	Blended bool // the object is seen through
}

// Picture is rows of pixels, the top one first.
type Picture struct {
	Width, Height int
	Pixels        []Pixel
	// Incomplete says that it needed more than [MaxTexels], and lacks some images.
	Incomplete bool
}

// surface is [Channels] in linear numbers.
type surface [ChannelCount]float32

func (s *surface) setVector(channel int, v vec.F64) {
	*(*[3]float32)(s[channel:]) = v.F32().Array()
}

func (s *surface) encode(to *Channels) {
	for c := Red; c <= Blue; c++ {
		to[c] = encodeSRGB(s[c])
	}
	for c := Coverage; c < Emission; c++ {
		to[c] = encodeUnorm(s[c])
	}
	for c := Emission; c < Normal; c++ {
		to[c] = 0
		if s[c] > 0 {
			to[c] = encodeSRGB(s[c] / (1 + s[c]))
		}
	}
	for c := Normal; c < ChannelCount; c++ {
		to[c] = encodeUnorm(s[c]*(127.0/255) + 128.0/255)
	}
}

// unclear is the [Pixel.Clearance] of surfaces that fight, where that may or may not show.
const unclear = 0.5

// leastClearance is 1 if it would hardly show which of two surfaces won a fight for depth, and 0 if it plainly would.
// Two that each resemble a third are at worst unclear, so it does not matter which of three is in front.
func (s *surface) leastClearance(other *surface) float32 {
	const slight = 8
	var a, b Channels
	s.encode(&a)
	other.encode(&b)
	var most uint8
	for c := range a {
		most = max(most, max(a[c], b[c])-min(a[c], b[c]))
	}
	switch {
	case most <= slight:
		return 1
	case most <= 2*slight:
		return unclear
	}
	return 0
}

var visibilities = sync.Pool{New: func() any { return new(visibility) }}

// Draw sets a picture, whose memory it reuses, to what a camera sees.
func (s *Scene) Draw(picture *Picture, camera Camera) {
	fillTables()
	v := visibilities.Get().(*visibility)
	v.find(s, camera)
	pixels := slices.Grow(picture.Pixels[:0], len(v.front))[:len(v.front)]
	*picture = Picture{Width: camera.Width, Height: camera.Height, Pixels: pixels}
	empty := Pixel{Object: NoObject, Clearance: 1}
	new(surface).encode(&empty.Channels)
	for y := range camera.Height {
		for x := range camera.Width {
			i := y*camera.Width + x
			pixels[i] = empty
			if v.front[i].nearness > 0 || v.blended.places[i] > 0 {
				v.resolve(&pixels[i], x, y)
			}
		}
	}
	picture.Incomplete = v.shader.texels > MaxTexels
	v.shader = shader{} // which would keep images alive
	visibilities.Put(v)
}

// resolve shades the fragments of a pixel.
func (v *visibility) resolve(p *Pixel, x, y int) {
	i := y*v.Width + x
	var seen surface
	foremost := v.front[i]
	if foremost.nearness > 0 {
		v.shader.shade(&seen, foremost, x, y)
	}
	for layer, behind := range v.behind.nearerThan(foremost.nearness*closeBehind, i) {
		clearance := v.shader.clearance(foremost, behind, x, y)
		if clearance >= p.Clearance {
			break
		}
		var rival surface
		v.shader.shade(&rival, behind, x, y)
		least := rival.leastClearance(&seen)
		if layer == maxLayers-1 { // more may lie in this plane than were kept
			least = min(least, unclear)
		}
		p.Clearance = min(p.Clearance, max(clearance, least))
	}
	if v.blended.places[i] > 0 {
		foremost = v.blend(p, &seen, x, y)
	}
	p.Object = foremost.object
	p.Triangle = foremost.triangle
	p.Depth = float32(v.depth(foremost.nearness))
	seen.encode(&p.Channels)
}

// blend lays a pixel's layers over what is seen behind them, and returns the foremost fragment.
func (v *visibility) blend(p *Pixel, seen *surface, x, y int) fragment {
	i := y*v.Width + x
	foremost, last := v.front[i], *seen
	for _, f := range slices.Backward(v.blended.nearerThan(foremost.nearness*closeBehind, i)) {
		var layer surface
		opacity := saturate(v.shader.shade(&layer, f, x, y))
		if foremost.nearness > 0 {
			clearance := v.shader.clearance(f, foremost, x, y)
			if clearance < p.Clearance {
				p.Clearance = min(p.Clearance, max(clearance, layer.leastClearance(&last)))
			}
		}
		if f.nearness < foremost.nearness {
			continue
		}
		for c := range seen {
			seen[c] += (layer[c] - seen[c]) * opacity
		}
		p.Blended = true
		foremost = f
		last = layer
	}
	return foremost
}
