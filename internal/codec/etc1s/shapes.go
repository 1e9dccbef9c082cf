package etc1s

// A shape is the brightness of a block's texels against the shades of its endpoint. All rows of modifiers have
// nearly the same proportions, so a selector is a shape too, and its error is a weight times a squared distance.
type shape [16]int8

// shadeLevels are the shades in a shape. They and shapeLimit keep dot products within 16 bits.
var shadeLevels = [4]int32{-27, -8, 8, 27}

const shapeLimit = 63

func (s selector) shape() (levels shape) {
	for i := range levels {
		levels[i] = int8(shadeLevels[s.shade(i)])
	}
	return levels
}

// weightUnit is the weight at which a squared distance between shapes equals the squared error of the texels.
const weightUnit = 64

// A ruler turns brightness into the levels of a shape.
type ruler struct {
	knots  [3]int32 // the lumas of the two middle shades, and then halfway between them
	slopes [3]int32 // below, between and above them, in 1/4096
	weight int32
}

func (p *palette) ruler() (r ruler) {
	r.knots = [3]int32{p.lumas[1], p.lumas[2], (p.lumas[1] + p.lumas[2]) / 2}
	for i := range r.slopes {
		// Clamping can bring two shades together.
		r.slopes[i] = (shadeLevels[i+1] - shadeLevels[i]) << 12 / max(p.lumas[i+1]-p.lumas[i], 6)
	}
	span, levels := p.lumas[3]-p.lumas[0], shadeLevels[3]-shadeLevels[0]
	r.weight = max(weightUnit*span*span/(3*levels*levels), 1)
	return r
}

func (r *ruler) measure(levels *shape, t *target) {
	for i, luma := range &t.lumas {
		between := min(max(luma, r.knots[0]), r.knots[1]) - r.knots[2]
		level := min(luma-r.knots[0], 0)*r.slopes[0] + between*r.slopes[1] + max(luma-r.knots[1], 0)*r.slopes[2]
		levels[i] = int8(min(max((level+1<<11)>>12, -shapeLimit), shapeLimit))
	}
}

// lanes hold a shape with 16 bits for each level. A row times a row in the other order has their dot product,
// to within one, in its top lane, so four multiplications compare two shapes.
type lanes [4]int64

func (s *shape) lanes() (l lanes) {
	for row := range l {
		l[row] = int64(s[4*row]) + int64(s[4*row+1])<<16 + int64(s[4*row+2])<<32 + int64(s[4*row+3])<<48
	}
	return l
}

// A centre is a shape that others are compared with. Its levels lie within those of the shades.
type centre struct {
	reversed lanes
	square   int32
	index    uint16 // in the codebook, if it is a selector
	bits     uint8  // that the index takes
}

func (s *shape) centre() (c centre) {
	for i, level := range s {
		c.reversed[i/4] += int64(level) << (48 - i%4*16)
		c.square += int32(level) * int32(level)
	}
	return c
}

// distance is squared, and leaves out the square of l.
func (c *centre) distance(l *lanes) int32 {
	dot := l[0]*c.reversed[0] + l[1]*c.reversed[1] + l[2]*c.reversed[2] + l[3]*c.reversed[3]
	return c.square - 2*int32(dot>>48)
}

// A mean sums weighted shapes.
type mean struct {
	sums   [16]int64
	weight int64
}

func (m *mean) add(s *shape, weight int32) {
	for i, level := range s {
		m.sums[i] += int64(level) * int64(weight)
	}
	m.weight += int64(weight)
}

func (m *mean) shape() (s shape) {
	weight, limit := max(m.weight, 1), int64(shadeLevels[3])
	for i, sum := range &m.sums {
		s[i] = int8(min(max((2*sum+(2*limit+1)*weight)/(2*weight)-limit, -limit), limit))
	}
	return s
}

// selector rounds each level to a shade.
func (s *shape) selector() selector {
	var t target
	for i, level := range s {
		t.lumas[i] = int32(level)
	}
	return t.nearest(&shadeLevels)
}
