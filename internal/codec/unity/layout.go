package unity

import (
	"fmt"
	"slices"

	"github.com/scenebatch/scenebatch/internal/attrib"
	"github.com/scenebatch/scenebatch/internal/codec/unityfs"
	"github.com/scenebatch/scenebatch/internal/refs"
	"github.com/scenebatch/scenebatch/internal/vertexstore"
	"github.com/scenebatch/scenebatch/vertexfmt"
)

// layOut gives a mesh the union of its parts' attributes.
func (c *compiler) layOut(m *mesh, index int) {
	layout := c.unionOf(m, index)
	deforms := m.influences != nil || len(m.Mesh.Shapes.Channels) > 0
	var streams []vertexfmt.Layout
	if deforms {
		// Skinning wants position, normal and tangent as floats in a stream of their own.
		moved := 0
		for ; moved < len(layout) && channelOf(layout[moved].Name) <= unityfs.Tangent; moved++ {
			layout[moved].Format = vertexfmt.Float(int(layout[moved].Format.Dimension))
		}
		streams = []vertexfmt.Layout{layout[:moved], layout[moved:]}
	} else {
		streams = c.storage.Split(layout, vertexstore.Interleaved)
	}
	vertices := &m.Mesh.Vertices
	vertices.Channels = make([]unityfs.ChannelInfo, unityfs.ChannelCount)
	for stream, attributes := range streams {
		for _, a := range attributes {
			channel := channelOf(a.Name)
			format, dimension := storedFormat(channel, a.Format), dimensionOf(channel)
			if channel == unityfs.Position && format != unityfs.Float32 {
				dimension = 4
			}
			vertices.Add(channel, min(stream, unityfs.MaxStreams-1), format, dimension)
		}
	}
	if m.influences != nil {
		vertices.Add(unityfs.BoneWeights, len(streams), unityfs.Float32, 4)
		vertices.Add(unityfs.BoneIndices, len(streams), unityfs.UInt32, 4)
	}
}

// unionOf returns the attributes that have channels, which is also their order, bones aside.
func (c *compiler) unionOf(m *mesh, index int) (layout vertexfmt.Layout) {
	for _, p := range m.parts {
		for _, a := range p.Attributes {
			switch family := attrib.Family(a.Semantic); {
			case family == "JOINTS" || family == "WEIGHTS":
			case channelOf(a.Semantic) < 0:
				c.lose(refs.Mesh, index, "the attribute "+a.Semantic)
			default:
				layout = layout.With(vertexfmt.Attribute{Name: a.Semantic, Format: a.Format})
			}
		}
	}
	flat := func(p part) bool { return p.Triangles() > 0 && p.Attributes.Get(attrib.Normal) == nil }
	if len(layout) > 1 && layout[1].Name == attrib.Normal && slices.ContainsFunc(m.parts, flat) {
		c.lose(refs.Mesh, index, "triangles without normals in a mesh that has some")
	}
	return layout
}

// CheckEncoding refuses a user's choice of format that a bundle would not hold as it is.
func CheckEncoding(semantic string, encoding vertexstore.Encoding) error {
	channel, format := channelOf(semantic), encoding.Format(0)
	if channel < 0 || channel < unityfs.BoneWeights && components[storedFormat(channel, format)] == format ||
		encoding == vertexstore.AsFloat32 {
		return nil
	}
	instead := "float32, float16, snorm16 or snorm8"
	switch {
	case channel >= unityfs.BoneWeights:
		instead = "float32"
	case isUV(channel):
		instead = "float32, float16 or unorm16"
	}
	return fmt.Errorf("a Unity bundle cannot store %s as %s; use %s", semantic, encoding, instead)
}
