package draco

import "math"

// undoTexCoords predicts that a triangle has the same shape in the texture as
// in space. With two corners known that leaves two places for the third, one on
// each side of their edge, and a flag picks one.
func (d *Decoder) undoTexCoords(values []int32, o *order) error {
	sides, err := d.readSides(o)
	if err != nil {
		return err
	}
	w, err := d.in.wrap()
	if err != nil {
		return err
	}
	for i, c := range o.cornerOf {
		entry, from, to := int32(i), o.entryAt(next(c)), o.entryAt(previous(c))
		if from >= entry {
			w.correctFromLast(values, entry, 2)
			continue
		}
		u, v, toU, toV := values[2*from], values[2*from+1], values[2*to], values[2*to+1]
		if to < entry && (toU != u || toV != v) {
			if s := d.positions.shape(c); s.base != 0 {
				if len(sides) == 0 {
					return damaged("it has too few texture orientations")
				}
				s.height *= int64(sides[len(sides)-1])
				sides = sides[:len(sides)-1]
				u, v = s.tip(int64(u), int64(v), int64(toU), int64(toV))
			}
		}
		own := tuple(values, entry, 2)
		own[0], own[1] = w.correct(u, own[0]), w.correct(v, own[1])
	}
	return nil
}

// readSides returns 1 or -1 for each triangle that needs it, the last first.
func (d *Decoder) readSides(o *order) ([]int32, error) {
	count := d.in.int32()
	if count < 0 || int(count) > o.entries {
		return nil, damaged("it has too many texture orientations")
	}
	sides, err := d.flags(d.in.flagCode(), int(count))
	side := int32(1)
	for i, unchanged := range sides {
		side *= 2*unchanged - 1
		sides[i] = side
	}
	return sides, err
}

// shape places the tip of a triangle along and above its base. All three
// lengths are multiplied by that of the base, which keeps them integers.
type shape struct{ base, along, height int64 }

// shape measures the face whose tip is c.
func (p *portable) shape(c corner) shape {
	origin := p.at(next(c))
	edge, tip := p.at(previous(c)).minus(origin), p.at(c).minus(origin)
	s := shape{base: edge.dot(edge), along: edge.dot(tip)}
	if s.base != 0 {
		rise := tip.minus(edge.times(s.along).over(s.base))
		s.height = floorSqrt(uint64(rise.dot(rise) * s.base))
	}
	return s
}

// tip completes the shape on the base from (u0, v0) to (u1, v1).
func (s shape) tip(u0, v0, u1, v1 int64) (u, v int32) {
	du, dv := u1-u0, v1-v0
	return int32((u0*s.base + du*s.along + dv*s.height) / s.base),
		int32((v0*s.base + dv*s.along - du*s.height) / s.base)
}

func floorSqrt(n uint64) int64 {
	// Rounding to float64 can put the root one off, either way.
	root := min(uint64(math.Sqrt(float64(n))), math.MaxUint32)
	if root*root > n {
		root--
	} else if n-root*root > 2*root {
		root++
	}
	return int64(root)
}
