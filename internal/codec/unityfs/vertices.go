package unityfs

import (
	"errors"
	"fmt"
)

// Channel is a vertex attribute.
type Channel int

const (
	Position Channel = iota
	Normal
	Tangent
	VertexColor
	UV0 // and seven more
)

const (
	BoneWeights Channel = UV0 + 8 + iota
	BoneIndices
	ChannelCount
)

// Format is the type of a channel's components.
type Format uint8

const (
	Float32 Format = iota
	Float16
	UNorm8
	SNorm8
	UNorm16
	SNorm16
	UInt8
	SInt8
	UInt16
	SInt16
	UInt32
	SInt32
)

// Size returns the bytes in one component, or 0 for an unknown format.
func (f Format) Size() int {
	switch f {
	case UNorm8, SNorm8, UInt8, SInt8:
		return 1
	case Float16, UNorm16, SNorm16, UInt16, SInt16:
		return 2
	case Float32, UInt32, SInt32:
		return 4
	}
	return 0
}

// MaxStreams is the number of vertex streams that a mesh can have.
const MaxStreams = 4

// Components returns how many components are stored, padding included.
func (c ChannelInfo) Components() int { return int(c.Dimension & 15) }

func (c ChannelInfo) size() int { return c.Components() * c.Format.Size() }

// Add interleaves a channel after those that its stream has so far. Channels
// are added in rising order. The engine wants each to fill whole words of 4
// bytes, so components are added as padding where needed.
func (v *VertexData) Add(channel Channel, stream int, format Format, components int) {
	if v.Channels == nil {
		v.Channels = make([]ChannelInfo, ChannelCount)
	}
	dimension := alignUp(components*format.Size(), 4) / format.Size()
	if dimension != components {
		dimension |= components << 4
	}
	v.Channels[channel] = ChannelInfo{
		Stream:    uint8(stream),
		Offset:    uint8(v.strides()[stream]),
		Format:    format,
		Dimension: uint8(dimension),
	}
}

// Size returns the length that Data must have.
func (v *VertexData) Size() int {
	_, size := v.starts()
	return size
}

// Stream returns a stream's vertices and their stride.
func (v *VertexData) Stream(stream int) (data []byte, stride int) {
	starts, _ := v.starts()
	stride = v.strides()[stream]
	if stride == 0 {
		return nil, 0
	}
	return v.Data[starts[stream]:][:int(v.Count)*stride], stride
}

// Channel returns Data from a channel's first value on, and the distance to the
// next. The stride of an absent channel is 0.
func (v *VertexData) Channel(channel Channel) (data []byte, stride int) {
	info := v.Channels[channel]
	if info.Components() == 0 || v.Count == 0 {
		return nil, 0
	}
	data, stride = v.Stream(int(info.Stream))
	return data[info.Offset:], stride
}

func (v *VertexData) strides() (strides [MaxStreams]int) {
	for _, info := range v.Channels {
		strides[info.Stream] += info.size()
	}
	return strides
}

func (v *VertexData) starts() (starts [MaxStreams]int, end int) {
	for stream, stride := range v.strides() {
		if stride > 0 {
			starts[stream] = alignUp(end, 16)
			end = starts[stream] + int(v.Count)*stride
		}
	}
	return starts, end
}

// clearGaps zeroes the padding between streams.
func (v *VertexData) clearGaps() {
	starts, size := v.starts()
	for stream, stride := range v.strides() {
		end := starts[stream] + int(v.Count)*stride
		clear(v.Data[end:min(alignUp(end, 16), size)])
	}
}

// check makes sure that every channel lies within Data.
func (v *VertexData) check() error {
	if len(v.Channels) != int(ChannelCount) {
		return fmt.Errorf("it has %d vertex channels, not %d", len(v.Channels), ChannelCount)
	}
	for channel, info := range v.Channels {
		if info.Stream >= MaxStreams || info.Components() > 4 || info.Format.Size() == 0 {
			return fmt.Errorf("vertex channel %d has an unknown stream, format or dimension", channel)
		}
	}
	strides := v.strides()
	for channel, info := range v.Channels {
		if info.size() > 0 && int(info.Offset)+info.size() > strides[info.Stream] {
			return fmt.Errorf("vertex channel %d lies outside its stream", channel)
		}
	}
	if v.Count > 0 && v.Channels[Position].Components() == 0 {
		return errors.New("its vertices have no positions")
	}
	if int64(v.Count) > int64(len(v.Data)) || v.Size() > len(v.Data) {
		return fmt.Errorf("%d vertices do not fit in %d bytes", v.Count, len(v.Data))
	}
	return nil
}
