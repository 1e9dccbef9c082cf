package frame

import (
	"cmp"
	"math"
	"math/rand/v2"

	"github.com/go-gl/mathgl/mgl64"
)

// orbitViews returns what a model viewer shows: all of the model, from every side and mostly from above.
func (e *Extent) orbitViews(sampling Sampling) []View {
	const lowest, highest = -0.25, 0.9 // sines of the elevation
	random := rand.New(rand.NewPCG(sampling.Seed, 1))
	fov, aspect := cmp.Or(sampling.FOV, DefaultFOV), cmp.Or(sampling.Aspect, DefaultAspect)
	slope := math.Tan(mgl64.DegToRad(fov)/2) * min(aspect, 1)
	fitting := cmp.Or(e.whole.Diagonal(), 1) / 2 / math.Sin(math.Atan(slope))
	views, yaw := make([]View, cmp.Or(sampling.Count, defaultViews)), 2*math.Pi*random.Float64()
	for i := range views {
		yaw += 2 * math.Pi / math.Phi
		height := lowest + (highest-lowest)*(float64(i)+0.5)/float64(len(views))
		across := math.Sqrt(1 - height*height)
		outward := mgl64.Vec3{across * math.Cos(yaw), height, across * math.Sin(yaw)}
		views[i] = View{
			Position: e.whole.Centre().Add(outward.Mul(fitting * (1.2 + random.Float64()))),
			Forward:  outward.Mul(-1), Up: mgl64.Vec3{0, 1, 0},
			FOV: fov, Aspect: aspect, Near: fitting * 1e-3, Far: sampling.Far,
		}
	}
	return views
}
