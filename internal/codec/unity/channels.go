package unity

import (
	"slices"

	"github.com/scenebatch/scenebatch/internal/attrib"
	"github.com/scenebatch/scenebatch/internal/codec/unityfs"
	"github.com/scenebatch/scenebatch/vertexfmt"
)

// semantics names the attribute that each channel holds.
var semantics = [unityfs.ChannelCount]string{
	attrib.Position, attrib.Normal, attrib.Tangent, attrib.Color0,
	"TEXCOORD_0", "TEXCOORD_1", "TEXCOORD_2", "TEXCOORD_3", "TEXCOORD_4", "TEXCOORD_5", "TEXCOORD_6", "TEXCOORD_7",
	attrib.Weights0, attrib.Joints0,
}

// components gives each of Unity's formats in our terms.
var components = [...]vertexfmt.Format{
	unityfs.Float32: {Component: vertexfmt.Float32},
	unityfs.Float16: {Component: vertexfmt.Float16},
	unityfs.UNorm8:  {Component: vertexfmt.Uint8, Normalized: true},
	unityfs.SNorm8:  {Component: vertexfmt.Int8, Normalized: true},
	unityfs.UNorm16: {Component: vertexfmt.Uint16, Normalized: true},
	unityfs.SNorm16: {Component: vertexfmt.Int16, Normalized: true},
	unityfs.UInt8:   {Component: vertexfmt.Uint8},
	unityfs.SInt8:   {Component: vertexfmt.Int8},
	unityfs.UInt16:  {Component: vertexfmt.Uint16},
	unityfs.SInt16:  {Component: vertexfmt.Int16},
	unityfs.UInt32:  {Component: vertexfmt.Uint32},
	unityfs.SInt32:  {Component: vertexfmt.Uint32}, // only bone indices are whole numbers
}

// channelOf returns -1 for an attribute that has none.
func channelOf(semantic string) unityfs.Channel {
	return unityfs.Channel(slices.Index(semantics[:], semantic))
}

func isUV(channel unityfs.Channel) bool {
	return channel >= unityfs.UV0 && channel < unityfs.BoneWeights
}

func dimensionOf(channel unityfs.Channel) int {
	switch {
	case channel == unityfs.Position || channel == unityfs.Normal:
		return 3
	case isUV(channel):
		return 2
	}
	return 4
}

// storedFormat returns the format nearest to an attribute's own that holds its
// mirrored values and that a shader reads as floats.
func storedFormat(channel unityfs.Channel, format vertexfmt.Format) unityfs.Format {
	signed := format.Component.IsSigned()
	switch {
	case format.Component.IsFloat():
	case !format.Normalized, isUV(channel) && signed, channel <= unityfs.Tangent && !signed:
		return unityfs.Float32
	case isUV(channel):
		return unityfs.UNorm16 // two bytes would not fill a word
	}
	format.Dimension = 0
	return unityfs.Format(max(0, slices.Index(components[:], format)))
}

// arrayOf views a channel of a mesh. Its Count is 0 if the channel is absent.
func arrayOf(vertices *unityfs.VertexData, channel unityfs.Channel) vertexfmt.Array {
	data, stride := vertices.Channel(channel)
	if stride == 0 {
		return vertexfmt.Array{}
	}
	info := vertices.Channels[channel]
	format := components[info.Format]
	format.Dimension = uint8(info.Components())
	return vertexfmt.Array{Format: format, Count: int(vertices.Count), Stride: stride, Data: data}
}
