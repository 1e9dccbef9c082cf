package frame

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/scenebatch/scenebatch/aabb"
)

// Sampling says how views are placed. Its zero value is the default.
type Sampling struct {
	Count int
	Seed  uint64
	Far   float64 // 0 mixes long and short sight lines

	FOV, Aspect float64 // of the lens that an orbit fits a model into
}

const defaultViews = 512

// Extent is the size and orientation of a level, as far as its objects tell.
// Only Orbit depends on the unit of length and on which axis is up.
type Extent struct {
	Bounds     aabb.Box // of the objects' centres
	ObjectSize float64  // the median diagonal
	// These two are found by [Survey].
	Strays []int // the objects that were ignored for lying far from all others
	Orbit  bool  // views look from outside, as there is no inside to stand in

	whole         aabb.Box     // around the objects
	upProbability mgl64.Vec3   // for each axis, that it is the vertical
	centres       []mgl64.Vec3 // of a sample of the objects, or points on their surfaces
}

// NewExtent looks at the boxes of n objects. In a large level it needs only some of them.
func NewExtent(n int, box func(i int) *aabb.Box) *Extent {
	const enough = 4096
	e := &Extent{Bounds: aabb.Empty()}
	var sizes []float64
	random := rand.New(rand.NewPCG(0, 0))
	for i := range n {
		b := box(i)
		if b.IsEmpty() {
			continue
		}
		e.Bounds.AddPoint(b.Centre())
		if n <= enough || random.IntN(n) < enough {
			e.centres = append(e.centres, b.Centre())
			sizes = append(sizes, b.Diagonal())
		}
	}
	if len(sizes) == 0 {
		e.Bounds, e.centres, sizes = aabb.Box{}, []mgl64.Vec3{{}}, []float64{0}
	}
	slices.Sort(sizes)
	e.ObjectSize = sizes[len(sizes)/2]
	e.upProbability = upProbability(e.centres, e.ObjectSize)
	return e
}

// upProbability goes by spread: levels are wider than they are tall. Where two axes
// are about as narrow, as along a corridor or up a tower, both are likely.
func upProbability(centres []mgl64.Vec3, objectSize float64) mgl64.Vec3 {
	var mean, spread, weight mgl64.Vec3
	for _, p := range centres {
		mean = mean.Add(p.Mul(1 / float64(len(centres))))
	}
	for axis := range spread {
		for _, p := range centres {
			spread[axis] += math.Abs(p[axis]-mean[axis]) / float64(len(centres))
		}
		spread[axis] += objectSize/8 + math.SmallestNonzeroFloat64
	}
	for axis := range weight {
		weight[axis] = math.Pow(slices.Min(spread[:])/spread[axis], 3)
	}
	return weight.Mul(1 / (weight[0] + weight[1] + weight[2]))
}

// Up returns the axis that is most likely the vertical; between equals, glTF's Y.
func (e *Extent) Up() int {
	return slices.MaxFunc([]int{1, 2, 0}, func(a, b int) int {
		return cmp.Compare(e.upProbability[a], e.upProbability[b])
	})
}

// Span returns how far apart objects lie, or how large they are if that is more. It is never 0.
func (e *Extent) Span() float64 { return cmp.Or(max(e.Bounds.Diagonal(), e.ObjectSize), 1) }

// Views returns what players might see: they stand where the objects are, and
// look any way, roughly level. Half see across the whole level, and half only
// part of the way, as fog, walls and far planes have it.
func (e *Extent) Views(sampling Sampling) []View {
	if e.Orbit {
		return e.orbitViews(sampling)
	}
	const maxPitch = 20 * math.Pi / 180
	random := rand.New(rand.NewPCG(sampling.Seed, 1))
	// Steps by irrational numbers cover every combination more evenly than chance would.
	steps := [...]float64{math.Phi, math.Sqrt2, math.SqrtE, math.SqrtPi}
	var at [len(steps)]float64
	for k := range at {
		at[k] = random.Float64()
	}
	views, start := make([]View, cmp.Or(sampling.Count, defaultViews)), random.Float64()
	for i := range views {
		for k := range at {
			_, at[k] = math.Modf(at[k] + steps[k])
		}
		up := 0
		for weight := e.upProbability[0]; up < 2 && at[3] >= weight; weight += e.upProbability[up] {
			up++
		}
		yaw, pitch := 2*math.Pi*at[0], maxPitch*(2*at[1]-1)
		view := View{FOV: DefaultFOV, Aspect: DefaultAspect, Near: e.Span() * 1e-4, Far: sampling.Far}
		view.Up[up] = 1
		view.Forward[up] = math.Sin(pitch)
		view.Forward[(up+1)%3] = math.Cos(pitch) * math.Cos(yaw)
		view.Forward[(up+2)%3] = math.Cos(pitch) * math.Sin(yaw)
		share := (float64(i) + start) / float64(len(views))
		view.Position = e.centres[int(share*float64(len(e.centres)))%len(e.centres)]
		for axis := range view.Position {
			view.Position[axis] += (random.Float64() - 0.5) * e.ObjectSize
		}
		if sampling.Far == 0 && at[2] < 0.5 {
			view.Far = e.Span() * (0.1 + 0.7*at[2])
		}
		views[i] = view
	}
	return views
}
