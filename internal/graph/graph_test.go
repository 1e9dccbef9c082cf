package graph_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/scenebatch/scenebatch/internal/graph"
	"github.com/scenebatch/scenebatch/scene"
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
		near := func(a, b float64) bool { return math.Abs(a-b) < 1e-12 }
		if ok != test.ok || ok && !parts.Mat4().ApproxFuncEqual(test.matrix, near) {
			t.Errorf("%s: got %+v, %v", name, parts, ok)
		}
	}
}

func TestShownBy(t *testing.T) {
	s := &scene.Scene{Nodes: []scene.Node{{Children: []int{1}}, {}, {}, {}}}
	if got := fmt.Sprintf("%q", graph.ShownBy(s, s.Tree())); got != `["0 " "0 " "0 " "0 "]` {
		t.Errorf("without roots: %s", got)
	}
	s.Roots = []scene.Root{{Nodes: []int{0}}, {Nodes: []int{2, 0}}}
	if got := fmt.Sprintf("%q", graph.ShownBy(s, s.Tree())); got != `["0 1 " "0 1 " "1 " ""]` {
		t.Errorf("with two roots: %s", got)
	}
}

func TestPlacementsPutInstancesUnderTheirNode(t *testing.T) {
	node := scene.NewNode("")
	node.Scale = mgl64.Vec3{2, 2, 2}
	s := &scene.Scene{Nodes: []scene.Node{node, node}}
	s.Nodes[1].Instances = scene.Attributes{}.With("TRANSLATION", scene.FloatAccessor([]float32{1, 0, 0, 0, 3, 0}, 3))
	for i, want := range []string{"[[0 0 0]]", "[[2 0 0] [0 6 0]]"} {
		var origins []mgl64.Vec3
		for _, m := range graph.Placements(s, s.Worlds(s.Tree()), i) {
			origins = append(origins, m.Col(3).Vec3())
		}
		if fmt.Sprint(origins) != want {
			t.Errorf("node %d is at %v, want %s", i, origins, want)
		}
	}
}
