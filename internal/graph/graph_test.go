package graph_test

import (
	"math"
	"testing"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/scenebatch/scenebatch/internal/graph"
)

func TestDecompose(t *testing.T) {
	turn := mgl64.HomogRotate3D(1, mgl64.Vec3{0.6, 0, 0.8})
	for name, test := range map[string]struct {
		matrix mgl64.Mat4
		ok     bool
	}{
		"mirrored":  {mgl64.Translate3D(1, 2, 3).Mul4(turn).Mul4(mgl64.Scale3D(2, 3, -4)), true},
		"tiny":      {turn.Mul4(mgl64.Scale3D(1e-9, 1e-9, 1e-9)), true},
		"sheared":   {mgl64.Scale3D(2, 1, 1).Mul4(turn), false},
		"flattened": {mgl64.Scale3D(1, 1, 0), false},
	} {
		parts, ok := graph.Decompose(&test.matrix)
		if ok != test.ok || ok && !parts.Mat4().ApproxFuncEqual(test.matrix, func(a, b float64) bool { return math.Abs(a-b) < 1e-12 }) {
			t.Errorf("%s: got %+v, %v", name, parts, ok)
		}
	}
}
