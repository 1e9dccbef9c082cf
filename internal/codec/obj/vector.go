package obj

import "math"

// vec3 is a struct because the compiler keeps those in registers, and arrays in memory.
type vec3 struct{ x, y, z float64 }

func widen(v [3]float32) vec3 { return vec3{float64(v[0]), float64(v[1]), float64(v[2])} }

func (a vec3) narrow() [3]float32   { return [3]float32{float32(a.x), float32(a.y), float32(a.z)} }
func (a vec3) add(b vec3) vec3      { return vec3{a.x + b.x, a.y + b.y, a.z + b.z} }
func (a vec3) sub(b vec3) vec3      { return vec3{a.x - b.x, a.y - b.y, a.z - b.z} }
func (a vec3) scale(k float64) vec3 { return vec3{a.x * k, a.y * k, a.z * k} }
func (a vec3) min(b vec3) vec3      { return vec3{min(a.x, b.x), min(a.y, b.y), min(a.z, b.z)} }
func (a vec3) max(b vec3) vec3      { return vec3{max(a.x, b.x), max(a.y, b.y), max(a.z, b.z)} }
func (a vec3) dot(b vec3) float64   { return a.x*b.x + a.y*b.y + a.z*b.z }
func (a vec3) largest() float64     { return max(math.Abs(a.x), math.Abs(a.y), math.Abs(a.z)) }

func (a vec3) cross(b vec3) vec3 {
	return vec3{a.y*b.z - a.z*b.y, a.z*b.x - a.x*b.z, a.x*b.y - a.y*b.x}
}

// unit returns a's direction, or zero if it has none.
func (a vec3) unit() vec3 {
	if square := a.dot(a); square > 0 {
		return a.scale(1 / math.Sqrt(square))
	}
	return vec3{}
}

type vec2 struct{ x, y float64 }

func (a vec2) sub(b vec2) vec2    { return vec2{a.x - b.x, a.y - b.y} }
func (a vec2) dot(b vec2) float64 { return a.x*b.x + a.y*b.y }

// turn is positive if the way from a by b to c bends left, and zero if it is
// straight. The conversions forbid a fused multiply-add, which would miss zero.
func turn(a, b, c vec2) float64 {
	return float64((b.x-a.x)*(c.y-a.y)) - float64((b.y-a.y)*(c.x-a.x))
}
