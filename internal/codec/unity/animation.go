package unity

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/scenebatch/scenebatch/internal/marks"
	"github.com/scenebatch/scenebatch/internal/refs"
	"github.com/scenebatch/scenebatch/scene"
)

// stepSlope stands for the infinite slope that makes Unity hold a value, which JSON cannot write.
const stepSlope = 1e38

// targetSkinnedRenderer is what a curve of a blend shape drives. A transform is 0, and a .mu model has those between.
const targetSkinnedRenderer = 4

const shapeStem = "blendShape"

// A track is how a glTF channel maps to curves, which drive one number each.
type track struct {
	path, stem string
	factors    []float32 // from glTF's values to Unity's
	suffixes   []string
}

var transformTracks = [...]track{
	{"translation", "m_LocalPosition", []float32{-1, 1, 1}, []string{"x", "y", "z"}},
	{"rotation", "m_LocalRotation", []float32{1, -1, -1, 1}, []string{"x", "y", "z", "w"}},
	{"scale", "m_LocalScale", []float32{1, 1, 1}, []string{"x", "y", "z"}},
}

// addClips gives the model's root all of glTF's animations.
func (c *compiler) addClips() {
	step := animationStep{component: component{Type: typeAnimation, Object: scene.None, FromGLTF: true}}
	taken := names{}
	for i, animation := range c.Animations {
		if marks.IsProxy(animation.Extras) {
			continue
		}
		clip := clip{Name: taken.unique(cmp.Or(animation.Name, fmt.Sprint("clip", i))), Curves: []curve{}}
		if clip.Name != animation.Name {
			clip.SourceName = &animation.Name
		}
		for _, channel := range animation.Channels {
			kind, node, path, ok := refs.Target(&channel)
			if ok && kind == refs.Node && !c.objects[node].written {
				continue
			}
			if track, found := c.trackFor(node, path); ok && kind == refs.Node && found {
				clip.Curves = append(clip.Curves, c.curves(node, track, animation.Samplers[channel.Sampler])...)
			} else {
				c.lose(refs.Animation, i, "animation of anything but transforms and morph weights")
			}
		}
		step.Clips = append(step.Clips, clip)
	}
	if step.Clips != nil {
		c.add(&step)
	}
}

func (c *compiler) trackFor(node int, path string) (track, bool) {
	if i := slices.IndexFunc(transformTracks[:], func(t track) bool { return t.path == path }); i >= 0 {
		return transformTracks[i], true
	}
	if path != "weights" || c.Nodes[node].Mesh == scene.None {
		return track{}, false
	}
	t := track{path: path, stem: shapeStem}
	if m := c.meshes[meshUse{c.Nodes[node].Mesh, c.skinOf(&c.Nodes[node])}]; m != nil {
		for _, shape := range m.Mesh.Shapes.Channels {
			t.factors = append(t.factors, fullShapeWeight)
			t.suffixes = append(t.suffixes, shape.Name)
		}
	}
	return t, true
}

func (c *compiler) curves(node int, t track, sampler scene.AnimationSampler) []curve {
	var path []string
	for at := node; at != scene.None; at = c.tree.Parents[at] {
		path = append(path, c.objects[at].name)
	}
	slices.Reverse(path)
	first := curve{Path: strings.Join(path, "/"), Object: c.objects[node].number, Interpolation: sampler.Interpolation}
	if t.stem == shapeStem {
		first.Target = targetSkinnedRenderer
	}
	curves := slices.Repeat([]curve{first}, len(t.factors))
	for _, k := range hermiteKeys(sampler, len(curves), t.path == "rotation") {
		for i, factor := range t.factors {
			scaled := func(values []float64) float32 { return narrow(0 + float64(factor)*values[i]) }
			in, out := float32(stepSlope), float32(stepSlope)
			if sampler.Interpolation != "STEP" {
				in, out = scaled(k.in), scaled(k.out)
			}
			curves[i].Keys = append(curves[i].Keys, k.time, scaled(k.value), in, out, 0)
		}
	}
	for i, suffix := range t.suffixes {
		curves[i].Property = t.stem + "." + suffix
	}
	return curves
}

// A key is a point of a Hermite spline, with slopes per second.
type key struct {
	time           float32
	in, value, out []float64
}

// hermiteKeys returns the spline that follows a sampler of vectors with width components.
func hermiteKeys(sampler scene.AnimationSampler, width int, isRotation bool) []key {
	times, values := sampler.Input.Floats(), sampler.Output.Floats()
	cubic := sampler.Interpolation == "CUBICSPLINE"
	keys := make([]key, len(times))
	for i, time := range times {
		numbers := make([]float64, 3*width)
		keys[i] = key{time, numbers[:width], numbers[width : 2*width], numbers[2*width:]}
		if !cubic {
			numbers = keys[i].value
		}
		for n := range min(len(numbers), len(values)-i*len(numbers)) {
			numbers[n] = float64(values[i*len(numbers)+n])
		}
		if i > 0 && !cubic {
			join(keys[i-1], keys[i], isRotation)
		}
	}
	return keys
}

// join sets the slopes between two keys to those of a straight line, or for
// rotations to those of the shorter arc at an even speed.
func join(from, to key, isRotation bool) {
	cosine, speed := 1.0, 1/float64(to.time-from.time)
	if isRotation {
		cosine = 0
		for i := range to.value {
			cosine += from.value[i] * to.value[i]
		}
		if cosine < 0 {
			for i := range to.value {
				to.value[i] *= -1
			}
		}
		cosine = min(1, math.Abs(cosine))
		if cosine < 1 {
			speed *= math.Acos(cosine) / math.Sqrt(1-cosine*cosine)
		}
	}
	for i := range to.value {
		from.out[i] = speed * (to.value[i] - cosine*from.value[i])
		to.in[i] = speed * (cosine*to.value[i] - from.value[i])
	}
}

// animationOf is the inverse of what addClips does to one animation.
func animationOf(clip clip) (scene.Animation, error) {
	animation := scene.Animation{Name: *cmp.Or(clip.SourceName, &clip.Name)}
	for curves := clip.Curves; len(curves) > 0; {
		first := curves[0]
		stem, _, _ := strings.Cut(first.Property, ".")
		t := track{path: "weights"}
		if i := slices.IndexFunc(transformTracks[:], func(t track) bool { return t.stem == stem }); i >= 0 {
			t = transformTracks[i]
		}
		for _, curve := range curves {
			if stem != shapeStem || curve.Object != first.Object || curve.Target != first.Target {
				break
			}
			t.factors = append(t.factors, fullShapeWeight)
		}
		width := len(t.factors)
		uneven := func(c curve) bool { return len(c.Keys) != len(first.Keys) }
		if width == 0 || width > len(curves) || slices.ContainsFunc(curves[:width], uneven) {
			return animation, fmt.Errorf("the curves of %q in clip %q do not go together", first.Property, clip.Name)
		}
		channel := scene.Channel{Sampler: len(animation.Samplers), Node: first.Object, Path: t.path}
		animation.Channels = append(animation.Channels, channel)
		animation.Samplers = append(animation.Samplers, samplerOf(curves[:width], t))
		curves = curves[width:]
	}
	return animation, nil
}

func samplerOf(curves []curve, t track) scene.AnimationSampler {
	interpolation, parts := curves[0].Interpolation, []int{keyValue}
	if interpolation == "CUBICSPLINE" {
		parts = []int{keyInSlope, keyValue, keyOutSlope}
	}
	var times, values []float32
	for at := 0; at+keySize <= len(curves[0].Keys); at += keySize {
		times = append(times, curves[0].Keys[at+keyTime])
		for _, part := range parts {
			for i, factor := range t.factors {
				values = append(values, curves[i].Keys[at+part]/factor)
			}
		}
	}
	return scene.AnimationSampler{
		Input: scene.FloatAccessor(times, 1), Output: scene.FloatAccessor(values, max(1, len(t.suffixes))),
		Interpolation: interpolation,
	}
}
