package frame

import (
	"math/bits"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/scenebatch/scenebatch/aabb"
)

// VisibilityGradient returns for each axis how fast a step along it takes an
// object of a level into or out of views. Where views are level, a step upwards
// does so least. The rates times the level's span are between 0 and 1.
func (f *Frusta) VisibilityGradient(level *Extent) (rates mgl64.Vec3) {
	const enough, steps = 256, 64
	here, there := f.newMask(), f.newMask()
	half := mgl64.Vec3{1, 1, 1}.Mul(level.ObjectSize / 4)
	rates = mgl64.Vec3{1, 1, 1} // no sample proves that an axis never matters
	for i := 0; i < len(level.centres); i += len(level.centres)/enough + 1 {
		box := aabb.Box{Min: level.centres[i].Sub(half), Max: level.centres[i].Add(half)}
		f.visible(here, &Bounds{Box: box}, CullBox)
		for axis := range rates {
			var step mgl64.Vec3
			step[axis] = level.Span() / steps
			f.visible(there, &Bounds{Box: aabb.Box{Min: box.Min.Add(step), Max: box.Max.Add(step)}}, CullBox)
			for k := range here {
				rates[axis] += float64(bits.OnesCount8(here[k] ^ there[k]))
			}
		}
	}
	return rates.Mul(1 / (rates.Len() * level.Span()))
}

// SeenWithPrevious returns for each of a row of boxes how many views see both it and the one before.
func (f *Frusta) SeenWithPrevious(row []Bounds) []int {
	counts := make([]int, len(row))
	mask, previous := f.newMask(), f.newMask()
	for i := range row {
		f.visible(mask, &row[i], CullBox)
		for k := range mask {
			counts[i] += bits.OnesCount8(mask[k] & previous[k])
		}
		mask, previous = previous, mask
	}
	return counts
}
