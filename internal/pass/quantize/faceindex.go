package quantize

import (
	"math"
	"math/bits"

	"github.com/scenebatch/scenebatch/internal/vec"
)

// faceIndex finds the faces near a point that are about parallel to a plane.
// It is a hashed stack of grids, each with cells four times as wide as the
// last. A face lies in the first whose cells are as wide as it is.
type faceIndex struct {
	faces  []face
	reach  float64 // how far from a face a point may be
	levels uint32  // a bit for each grid that holds a face

	starts  []int32 // of each bucket's entries
	entries []entry
	buckets []int32 // of each entry, until they are sorted
}

// entry is a face in one cell. Its low bits are the face's number. Above them are the distances of the face's
// box from the six sides of the cell, each with a spare bit, so that one subtraction rejects most faces.
type entry uint64

const (
	faceBits    = 22
	subcellBits = 6 // of a distance
	laneBits    = subcellBits + 1
	lastSubcell = 1<<subcellBits - 1
	// spareBits has the top bit of each lane.
	spareBits entry = (1<<(6*laneBits) - 1) / (1<<laneBits - 1) << subcellBits << faceBits
)

// lanes packs the distances along one axis of a range of subcells from the sides of a cell.
func lanes(axis int, from, to, cell int64) entry {
	first := cell << subcellBits
	return entry(max(from-first, 0)|max(first+lastSubcell-to, 0)<<laneBits) << (faceBits + 2*laneBits*axis)
}

const (
	tiltSteps = 13.3  // in each component of a normal; no common direction lies on a border
	tiltSlack = 0.003 // by which those of parallel faces may differ
	// maxBucket keeps a pile of faces, such as a fan of slivers, from taking quadratic time.
	maxBucket = 512
)

func newFaceIndex(count int, reach float64) *faceIndex {
	return &faceIndex{
		faces: make([]face, 0, count), reach: reach, starts: make([]int32, 2<<bits.Len(uint(count))+1),
		entries: make([]entry, 0, 3*count), buckets: make([]int32, 0, 3*count),
	}
}

// add finds the plane of a face, and enters it under each cell and tilt that it may be looked up by.
func (x *faceIndex) add(f face) {
	t := f.inWorld()
	f.normal = vec.Unit(t.Normal())
	f.offset = f.normal.Dot(t.A)
	if f.normal == (vec.F64{}) {
		return
	}
	x.faces = append(x.faces, f)
	low, high := t.Bounds(x.reach)
	size := high.Sub(low)
	level := powerOfTwo(max(size.X, size.Y, size.Z, x.reach)/x.reach)/2 + 1
	x0, y0, z0 := x.fix(low).subcell(level)
	x1, y1, z1 := x.fix(high).subcell(level)
	if level >= 32 || uint64((x1-x0)|(y1-y0)|(z1-z0)) >= 2<<subcellBits {
		return // it overflows the grids
	}
	x.levels |= 1 << level
	least, most := tilt(f.normal, -tiltSlack), tilt(f.normal, tiltSlack)
	for i := x0 >> subcellBits; i <= x1>>subcellBits; i++ {
		for j := y0 >> subcellBits; j <= y1>>subcellBits; j++ {
			for k := z0 >> subcellBits; k <= z1>>subcellBits; k++ {
				e := entry(len(x.faces)-1) | lanes(0, x0, x1, i) | lanes(1, y0, y1, j) | lanes(2, z0, z1, k)
				for u := least[0]; u <= most[0]; u++ {
					for v := least[1]; v <= most[1]; v++ {
						x.entries = append(x.entries, e)
						x.buckets = append(x.buckets, x.bucket(level, i, j, k, u, v))
					}
				}
			}
		}
	}
}

// sort orders the entries by bucket, once all faces have been added.
func (x *faceIndex) sort() {
	for _, bucket := range x.buckets {
		x.starts[bucket]++
	}
	for i := 1; i < len(x.starts); i++ {
		x.starts[i] += x.starts[i-1]
	}
	sorted := make([]entry, len(x.entries))
	for i, bucket := range x.buckets {
		x.starts[bucket]--
		sorted[x.starts[bucket]] = x.entries[i]
	}
	x.entries, x.buckets = sorted, nil
}

// near visits faces whose planes are within reach of a point, but no closer than least. Among them
// are all that lie over or under it and have about a normal, or its opposite.
func (x *faceIndex) near(point, normal vec.F64, least float64, visit func(f *face, height float64)) {
	at, tilted := x.fix(point), tilt(normal, 0)
	for levels := x.levels; levels != 0; levels &= levels - 1 {
		level := bits.TrailingZeros32(levels)
		px, py, pz := at.subcell(level)
		i, j, k := px>>subcellBits, py>>subcellBits, pz>>subcellBits
		probe := spareBits | lanes(0, px, px, i) | lanes(1, py, py, j) | lanes(2, pz, pz, k) | (1<<faceBits - 1)
		bucket := x.bucket(level, i, j, k, tilted[0], tilted[1])
		entries := x.entries[x.starts[bucket]:x.starts[bucket+1]]
		for _, e := range entries[:min(len(entries), maxBucket)] {
			if (probe-e)&spareBits != spareBits {
				continue
			}
			f := &x.faces[e&(1<<faceBits-1)]
			height := f.normal.Dot(point) - f.offset
			if distance := math.Abs(height); distance < x.reach && distance >= least {
				visit(f, height)
			}
		}
	}
}

// fixed is a position in cells of the finest grid, with some bits of fraction.
type fixed struct{ x, y, z int64 }

const fractionBits = 24

func (x *faceIndex) fix(p vec.F64) fixed {
	p = p.Scale(1 << fractionBits / x.reach)
	return fixed{int64(p.X), int64(p.Y), int64(p.Z)}
}

func (p fixed) subcell(level int) (i, j, k int64) {
	// This keeps the borders off the planes through the origin, where floors lie.
	const shift, spare = 381966 << fractionBits / 1_000_000, fractionBits - subcellBits
	by := 2 * level & 63
	return (p.x>>by + shift) >> spare, (p.y>>by + shift) >> spare, (p.z>>by + shift) >> spare
}

// tilt classes a normal alike with its opposite.
func tilt(normal vec.F64, slack float64) [2]int64 {
	return [2]int64{int64((math.Abs(normal.X) + slack) * tiltSteps), int64((math.Abs(normal.Y) + slack) * tiltSteps)}
}

func (x *faceIndex) bucket(level int, i, j, k, u, v int64) int32 {
	hash := mix(mix(mix(uint64(int64(level)<<16|u<<8|v), i), j), k)
	return int32(hash>>32) & int32(len(x.starts)-2)
}

// mix adds a number to a hash, whose high bits are the best.
func mix(hash uint64, number int64) uint64 {
	return (bits.RotateLeft64(hash, 40) + uint64(number)) * 0x9e3779b97f4a7c15
}
