package verify

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"sort"
	"strings"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/scenebatch/scenebatch/internal/refs"
	"github.com/scenebatch/scenebatch/scene"
)

// compareAnimations checks that each clip drives the same things through the same values.
func (c *comparison) compareAnimations() {
	source, output := c.source.Animations, c.output.Animations
	if len(source) != len(output) {
		c.differ(wholeFile, "animations", "had %d and has %d", len(source), len(output))
		return
	}
	for i := range source {
		a, b := &source[i], &output[i]
		clip := refs.Describe(refs.Animation, i, a.Name)
		c.expect(clip, "animation", namedFields(a.Name, &a.Properties), namedFields(b.Name, &b.Properties))
		before, after := c.source.tracks(a), c.output.tracks(b)
		for _, target := range slices.Sorted(maps.Keys(before)) {
			if was, is := before[target], after[target]; is == nil {
				c.differ(was.object, was.property, "is no longer animated by %s", clip)
			} else if change := was.change(is); change != "" {
				c.differ(was.object, was.property, "in %s, %s", clip, change)
			}
		}
		for _, target := range slices.Sorted(maps.Keys(after)) {
			if is := after[target]; before[target] == nil {
				c.differ(is.object, is.property, "is animated by %s, which it was not", clip)
			}
		}
		if was, is := duration(a), duration(b); !agree(was, is, matrixRounding*was) {
			c.differ(clip, "duration", "was %.6g s and is %.6g s", was, is)
		}
	}
}

// duration is when a clip ends or starts again. Keyframes that change no value still set it.
func duration(clip *scene.Animation) (seconds float64) {
	for _, channel := range clip.Channels {
		if times := newReader(clip.Samplers[channel.Sampler].Input); times.Count > 0 {
			seconds = max(seconds, times.at(uint32(times.Count-1), 0))
		}
	}
	return seconds
}

// track is one property over time.
type track struct {
	object, property string
	*scene.AnimationSampler
	times, values []float32
}

// tracks returns a clip's channels under keys that are the same in source and output.
func (v *sceneInfo) tracks(clip *scene.Animation) map[string]*track {
	tracks := map[string]*track{}
	for _, channel := range clip.Channels {
		kind, index, property, ok := refs.Target(&channel)
		sampler := &clip.Samplers[channel.Sampler]
		t := &track{object: v.prefix + refs.Describe(kind, index, ""), property: property, AnimationSampler: sampler}
		target := kind.String()
		switch {
		case !ok:
			t.object = v.prefix + wholeFile
			t.property = channel.Target.Extensions.Get("KHR_animation_pointer.pointer").Str
		case kind == refs.Node && v.id(index) == scene.None:
			continue // it is reported as a node
		case kind == refs.Node:
			t.object, target = v.describe(index), fmt.Sprint(v.id(index))
		case kind == refs.Material:
			target += v.animated[index]
		case kind == refs.Camera:
			target += v.cameraFields(index).String()
		case kind == refs.Mesh:
			target += v.Meshes[index].Name
		}
		key := target + "/" + t.property
		for tracks[key] != nil {
			key += "/" // equal cameras, or meshes of one name, pair up in order
		}
		tracks[key] = t
	}
	return tracks
}

// change samples both tracks at the keyframes of each, and between them, where
// the kind of interpolation shows. It describes the first difference.
func (t *track) change(output *track) string {
	if t.Interpolation == output.Interpolation && sameValues(t.Input, output.Input, 0) &&
		sameValues(t.Output, output.Output, 0) {
		return ""
	}
	if t.Input.Count == 0 || output.Input.Count == 0 {
		return fmt.Sprintf("it had %d keyframes and has %d", t.Input.Count, output.Input.Count)
	}
	t.times, t.values = t.Input.Floats(), t.Output.Floats()
	output.times, output.values = output.Input.Floats(), output.Output.Floats()
	times := slices.Compact(slices.Sorted(slices.Values(slices.Concat(t.times, output.times))))
	for k, from := range times {
		to := times[min(k+1, len(times)-1)]
		for _, share := range []float64{0, 1.0 / 3, 2.0 / 3} { // four points fix a cubic
			time := float64(from) + share*float64(to-from)
			if was, is := t.at(time), output.at(time); !t.sameValue(was, is) {
				return fmt.Sprintf("at %.4g s it was %.6g and is %.6g", time, was, is)
			}
		}
	}
	return ""
}

func (t *track) isRotation(value []float64) bool {
	return len(value) == 4 && strings.HasSuffix(t.property, "rotation")
}

func (t *track) sameValue(source, output []float64) bool {
	equal := func(sign float64) bool {
		return slices.EqualFunc(source, output, func(a, b float64) bool {
			return math.Abs(a-sign*b) <= matrixRounding*max(1, math.Abs(a))
		})
	}
	return equal(1) || t.isRotation(source) && equal(-1)
}

// at interpolates as appendix C of the glTF specification says.
func (t *track) at(time float64) []float64 {
	const inTangent, point, outTangent = 0, 1, 2
	cubic := t.Interpolation == "CUBICSPLINE"
	key := func(k, part int) []float64 {
		width := len(t.values) / len(t.times)
		start := k * width
		if cubic {
			width /= 3
			start += part * width
		}
		value := make([]float64, width)
		for i := range value {
			value[i] = float64(t.values[start+i])
		}
		return value
	}
	next := sort.Search(len(t.times), func(k int) bool { return float64(t.times[k]) > time })
	value := key(max(next-1, 0), point)
	if next == 0 || next == len(t.times) || t.Interpolation == "STEP" {
		return value
	}
	span := float64(t.times[next]) - float64(t.times[next-1])
	s, to := (time-float64(t.times[next-1]))/span, key(next, point)
	switch {
	case cubic:
		leaving, arriving := key(next-1, outTangent), key(next, inTangent)
		for i, from := range value {
			value[i] = from + s*s*(3-2*s)*(to[i]-from) + span*s*(1-s)*((1-s)*leaving[i]-s*arriving[i])
		}
	case t.isRotation(value):
		a, b := mgl64.Vec4(value).Quat(), mgl64.Vec4(to).Quat()
		q := mgl64.QuatSlerp(a, b.Scale(math.Copysign(1, a.Dot(b))), s)
		return append(q.V[:], q.W)
	default:
		for i, from := range value {
			value[i] = from + s*(to[i]-from)
		}
	}
	return value
}
