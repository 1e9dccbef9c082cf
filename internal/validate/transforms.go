package validate

import (
	"fmt"
	"math"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/scenebatch/scenebatch/internal/raw"
	"github.com/scenebatch/scenebatch/internal/refs"
	"github.com/scenebatch/scenebatch/scene"
)

// maxCoordinate bounds scales and placed vertices, so that they are finite in
// float32 whatever is baked into what.
const maxCoordinate = 1e36

// magnitude returns the largest absolute value of vectors of three. It is NaN or infinite if any is.
func magnitude(values []float32) float64 {
	var x, y, z uint32 // without their signs, floats are in the order of their bits
	for _, v := range raw.Cast[[3]uint32](values) {
		x, y, z = max(x, v[0]<<1), max(y, v[1]<<1), max(z, v[2]<<1)
	}
	return float64(math.Float32frombits(max(x, y, z) >> 1))
}

// checkTransforms bounds how far each node's vertices lie from any of its
// ancestors, given the magnitude of each mesh.
func checkTransforms(s *scene.Scene, tree scene.Tree, meshes []float64) error {
	type bound struct{ scale, distance float64 }
	bounds := make([]bound, len(s.Nodes))
	for _, i := range tree.Order {
		node, above, size := &s.Nodes[i], bound{scale: 1}, 1.0
		if parent := tree.Parents[i]; parent != scene.None {
			above = bounds[parent]
		}
		scale, distance := reach(&node.Transform)
		bounds[i] = bound{max(1, above.scale*scale), above.distance + above.scale*distance}
		if node.Mesh != scene.None {
			size = max(1, meshes[node.Mesh])
		}
		if len(node.Instances) > 0 {
			scales, offsets := node.Instances.Floats("SCALE"), node.Instances.Floats("TRANSLATION")
			size = size*max(1, magnitude(scales)) + magnitude(offsets)
		}
		if !(bounds[i].scale*size+bounds[i].distance < maxCoordinate) {
			return fmt.Errorf("%s is scaled or moved past the limit of %g, or placed by NaN",
				refs.Describe(refs.Node, i, node.Name), maxCoordinate)
		}
	}
	return nil
}

// reach returns how far t stretches at most, and how far it moves.
func reach(t *scene.Transform) (scale, distance float64) {
	longest := func(v mgl64.Vec3) float64 { return max(math.Abs(v[0]), math.Abs(v[1]), math.Abs(v[2])) }
	if t.Matrix == nil {
		if norm := t.Rotation.LenSqr(); !(norm < maxCoordinate) || norm > 0 && norm < 1/maxCoordinate {
			return math.Inf(1), 0
		}
		return longest(t.Scale), longest(t.Translation)
	}
	// The row sums of MᵀM bound its eigenvalues, and are 1 for a rotation, so long chains do not add up.
	m := t.Matrix.Mat3()
	squared := m.Transpose().Mul3(m).Abs().Mul3x1(mgl64.Vec3{1, 1, 1})
	return math.Sqrt(longest(squared)), longest(t.Matrix.Col(3).Vec3())
}
