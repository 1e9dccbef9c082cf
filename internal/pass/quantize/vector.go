package quantize

import "math"

// vec is a struct because the compiler keeps those in registers, unlike mathgl's arrays.
type vec struct{ x, y, z float64 }

func (a vec) add(b vec) vec       { return vec{a.x + b.x, a.y + b.y, a.z + b.z} }
func (a vec) sub(b vec) vec       { return vec{a.x - b.x, a.y - b.y, a.z - b.z} }
func (a vec) times(k float64) vec { return vec{a.x * k, a.y * k, a.z * k} }
func (a vec) dot(b vec) float64   { return a.x*b.x + a.y*b.y + a.z*b.z }
func (a vec) cross(b vec) vec     { return vec{a.y*b.z - a.z*b.y, a.z*b.x - a.x*b.z, a.x*b.y - a.y*b.x} }

func (a vec) axes() [3]float64 { return [3]float64{a.x, a.y, a.z} }

func (a vec) rounded() vec {
	return vec{math.RoundToEven(a.x), math.RoundToEven(a.y), math.RoundToEven(a.z)}
}

func widen(p []float32) vec { return vec{float64(p[0]), float64(p[1]), float64(p[2])} }
