package draco

import "github.com/scenebatch/scenebatch/internal/raw"

// A group is the attributes that share an order.
type group struct {
	table   *table
	walk    uint8
	members []member
}

// member is an attribute on its way from the stream.
type member struct {
	Attribute
	isPosition bool
	coding     uint8
	values     []int32 // by entry, for every coding but verbatim
}

// The codings.
const (
	verbatim = iota
	integer
	quantized
	octahedral
)

// portable is an attribute as integers, which predict alike on any machine.
type portable struct {
	order
	values []int32 // by entry
}

func (d *Decoder) attributes(mesh *Mesh) error {
	groups, count, err := d.readGroups(mesh)
	if err != nil {
		return err
	}
	mesh.Attributes = make([]Attribute, 0, count)
	for _, g := range groups {
		if len(g.members) == 0 {
			continue
		}
		o := d.orderOf(g.table, g.walk, mesh.Vertices)
		for i := range g.members {
			if err := d.readValues(&g.members[i], &o); err != nil {
				return err
			}
		}
		// What turns integers into floats follows the values of the whole group.
		for _, m := range g.members {
			if err := d.restore(&m, o.pointEntry); err != nil {
				return err
			}
			mesh.Attributes = append(mesh.Attributes, m.Attribute)
		}
	}
	return nil
}

// readGroups reads the description of every attribute, and counts them.
func (d *Decoder) readGroups(mesh *Mesh) (groups []group, count int, err error) {
	groups = make([]group, d.in.uint8())
	if d.surface.whole != nil {
		for i := range groups {
			groups[i].table, groups[i].walk, err = d.readTraversal()
			if err != nil {
				return nil, 0, err
			}
		}
	}
	for i := range groups {
		groups[i].members, err = d.readMembers(mesh)
		if err != nil {
			return nil, 0, err
		}
		count += len(groups[i].members)
	}
	return groups, count, nil
}

// readTraversal reads which table a group is walked on, and how.
func (d *Decoder) readTraversal() (t *table, walk uint8, err error) {
	const byVertex, byCorner = 0, 1
	seams, binding, walk := int(d.in.uint8()), d.in.uint8(), d.in.uint8()
	switch {
	case binding == byVertex && walk <= bestPredictedFirst:
		return d.surface.whole, walk, nil
	case binding == byCorner && walk == depthFirst && seams < len(d.surface.seamed):
		return d.surface.seamed[seams], walk, nil
	}
	return nil, 0, damaged("an attribute has an unknown order")
}

func (d *Decoder) readMembers(mesh *Mesh) ([]member, error) {
	const position, leastBytes = 0, 6
	count := d.in.count()
	if count > len(d.in.data)/leastBytes {
		return nil, damaged("it ends early")
	}
	members := make([]member, count)
	for i := range members {
		m := &members[i]
		m.isPosition = d.in.uint8() == position
		m.Type, m.Components = Type(d.in.uint8()), int(d.in.uint8())
		m.Normalized, m.ID = d.in.uint8() != 0, d.in.varint()
	}
	for i := range members {
		m := &members[i]
		m.coding = d.in.uint8()
		if !m.valid() {
			return nil, damaged("attribute %d has an unknown format", m.ID)
		}
		// Predicting an attribute may visit every face, however few its values.
		if err := d.spend(max(mesh.Vertices, len(mesh.Indices)/6), m.Components); err != nil {
			return nil, err
		}
	}
	return members, d.in.err
}

func (m *member) valid() bool {
	switch m.coding {
	case verbatim:
		return m.Components > 0 && m.Type.Size() > 0
	case integer:
		return m.Components > 0 && m.Type >= Int8 && m.Type <= Uint32
	case quantized:
		return m.Components > 0 && m.Type == Float32
	case octahedral:
		return m.Components == 3 && m.Type == Float32
	}
	return false
}

// readValues reads an attribute's entries.
func (d *Decoder) readValues(m *member, o *order) (err error) {
	switch m.coding {
	case verbatim:
		m.Data = d.in.bytes(o.entries * m.Components * m.Type.Size())
		return d.in.err
	case octahedral:
		m.values, err = d.integers(o, 2)
	default:
		m.values, err = d.integers(o, m.Components)
		if m.isPosition && m.Components == 3 && d.positions.values == nil {
			d.positions = portable{*o, m.values}
		}
	}
	return err
}

// restore sets an attribute's data: its own type, and a value for each point.
func (d *Decoder) restore(m *member, pointEntry []int32) (err error) {
	switch {
	case m.coding == verbatim:
		m.Data = gatherBytes(m.Data, pointEntry, m.Components*m.Type.Size())
	case m.coding == quantized:
		m.Data, err = d.dequantize(m.values, pointEntry, m.Components)
	case m.coding == octahedral:
		m.Data, err = d.unitVectors(m.values, pointEntry)
	case m.Type.Size() == 1:
		m.Data = gather[uint8](m.values, pointEntry, m.Components)
	case m.Type.Size() == 2:
		m.Data = gather[uint16](m.values, pointEntry, m.Components)
	default:
		m.Data = gather[uint32](m.values, pointEntry, m.Components)
	}
	return err
}

func gatherBytes(values []byte, pointEntry []int32, size int) []byte {
	out := make([]byte, len(pointEntry)*size)
	for point, entry := range pointEntry {
		copy(out[point*size:], values[int(entry)*size:][:size])
	}
	return out
}

func gather[T uint8 | uint16 | uint32](values, pointEntry []int32, width int) []byte {
	out := make([]T, len(pointEntry)*width)
	for point, entry := range pointEntry {
		for k, value := range tuple(values, entry, width) {
			out[point*width+k] = T(value)
		}
	}
	return raw.Bytes(out)
}

// dequantize reads the grid that values lie on, and returns their places on it.
func (d *Decoder) dequantize(values, pointEntry []int32, width int) ([]byte, error) {
	origin := raw.As[float32](d.in.bytes(4 * width))
	extent, bits := d.in.float32(), d.in.uint8()
	if bits < 1 || bits > 30 {
		return nil, damaged("an attribute is quantized to %d bits", bits)
	}
	step := extent / float32(int32(1)<<bits-1)
	out := make([]float32, len(pointEntry)*width)
	for point, entry := range pointEntry {
		dst, src := out[point*width:][:len(origin)], tuple(values, entry, len(origin))
		for k, low := range origin {
			// The conversion keeps the compiler from fusing the two roundings.
			dst[k] = float32(float32(src[k])*step) + low
		}
	}
	return raw.Bytes(out), nil
}

func tuple(values []int32, entry int32, width int) []int32 {
	return values[int(entry)*width:][:width]
}
