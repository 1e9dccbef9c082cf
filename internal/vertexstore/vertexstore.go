// Package vertexstore holds a user's choice of vertex formats and streams.
package vertexstore

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/scenebatch/scenebatch/internal/attrib"
	"github.com/scenebatch/scenebatch/internal/enum"
	"github.com/scenebatch/scenebatch/vertexfmt"
)

// Encoding is how a user wants each component of an attribute stored.
type Encoding string

// The encodings. Snorm stands for [-1, 1], and unorm for [0, 1].
const (
	AsFloat32 Encoding = "float32"
	AsFloat16 Encoding = "float16"
	AsSnorm16 Encoding = "snorm16"
	AsUnorm16 Encoding = "unorm16"
	AsSnorm8  Encoding = "snorm8"
	AsUnorm8  Encoding = "unorm8"
)

// UnmarshalText accepts any letter case.
func (e *Encoding) UnmarshalText(text []byte) error {
	return enum.Set(e, text, AsFloat32, AsFloat16, AsSnorm16, AsUnorm16, AsSnorm8, AsUnorm8)
}

var formats = map[Encoding]vertexfmt.Format{
	AsFloat16: {Component: vertexfmt.Float16},
	AsSnorm16: {Component: vertexfmt.Int16, Normalized: true},
	AsUnorm16: {Component: vertexfmt.Uint16, Normalized: true},
	AsSnorm8:  {Component: vertexfmt.Int8, Normalized: true},
	AsUnorm8:  {Component: vertexfmt.Uint8, Normalized: true},
}

// Format returns the format of a dimension in e.
func (e Encoding) Format(dimension uint8) vertexfmt.Format {
	format, found := formats[e]
	if !found {
		format.Component = vertexfmt.Float32
	}
	format.Dimension = dimension
	return format
}

// Holds reports whether storing a value in a format only rounds it, and does not clamp it.
func Holds(f vertexfmt.Format, value float64) bool {
	const halfOverflow = 65520 // the least that rounds to a float16 infinity
	if f.Component.IsFloat() {
		return f.Component == vertexfmt.Float32 || -halfOverflow < value && value < halfOverflow
	}
	values := uint64(1) << (8 * f.Component.Size())
	low, high := 0.0, float64(values-1)
	if f.Component.IsSigned() {
		low, high = -float64(values/2), float64(values/2-1)
	}
	if f.Normalized {
		value, low = value*high, max(low, -high)
	}
	return low-0.5 <= value && value <= high+0.5
}

// Choice gives the attributes of a name an encoding, as in "normal=snorm8".
// It is text so that a program can write one without naming the type.
type Choice string

// UnmarshalText accepts any letter case, and spaces around either part.
func (c *Choice) UnmarshalText(text []byte) error {
	name, encoding, err := Choice(text).parse()
	*c = Choice(name + "=" + string(encoding))
	return err
}

func (c Choice) parse() (name string, encoding Encoding, err error) {
	name, rest, found := strings.Cut(string(c), "=")
	if !found {
		return "", "", fmt.Errorf("%q is not an attribute and a format, such as normal=snorm8", c)
	}
	err = encoding.UnmarshalText([]byte(rest))
	return strings.TrimSpace(name), encoding, err
}

// Name returns the name of a valid choice as the user wrote it.
func (c Choice) Name() string {
	name, _, _ := c.parse()
	return name
}

// Encoding returns the encoding of a valid choice.
func (c Choice) Encoding() Encoding {
	_, encoding, _ := c.parse()
	return encoding
}

// Semantic returns the name as glTF spells it, such as "TEXCOORD" for "uv", or "" if it is none.
func (c Choice) Semantic() string {
	semantic, _ := canonicalName(c.Name())
	return semantic
}

// Streams is how the attributes of a mesh are spread over vertex buffers.
type Streams string

// The arrangements of streams. The empty one leaves it to the output form.
const (
	Separate    Streams = "separate"    // a stream for each attribute
	Interleaved Streams = "interleaved" // one for all
	TwoStreams  Streams = "two"         // one for [Storage.SecondStream], and one for the rest
)

// UnmarshalText accepts any letter case.
func (s *Streams) UnmarshalText(text []byte) error {
	return enum.Set(s, text, Separate, Interleaved, TwoStreams)
}

// Storage is a user's choice of how vertices are stored. The zero value changes nothing.
//
// It names attributes as glTF does, in any letter case. "uv" is short for
// "texcoord", and a name without its number, such as "color", means every set.
type Storage struct {
	// Formats gives attributes an encoding. A later choice outranks an earlier one.
	Formats []Choice `toml:"vertex-format" commas:"" help:"store an attribute as 'NAME=FORMAT', such as normal=snorm8: float32, float16, snorm16, unorm16, snorm8 or unorm8"`
	Streams Streams  `toml:"streams" help:"lay vertices out as 'STREAMS': separate, interleaved or two (default: separate for glTF, interleaved for Unity)"`
	// SecondStream implies two streams. Without it, the second of two holds the positions.
	SecondStream []string `toml:"second-stream" commas:"" help:"put the attribute 'NAME' in the second of two streams (default: position)"`
}

// Validate fails on a name that is no attribute's, and on choices that contradict each other.
func (s *Storage) Validate() error {
	for _, choice := range s.Formats {
		name, _, err := choice.parse()
		if err == nil {
			_, err = canonicalName(name)
		}
		if err != nil {
			return fmt.Errorf("--vertex-format: %w", err)
		}
	}
	for _, name := range s.SecondStream {
		if _, err := canonicalName(name); err != nil {
			return fmt.Errorf("--second-stream: %w", err)
		}
	}
	if len(s.SecondStream) > 0 && s.Streams != "" && s.Streams != TwoStreams {
		return fmt.Errorf("--second-stream needs --streams %s, not %s", TwoStreams, s.Streams)
	}
	return enum.Check("streams", s.Streams)
}

// Encoding returns the encoding that was chosen for an attribute, or "".
func (s *Storage) Encoding(attribute string) Encoding {
	for _, choice := range slices.Backward(s.Formats) {
		if Matches(choice.Name(), attribute) {
			return choice.Encoding()
		}
	}
	return ""
}

// Arrangement returns the streams that were chosen, or else an output form's usual ones.
func (s *Storage) Arrangement(usual Streams) Streams {
	switch {
	case len(s.SecondStream) > 0:
		return TwoStreams
	case s.Streams == "":
		return usual
	}
	return s.Streams
}

// Split divides a layout into streams, given an output form's usual
// arrangement. It leaves out a stream that would be empty.
func (s *Storage) Split(layout vertexfmt.Layout, usual Streams) []vertexfmt.Layout {
	switch s.Arrangement(usual) {
	case Separate:
		return slices.Collect(slices.Chunk(layout, 1))
	case Interleaved:
		return slices.Collect(slices.Chunk(layout, max(len(layout), 1)))
	}
	streams := make([]vertexfmt.Layout, 2)
	for _, a := range layout {
		i := 0
		if s.inSecondStream(a.Name) {
			i = 1
		}
		streams[i] = append(streams[i], a)
	}
	return slices.DeleteFunc(streams, func(stream vertexfmt.Layout) bool { return len(stream) == 0 })
}

func (s *Storage) inSecondStream(attribute string) bool {
	if len(s.SecondStream) == 0 {
		return attribute == attrib.Position
	}
	return slices.ContainsFunc(s.SecondStream, func(name string) bool { return Matches(name, attribute) })
}

// Matches reports whether a name, as [Storage] takes them, covers an attribute.
func Matches(name, attribute string) bool {
	canonical, err := canonicalName(name)
	return err == nil && (strings.EqualFold(canonical, attribute) || canonical == attrib.Family(attribute))
}

var attributeName = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:(POSITION|NORMAL|TANGENT)S?|(UV|TEXCOORD|COLOR|JOINT|WEIGHT)S?(?:_?(\d+))?|_.+)$`)
})

func canonicalName(name string) (string, error) {
	parts := attributeName().FindStringSubmatch(strings.ToUpper(strings.TrimSpace(name)))
	if parts == nil {
		return "", fmt.Errorf("%q is no attribute; use position, normal, tangent, uv, color, joints, weights, "+
			"one set such as uv1, or a custom name such as _WIND", name)
	}
	family := parts[1] + parts[2]
	switch family {
	case "":
		return parts[0], nil
	case "UV":
		family = "TEXCOORD"
	case "JOINT", "WEIGHT":
		family += "S"
	}
	return strings.TrimSuffix(family+"_"+parts[3], "_"), nil
}
