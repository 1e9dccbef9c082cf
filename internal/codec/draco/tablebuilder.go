package draco

import "slices"

// tableBuilder builds a corner table face by face, in the reverse of the order in
// which the encoder took it apart (Isenburg and Snoeyink, "Spirale Reversi",
// 2000). Edges are named by the corner that faces them. An open edge e ends two
// fans: next(e) is the rightmost corner of one, previous(e) the leftmost of the
// other.
type tableBuilder struct {
	table
	fans   []fan    // by vertex
	gates  []corner // for each island, the open edge that its next face joins
	merges []merge
}

type fan struct {
	leftmost corner // none once the vertex is merged into another
	valence  int32  // edges so far
}

type merge struct{ gone, kept int32 }

func (d *Decoder) buildTable(s *connectivity) (*tableBuilder, error) {
	tb := &tableBuilder{fans: slices.Grow(d.fans[:0], s.vertices), gates: d.scratch.take(s.opcodes)[:0]}
	tb.vertex = d.scratch.take(s.faces * cornersPerFace)
	tb.opposite = d.scratch.filled(s.faces*cornersPerFace, none)
	d.fans = tb.fans
	if !tb.addFaces(s, &d.scratch) || s.plain.size() > len(s.plain.data) || len(tb.fans) > s.vertices {
		return nil, damaged("its faces do not fit together")
	}
	startFaces, err := d.flags(s.startFaces, len(tb.gates))
	if err != nil {
		return nil, err
	}
	if !tb.addStartFaces(corner(s.opcodes)*cornersPerFace, startFaces) {
		return nil, damaged("its faces do not close up")
	}
	tb.vertices = len(tb.fans)
	return tb, nil
}

// addFaces adds a face for each opcode, and reports whether all of them fit.
func (tb *tableBuilder) addFaces(s *connectivity, scratch *scratch) bool {
	var reserved []corner // by face, the edge that a handle keeps for it
	handles := s.handles
	if len(handles) > 0 {
		reserved = scratch.filled(s.opcodes, none)
	}
	valence := int32(0)
	for face := range int32(s.opcodes) {
		c := face * cornersPerFace
		opcode := s.opcode(valence)
		if opcode == opS && reserved != nil && reserved[face] != none && len(tb.gates) > 0 {
			tb.gates = slices.Insert(tb.gates, len(tb.gates)-1, reserved[face])
		}
		if !tb.add(opcode, c) {
			return false
		}
		valence = tb.fans[tb.vertex[c+1]].valence
		for ; len(handles) > 0 && handles[len(handles)-1].from == face; handles = handles[:len(handles)-1] {
			h := handles[len(handles)-1]
			reserved[h.to] = c + 2
			if h.right {
				reserved[h.to] = c + 1
			}
		}
	}
	return true
}

// add makes the face whose first corner is c, and makes c its island's gate.
func (tb *tableBuilder) add(opcode int32, c corner) bool {
	if opcode == opE {
		tb.newVertex(c)
		tb.newVertex(c + 1)
		tb.newVertex(c + 2)
		tb.gates = append(tb.gates, c)
		return true
	}
	top := len(tb.gates) - 1
	if top < 0 {
		return false
	}
	gate := tb.gates[top] // the last face made it, so it is open
	tb.gates[top] = c
	switch opcode {
	case opC:
		return tb.fillNotch(c, gate)
	case opL:
		tb.addTip(c+1, c+2, c, gate)
	case opR:
		tb.addTip(c+2, c, c+1, gate)
	case opS:
		if top == 0 {
			return false
		}
		other := tb.gates[top-1]
		tb.gates[top-1], tb.gates = c, tb.gates[:top]
		return tb.bridge(c, other, gate)
	default:
		return false
	}
	return true
}

func (tb *tableBuilder) newVertex(c corner) {
	tb.vertex[c] = int32(len(tb.fans))
	tb.fans = append(tb.fans, fan{leftmost: c, valence: 2})
}

func (tb *tableBuilder) join(a, b corner) {
	tb.opposite[a], tb.opposite[b] = b, a
}

// growLeft adds c to the fan that an edge bounds on the left.
func (tb *tableBuilder) growLeft(c, edge corner) {
	v := tb.vertex[previous(edge)]
	tb.vertex[c] = v
	tb.fans[v] = fan{leftmost: c, valence: tb.fans[v].valence + 1}
}

// growRight adds c to the fan that an edge bounds on the right.
func (tb *tableBuilder) growRight(c, edge corner) {
	v := tb.vertex[next(edge)]
	tb.vertex[c] = v
	tb.fans[v].valence++
}

// following returns the open edge at the other end of the fan that an open edge
// bounds on the right.
func (tb *tableBuilder) following(edge corner) corner {
	return next(tb.fans[tb.vertex[next(edge)]].leftmost)
}

// addTip puts a face on the gate, with a new vertex at its tip.
func (tb *tableBuilder) addTip(tip, left, right, gate corner) {
	tb.join(tip, gate)
	tb.newVertex(tip)
	tb.growLeft(left, gate)
	tb.growRight(right, gate)
}

// fillNotch puts a face between the gate and the edge that follows it.
func (tb *tableBuilder) fillNotch(c, gate corner) bool {
	other := tb.following(gate)
	tb.join(c+1, gate)
	tb.join(c+2, other)
	tb.vertex[c] = tb.vertex[next(gate)]
	tb.growRight(c+1, other)
	tb.growLeft(c+2, gate)
	return other != gate
}

// bridge puts a face between two open edges, which makes one vertex of two.
func (tb *tableBuilder) bridge(c, a, b corner) bool {
	kept, gone := tb.vertex[previous(a)], tb.vertex[next(b)]
	if a == b || tb.opposite[a] != none || kept == gone {
		return false
	}
	tb.join(c+2, a)
	tb.join(c+1, b)
	tb.vertex[c] = kept
	tb.growRight(c+1, a)
	tb.growLeft(c+2, b)

	// Building reads only the ends of a fan, so the corners between them can
	// wait for rename. Renaming them here could take quadratic time.
	leftmost := tb.fans[gone].leftmost
	tb.vertex[leftmost] = kept
	tb.fans[kept] = fan{leftmost, tb.fans[kept].valence + tb.fans[gone].valence}
	tb.fans[gone].leftmost = none
	tb.merges = append(tb.merges, merge{gone, kept})
	return true
}

// addStartFaces fills the triangular hole at the gate of each component that is
// flagged, with faces from c on. These must be the last faces of the table.
func (tb *tableBuilder) addStartFaces(c corner, flags []int32) bool {
	for i, flag := range flags {
		if flag == 0 {
			continue
		}
		first := tb.gates[len(tb.gates)-1-i]
		if c == tb.corners() || tb.opposite[first] != none {
			return false
		}
		second := tb.following(first)
		third := tb.following(second)
		if second == first || tb.following(third) != first {
			return false
		}
		for k, edge := range [3]corner{first, second, third} {
			tb.join(c+corner(k), edge)
			tb.vertex[previous(c+corner(k))] = tb.vertex[next(edge)]
		}
		c += cornersPerFace
	}
	return c == tb.corners()
}

// rename gives every corner the name of its vertex or, if that was merged, of
// the vertex that absorbed it. Without merges, names must change nothing.
func (tb *tableBuilder) rename(names []int32) {
	if len(tb.merges) == 0 {
		return
	}
	for _, m := range slices.Backward(tb.merges) {
		names[m.gone] = names[m.kept]
	}
	for face := range slices.Chunk(tb.vertex, cornersPerFace) {
		face[0], face[1], face[2] = names[face[0]], names[face[1]], names[face[2]]
	}
}
