package draco

import (
	"math"
	"math/bits"

	"github.com/scenebatch/scenebatch/internal/raw"
)

// octahedron is a grid of directions: an octahedron unfolded into a square
// (Meyer and others, "On floating-point normal vectors", 2010). The diamond in
// the middle is the half with positive x. The value is the square's radius.
type octahedron int32

// cell is a place on the grid, counted from its middle. Streams count from a
// corner.
type cell struct{ s, t int32 }

func newOctahedron(precision int) (octahedron, error) {
	if precision < 2 || precision > 30 {
		return 0, damaged("normals are quantized to %d bits", precision)
	}
	return 1<<(precision-1) - 1, nil
}

func (r *reader) octahedron() (octahedron, error) {
	width := r.fixed(4)
	r.fixed(4) // the radius, which follows from the width
	return newOctahedron(bits.Len32(width))
}

func (d *Decoder) undoNormalDifferences(values []int32) error {
	grid, err := d.in.octahedron()
	if err != nil {
		return err
	}
	last := cell{-int32(grid), -int32(grid)}
	for entry := range int32(len(values) / 2) {
		last = grid.correct(tuple(values, entry, 2), last)
	}
	return nil
}

// undoGeometricNormals predicts by the faces round a vertex, weighted by area.
func (d *Decoder) undoGeometricNormals(values []int32, o *order) error {
	grid, err := d.in.octahedron()
	if err != nil {
		return err
	}
	flips, err := d.flags(d.in.flagCode(), o.entries)
	if err != nil {
		return err
	}
	d.normals = raw.Resize(d.normals, o.entries)
	sums := d.normals
	clear(sums)
	for c := corner(0); c < o.corners(); c += cornersPerFace {
		origin := d.positions.at(c)
		normal := d.positions.at(c + 1).minus(origin).cross(d.positions.at(c + 2).minus(origin))
		for _, v := range o.vertex[c : c+3] {
			sum := &sums[o.entryOf[v]]
			*sum = sum.plus(normal)
		}
	}
	for entry, sum := range sums {
		direction := grid.project(sum).times(int64(1 - 2*flips[entry]))
		grid.correct(tuple(values, int32(entry), 2), grid.unfold(direction))
	}
	return nil
}

// project scales a vector onto the surface of the octahedron.
func (o octahedron) project(v vector) vector {
	const longest = 1 << 29
	radius := int64(o)
	if length := v.manhattan(); length > longest {
		v = v.over(length / longest)
	}
	length := v.manhattan()
	if length == 0 {
		return vector{x: radius}
	}
	x, y := v.x*radius/length, v.y*radius/length
	z := radius - abs(x) - abs(y)
	if v.z < 0 {
		z = -z
	}
	return vector{x, y, z}
}

// unfold returns the cell of a point on the octahedron. Each half of a side of
// the square repeats the other, and only one of the two is used.
func (o octahedron) unfold(v vector) cell {
	radius := int32(o)
	s, t := int32(v.y), int32(v.z)
	if v.x < 0 {
		s, t = radius-abs(t), radius-abs(s)
		if v.y < 0 {
			s = -s
		}
		if v.z < 0 {
			t = -t
		}
	}
	switch {
	case abs(s) == radius && abs(t) == radius:
		return cell{radius, radius}
	case s == -radius && t > 0, s == radius && t < 0:
		return cell{s, -t}
	case t == radius && s < 0, t == -radius && s > 0:
		return cell{-s, t}
	}
	return cell{s, t}
}

// correct replaces a correction with the value that it stands for, and returns
// that value's cell. Corrections are taken with the prediction moved into the
// diamond and turned into its lower left quarter.
func (o octahedron) correct(value []int32, predicted cell) cell {
	radius := int32(o)
	outside := abs(predicted.s)+abs(predicted.t) > radius
	if outside {
		predicted = o.mirror(predicted)
	}
	// Turning the correction back is the same as turning there and back.
	step := cell{value[0], value[1]}
	switch s, t := predicted.s, predicted.t; {
	case s >= 0 && t < 0:
		step = cell{-step.t, step.s}
	case s > 0:
		step = cell{-step.s, -step.t}
	case t > 0:
		step = cell{step.t, -step.s}
	}
	actual := cell{o.wrap(predicted.s + step.s), o.wrap(predicted.t + step.t)}
	if outside {
		actual = o.mirror(actual)
	}
	value[0], value[1] = actual.s+radius, actual.t+radius
	return actual
}

func (o octahedron) wrap(n int32) int32 {
	radius := int32(o)
	if n > radius {
		n -= 2*radius + 1
	} else if n < -radius {
		n += 2*radius + 1
	}
	return n
}

// mirror reflects a cell in the nearest side of the diamond.
func (o octahedron) mirror(c cell) cell {
	radius := int32(o)
	switch {
	case c.s >= 0 && c.t >= 0:
		return cell{radius - c.t, radius - c.s}
	case c.s <= 0 && c.t <= 0:
		return cell{-radius - c.t, -radius - c.s}
	case c.s > 0:
		return cell{c.t + radius, c.s - radius}
	}
	return cell{c.t - radius, c.s + radius}
}

// unitVectors reads the precision of the grid, and returns a direction for each
// point. It rounds as the reference decoder has since release 1.4, which the
// specification predates. The conversions keep the compiler from fusing steps.
func (d *Decoder) unitVectors(values, pointEntry []int32) ([]byte, error) {
	grid, err := newOctahedron(int(d.in.uint8()))
	if err != nil {
		return nil, err
	}
	step := 1 / float32(grid)
	out := make([][3]float32, len(pointEntry))
	for point, entry := range pointEntry {
		value := tuple(values, entry, 2)
		y, z := float32(float32(value[0])*step)-1, float32(float32(value[1])*step)-1
		x := 1 - magnitude(y) - magnitude(z)
		if x < 0 {
			y, z = shrink(y, -x), shrink(z, -x)
		}
		scale := 1 / float32(math.Sqrt(float64(float32(x*x)+float32(y*y)+float32(z*z))))
		out[point] = [3]float32{x * scale, y * scale, z * scale}
	}
	return raw.Bytes(out), nil
}

const signBit = 1 << 31

func magnitude(f float32) float32 {
	return math.Float32frombits(math.Float32bits(f) &^ signBit)
}

// shrink moves f towards zero by a positive amount.
func shrink(f, amount float32) float32 {
	return f - math.Float32frombits(math.Float32bits(amount)|math.Float32bits(f)&signBit)
}
