package draco

import "github.com/scenebatch/scenebatch/internal/raw"

// sequential reads an index list that the encoder left in its own order.
func (d *Decoder) sequential(mesh *Mesh) error {
	const coded, plain = 0, 1
	triangles, err := d.triangles()
	if err != nil {
		return err
	}
	mesh.Vertices = d.in.count()
	if err := d.spend(mesh.Vertices, 1); err != nil {
		return err
	}
	switch method := d.in.uint8(); method {
	case coded:
		mesh.Indices, err = d.codedIndices(3 * triangles)
	case plain:
		mesh.Indices, err = d.in.plainIndices(3*triangles, mesh.Vertices)
	default:
		err = damaged("unknown index coding %d", method)
	}
	for _, index := range mesh.Indices {
		if index >= uint32(mesh.Vertices) {
			return damaged("index %d is beyond its %d vertices", index, mesh.Vertices)
		}
	}
	return err
}

// codedIndices reads each index as a step from the last, sign in the low bit.
func (d *Decoder) codedIndices(count int) ([]uint32, error) {
	steps, err := d.symbols(count, 1)
	if err != nil {
		return nil, err
	}
	indices := make([]uint32, count)
	index := uint32(0)
	for i, step := range raw.Cast[uint32](steps) {
		if step&1 == 0 {
			index += step >> 1
		} else {
			index -= step >> 1
		}
		indices[i] = index
	}
	return indices, nil
}

// plainIndices reads indices in the form that suits the number of vertices.
func (r *reader) plainIndices(count, vertices int) ([]uint32, error) {
	if count > len(r.data) {
		return nil, damaged("it ends early")
	}
	indices := make([]uint32, count)
	switch {
	case vertices < 1<<8:
		widen(indices, r.bytes(count))
	case vertices < 1<<16:
		widen(indices, raw.As[uint16](r.bytes(2*count)))
	case vertices < 1<<21:
		for i := range indices {
			indices[i] = r.varint()
		}
	default:
		copy(raw.Bytes(indices), r.bytes(4*count))
	}
	return indices, r.err
}

func widen[T uint8 | uint16](dst []uint32, src []T) {
	for i, value := range src {
		dst[i] = uint32(value)
	}
}
