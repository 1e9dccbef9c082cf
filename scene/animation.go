package scene

import (
	"strconv"
	"strings"
)

// Animation is a clip.
type Animation struct {
	Name     string
	Channels []Channel
	Samplers []AnimationSampler
	Properties
}

// Channel drives one property with one of its animation's samplers.
type Channel struct {
	Sampler int
	Node    int        // or None, as for a pointer
	Path    string     // translation, rotation, scale, weights or pointer
	Target  Properties // of the channel's target, where KHR_animation_pointer lies
	Properties
}

// AnimationSampler holds keyframes.
type AnimationSampler struct {
	Input, Output *Accessor
	Interpolation string // "" means LINEAR
	Properties
}

const pointerPath = "KHR_animation_pointer.pointer"

// Drives returns the object that c animates, by node or by pointer, and the
// property's path within it, such as "rotation". It reports false for targets
// that are in none of the scene's lists, such as lights.
func (c *Channel) Drives() (kind Kind, index int, property string, ok bool) {
	if c.Node != None {
		return KindNode, c.Node, c.Path, true
	}
	parts := strings.SplitN(c.Target.Extensions.Get(pointerPath).Str, "/", 4)
	if len(parts) < 4 {
		return 0, None, "", false
	}
	index, err := strconv.Atoi(parts[2])
	for kind := range kinds {
		if kind.List() == parts[1] && err == nil {
			return kind, index, parts[3], true
		}
	}
	return 0, None, "", false
}
