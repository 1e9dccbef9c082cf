package simplify

import "github.com/scenebatch/scenebatch/internal/vec"

// matrix is 3 × 3, by columns.
type matrix struct{ x, y, z vec.F32 }

func (m *matrix) times(v vec.F32) vec.F32 {
	return vec.F32{
		X: m.x.X*v.X + m.y.X*v.Y + m.z.X*v.Z,
		Y: m.x.Y*v.X + m.y.Y*v.Y + m.z.Y*v.Z,
		Z: m.x.Z*v.X + m.y.Z*v.Y + m.z.Z*v.Z,
	}
}

func (m *matrix) transposedTimes(v vec.F32) vec.F32 {
	return vec.F32{X: m.x.Dot(v), Y: m.y.Dot(v), Z: m.z.Dot(v)}
}

func (m *matrix) add(other *matrix) {
	m.x, m.y, m.z = m.x.Add(other.x), m.y.Add(other.y), m.z.Add(other.z)
}

// form is a quadratic form: the symmetric matrix A of xᵀAx.
type form struct{ xx, yy, zz, xy, xz, yz float32 }

// addSquare adds weight × (normal·x)².
func (f *form) addSquare(normal vec.F32, weight float32) {
	n := normal.Scale(weight)
	f.xx += n.X * normal.X
	f.yy += n.Y * normal.Y
	f.zz += n.Z * normal.Z
	f.xy += n.X * normal.Y
	f.xz += n.X * normal.Z
	f.yz += n.Y * normal.Z
}

func (f *form) add(other *form) {
	f.xx += other.xx
	f.yy += other.yy
	f.zz += other.zz
	f.xy += other.xy
	f.xz += other.xz
	f.yz += other.yz
}

// quadric is a weighted sum of squared distances to planes, xᵀAx + 2b·x + c. Its x is an offset from the
// quadric's own point, so float32 resolves an error however small that is beside the whole mesh.
type quadric struct {
	form
	b         vec.F32
	c, weight float32
}

// slope returns Ax + b.
func (q *quadric) slope(x vec.F32) vec.F32 {
	return vec.F32{
		X: q.xx*x.X + q.xy*x.Y + q.xz*x.Z + q.b.X,
		Y: q.xy*x.X + q.yy*x.Y + q.yz*x.Z + q.b.Y,
		Z: q.xz*x.X + q.yz*x.Y + q.zz*x.Z + q.b.Z,
	}
}

func (q *quadric) at(x vec.F32) float32 {
	return x.X*(q.xx*x.X+2*(q.xy*x.Y+q.xz*x.Z+q.b.X)) + x.Y*(q.yy*x.Y+2*(q.yz*x.Z+q.b.Y)) +
		x.Z*(q.zz*x.Z+2*q.b.Z) + q.c
}

// mean returns the mean squared distance.
func (q *quadric) mean(x vec.F32) float32 { return q.at(x) / (q.weight + tiny) }

// tiny keeps a divisor from zero.
const tiny = 1e-30

// move makes x the quadric's own point.
func (q *quadric) move(x vec.F32) { q.b, q.c = q.slope(x), q.at(x) }

func (q *quadric) add(other *quadric) {
	q.form.add(&other.form)
	q.b = q.b.Add(other.b)
	q.c += other.c
	q.weight += other.weight
}
