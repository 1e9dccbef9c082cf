package draco

import "slices"

// weaver builds a corner table face by face, in the reverse of the order in
// which the encoder took it apart (Isenburg and Snoeyink, "Spirale Reversi",
// 2000). Edges are named by the corner that faces them. An open edge e ends two
// fans: next(e) is the rightmost corner of one, previous(e) the leftmost of the
// other.
type weaver struct {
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

func (d *Decoder) weave(s *script) (*weaver, error) {
	w := &weaver{fans: slices.Grow(d.fans[:0], s.vertices), gates: d.scratch.take(s.letters)[:0]}
	w.vertex = d.scratch.take(s.faces * cornersPerFace)
	w.opposite = d.scratch.filled(s.faces*cornersPerFace, none)
	d.fans = w.fans
	if !w.spell(s, &d.scratch) || s.plain.size() > len(s.plain.data) || len(w.fans) > s.vertices {
		return nil, damaged("its faces do not fit together")
	}
	lids, err := d.flags(s.lids, len(w.gates))
	if err != nil {
		return nil, err
	}
	if !w.closeLids(corner(s.letters)*cornersPerFace, lids) {
		return nil, damaged("its faces do not close up")
	}
	w.vertices = len(w.fans)
	return w, nil
}

// spell adds a face for each letter, and reports whether all of them fit.
func (w *weaver) spell(s *script, scratch *scratch) bool {
	var reserved []corner // by face, the edge that a handle keeps for it
	handles := s.handles
	if len(handles) > 0 {
		reserved = scratch.filled(s.letters, none)
	}
	valence := int32(0)
	for face := range int32(s.letters) {
		c := face * cornersPerFace
		letter := s.letter(valence)
		if letter == letterS && reserved != nil && reserved[face] != none && len(w.gates) > 0 {
			w.gates = slices.Insert(w.gates, len(w.gates)-1, reserved[face])
		}
		if !w.add(letter, c) {
			return false
		}
		valence = w.fans[w.vertex[c+1]].valence
		for ; len(handles) > 0 && handles[len(handles)-1].from == face; handles = handles[:len(handles)-1] {
			h := handles[len(handles)-1]
			if reserved[h.to] = c + 2; h.right {
				reserved[h.to] = c + 1
			}
		}
	}
	return true
}

// add makes the face whose first corner is c, and makes c its island's gate.
func (w *weaver) add(letter int32, c corner) bool {
	if letter == letterE {
		w.newVertex(c)
		w.newVertex(c + 1)
		w.newVertex(c + 2)
		w.gates = append(w.gates, c)
		return true
	}
	top := len(w.gates) - 1
	if top < 0 {
		return false
	}
	gate := w.gates[top] // the last face made it, so it is open
	w.gates[top] = c
	switch letter {
	case letterC:
		return w.fillNotch(c, gate)
	case letterL:
		w.sprout(c+1, c+2, c, gate)
	case letterR:
		w.sprout(c+2, c, c+1, gate)
	case letterS:
		if top == 0 {
			return false
		}
		other := w.gates[top-1]
		w.gates[top-1], w.gates = c, w.gates[:top]
		return w.bridge(c, other, gate)
	default:
		return false
	}
	return true
}

func (w *weaver) newVertex(c corner) {
	w.vertex[c] = int32(len(w.fans))
	w.fans = append(w.fans, fan{leftmost: c, valence: 2})
}

func (w *weaver) join(a, b corner) {
	w.opposite[a], w.opposite[b] = b, a
}

// growLeft adds c to the fan that an edge bounds on the left.
func (w *weaver) growLeft(c, edge corner) {
	v := w.vertex[previous(edge)]
	w.vertex[c] = v
	w.fans[v] = fan{leftmost: c, valence: w.fans[v].valence + 1}
}

// growRight adds c to the fan that an edge bounds on the right.
func (w *weaver) growRight(c, edge corner) {
	v := w.vertex[next(edge)]
	w.vertex[c] = v
	w.fans[v].valence++
}

// following returns the open edge at the other end of the fan that an open edge
// bounds on the right.
func (w *weaver) following(edge corner) corner {
	return next(w.fans[w.vertex[next(edge)]].leftmost)
}

// sprout puts a face on the gate, with a new vertex at its tip.
func (w *weaver) sprout(tip, left, right, gate corner) {
	w.join(tip, gate)
	w.newVertex(tip)
	w.growLeft(left, gate)
	w.growRight(right, gate)
}

// fillNotch puts a face between the gate and the edge that follows it.
func (w *weaver) fillNotch(c, gate corner) bool {
	other := w.following(gate)
	w.join(c+1, gate)
	w.join(c+2, other)
	w.vertex[c] = w.vertex[next(gate)]
	w.growRight(c+1, other)
	w.growLeft(c+2, gate)
	return other != gate
}

// bridge puts a face between two open edges, which makes one vertex of two.
func (w *weaver) bridge(c, a, b corner) bool {
	kept, gone := w.vertex[previous(a)], w.vertex[next(b)]
	if a == b || w.opposite[a] != none || kept == gone {
		return false
	}
	w.join(c+2, a)
	w.join(c+1, b)
	w.vertex[c] = kept
	w.growRight(c+1, a)
	w.growLeft(c+2, b)

	// Weaving reads only the ends of a fan, so the corners between them can
	// wait for rename. Renaming them here could take quadratic time.
	leftmost := w.fans[gone].leftmost
	w.vertex[leftmost] = kept
	w.fans[kept] = fan{leftmost, w.fans[kept].valence + w.fans[gone].valence}
	w.fans[gone].leftmost = none
	w.merges = append(w.merges, merge{gone, kept})
	return true
}

// closeLids fills the triangular hole at the gate of each component that is
// flagged, with faces from c on. These must be the last faces of the table.
func (w *weaver) closeLids(c corner, flags []int32) bool {
	for i, flag := range flags {
		if flag == 0 {
			continue
		}
		first := w.gates[len(w.gates)-1-i]
		if c == w.corners() || w.opposite[first] != none {
			return false
		}
		second := w.following(first)
		third := w.following(second)
		if second == first || w.following(third) != first {
			return false
		}
		for k, edge := range [3]corner{first, second, third} {
			w.join(c+corner(k), edge)
			w.vertex[previous(c+corner(k))] = w.vertex[next(edge)]
		}
		c += cornersPerFace
	}
	return c == w.corners()
}

// rename gives every corner the name of its vertex or, if that was merged, of
// the vertex that absorbed it. Without merges, names must change nothing.
func (w *weaver) rename(names []int32) {
	if len(w.merges) == 0 {
		return
	}
	for _, m := range slices.Backward(w.merges) {
		names[m.gone] = names[m.kept]
	}
	for face := range slices.Chunk(w.vertex, cornersPerFace) {
		face[0], face[1], face[2] = names[face[0]], names[face[1]], names[face[2]]
	}
}
