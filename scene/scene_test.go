package scene_test

import (
	"fmt"
	"testing"

	"github.com/go-gl/mathgl/mgl64"
	"github.com/qmuntal/gltf"

	"github.com/scenebatch/scenebatch/internal/dev/sample"
	"github.com/scenebatch/scenebatch/scene"
)

func Example() {
	s := scene.New()
	house, door := scene.NewNode("House"), scene.NewNode("Door")
	house.Translation, house.Children = mgl64.Vec3{10, 0, 0}, []int{1}
	door.Translation, door.Extras = mgl64.Vec3{0, 0, 2}, `{"key":9007199254740993}`
	s.Nodes, s.Roots[0].Nodes = []scene.Node{house, door}, []int{0}

	fmt.Println(s.Worlds(s.Tree())[1].Col(3), s.Nodes[1].Extras.Get("key").Raw)
	// Output: [10 0 2 1] 9007199254740993
}

func TestAppendList(t *testing.T) {
	for mode, want := range map[gltf.PrimitiveMode]string{
		gltf.PrimitivePoints: "[3 2 1 0]", gltf.PrimitiveLines: "[3 2 1 0]", gltf.PrimitiveLineStrip: "[3 2 2 1 1 0]",
		gltf.PrimitiveLineLoop: "[3 2 2 1 1 0 0 3]", gltf.PrimitiveTriangles: "[3 2 1]",
		gltf.PrimitiveTriangleStrip: "[3 2 1 2 0 1]", gltf.PrimitiveTriangleFan: "[2 1 3 1 0 3]",
	} {
		g := sample.Ground(1, 1)
		g.Mode, g.Indices = mode, scene.IndexAccessor([]uint32{3, 2, 1, 0}, 4)
		if got := fmt.Sprint(g.AppendList(nil)); got != want {
			t.Errorf("%v: got %s, want %s", mode, got, want)
		}
	}
}
