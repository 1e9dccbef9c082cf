package draco

// vector is a quantized position or a product of some. Its arithmetic may wrap
// round, as the encoder's does.
type vector struct{ x, y, z int64 }

// at returns the position at a corner.
func (p *portable) at(c corner) vector {
	v := tuple(p.values, p.entryAt(c), 3)
	return vector{int64(v[0]), int64(v[1]), int64(v[2])}
}

func (a vector) plus(b vector) vector  { return vector{a.x + b.x, a.y + b.y, a.z + b.z} }
func (a vector) minus(b vector) vector { return vector{a.x - b.x, a.y - b.y, a.z - b.z} }
func (a vector) times(n int64) vector  { return vector{a.x * n, a.y * n, a.z * n} }
func (a vector) over(n int64) vector   { return vector{a.x / n, a.y / n, a.z / n} }
func (a vector) dot(b vector) int64    { return a.x*b.x + a.y*b.y + a.z*b.z }
func (a vector) manhattan() int64      { return abs(a.x) + abs(a.y) + abs(a.z) }

func (a vector) cross(b vector) vector {
	return vector{a.y*b.z - a.z*b.y, a.z*b.x - a.x*b.z, a.x*b.y - a.y*b.x}
}

func abs[T int32 | int64](n T) T { return max(n, -n) }
