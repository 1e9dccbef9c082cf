package marks

import (
	"fmt"
	"math"
	"slices"

	"github.com/scenebatch/scenebatch/internal/refs"
	"github.com/scenebatch/scenebatch/scene"
)

// keyRounding is the relative error of a keyframe that an exporter has taken out of a float32 matrix.
const keyRounding = 1e-6

// markAnimated marks the nodes that some clip changes. Exporters that bake
// a whole scene give every node channels, most of which repeat the rest pose.
func (f finder) markAnimated() {
	for i, animation := range f.s.Animations {
		mark := Mark{Reason: Animated, Detail: "animated by " + refs.Describe(refs.Animation, i, animation.Name)}
		if animation.Name != "" {
			mark.Detail = fmt.Sprintf("animated by %q", animation.Name)
		}
		for _, channel := range animation.Channels {
			kind, node, property, ok := refs.Target(&channel)
			if !ok || kind != refs.Node || node < 0 || node >= len(f.s.Nodes) {
				continue
			}
			f.Driven[node] = true
			plain := channel.Extensions == "" && channel.Sampler >= 0 && channel.Sampler < len(animation.Samplers)
			if !plain || !repeatsRest(&animation.Samplers[channel.Sampler], &f.s.Nodes[node].Transform, property) {
				f.mark(node, mark)
			}
		}
	}
}

// repeatsRest reports whether a sampler gives a property of a node its value at rest, at all times.
func repeatsRest(sampler *scene.AnimationSampler, at *scene.Transform, property string) bool {
	if at.Matrix != nil || sampler.Output == nil || sampler.Extensions != "" {
		return false
	}
	var rest []float64
	tolerance := keyRounding
	switch property {
	case "translation":
		rest = at.Translation[:]
		tolerance *= max(at.Translation.Len(), 1)
	case "scale":
		rest = at.Scale[:]
		tolerance *= min(math.Abs(rest[0]), math.Abs(rest[1]), math.Abs(rest[2]))
	case "rotation":
		rest = new(at.Rotation.Normalize())[:]
	default:
		return false
	}
	equals := func(key []float32, factor float64) bool {
		return slices.EqualFunc(key, rest, func(a float32, b float64) bool {
			return math.Abs(float64(a)-factor*b) <= tolerance
		})
	}
	cubic, k := sampler.Interpolation == "CUBICSPLINE", 0
	for key := range slices.Chunk(sampler.Output.Floats(), len(rest)) {
		switch {
		case cubic && k%3 != 1: // a tangent
			if slices.ContainsFunc(key, func(slope float32) bool { return slope != 0 }) {
				return false
			}
		case equals(key, 1):
		case property == "rotation" && !cubic && equals(key, -1): // the same rotation, and slerp takes the short way
		default:
			return false
		}
		k++
	}
	return true
}
