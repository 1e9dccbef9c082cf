package scene

import (
	"encoding/binary"
	"fmt"
	"math"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/scenebatch/scenebatch/internal/raw"
	"github.com/scenebatch/scenebatch/vertexfmt"
)

// MaxCoordinate bounds scales and placed vertices, so that they are finite in
// float32 whatever is baked into what.
const MaxCoordinate = 1e36

// Finite reports whether a holds neither NaN nor infinity.
func (a *Accessor) Finite() bool {
	switch size := a.Format.Size(); {
	case !a.Format.Component.IsFloat():
		return true
	case a.Format.Component != vertexfmt.Float32:
		return finite(raw.Bytes(a.Floats()))
	case a.Stride == size:
		return finite(a.Data[:a.Count*size])
	}
	for i := range a.Count {
		if !finite(a.Element(i)) {
			return false
		}
	}
	return true
}

// finite tests float32 values two at a time: adding one to an exponent carries
// into the sign bit only where it is all ones.
func finite(data []byte) bool {
	const exponents, ones, signs = 0x7f8000007f800000, 0x0080000000800000, 0x8000000080000000
	var carries uint64
	for le := binary.LittleEndian; len(data) >= 32; data = data[32:] {
		carries |= (le.Uint64(data)&exponents + ones) | (le.Uint64(data[8:])&exponents + ones) |
			(le.Uint64(data[16:])&exponents + ones) | (le.Uint64(data[24:])&exponents + ones)
	}
	for ; len(data) >= 4; data = data[4:] {
		carries |= uint64(binary.LittleEndian.Uint32(data))&exponents + ones
	}
	return carries&signs == 0
}

// magnitude returns the largest absolute value of vectors of three. It is NaN or infinite if any is.
func magnitude(values []float32) float64 {
	var x, y, z uint32 // without their signs, floats are in the order of their bits
	for _, v := range raw.Cast[[3]uint32](values) {
		x, y, z = max(x, v[0]<<1), max(y, v[1]<<1), max(z, v[2]<<1)
	}
	return float64(math.Float32frombits(max(x, y, z) >> 1))
}

// validateTransforms bounds how far each node's vertices lie from any of its
// ancestors, given the magnitude of each mesh.
func (s *Scene) validateTransforms(tree Tree, meshes []float64) error {
	type bound struct{ scale, distance float64 }
	bounds := make([]bound, len(s.Nodes))
	for _, i := range tree.Order {
		node, above, size := &s.Nodes[i], bound{scale: 1}, 1.0
		if parent := tree.Parents[i]; parent != None {
			above = bounds[parent]
		}
		scale, distance := node.reach()
		bounds[i] = bound{max(1, above.scale*scale), above.distance + above.scale*distance}
		if node.Mesh != None {
			size = max(1, meshes[node.Mesh])
		}
		if len(node.Instances) > 0 {
			size = size*max(1, magnitude(node.Instances.Floats("SCALE"))) + magnitude(node.Instances.Floats("TRANSLATION"))
		}
		if !(bounds[i].scale*size+bounds[i].distance < MaxCoordinate) {
			return fmt.Errorf("%s is scaled or moved past the limit of %g, or placed by NaN", Describe(KindNode, i, node.Name), MaxCoordinate)
		}
	}
	return nil
}

// reach returns how far t stretches at most, and how far it moves.
func (t *Transform) reach() (scale, distance float64) {
	longest := func(v mgl64.Vec3) float64 { return max(math.Abs(v[0]), math.Abs(v[1]), math.Abs(v[2])) }
	if t.Matrix == nil {
		if norm := t.Rotation.LenSqr(); !(norm < MaxCoordinate) || norm > 0 && norm < 1/MaxCoordinate {
			return math.Inf(1), 0
		}
		return longest(t.Scale), longest(t.Translation)
	}
	// The row sums of MᵀM bound its eigenvalues, and are 1 for a rotation, so long chains do not add up.
	m := t.Matrix.Mat3()
	squared := m.Transpose().Mul3(m).Abs().Mul3x1(mgl64.Vec3{1, 1, 1})
	return math.Sqrt(longest(squared)), longest(t.Matrix.Col(3).Vec3())
}
