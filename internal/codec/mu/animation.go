package mu

import "slices"

// Animation holds the clips that move an object and its descendants.
type Animation struct {
	Clips             []Clip `json:"clips"`
	DefaultClip       string `json:"defaultClip"`
	PlayAutomatically bool   `json:"playAutomatically"`
}

// Clip is a named set of curves.
type Clip struct {
	Name   string `json:"name"`
	Center Vec3   `json:"center"`
	Size   Vec3   `json:"size"`
	// WrapMode is 0 default, 1 once, 2 loop, 4 ping-pong or 8 hold the end.
	WrapMode int32   `json:"wrapMode"`
	Curves   []Curve `json:"curves"`
}

// Target is the kind of component that a curve drives.
type Target int32

// The targets, as files number them.
const (
	UnknownTarget Target = iota - 1
	TransformTarget
	MaterialTarget
	LightTarget
	AudioSourceTarget
)

// Curve drives one number, such as m_LocalPosition.x.
type Curve struct {
	// Path leads by names and slashes from the animated object to a descendant.
	Path         string `json:"path"`
	Property     string `json:"property"`
	Target       Target `json:"target"`
	PreWrapMode  int32  `json:"preWrapMode"`
	PostWrapMode int32  `json:"postWrapMode"`
	// Keys holds five numbers for each: those of [Key], and the editor's tangent mode.
	Keys []float32 `json:"keys"`
}

// Key is a point of a Hermite spline. Slopes are per second, and an infinite
// one makes its segment a step.
type Key struct {
	Time, Value       float32
	InSlope, OutSlope float32
}

const keyLength = 5

// Spline returns the keys.
func (c *Curve) Spline() []Key {
	keys := make([]Key, 0, len(c.Keys)/keyLength)
	for k := range slices.Chunk(c.Keys, keyLength) {
		keys = append(keys, Key{k[0], k[1], k[2], k[3]})
	}
	return keys
}

const holdTheEnd = 8

func (d *decoder) animation() *Animation {
	clips := list(&d.cursor, "clips", 33, d.clip)
	return &Animation{Clips: clips, DefaultClip: d.string(), PlayAutomatically: d.bool()}
}

func (d *decoder) clip() Clip {
	clip := Clip{Name: d.string(), Center: d.vec3(), Size: d.vec3(), WrapMode: d.int32()}
	clip.Curves = list(&d.cursor, "curves", 14, d.curve)
	return clip
}

func (d *decoder) curve() Curve {
	c := Curve{Path: d.string(), Property: d.string()}
	// The exporter wrote no target for components that it did not know, so the
	// first wrap mode comes in its place.
	if word, _ := d.peek(0); word == holdTheEnd {
		d.flaw("the curve of %q does not say what it animates", c.Property)
		c.Target = UnknownTarget
	} else {
		c.Target = Target(d.int32())
	}
	c.PreWrapMode, c.PostWrapMode = d.int32(), d.int32()
	c.Keys = make([]float32, keyLength*d.count("keys", 4*keyLength))
	for k := range slices.Chunk(c.Keys, keyLength) {
		k[0], k[1], k[2], k[3], k[4] = d.float(), d.float(), d.float(), d.float(), float32(d.int32())
	}
	return c
}
