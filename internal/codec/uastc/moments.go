package uastc

import (
	"math"
	"math/bits"
)

// A color is a point or a direction in the space of the four channels.
type color struct{ r, g, b, a int32 }

func (c color) add(d color) color   { return color{c.r + d.r, c.g + d.g, c.b + d.b, c.a + d.a} }
func (c color) sub(d color) color   { return color{c.r - d.r, c.g - d.g, c.b - d.b, c.a - d.a} }
func (c color) mul(d color) color   { return color{c.r * d.r, c.g * d.g, c.b * d.b, c.a * d.a} }
func (c color) scale(k int32) color { return color{c.r * k, c.g * k, c.b * k, c.a * k} }
func (c color) dot(d color) int32   { return c.r*d.r + c.g*d.g + c.b*d.b + c.a*d.a }

func (c color) distance(d color) int32 {
	r, g, b, a := c.r-d.r, c.g-d.g, c.b-d.b, c.a-d.a
	return r*r + g*g + b*b + a*a
}

// moments are the sums, over some texels, of their channels and of the products of
// two channels. Each sum is below 2^21, so three share a word and are added at once.
type moments [5]uint64

func momentsOf(c color) moments {
	pack := func(x, y, z int32) uint64 { return uint64(x) | uint64(y)<<21 | uint64(z)<<42 }
	return moments{
		pack(c.r, c.g, c.b), pack(c.r*c.r, c.g*c.g, c.b*c.b), pack(c.r*c.g, c.r*c.b, c.g*c.b),
		pack(c.r*c.a, c.g*c.a, c.b*c.a), pack(c.a, c.a*c.a, 1),
	}
}

// sumMoments adds up those of the texels that have a bit in members.
func sumMoments(each *[16]moments, members uint16) moments {
	var m0, m1, m2, m3, m4 uint64
	for ; members != 0; members &= members - 1 {
		m := &each[bits.TrailingZeros16(members)%16]
		m0 += m[0]
		m1 += m[1]
		m2 += m[2]
		m3 += m[3]
		m4 += m[4]
	}
	return moments{m0, m1, m2, m3, m4}
}

// A scatter is the covariance matrix of some texels, times the square of their number.
type scatter struct {
	count                                  int64
	rr, gg, bb, aa, rg, rb, gb, ra, ga, ba int64
}

func (m *moments) scatter() scatter {
	unpack := func(word uint64) (x, y, z int64) {
		const mask = 1<<21 - 1
		return int64(word & mask), int64(word >> 21 & mask), int64(word >> 42)
	}
	r, g, b := unpack(m[0])
	rr, gg, bb := unpack(m[1])
	rg, rb, gb := unpack(m[2])
	ra, ga, ba := unpack(m[3])
	a, aa, n := unpack(m[4])
	return scatter{
		n, n*rr - r*r, n*gg - g*g, n*bb - b*b, n*aa - a*a,
		n*rg - r*g, n*rb - r*b, n*gb - g*b, n*ra - r*a, n*ga - g*a, n*ba - b*a,
	}
}

// only returns the scatter of the channels for which keep is 1 and not 0.
func (s *scatter) only(keep color) scatter {
	r, g, b, a := int64(keep.r), int64(keep.g), int64(keep.b), int64(keep.a)
	return scatter{
		s.count, s.rr * r, s.gg * g, s.bb * b, s.aa * a,
		s.rg * r * g, s.rb * r * b, s.gb * g * b, s.ra * r * a, s.ga * g * a, s.ba * b * a,
	}
}

// A spread is the sums of squared distances of texels along the line that fits them best, and across it.
type spread struct{ along, across int32 }

func (s spread) add(t spread) spread { return spread{s.along + t.along, s.across + t.across} }

// spread takes the largest eigenvalue from the trace and the norm, which is exact for texels that lie in a plane.
func (s *scatter) spread() spread {
	trace := s.rr + s.gg + s.bb + s.aa
	norm := s.rr*s.rr + s.gg*s.gg + s.bb*s.bb + s.aa*s.aa +
		2*(s.rg*s.rg+s.rb*s.rb+s.gb*s.gb+s.ra*s.ra+s.ga*s.ga+s.ba*s.ba)
	// A square root is rounded alike on every machine.
	gap := int64(math.Sqrt(float64(max(2*norm-trace*trace, 0))))
	return spread{int32(trace+gap) / int32(2*s.count), int32(trace-gap) / int32(2*s.count)}
}

// axis returns the direction of the line that fits best, by power iteration, in about 10 bits.
func (s *scatter) axis() color {
	r, g, b, a := s.rr, s.rg, s.rb, s.ra
	switch max(s.rr, s.gg, s.bb, s.aa) {
	case s.gg:
		r, g, b, a = s.rg, s.gg, s.gb, s.ga
	case s.bb:
		r, g, b, a = s.rb, s.gb, s.bb, s.ba
	case s.aa:
		r, g, b, a = s.ra, s.ga, s.ba, s.aa
	}
	for range 2 {
		r, g, b, a = s.rr*r+s.rg*g+s.rb*b+s.ra*a, s.rg*r+s.gg*g+s.gb*b+s.ga*a,
			s.rb*r+s.gb*g+s.bb*b+s.ba*a, s.ra*r+s.ga*g+s.ba*b+s.aa*a
		excess := max(bits.Len64(uint64(max(r, -r, g, -g, b, -b, a, -a)))-10, 0) % 64
		r, g, b, a = r>>excess, g>>excess, b>>excess, a>>excess
	}
	return color{int32(r), int32(g), int32(b), int32(a)}
}
