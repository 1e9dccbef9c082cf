package quantize

import (
	"math"
	"math/bits"
)

// faceIndex finds the faces near a point that are about parallel to a plane.
// It is a hashed stack of grids, each with cells four times as wide as the
// last. A face lies in the first whose cells are as wide as it is.
type faceIndex struct {
	faces  []face
	planes []plane // of the faces, packed for the test that most of them fail
	reach  float64 // how far from a face a point may be
	levels uint32  // a bit for each grid that holds a face

	perCell [32]float64 // the inverse of each grid's width

	starts  []int32 // of each bucket's members
	members []int32
}

type plane struct {
	normal vec
	offset float64
}

const (
	tiltSteps = 13.3  // in each component of a normal; no common direction lies on a border
	tiltSlack = 0.003 // by which those of parallel faces may differ
	// maxBucket keeps a pile of faces, such as a fan of slivers, from taking quadratic time.
	maxBucket = 512
)

func newFaceIndex(faces []face, reach float64) *faceIndex {
	buckets := 2 << bits.Len(uint(len(faces)))
	x := &faceIndex{faces: faces, planes: make([]plane, len(faces)), reach: reach, starts: make([]int32, buckets+1)}
	for level := range x.perCell {
		x.perCell[level] = math.Ldexp(1/reach, -2*level)
	}
	type entry struct{ bucket, face int32 }
	entries := make([]entry, 0, 3*len(faces))
	for i := range faces {
		x.planes[i] = plane{faces[i].normal, faces[i].normal.dot(faces[i].corners[0])}
		x.cover(&faces[i], func(bucket int32) {
			entries = append(entries, entry{bucket, int32(i)})
			x.starts[bucket]++
		})
	}
	for i := 1; i < len(x.starts); i++ {
		x.starts[i] += x.starts[i-1]
	}
	x.members = make([]int32, len(entries))
	for _, e := range entries {
		x.starts[e.bucket]--
		x.members[x.starts[e.bucket]] = e.face
	}
	return x
}

// cover visits the bucket of each cell and tilt that f may be found under.
func (x *faceIndex) cover(f *face, visit func(bucket int32)) {
	a, b, c := f.corners[0], f.corners[1], f.corners[2]
	margin := vec{x.reach, x.reach, x.reach}
	low := vec{min(a.x, b.x, c.x), min(a.y, b.y, c.y), min(a.z, b.z, c.z)}.sub(margin)
	high := vec{max(a.x, b.x, c.x), max(a.y, b.y, c.y), max(a.z, b.z, c.z)}.add(margin)
	level := powerOfTwo(max(high.x-low.x, high.y-low.y, high.z-low.z, x.reach)/x.reach)/2 + 1
	if level >= len(x.perCell) {
		return
	}
	x.levels |= 1 << level
	from, to := x.cell(low, level), x.cell(high, level)
	least, most := tilt(f.normal, -tiltSlack), tilt(f.normal, tiltSlack)
	for i := range min(to[0]-from[0], 1) + 1 {
		for j := range min(to[1]-from[1], 1) + 1 {
			for k := range min(to[2]-from[2], 1) + 1 {
				for u := least[0]; u <= most[0]; u++ {
					for v := least[1]; v <= most[1]; v++ {
						visit(x.bucket(level, [3]int64{from[0] + i, from[1] + j, from[2] + k}, [2]int64{u, v}))
					}
				}
			}
		}
	}
}

// near visits faces whose planes are within reach of a point, but no closer than least. Among them
// are all that lie over or under it and have about a normal, or its opposite.
func (x *faceIndex) near(point, normal vec, least float64, visit func(f *face, height float64)) {
	tilted := tilt(normal, 0)
	for levels := x.levels; levels != 0; levels &= levels - 1 {
		level := bits.TrailingZeros32(levels)
		bucket := x.bucket(level, x.cell(point, level), tilted)
		members := x.members[x.starts[bucket]:x.starts[bucket+1]]
		for _, i := range members[:min(len(members), maxBucket)] {
			height := x.planes[i].normal.dot(point) - x.planes[i].offset
			if distance := math.Abs(height); distance < x.reach && distance >= least {
				visit(&x.faces[i], height)
			}
		}
	}
}

func (x *faceIndex) cell(p vec, level int) [3]int64 {
	const shift = 0.381966 // keeps the borders off the planes through the origin, where floors lie
	p = p.times(x.perCell[level])
	return [3]int64{int64(math.Floor(p.x + shift)), int64(math.Floor(p.y + shift)), int64(math.Floor(p.z + shift))}
}

// tilt classes a normal alike with its opposite.
func tilt(normal vec, slack float64) [2]int64 {
	return [2]int64{int64((math.Abs(normal.x) + slack) * tiltSteps), int64((math.Abs(normal.y) + slack) * tiltSteps)}
}

func (x *faceIndex) bucket(level int, cell [3]int64, tilt [2]int64) int32 {
	hash := mix(mix(mix(uint64(int64(level)<<16|tilt[0]<<8|tilt[1]), cell[0]), cell[1]), cell[2])
	return int32(hash>>32) & int32(len(x.starts)-2)
}

// mix adds a number to a hash, whose high bits are the best.
func mix(hash uint64, number int64) uint64 {
	return (bits.RotateLeft64(hash, 40) + uint64(number)) * 0x9e3779b97f4a7c15
}
