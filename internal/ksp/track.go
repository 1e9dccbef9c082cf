package ksp

import (
	"cmp"
	"math"
	"slices"
	"sort"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/scenebatch/scenebatch/internal/codec/mu"
	"github.com/scenebatch/scenebatch/scene"
)

// spline is a curve of at least one key, in order of time.
type spline []mu.Key

func newSpline(keys []mu.Key) spline {
	slices.SortStableFunc(keys, func(a, b mu.Key) int { return cmp.Compare(a.Time, b.Time) })
	return keys
}

// steps reports whether the value jumps at key i, after resting since the one before.
func (s spline) steps(i int) bool {
	const infinite = 1e30
	out, in := s[i-1].OutSlope, s[i].InSlope
	return s[i-1].Time == s[i].Time || max(out, -out, in, -in) > infinite
}

// at returns the value and slope at a time, as it is reached or as it is left.
func (s spline) at(time float32, leaving bool) (value, slope float64) {
	i := sort.Search(len(s), func(i int) bool { return s[i].Time > time || s[i].Time == time && !leaving })
	if i == 0 || i == len(s) || s.steps(i) {
		return float64(s[max(i-1, 0)].Value), 0
	}
	from, to := s[i-1], s[i]
	span, rise := float64(to.Time)-float64(from.Time), float64(to.Value)-float64(from.Value)
	out, in := span*float64(from.OutSlope), span*float64(to.InSlope)
	square, cube := 3*rise-2*out-in, out+in-2*rise
	u := (float64(time) - float64(from.Time)) / span
	return float64(from.Value) + u*(out+u*(square+u*cube)), (out + u*(2*square+3*u*cube)) / span
}

// track is the curves of one property, one for each axis. glTF gives the axes
// common key times; a cubic can be split anywhere, so that loses nothing.
type track struct {
	property property
	rest     mgl64.Vec4 // for the axes without a spline
	splines  [4]spline
}

func restingTrack(o *mu.Object, p property) *track {
	t := &track{property: p}
	rests := [...][]float32{
		position: o.Position[:], rotation: o.Rotation[:], scale: o.Scale[:], eulerAngles: o.Rotation[:],
	}
	for i, value := range rests[p] {
		t.rest[i] = float64(value)
	}
	if p == eulerAngles {
		t.rest = toEuler(t.rest)
	}
	return t
}

func (t *track) at(time float32, leaving bool) (value, slope mgl64.Vec4) {
	value = t.rest
	for axis, s := range t.splines {
		if s != nil {
			value[axis], slope[axis] = s.at(time, leaving)
		}
	}
	return value, slope
}

// times returns the times of all keys, with the last moment before each step.
// Nothing plays before 0.
func (t *track) times() []float32 {
	var times []float32
	for _, s := range t.splines {
		for i, key := range s {
			times = append(times, max(key.Time, 0))
			if i > 0 && s.steps(i) {
				times = append(times, max(math.Nextafter32(key.Time, 0), 0))
			}
		}
	}
	slices.Sort(times)
	return slices.Compact(times)
}

// subdivided adds times until no angle turns far between two. A spline of
// angles is no spline of quaternions, but over a short arc it is very nearly one.
func (t *track) subdivided(times []float32) []float32 {
	const arc, mostPieces = 20, 256
	out := times[:1:1]
	for i, end := range times[1:] {
		start, span := times[i], float64(end-times[i])
		from, outSlope := t.at(start, true)
		to, inSlope := t.at(end, false)
		turn := max(to.Sub(from).Len(), span*outSlope.Len(), span*inSlope.Len())
		for piece, pieces := 1.0, min(math.Ceil(turn/arc), mostPieces); piece < pieces; piece++ {
			out = append(out, min(start+float32(span*piece/pieces), end))
		}
		out = append(out, end)
	}
	return slices.Compact(out)
}

func (t *track) sampler() scene.AnimationSampler {
	times, dimension := t.times(), 3
	if t.property == eulerAngles {
		times = t.subdivided(times)
	}
	if t.property == eulerAngles || t.property == rotation {
		dimension = 4
	}
	sampler := scene.AnimationSampler{Input: scene.FloatAccessor(times, 1), Interpolation: "CUBICSPLINE"}
	var output []float32
	for _, time := range times {
		for _, vector := range t.keyframe(time) {
			for _, f := range vector[:dimension] {
				output = append(output, float32(min(max(f, -math.MaxFloat32), math.MaxFloat32)))
			}
		}
	}
	if len(times) == 1 { // a spline needs two keys
		sampler.Interpolation, output = "", output[dimension:2*dimension]
	}
	sampler.Output = scene.FloatAccessor(output, dimension)
	return sampler
}

// keyframe returns the in-tangent, value and out-tangent at a time, in glTF's space.
func (t *track) keyframe(time float32) [3]mgl64.Vec4 {
	_, in := t.at(time, false)
	value, out := t.at(time, true)
	if t.property == eulerAngles {
		in, value, out = eulerSlope(value, in), fromEuler(value), eulerSlope(value, out)
	}
	key := [3]mgl64.Vec4{in, value, out}
	for i := range key {
		switch v := &key[i]; t.property {
		case position:
			v[0] = 0 - v[0]
		case rotation, eulerAngles:
			v[1], v[2] = 0-v[1], 0-v[2]
			if value.Len() < 1e-9 {
				return [3]mgl64.Vec4{1: {3: 1}}
			}
			*v = v.Mul(1 / value.Len())
		}
	}
	return key
}

// fromEuler turns about Z, then X, then Y, by degrees, as Unity does.
func fromEuler(angles mgl64.Vec4) mgl64.Vec4 {
	about := func(axis int) (q mgl64.Quat) {
		q.V[axis], q.W = math.Sincos(mgl64.DegToRad(angles[axis]) / 2)
		return q
	}
	q := about(1).Mul(about(0)).Mul(about(2))
	return q.V.Vec4(q.W)
}

func toEuler(q mgl64.Vec4) mgl64.Vec4 {
	m := (&scene.Transform{Rotation: q, Scale: mgl64.Vec3{1, 1, 1}}).Mat4()
	x := math.Asin(mgl64.Clamp(-m.At(1, 2), -1, 1))
	y, z := math.Atan2(m.At(0, 2), m.At(2, 2)), math.Atan2(m.At(1, 0), m.At(1, 1))
	if math.Cos(x) < 1e-4 { // Y and Z turn about one axis, so Y takes it all
		y, z = math.Atan2(-m.At(2, 0), m.At(0, 0)), 0
	}
	return mgl64.Vec4{x, y, z}.Mul(180 / math.Pi)
}

// eulerSlope returns how fast the quaternion changes while the angles change by slope.
func eulerSlope(angles, slope mgl64.Vec4) (sum mgl64.Vec4) {
	for axis := range 3 {
		// The derivative of a half-angle's sine and cosine lies half a turn ahead.
		ahead := angles
		ahead[axis] += 180
		sum = sum.Add(fromEuler(ahead).Mul(mgl64.DegToRad(slope[axis]) / 2))
	}
	return sum
}
