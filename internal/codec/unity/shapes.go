package unity

import (
	"hash/crc32"
	"strconv"

	"github.com/scenebatch/scenebatch/internal/attrib"
	"github.com/scenebatch/scenebatch/internal/codec/unityfs"
	"github.com/scenebatch/scenebatch/scene"
)

// fullShapeWeight is a morph weight of 1, which Unity counts in percent.
const fullShapeWeight = 100

// blendShapes turns morph targets into shapes of one frame, which list only the vertices that move.
func blendShapes(parts []part, meshExtras scene.JSON) (data unityfs.BlendShapeData) {
	targets := 0
	for _, p := range parts {
		targets = max(targets, len(p.Targets))
	}
	if targets == 0 {
		return data
	}
	given, names := meshExtras.Get("targetNames").Array(), names{}
	for target := range targets {
		shape := unityfs.MeshBlendShape{First: uint32(len(data.Vertices))}
		for _, p := range parts {
			if target < len(p.Targets) {
				data.Vertices = appendMoves(data.Vertices, p.Targets[target], p)
				shape.HasNormals = shape.HasNormals || p.Targets[target].Get(attrib.Normal) != nil
				shape.HasTangents = shape.HasTangents || p.Targets[target].Get(attrib.Tangent) != nil
			}
		}
		shape.Count = uint32(len(data.Vertices)) - shape.First
		name := strconv.Itoa(target)
		if target < len(given) && given[target].Str != "" {
			name = given[target].Str
		}
		name = names.unique(name)
		data.Shapes, data.FullWeights = append(data.Shapes, shape), append(data.FullWeights, fullShapeWeight)
		data.Channels = append(data.Channels, unityfs.MeshBlendShapeChannel{
			Name: name, NameHash: crc32.ChecksumIEEE([]byte(name)), FirstFrame: int32(target), FrameCount: 1,
		})
	}
	return data
}

func appendMoves(moves []unityfs.BlendShapeVertex, target scene.Attributes, p part) []unityfs.BlendShapeVertex {
	var deltas [3][]float32
	for channel := range deltas {
		if a := target.Get(semantics[channel]); a != nil && a.Format.Dimension == 3 {
			deltas[channel] = a.Floats()
		}
	}
	for vertex := range p.VertexCount() {
		var move [3]unityfs.Vector3
		for channel, values := range deltas {
			if values != nil {
				move[channel] = mirrorVector(unityfs.Vector3(values[3*vertex:]))
			}
		}
		if move != [3]unityfs.Vector3{} {
			moves = append(moves, unityfs.BlendShapeVertex{
				Position: move[0], Normal: move[1], Tangent: move[2], Index: uint32(p.first + vertex),
			})
		}
	}
	return moves
}

// morphTargets is the inverse of blendShapes. Of several frames it takes the last.
func morphTargets(m *unityfs.Mesh) (targets []scene.Attributes, names []string) {
	for _, channel := range m.Shapes.Channels {
		shape := m.Shapes.Shapes[channel.FirstFrame+channel.FrameCount-1]
		var target scene.Attributes
		for i, present := range [...]bool{true, shape.HasNormals, shape.HasTangents} {
			if !present || m.Vertices.Channels[i].Components() == 0 {
				continue
			}
			deltas := make([]float32, 3*m.Vertices.Count)
			for _, move := range m.Shapes.Vertices[shape.First:][:shape.Count] {
				delta := mirrorVector([...]unityfs.Vector3{move.Position, move.Normal, move.Tangent}[i])
				copy(deltas[3*move.Index:], delta[:])
			}
			target = append(target, scene.Attribute{Semantic: semantics[i], Accessor: scene.FloatAccessor(deltas, 3)})
		}
		targets, names = append(targets, target), append(names, channel.Name)
	}
	return targets, names
}
