package unity

import (
	"encoding/json"
	"errors"
	"math"
	"slices"

	"github.com/qmuntal/gltf"

	"github.com/scenebatch/scenebatch/internal/attrib"
	"github.com/scenebatch/scenebatch/internal/codec/unityfs"
	"github.com/scenebatch/scenebatch/internal/raw"
	"github.com/scenebatch/scenebatch/scene"
	"github.com/scenebatch/scenebatch/vertexfmt"
)

// A storedMesh is a bundle's mesh with its vertices in glTF's space.
type storedMesh struct {
	*unityfs.Mesh
	attributes scene.Attributes
	targets    []scene.Attributes
	extras     scene.JSON
	binds      *scene.Accessor
	disjoint   bool // its submeshes do not share vertices
	used       bool
	drawn      int // the submeshes that static renderers have passed
	geometries map[subMeshes]*scene.Geometry
}

// subMeshes is a range of consecutive submeshes.
type subMeshes struct{ first, count int }

// convert fills in everything that follows from m.Mesh.
func (m *storedMesh) convert() (err error) {
	for channel := range unityfs.BoneWeights {
		if src := arrayOf(&m.Vertices, channel); src.Count > 0 {
			m.attributes = m.attributes.With(semantics[channel], attributeOf(src, channel))
		}
	}
	if len(m.BindPoses) > 0 && arrayOf(&m.Vertices, unityfs.BoneIndices).Count > 0 {
		if err := m.convertSkin(); err != nil {
			return err
		}
	}
	var names []string
	m.targets, names = morphTargets(m.Mesh)
	if names != nil {
		var list []byte
		list, err = json.Marshal(names)
		m.extras = m.extras.With("targetNames", scene.JSON(list))
	}
	m.disjoint, m.geometries = m.subMeshesAreDisjoint(), map[subMeshes]*scene.Geometry{}
	return err
}

func (m *storedMesh) subMeshesAreDisjoint() bool {
	var indices []uint32
	free := int(m.Vertices.Count)
	for _, sub := range m.SubMeshes {
		indices = m.AppendIndices(indices[:0], sub)
		if len(indices) > 0 {
			first, last := span(indices)
			free -= last - first + 1
		}
	}
	return free >= 0
}

func attributeOf(src vertexfmt.Array, channel unityfs.Channel) *scene.Accessor {
	isUnorm := src.Format.Normalized && !src.Format.Component.IsSigned()
	if channel == unityfs.VertexColor && isUnorm && src.Format.Dimension == 4 {
		colors := &scene.Accessor{Array: vertexfmt.NewArray(src.Format, src.Count)}
		vertexfmt.Convert(colors.Array, src)
		return colors
	}
	dimension := dimensionOf(channel)
	values := make([]float32, dimension*src.Count)
	a := scene.FloatAccessor(values, dimension)
	src.Format.Dimension = min(src.Format.Dimension, uint8(dimension))
	vertexfmt.Convert(a.Array, src)
	mirror(values, dimension, values, channel)
	if channel == unityfs.Normal || channel == unityfs.Tangent {
		restoreUnitLength(values, dimension)
	}
	return a
}

// restoreUnitLength undoes what narrow formats did to directions, since glTF is strict about it.
func restoreUnitLength(values []float32, dimension int) {
	for v := range slices.Chunk(values, dimension) {
		if square := v[0]*v[0] + v[1]*v[1] + v[2]*v[2]; square > 0 && (square < 0.9999 || square > 1.0001) {
			length := float32(math.Sqrt(float64(square)))
			v[0], v[1], v[2] = v[0]/length, v[1]/length, v[2]/length
		}
	}
}

func (m *storedMesh) convertSkin() error {
	if len(m.BindPoses) > 1<<16 {
		return errors.New("it has more than 65,536 bones")
	}
	in, err := m.readInfluences()
	if err != nil {
		return err
	}
	joints := make([]uint16, 4*len(in.bones))
	for i, bone := range raw.Cast[uint32](in.bones) {
		joints[i] = uint16(bone)
	}
	format := vertexfmt.Format{Component: vertexfmt.Uint16, Dimension: 4}
	array := vertexfmt.Array{Format: format, Count: len(in.bones), Stride: format.Size(), Data: raw.Bytes(joints)}
	m.attributes = m.attributes.With(attrib.Weights0, scene.FloatAccessor(raw.Cast[float32](in.weights), 4)).
		With(attrib.Joints0, &scene.Accessor{Array: array})
	var binds []float32
	for _, pose := range m.BindPoses {
		bind := mirrorMatrix(pose)
		binds = append(binds, bind[:]...)
	}
	m.binds = scene.FloatAccessor(binds, 16)
	return nil
}

// readInfluences takes the slots that have both a bone and a weight.
func (m *storedMesh) readInfluences() (*influences, error) {
	bones, weights := arrayOf(&m.Vertices, unityfs.BoneIndices), arrayOf(&m.Vertices, unityfs.BoneWeights)
	if weights.Count == 0 { // Unity stores none for one bone a vertex.
		weights = vertexfmt.FloatArray(slices.Repeat([]float32{1}, bones.Count), 1)
	}
	boneValues, boneSlots := bones.Floats(), int(bones.Format.Dimension)
	weightValues, weightSlots := weights.Floats(), int(weights.Format.Dimension)
	in := newInfluences(bones.Count)
	for vertex := range bones.Count {
		for slot := range min(boneSlots, weightSlots) {
			bone, weight := boneValues[vertex*boneSlots+slot], weightValues[vertex*weightSlots+slot]
			if !isWeight(weight) {
				continue
			}
			if !(bone >= 0 && bone < float32(len(m.BindPoses))) {
				return nil, errors.New("a vertex follows a bone that has no bind pose")
			}
			in.insert(vertex, uint32(bone), weight)
		}
	}
	in.normalize()
	return in, nil
}

// geometry returns consecutive submeshes of one topology as one primitive, or nil if they draw nothing.
func (m *storedMesh) geometry(run subMeshes) *scene.Geometry {
	if g, known := m.geometries[run]; known {
		return g
	}
	var indices []uint32
	for _, sub := range m.SubMeshes[run.first:][:run.count] {
		indices = m.AppendIndices(indices, sub)
	}
	g := &scene.Geometry{Attributes: m.attributes, Targets: m.targets}
	g.Mode, indices = primitiveOf(m.SubMeshes[run.first].Topology, indices)
	if len(indices) == 0 {
		m.geometries[run] = nil
		return nil
	}
	if first, last := span(indices); m.disjoint && last-first+1 < int(m.Vertices.Count) {
		g.Attributes, g.Targets = slice(m.attributes, first, last+1), nil
		for _, target := range m.targets {
			g.Targets = append(g.Targets, slice(target, first, last+1))
		}
		for i := range indices {
			indices[i] -= uint32(first)
		}
		g.Attributes = slices.DeleteFunc(g.Attributes, isPadding)
	}
	g.Indices = scene.IndexAccessor(indices, g.VertexCount())
	m.geometries[run] = g
	return g
}

// isPadding reports whether a part of a mesh has an attribute only because
// another part has it, and zeros are no neutral value for it.
func isPadding(a scene.Attribute) bool {
	channel := channelOf(a.Semantic)
	return (channel == unityfs.Normal || channel == unityfs.Tangent || isUV(channel) && channel != unityfs.UV0) &&
		!slices.ContainsFunc(a.Floats(), func(value float32) bool { return value != 0 })
}

func primitiveOf(topology unityfs.Topology, indices []uint32) (gltf.PrimitiveMode, []uint32) {
	switch topology {
	case unityfs.Points:
		return gltf.PrimitivePoints, indices
	case unityfs.Lines:
		return gltf.PrimitiveLines, indices[:len(indices)&^1]
	case unityfs.LineStrip:
		return gltf.PrimitiveLineStrip, indices
	case unityfs.Quads:
		var triangles []uint32
		for q := range slices.Chunk(indices[:len(indices)&^3], 4) {
			triangles = append(triangles, q[0], q[1], q[2], q[0], q[2], q[3])
		}
		indices = triangles
	}
	mirrorTriangles(indices, indices)
	return gltf.PrimitiveTriangles, indices[:len(indices)/3*3]
}

// slice returns the vertices in [lo, hi).
func slice(attributes scene.Attributes, lo, hi int) scene.Attributes {
	sliced := slices.Clone(attributes)
	for i, a := range attributes {
		sliced[i].Accessor = &scene.Accessor{Array: a.Slice(lo, hi)}
	}
	return sliced
}
