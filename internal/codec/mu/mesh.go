package mu

import "encoding/binary"

// Opcodes of a mesh's blocks.
const (
	opMeshStart = 13
	opPositions = 14
	opUV0       = 15
	opUV1       = 16
	opNormals   = 17
	opTangents  = 18
	opSubmesh   = 19
	opWeights   = 20
	opBindPoses = 21
	opMeshEnd   = 22
	opColors    = 32
)

func (d *decoder) mesh() *Mesh {
	if op := d.int32(); op != opMeshStart {
		d.fail("a mesh starts with %d, not %d", op, opMeshStart)
	}
	n := d.count("vertices", 12)
	m := &Mesh{VertexCount: n}
	d.int32() // The number of submeshes, which their blocks tell too.
	for d.err == nil {
		switch op := d.int32(); op {
		case opPositions:
			m.Positions = d.take(n, 12)
		case opUV0:
			m.UV0 = d.take(n, 8)
		case opUV1:
			m.UV1 = d.take(n, 8)
		case opNormals:
			m.Normals = d.take(n, 12)
		case opTangents:
			m.Tangents = d.take(n, 16)
		case opColors:
			m.Colors = d.take(n, 4)
		case opWeights:
			m.Weights = d.take(n, 32)
		case opBindPoses:
			m.BindPoses = d.take(d.count("bind poses", 64), 64)
		case opSubmesh:
			m.Submeshes = append(m.Submeshes, d.triangles(n))
		case opMeshEnd:
			if n > 0 && m.Positions == nil {
				d.fail("a mesh has no positions")
			}
			return m
		default:
			d.fail("unknown block %d in a mesh", op)
		}
	}
	return m
}

func (d *decoder) triangles(vertexCount int) []byte {
	indices := d.take(d.count("indices", 4), 4)
	if len(indices)%12 != 0 {
		d.fail("%d indices are not whole triangles", len(indices)/4)
	}
	var highest uint32
	le := binary.LittleEndian
	for t := indices; len(t) >= 12; t = t[12:] {
		highest = max(highest, max(le.Uint32(t), le.Uint32(t[4:]), le.Uint32(t[8:])))
	}
	if len(indices) > 0 && highest >= uint32(vertexCount) {
		d.fail("a triangle uses vertex %d of %d", highest, vertexCount)
	}
	return indices
}
