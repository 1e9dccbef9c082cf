package ksp

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/scenebatch/scenebatch/internal/arrays"
	"github.com/scenebatch/scenebatch/internal/attrib"
	"github.com/scenebatch/scenebatch/internal/codec/mu"
	"github.com/scenebatch/scenebatch/internal/raw"
	"github.com/scenebatch/scenebatch/scene"
	"github.com/scenebatch/scenebatch/vertexfmt"
)

func hasTriangles(m *mu.Mesh) bool {
	return slices.ContainsFunc(m.Submeshes, func(indices []byte) bool { return len(indices) > 0 })
}

// addMesh adds a primitive for each submesh with triangles, all on the same
// vertices. Those past the last material have none. It returns None for no triangles.
func (c *converter) addMesh(name string, m *mu.Mesh, vertices scene.Attributes, materials []int) int {
	if !hasTriangles(m) {
		return scene.None
	}
	mesh := scene.Mesh{Name: name}
	for i, indices := range m.Submeshes {
		material := scene.None
		if i < len(materials) {
			material = materials[i]
		}
		if len(indices) > 0 || c.ForUnity { // Unity pairs submeshes with materials by their number.
			geometry := &scene.Geometry{Attributes: vertices, Indices: triangles(indices, m.VertexCount)}
			mesh.Primitives = append(mesh.Primitives, scene.Primitive{Geometry: geometry, Material: material})
		}
	}
	c.Meshes = append(c.Meshes, mesh)
	return len(c.Meshes) - 1
}

func triangles(indices []byte, vertices int) *scene.Accessor {
	format := arrays.IndexFormat(vertices)
	if format.Component == vertexfmt.Uint16 {
		return packed(format, reversed[uint16](indices))
	}
	return packed(format, reversed[uint32](indices))
}

func packed(format vertexfmt.Format, data []byte) *scene.Accessor {
	size := format.Size()
	return &scene.Accessor{Array: vertexfmt.Array{Format: format, Count: len(data) / size, Stride: size, Data: data}}
}

// reversed turns each triangle over, as mirroring requires.
func reversed[Index uint16 | uint32](src []byte) []byte {
	indices, le := make([]Index, len(src)/4), binary.LittleEndian
	for dst := indices; len(dst) >= 3 && len(src) >= 12; dst, src = dst[3:], src[12:] {
		dst[0], dst[1], dst[2] = Index(le.Uint32(src)), Index(le.Uint32(src[8:])), Index(le.Uint32(src[4:]))
	}
	return raw.Bytes(indices)
}

// attributes converts all but the weights. Values that glTF forbids and that
// cannot have shown anything useful, such as a zero normal, are repaired.
func attributes(m *mu.Mesh) scene.Attributes {
	as := make(scene.Attributes, 0, 4)
	add := func(semantic string, accessor *scene.Accessor) {
		if accessor.Count > 0 {
			as = append(as, scene.Attribute{Semantic: semantic, Accessor: accessor})
		}
	}
	add(attrib.Position, convert(m.Positions, mirrorPositions))
	add(attrib.Normal, convert(m.Normals, mirrorNormals))
	add(attrib.Tangent, convert(m.Tangents, mirrorTangents))
	if m.Colors != nil {
		format := vertexfmt.Format{Component: vertexfmt.Uint8, Normalized: true, Dimension: 4}
		add(attrib.Color0, packed(format, slices.Clone(m.Colors)))
	}
	uv0 := m.UV0
	if uv0 == nil {
		uv0 = make([]byte, len(m.UV1)) // glTF numbers its sets without gaps
	}
	add(attrib.TexCoord0, convert(uv0, flipUVs))
	add(attrib.TexCoord1, convert(m.UV1, flipUVs))
	return as
}

// withTexCoords adds the UVs that Unity supplies to a mesh that has none, if a
// material has textures. glTF requires them then.
func (c *converter) withTexCoords(as scene.Attributes, materials []int) scene.Attributes {
	textured := func(material int) bool { return c.textured[material] }
	if as.Get(attrib.TexCoord0) != nil || !slices.ContainsFunc(materials, textured) {
		return as
	}
	return as.With(attrib.TexCoord0, convert(make([]byte, 8*as[0].Count), flipUVs))
}

// convert copies an array, which aligns it, and edits the copy.
func convert[V [2]float32 | [3]float32 | [4]float32](src []byte, edit func([]V)) *scene.Accessor {
	var one V
	values := raw.As[V](slices.Clone(src))
	edit(values)
	return scene.FloatAccessor(raw.Cast[float32](values), len(one))
}

func mirrorPositions(positions [][3]float32) {
	for i := range positions {
		positions[i][0] = 0 - positions[i][0]
	}
}

func mirrorNormals(normals [][3]float32) {
	for i := range normals {
		n := &normals[i]
		if !isUnit(n[0]*n[0] + n[1]*n[1] + n[2]*n[2]) {
			normalize(n, 1)
		}
		n[0] = 0 - n[0]
	}
}

func mirrorTangents(tangents [][4]float32) {
	for i := range tangents {
		t := &tangents[i]
		if !isUnit(t[0]*t[0] + t[1]*t[1] + t[2]*t[2]) {
			normalize((*[3]float32)(t[:3]), 0)
		}
		t[0] = 0 - t[0]
		// The opposite sign, with a magnitude of exactly 1.
		t[3] = math.Float32frombits(^math.Float32bits(t[3])&(1<<31) | math.Float32bits(1))
	}
}

// isUnit allows for the rounding of exporters, well within what the glTF validator does.
func isUnit(squaredLength float32) bool { return squaredLength > 0.9995 && squaredLength < 1.0005 }

func normalize(v *[3]float32, fallbackAxis int) {
	length := math.Hypot(math.Hypot(float64(v[0]), float64(v[1])), float64(v[2]))
	if !(length > 0 && length <= math.MaxFloat64) {
		*v, length = [3]float32{}, 1
		v[fallbackAxis] = 1
	}
	for i := range v {
		v[i] = float32(float64(v[i]) / length)
	}
}

func flipUVs(uvs [][2]float32) {
	for i := range uvs {
		uv := &uvs[i]
		if !finite(uv[0]) || !finite(uv[1]) {
			*uv = [2]float32{}
		}
		uv[1] = 1 - uv[1]
	}
}

func finite(f float32) bool {
	const exponent = 0x7f800000
	return math.Float32bits(f)&exponent != exponent
}
