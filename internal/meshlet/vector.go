package meshlet

// vector is a struct because the compiler keeps those in registers, unlike
// arrays. Clustering needs only float32, but bounds must be exact at any scale.
type vector[T float32 | float64] struct{ x, y, z T }

type (
	point   = vector[float32]
	precise = vector[float64]
)

func load(p *[3]float32) point { return point{p[0], p[1], p[2]} }
func widen(p point) precise    { return precise{float64(p.x), float64(p.y), float64(p.z)} }
func narrow(p precise) point   { return point{float32(p.x), float32(p.y), float32(p.z)} }

func (a vector[T]) add(b vector[T]) vector[T] { return vector[T]{a.x + b.x, a.y + b.y, a.z + b.z} }
func (a vector[T]) sub(b vector[T]) vector[T] { return vector[T]{a.x - b.x, a.y - b.y, a.z - b.z} }
func (a vector[T]) scale(s T) vector[T]       { return vector[T]{a.x * s, a.y * s, a.z * s} }
func (a vector[T]) dot(b vector[T]) T         { return a.x*b.x + a.y*b.y + a.z*b.z }
func (a vector[T]) square() T                 { return a.x*a.x + a.y*a.y + a.z*a.z }

func (a vector[T]) cross(b vector[T]) vector[T] {
	return vector[T]{a.y*b.z - a.z*b.y, a.z*b.x - a.x*b.z, a.x*b.y - a.y*b.x}
}
