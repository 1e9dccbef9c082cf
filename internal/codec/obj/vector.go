package obj

import (
	"math"

	"github.com/scenebatch/scenebatch/internal/vec"
)

// largest returns the size of a's largest component.
func largest(a vec.F64) float64 { return max(math.Abs(a.X), math.Abs(a.Y), math.Abs(a.Z)) }

type vec2 struct{ x, y float64 }

func (a vec2) sub(b vec2) vec2    { return vec2{a.x - b.x, a.y - b.y} }
func (a vec2) dot(b vec2) float64 { return a.x*b.x + a.y*b.y }

// turn is positive if the way from a by b to c bends left, and zero if it is
// straight. The conversions forbid a fused multiply-add, which would miss zero.
func turn(a, b, c vec2) float64 {
	return float64((b.x-a.x)*(c.y-a.y)) - float64((b.y-a.y)*(c.x-a.x))
}
