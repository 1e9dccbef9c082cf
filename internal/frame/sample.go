package frame

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/scenebatch/scenebatch/aabb"
)

// DefaultViews is how many views are sampled unless the user says.
const DefaultViews = 512

// Sampling says how views are placed. Its zero value is the default.
type Sampling struct {
	Count int
	Seed  uint64
	FOV   float64
	Far   float64 // 0 mixes long and short sight lines
}

// Extent is the lie of a level, as far as its objects' boxes tell.
// Nothing in it depends on the unit of length or on which axis is up.
type Extent struct {
	Bounds     aabb.Box   // of the objects' centres
	ObjectSize float64    // the median diagonal
	Upness     mgl64.Vec3 // for each axis, the odds that it is the vertical

	places []mgl64.Vec3
}

// NewExtent looks at the boxes of n objects. In a large level it needs only some of them.
func NewExtent(n int, box func(i int) *aabb.Box) *Extent {
	const enough = 4096
	s := &Extent{Bounds: aabb.Empty()}
	var sizes []float64
	random := rand.New(rand.NewPCG(0, 0))
	for i := range n {
		b := box(i)
		if b.IsEmpty() {
			continue
		}
		s.Bounds.AddPoint(b.Centre())
		if n <= enough || random.IntN(n) < enough {
			s.places, sizes = append(s.places, b.Centre()), append(sizes, b.Diagonal())
		}
	}
	if len(sizes) == 0 {
		s.Bounds, s.places, sizes = aabb.Box{}, []mgl64.Vec3{{}}, []float64{0}
	}
	slices.Sort(sizes)
	s.ObjectSize = sizes[len(sizes)/2]
	s.Upness = upness(s.places, s.ObjectSize)
	return s
}

// upness goes by spread: levels are wider than they are tall. Where two axes
// are about as narrow, as along a corridor or up a tower, they share the odds.
func upness(places []mgl64.Vec3, objectSize float64) mgl64.Vec3 {
	var mean, spread, odds mgl64.Vec3
	for _, p := range places {
		mean = mean.Add(p.Mul(1 / float64(len(places))))
	}
	for axis := range spread {
		for _, p := range places {
			spread[axis] += math.Abs(p[axis]-mean[axis]) / float64(len(places))
		}
		spread[axis] += objectSize/8 + math.SmallestNonzeroFloat64
	}
	for axis := range odds {
		odds[axis] = math.Pow(slices.Min(spread[:])/spread[axis], 3)
	}
	return odds.Mul(1 / (odds[0] + odds[1] + odds[2]))
}

// Up returns the axis that is most likely the vertical; between equals, glTF's Y.
func (s *Extent) Up() int {
	return slices.MaxFunc([]int{1, 2, 0}, func(a, b int) int { return cmp.Compare(s.Upness[a], s.Upness[b]) })
}

// Span returns how far apart objects lie, or how large they are if that is more. It is never 0.
func (s *Extent) Span() float64 { return cmp.Or(max(s.Bounds.Diagonal(), s.ObjectSize), 1) }

// Views returns what players might see: they stand where the objects are, and
// look any way, roughly level. Half see across the whole level, and half only
// part of the way, as fog, walls and far planes have it.
func (s *Extent) Views(sampling Sampling) []View {
	const maxPitch = 20 * math.Pi / 180
	random := rand.New(rand.NewPCG(sampling.Seed, 1))
	// Steps by irrational numbers cover every combination more evenly than chance would.
	steps := [...]float64{math.Phi, math.Sqrt2, math.SqrtE, math.SqrtPi}
	var at [len(steps)]float64
	for k := range at {
		at[k] = random.Float64()
	}
	views, start := make([]View, cmp.Or(sampling.Count, DefaultViews)), random.Float64()
	for i := range views {
		for k := range at {
			_, at[k] = math.Modf(at[k] + steps[k])
		}
		up := 0
		for odds := s.Upness[0]; up < 2 && at[3] >= odds; odds += s.Upness[up] {
			up++
		}
		yaw, pitch := 2*math.Pi*at[0], maxPitch*(2*at[1]-1)
		view := View{FOV: cmp.Or(sampling.FOV, DefaultFOV), Aspect: DefaultAspect, Near: s.Span() * 1e-4, Far: sampling.Far}
		view.Up[up] = 1
		view.Forward[up], view.Forward[(up+1)%3], view.Forward[(up+2)%3] = math.Sin(pitch), math.Cos(pitch)*math.Cos(yaw), math.Cos(pitch)*math.Sin(yaw)
		view.Position = s.places[int((float64(i)+start)/float64(len(views))*float64(len(s.places)))%len(s.places)]
		for axis := range view.Position {
			view.Position[axis] += (random.Float64() - 0.5) * s.ObjectSize
		}
		if sampling.Far == 0 && at[2] < 0.5 {
			view.Far = s.Span() * (0.1 + 0.7*at[2])
		}
		views[i] = view
	}
	return views
}
