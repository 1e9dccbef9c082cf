package frame

import (
	"iter"
	"math"
	"math/bits"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/scenebatch/scenebatch/aabb"
)

// lanes is how many views are tested at once.
const lanes = 8

// pack holds the six planes of eight views: x, y and z of the normal, then the offset.
type pack [6][4][lanes]float32

// volume is a box grown by a radius, as the kernel takes it.
type volume struct {
	centre, half [3]float32
	radius       float32
	sharpness    float32 // one over the distance across which a view's edge fades
}

// Frusta is a set of views, ready to cull against. It is safe for concurrent use.
type Frusta struct {
	packs []pack
	count int
	// Coordinates are relative to the views, so float32 serves anywhere and in any unit.
	centre mgl64.Vec3
	scale  float64

	choices choices
}

// NewFrusta prepares at least one view. The span is the size of the level that they look at.
func NewFrusta(views []View, span float64) *Frusta {
	const never = 1e30
	f := &Frusta{packs: make([]pack, (len(views)+lanes-1)/lanes), count: len(views), scale: 1 / span}
	for i := range views {
		f.centre = f.centre.Add(views[i].Position.Mul(1 / float64(len(views))))
		f.choices.rules = append(f.choices.rules, views[i].Rule())
	}
	for i := range len(f.packs) * lanes {
		planes := [6]plane{{offset: math.Inf(-1)}} // spare lanes see nothing
		if i < len(views) {
			planes = views[i].planes()
		}
		for k, p := range planes {
			offset := min(max((p.offset+p.normal.Dot(f.centre))*f.scale, -never), never)
			for c, value := range p.normal.Vec4(offset) {
				f.packs[i/lanes][k][c][i%lanes] = float32(value)
			}
		}
	}
	return f
}

// newMask returns a bit for each view.
func (f *Frusta) newMask() []byte { return make([]byte, len(f.packs)) }

// everyView sets the bit of each view.
func (f *Frusta) everyView(mask []byte) {
	for k := range mask {
		mask[k] = 0xff >> max(lanes*(k+1)-f.count, 0)
	}
}

// visible sets bit i%8 of mask[i/8] if view i would draw something with these bounds.
func (f *Frusta) visible(mask []byte, bounds *Bounds, culling Culling) {
	v := f.volume(bounds, culling)
	cull(mask[:len(f.packs)], f.packs, &v)
}

// Seeing yields the number of each view that would draw something with these bounds.
func (f *Frusta) Seeing(bounds *Bounds, culling Culling) iter.Seq[int] {
	return func(yield func(int) bool) {
		mask := f.newMask()
		f.visible(mask, bounds, culling)
		for k, rest := range mask {
			for ; rest != 0; rest &= rest - 1 {
				if !yield(k*lanes + bits.TrailingZeros8(rest)) {
					return
				}
			}
		}
	}
}

// VisibleProbability estimates the share of all views like these that would draw something
// with these bounds. A view that barely sees or misses it counts in part, which
// keeps a planner from fitting its boxes to the accidents of the sample.
func (f *Frusta) VisibleProbability(bounds *Bounds, culling Culling) float64 {
	v := f.volume(bounds, culling)
	return float64(cull(nil, f.packs, &v)) / float64(f.count)
}

// edge is the width, as a share of the level, across which [Frusta.VisibleProbability] fades a view out.
const edge = 0.05

func (f *Frusta) volume(bounds *Bounds, culling Culling) volume {
	v := volume{sharpness: 1 / edge}
	centre, size := bounds.Box.Centre(), bounds.Box.Size()
	if culling == CullSphere {
		size, v.radius = mgl64.Vec3{}, float32(bounds.Radius*f.scale)
	}
	for axis := range 3 {
		v.centre[axis] = float32((centre[axis] - f.centre[axis]) * f.scale)
		v.half[axis] = float32(size[axis] / 2 * f.scale)
	}
	return v
}

// Bounds is what an engine culls by, in world space: a box, or a sphere with the same centre.
type Bounds struct {
	Box    aabb.Box
	Radius float64
}

// BoundsOf returns the bounds of a box under a matrix, or as it is for nil.
func BoundsOf(box *aabb.Box, m *mgl64.Mat4) Bounds {
	if m == nil {
		return Bounds{*box, box.Diagonal() / 2}
	}
	longest := 0.0
	for column := 0; column < 12; column += 4 {
		longest = max(longest, m[column]*m[column]+m[column+1]*m[column+1]+m[column+2]*m[column+2])
	}
	return Bounds{box.Transformed(m), box.Diagonal() / 2 * math.Sqrt(longest)}
}

// cullPortable tests v against every view. It fills mask unless that is nil,
// and returns the number of views that see v, with those at the edge counted in part.
func cullPortable(mask []byte, packs []pack, v *volume) (seen float32) {
	abs := func(x float32) float32 { return math.Float32frombits(math.Float32bits(x) &^ (1 << 31)) }
	outside := -0.5/v.sharpness - v.radius
	for i := range packs {
		var seeing byte
		for lane := range lanes {
			depth := float32(math.MaxFloat32)
			for k := 0; k < len(packs[i]) && depth > outside; k++ {
				p := &packs[i][k]
				x, y, z := p[0][lane], p[1][lane], p[2][lane]
				depth = min(depth, p[3][lane]+x*v.centre[0]+y*v.centre[1]+z*v.centre[2]+
					abs(x)*v.half[0]+abs(y)*v.half[1]+abs(z)*v.half[2])
			}
			depth += v.radius
			if depth >= 0 {
				seeing |= 1 << lane
			}
			seen += min(max(depth*v.sharpness+0.5, 0), 1)
		}
		if mask != nil {
			mask[i] = seeing
		}
	}
	return seen
}
