// Package topdown draws geometry as seen from straight above, and records
// which draw owns each pixel. The picture does not depend on the order of drawing.
package topdown

import (
	"math"
	"slices"
	"sync/atomic"
)

// Point is a place in pixels: X to the right, Y down the picture, and Z up from it.
type Point struct{ X, Y, Z float32 }

// MaxOwner is the highest owner that a pixel can hold.
const MaxOwner = 1<<24 - 1

// Picture is safe for concurrent drawing.
type Picture struct {
	width, height int
	// Each cell is 1 bit for opaque, 31 of altitude, 24 of owner and 8 of light. The greatest value wins.
	cells []atomic.Uint64
}

const opaque = 1 << 63

// New returns an empty picture.
func New(width, height int) *Picture {
	return &Picture{width, height, make([]atomic.Uint64, width*height)}
}

// Surface says whose triangles are drawn, and how.
type Surface struct {
	Owner       uint32 // from 1 to MaxOwner
	Mirrored    bool   // the triangles wind the other way
	Transparent bool   // it shows only where nothing opaque does, as ceilings and other back faces do
}

// Draw draws a list of points, lines or triangles, which have 1, 2 or 3 corners.
func (p *Picture) Draw(surface Surface, points []Point, indices []uint32, corners int) {
	for ; len(indices) >= corners; indices = indices[corners:] {
		if corners == 3 {
			p.triangle(surface, points[indices[0]], points[indices[1]], points[indices[2]])
		} else {
			p.line(surface, points[indices[0]], points[indices[corners-1]])
		}
	}
}

// line draws squares of two pixels from a to b, which still show when the picture is shrunk.
func (p *Picture) line(surface Surface, a, b Point) {
	value, length := uint64(surface.Owner)<<8|uint64(light(0, 0)), distance(a, b)
	if !surface.Transparent {
		value |= opaque
	}
	if !(length < math.MaxFloat32) {
		return
	}
	steps := int(min(length, float32(4*(p.width+p.height)))) + 1
	for step := range steps + 1 {
		t := float32(step) / float32(steps)
		x, y, z := a.X+t*(b.X-a.X), a.Y+t*(b.Y-a.Y), a.Z+t*(b.Z-a.Z)
		left, right := centresWithin(x-1, x+1, p.width)
		for row, bottom := centresWithin(y-1, y+1, p.height); row < bottom; row++ {
			for column := left; column < right; column++ {
				atomicMax(&p.cells[row*p.width+column], value|packAltitude(z))
			}
		}
	}
}

func distance(a, b Point) float32 { return max(a.X-b.X, b.X-a.X, a.Y-b.Y, b.Y-a.Y) }

// wall draws an upright triangle, which covers no pixel, by its longer edges.
func (p *Picture) wall(surface Surface, a, b, c Point) {
	const shortest = 8
	for _, edge := range [...][2]Point{{a, b}, {b, c}, {c, a}} {
		if distance(edge[0], edge[1]) > shortest {
			p.line(surface, edge[0], edge[1])
		}
	}
}

func (p *Picture) triangle(surface Surface, a, b, c Point) {
	const upright = 1e-4 // the square of the slope's inverse
	ab, ac := Point{b.X - a.X, b.Y - a.Y, b.Z - a.Z}, Point{c.X - a.X, c.Y - a.Y, c.Z - a.Z}
	area, riseX, riseY := ab.X*ac.Y-ab.Y*ac.X, ab.Z*ac.Y-ab.Y*ac.Z, ab.X*ac.Z-ab.Z*ac.X
	if area*area <= upright*(riseX*riseX+riseY*riseY) {
		p.wall(surface, a, b, c)
		return
	}
	top, bottom := centresWithin(min(a.Y, b.Y, c.Y), max(a.Y, b.Y, c.Y), p.height)
	if top >= bottom {
		return
	}
	slopeX, slopeY := riseX/area, riseY/area
	value := uint64(surface.Owner)<<8 | uint64(light(slopeX, slopeY))
	if facesUp := area < 0 != surface.Mirrored; facesUp && !surface.Transparent {
		value |= opaque
	}
	lowest, highest := min(a.Z, b.Z, c.Z), max(a.Z, b.Z, c.Z)
	for row := top; row < bottom; row++ {
		y := float32(row) + 0.5
		left, right := p.span(y, [...]Point{a, b, c, a})
		for column := left; column < right; column++ {
			z := a.Z + slopeX*(float32(column)+0.5-a.X) + slopeY*(y-a.Y)
			atomicMax(&p.cells[row*p.width+column], value|packAltitude(min(max(z, lowest), highest)))
		}
	}
}

// span returns the pixels of the row at y that lie within a closed outline.
func (p *Picture) span(y float32, outline [4]Point) (left, right int) {
	lo, hi := float32(math.MaxFloat32), float32(-math.MaxFloat32)
	for i := range 3 {
		from, to := outline[i], outline[i+1]
		if from.Y > to.Y {
			from, to = to, from // so that neighbours round a shared edge alike
		}
		if from.Y <= y && y < to.Y {
			x := from.X + (to.X-from.X)*(y-from.Y)/(to.Y-from.Y)
			lo, hi = min(lo, x), max(hi, x)
		}
	}
	return centresWithin(lo, hi, p.width)
}

// centresWithin returns the range of the first n pixels whose centres lie in [lo, hi).
func centresWithin(lo, hi float32, n int) (first, end int) {
	if !(lo < hi) {
		return 0, 0
	}
	pixel := func(at float32) int { return int(math.Ceil(float64(min(max(at-0.5, 0), float32(n))))) }
	return pixel(lo), pixel(hi)
}

func atomicMax(cell *atomic.Uint64, value uint64) {
	for old := cell.Load(); value > old && !cell.CompareAndSwap(old, value); {
		old = cell.Load()
	}
}

// light returns the diffuse lighting of a slope by a sun in the top left.
func light(slopeX, slopeY float32) uint8 {
	facing := (0.4*slopeX + 0.4*slopeY + 0.82) / float32(math.Sqrt(float64(1+slopeX*slopeX+slopeY*slopeY)))
	if !(facing > 0) {
		facing = 0
	}
	return uint8(105 + 150*min(facing, 1))
}

// packAltitude maps a float to bits that are in the same order.
func packAltitude(z float32) uint64 {
	bits := math.Float32bits(z)
	return uint64((bits^(uint32(int32(bits)>>31)|1<<31))>>1) << 32
}

func unpackAltitude(cell uint64) float32 {
	bits := uint32(cell>>32) << 1
	return math.Float32frombits(bits ^ (uint32(int32(^bits)>>31) | 1<<31))
}

// Pixels returns each pixel's owner times 256 plus its light, row by row. An empty pixel is 0.
// Shadows are cast, and what lies low is dimmed, so that a floor does not outshine what stands on it.
func (p *Picture) Pixels() []uint32 {
	const (
		fall          = 2.5 // of the sun's rays, from one pixel to the next along the diagonal
		floor, shadow = 0.36, 0.62
	)
	pixels := make([]uint32, len(p.cells))
	low, high := p.altitudeRange()
	rays := make([]float32, p.width+p.height) // for each diagonal, the altitude below which is shadow
	for i := range rays {
		rays[i] = -math.MaxFloat32
	}
	for row := range p.height {
		for column := range p.width {
			cell, ray := p.cells[row*p.width+column].Load(), &rays[column-row+p.height]
			*ray -= fall
			if cell == 0 {
				continue
			}
			z, brightness := unpackAltitude(cell), float32(1)
			if z < high {
				brightness = floor + (1-floor)*float32(math.Sqrt(float64(max(z-low, 0)/(high-low))))
			}
			if z < *ray {
				brightness *= shadow
			} else if cell&opaque != 0 {
				*ray = z
			}
			pixels[row*p.width+column] = uint32(cell)&^0xff | uint32(uint8(brightness*float32(uint8(cell))))
		}
	}
	return pixels
}

// altitudeRange returns the altitudes of the floor and of what stands high on it.
// In a flat picture both are below everything, so that nothing is dimmed.
func (p *Picture) altitudeRange() (low, high float32) {
	const stride = 101
	var altitudes []float32
	for i := 0; i < len(p.cells); i += stride {
		if cell := p.cells[i].Load(); cell != 0 {
			altitudes = append(altitudes, unpackAltitude(cell))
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
