package quantize

import (
	"math"
	"math/bits"

	"github.com/scenebatch/scenebatch/internal/parallel"
	"github.com/scenebatch/scenebatch/internal/vec"
)

// faceIndex finds the faces near a point that are about parallel to a plane.
// It is a hashed stack of grids, each with cells four times as wide as the
// last. A face lies in the first whose cells are as wide as it is.
type faceIndex struct {
	faces  []face
	reach  float64 // how far from a face a point may be
	levels tiltLevels

	starts  []int32 // of each bucket's entries
	entries []entry
}

// tiltLevels has for each tilt a bit for each grid that holds such a face. Large faces have few tilts.
type tiltLevels [256]uint32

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

// newFaceIndex finds the planes of the faces, and enters them.
func newFaceIndex(faces []face, reach float64) *faceIndex {
	const run = 2048
	x := &faceIndex{faces: faces, reach: reach, starts: make([]int32, 1<<bits.Len(uint(len(faces)/2))+1)}
	lists := make([]entryList, (len(faces)+run-1)/run)
	parallel.Ranges(len(lists), 1, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			first, end := i*run, min((i+1)*run, len(faces))
			list := entryList{entries: make([]entry, 0, 3*(end-first)), buckets: make([]int32, 0, 3*(end-first))}
			for number := first; number < end; number++ {
				x.enter(&list, number)
			}
			lists[i] = list
		}
	})
	x.sort(lists)
	return x
}

// entryList is the entries of some faces before they are sorted.
type entryList struct {
	entries []entry
	buckets []int32 // of each
	levels  tiltLevels
}

// enter finds the plane of a face, and lists it under each cell and tilt that it may be looked up by.
func (x *faceIndex) enter(list *entryList, number int) {
	f := &x.faces[number]
	t := f.inWorld()
	f.normal = vec.Unit(t.Normal())
	f.offset = f.normal.Dot(t.A)
	if f.normal == (vec.F64{}) {
		return
	}
	low, high := t.Bounds(x.reach)
	size := high.Sub(low)
	level := powerOfTwo(max(size.X, size.Y, size.Z, x.reach)/x.reach)/2 + 1
	x0, y0, z0 := x.fix(low).subcell(level)
	x1, y1, z1 := x.fix(high).subcell(level)
	if level >= 32 || uint64((x1-x0)|(y1-y0)|(z1-z0)) >= 2<<subcellBits {
		return // it overflows the grids
	}
	least, most := tilt(f.normal, -tiltSlack), tilt(f.normal, tiltSlack)
	for i := x0 >> subcellBits; i <= x1>>subcellBits; i++ {
		inSlice := entry(number) | lanes(0, x0, x1, i)
		for j := y0 >> subcellBits; j <= y1>>subcellBits; j++ {
			inRow := inSlice | lanes(1, y0, y1, j)
			for k := z0 >> subcellBits; k <= z1>>subcellBits; k++ {
				e, cell := inRow|lanes(2, z0, z1, k), cellHash(level, i, j, k)
				for u := least[0]; u <= most[0]; u++ {
					for v := least[1]; v <= most[1]; v++ {
						list.entries = append(list.entries, e)
						list.buckets = append(list.buckets, x.bucket(cell, u, v))
						list.levels[uint8(u<<4+v)] |= 1 << level
					}
				}
			}
		}
	}
}

// sort orders the entries by bucket.
func (x *faceIndex) sort(lists []entryList) {
	for i := range lists {
		list := &lists[i]
		for tilt, levels := range &list.levels {
			x.levels[tilt] |= levels
		}
		for _, bucket := range list.buckets {
			x.starts[bucket]++
		}
	}
	for i := 1; i < len(x.starts); i++ {
		x.starts[i] += x.starts[i-1]
	}
	x.entries = make([]entry, x.starts[len(x.starts)-1])
	for _, list := range lists {
		for i, bucket := range list.buckets {
			x.starts[bucket]--
			x.entries[x.starts[bucket]] = list.entries[i]
		}
	}
}

// near appends the numbers of some faces around a point. Among them are all that lie within reach over or under it,
// and have about a normal or its opposite.
func (x *faceIndex) near(numbers []int32, point, normal vec.F64) []int32 {
	at, tilted := x.fix(point), tilt(normal, 0)
	for levels := x.levels[uint8(tilted[0]<<4+tilted[1])]; levels != 0; levels &= levels - 1 {
		level := bits.TrailingZeros32(levels)
		px, py, pz := at.subcell(level)
		i, j, k := px>>subcellBits, py>>subcellBits, pz>>subcellBits
		bucket := x.bucket(cellHash(level, i, j, k), tilted[0], tilted[1])
		entries := x.entries[x.starts[bucket]:x.starts[bucket+1]]
		if len(entries) > 0 {
			probe := spareBits | lanes(0, px, px, i) | lanes(1, py, py, j) | lanes(2, pz, pz, k) | (1<<faceBits - 1)
			numbers = appendMatches(numbers, entries[:min(len(entries), maxBucket)], probe)
		}
	}
	return numbers
}

// appendMatches appends the faces whose boxes hold a probe.
func appendMatches(numbers []int32, entries []entry, probe entry) []int32 {
	for _, e := range entries {
		if (probe-e)&spareBits == spareBits {
			numbers = append(numbers, int32(e&(1<<faceBits-1)))
		}
	}
	return numbers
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

func cellHash(level int, i, j, k int64) int64 {
	return int64(mix(mix(mix(uint64(level), i), j), k) >> 32)
}

// bucket puts the tilts of a cell side by side, where successive faces find them in the cache.
func (x *faceIndex) bucket(cell, u, v int64) int32 {
	return int32(cell+u<<4+v) & int32(len(x.starts)-2)
}

// mix adds a number to a hash, whose high bits are the best.
func mix(hash uint64, number int64) uint64 {
	return (bits.RotateLeft64(hash, 40) + uint64(number)) * 0x9e3779b97f4a7c15
}
