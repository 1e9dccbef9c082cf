package visdiff

import "github.com/scenebatch/scenebatch/internal/raster"

// aspect is the way in which a pixel differs.
type aspect uint8

const (
	same aspect = iota
	shape
	gap
	baseColor
	metal
	roughness
	occlusion
	lighting
	emission
	normal
	aspects
	excused = aspects // the source's surfaces fight for depth there, so that any of them is right
)

func (a aspect) String() string {
	return [...]string{
		"nothing", "shape", "depth gap", "colour", "metal", "roughness", "occlusion", "lighting", "emission", "normal",
	}[a]
}

// channelLimit says how far a channel may stray, in 255ths.
type channelLimit struct {
	aspect
	pixel int     // at one pixel; twice this is a gross difference
	mean  float64 // over all of a material
}

// The limits lie between what good lossy textures change and what people notice. A normal's 16 is 7 degrees.
var limits = func() (all [raster.ChannelCount]channelLimit) {
	for k := range 3 {
		all[raster.Red+k] = channelLimit{baseColor, 12, 6}
		all[raster.Emission+k] = channelLimit{emission, 12, 6}
		all[raster.Normal+k] = channelLimit{normal, 16, 12}
		all[raster.Bump+k] = channelLimit{normal, 255, 2.5}
	}
	all[raster.Coverage] = channelLimit{shape, 20, 12}
	all[raster.Metal] = channelLimit{metal, 20, 12}
	all[raster.Roughness] = channelLimit{roughness, 20, 12}
	all[raster.Occlusion] = channelLimit{occlusion, 20, 12}
	all[raster.Unlit] = channelLimit{lighting, 20, 12}
	return all
}()

const (
	depthLimit = 0.02 // of the depth
	// closedGap is the clearance below which the output's surfaces fight. It is far from the 1 that excuses
	// the source's, so that rounding does not carry a gap from one to the other.
	closedGap = 0.25
)

// pair is one view of the source and the output.
type pair struct {
	of       [2]raster.Picture
	slack    float32 // the change of depth that never counts, however near a surface is
	drift    float32 // by how many pixels rounding may have moved a surface at a depth of 1
	noImages bool    // see [raster.Camera]
}

func abs[T int | float32](x T) T { return max(x, -x) }

func (pictures *pair) sameDepth(a, b *raster.Pixel) bool {
	return abs(a.Depth-b.Depth) <= depthLimit*abs(a.Depth)+pictures.slack || a.Blended || b.Blended
}

// comparePixel says how the pictures differ at a pixel that is not on their border. A value counts as the same
// if it lies within those that the other picture has around the pixel, since an edge may move by one.
func (pictures *pair) comparePixel(at int) (found aspect, gross bool) {
	a, b := &pictures.of[source].Pixels[at], &pictures.of[output].Pixels[at]
	if a.Clearance < 1 {
		return excused, false
	}
	if a.Channels == b.Channels && pictures.sameDepth(a, b) && b.Clearance >= closedGap {
		return same, false
	}
	found, gross = pictures.difference(at, 1)
	if found == same {
		return same, false
	}
	if reach := pictures.driftAt(a, b); reach > 1 {
		found, gross = pictures.difference(at, reach)
	}
	for _, p := range around(&pictures.of[source], at, 1) {
		if p.Clearance < 1 {
			return excused, false
		}
	}
	return found, gross
}

// driftAt returns by how many pixels rounding may have moved what two pixels show. That is more than one only
// right in front of the camera.
func (pictures *pair) driftAt(a, b *raster.Pixel) int {
	most, pixels := float32(pictures.of[source].Height/16), float32(0)
	for _, p := range [...]*raster.Pixel{a, b} {
		if p.Object != raster.NoObject && pictures.drift > 0 {
			pixels = max(pixels, pictures.drift/p.Depth)
		}
	}
	return int(min(pixels, most))
}

// difference compares a pixel of each picture with those of the other at some reach around it.
func (pictures *pair) difference(at, reach int) (found aspect, gross bool) {
	was, is := &pictures.of[source], &pictures.of[output]
	a, b := &was.Pixels[at], &is.Pixels[at]
	if b.Clearance < closedGap {
		return gap, true
	}
	if !pictures.sameDepth(a, b) {
		if pictures.depthStrays(a, around(is, at, reach)) || pictures.depthStrays(b, around(was, at, reach)) {
			return shape, true
		}
	}
	for c := range raster.Bump {
		limit := &limits[c]
		if abs(int(a.Channels[c])-int(b.Channels[c])) <= limit.pixel {
			continue
		}
		distance := max(stray(a, around(is, at, reach), c), stray(b, around(was, at, reach), c))
		if distance > 2*limit.pixel {
			return limit.aspect, true
		}
		if distance > limit.pixel && found == same {
			found = limit.aspect
		}
	}
	return found, false
}

// neighbourhood is a pixel and eight around it.
type neighbourhood [9]*raster.Pixel

// around takes them from some pixels away, or from the picture's border.
func around(picture *raster.Picture, at, reach int) neighbourhood {
	x, y := at%picture.Width, at/picture.Width
	left, right := max(x-reach, 0), min(x+reach, picture.Width-1)
	row := func(y int) []raster.Pixel { return picture.Pixels[y*picture.Width:] }
	above, p, below := row(max(y-reach, 0)), row(y), row(min(y+reach, picture.Height-1))
	return neighbourhood{
		&above[left], &above[x], &above[right], &p[left], &p[x], &p[right], &below[left], &below[x], &below[right],
	}
}

// stray returns how far a pixel's channel lies outside the range of some others'.
func stray(p *raster.Pixel, others neighbourhood, channel int) int {
	low, high := 255, 0
	for _, other := range others {
		low = min(low, int(other.Channels[channel]))
		high = max(high, int(other.Channels[channel]))
	}
	return max(low-int(p.Channels[channel]), int(p.Channels[channel])-high)
}

func (pictures *pair) depthStrays(p *raster.Pixel, others neighbourhood) bool {
	var nearer, farther bool
	for _, other := range others {
		switch isEmpty := other.Object == raster.NoObject; {
		case pictures.sameDepth(p, other):
			return false
		case isEmpty || p.Object != raster.NoObject && other.Depth > p.Depth:
			farther = true
		default:
			nearer = true
		}
	}
	return !nearer || !farther
}
