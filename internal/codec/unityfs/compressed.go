package unityfs

import (
	"errors"
	"math"

	"github.com/scenebatch/scenebatch/internal/raw"
)

var errPackedCutShort = errors.New("its compressed geometry is cut short")

// decompress replaces the compressed geometry with one stream of 32-bit components.
func (m *Mesh) decompress() error {
	c := &m.Compressed
	// These two counts bound all others, so bytes must stand behind them.
	if c.Positions.Bits == 0 || c.Indices.Bits == 0 && c.Indices.Count > 0 {
		return errPackedCutShort
	}
	var u unpacker
	count := int(c.Positions.Count / 3)
	u.channels[Position] = u.floats(c.Positions, 0, 3*count)
	if u.cutShort || count == 0 {
		return errPackedCutShort
	}
	if c.Normals.Count > 0 {
		u.channels[Normal] = u.directions(c.Normals, c.NormalSigns, count, 3)
	}
	if c.Tangents.Count > 0 {
		u.channels[Tangent] = u.directions(c.Tangents, c.TangentSigns, count, 4)
	}
	if c.Colors.Count > 0 {
		u.channels[VertexColor] = u.floats(c.Colors, 0, 4*count)
	}
	if c.UVs.Count > 0 {
		u.unpackUVs(c, count)
	}
	if c.Weights.Count > 0 {
		u.unpackSkin(c, count)
	}
	m.Indices = u.indices(c.Indices, m.IndexFormat)
	if u.cutShort {
		return errPackedCutShort
	}
	m.Vertices, m.Compression, m.Compressed = u.interleave(count), 0, CompressedMesh{}
	return nil
}

// An unpacker gives zeros for what is missing, and remembers that it did.
type unpacker struct {
	channels [ChannelCount][]float32 // bone indices keep their bits
	cutShort bool
}

func (u *unpacker) integer(p PackedIntegers, i int) uint32 {
	first := int64(i) * int64(p.Bits)
	if int64(i) >= int64(p.Count) || p.Bits > 32 || first+int64(p.Bits) > 8*int64(len(p.Data)) {
		u.cutShort = true
		return 0
	}
	var window [8]byte
	copy(window[:], p.Data[first/8:])
	return uint32(le.Uint64(window[:]) >> (first % 8) & (1<<p.Bits - 1))
}

func (u *unpacker) floats(p PackedFloats, first, count int) []float32 {
	integers := PackedIntegers{p.Count, p.Data, p.Bits}
	u.integer(integers, first+count-1) // checks the count before it is allocated
	if u.cutShort {
		return nil
	}
	step := float64(p.Range) / float64(max(1, uint64(1)<<p.Bits-1))
	values := make([]float32, count)
	for i := range values {
		values[i] = float32(float64(p.Start) + float64(step*float64(u.integer(integers, first+i))))
	}
	return values
}

// directions unpacks unit vectors, which are stored as x, y and the signs of z and w.
func (u *unpacker) directions(xy PackedFloats, signs PackedIntegers, count, components int) []float32 {
	planar := u.floats(xy, 0, 2*count)
	values := make([]float32, 0, components*count)
	for i := range len(planar) / 2 {
		x, y := float64(planar[2*i]), float64(planar[2*i+1])
		square := x*x + y*y
		length := math.Sqrt(max(1, square))
		direction := [4]float32{float32(x / length), float32(y / length), float32(math.Sqrt(max(0, 1-square))), 1}
		for j := range components - 2 {
			if u.integer(signs, i*(components-2)+j) == 0 {
				direction[2+j] *= -1
			}
		}
		values = append(values, direction[:components]...)
	}
	return values
}

// unpackUVs reads the sets that UVInfo lists with four bits each.
func (u *unpacker) unpackUVs(c *CompressedMesh, count int) {
	const present, dimensionLessOne = 4, 3
	first := 0
	for set := range BoneWeights - UV0 {
		if info := c.UVInfo >> (4 * set); info&present != 0 {
			size := (1 + int(info&dimensionLessOne)) * count
			u.channels[UV0+set] = u.floats(c.UVs, first, size)
			first += size
		}
	}
}

// unpackSkin reads weights in 31sts. A vertex ends once they add up to one; a
// fourth weight is not stored, though its bone is.
func (u *unpacker) unpackSkin(c *CompressedMesh, count int) {
	const whole = 31
	weights, bones := make([]float32, 4*count), make([]uint32, 4*count)
	nextWeight, nextBone := 0, 0
	for vertex := range count {
		for slot, left := 0, uint32(whole); left > 0; slot++ {
			weight := left
			if slot < 3 {
				weight = min(left, u.integer(c.Weights, nextWeight))
				nextWeight++
			}
			weights[4*vertex+slot], bones[4*vertex+slot] = float32(weight)/whole, u.integer(c.BoneIndices, nextBone)
			nextBone++
			left -= weight
		}
	}
	u.channels[BoneWeights], u.channels[BoneIndices] = weights, raw.Cast[float32](bones)
}

func (u *unpacker) indices(p PackedIntegers, format IndexFormat) []byte {
	var data []byte
	for i := 0; int64(i) < int64(p.Count) && !u.cutShort; i++ {
		data = le.AppendUint32(data, u.integer(p, i))[:(i+1)*format.Size()]
	}
	return data
}

func (u *unpacker) interleave(count int) VertexData {
	v := VertexData{Count: uint32(count)}
	for channel, values := range u.channels {
		format := Float32
		if Channel(channel) == BoneIndices {
			format = UInt32
		}
		if values != nil {
			v.Add(Channel(channel), 0, format, len(values)/count)
		}
	}
	v.Data = make([]byte, 0, v.Size())
	for vertex := range count {
		for _, values := range u.channels {
			n := len(values) / count
			v.Data = append(v.Data, raw.Bytes(values[vertex*n:][:n])...)
		}
	}
	return v
}
