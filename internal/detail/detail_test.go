package detail

import (
	"reflect"
	"testing"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/scenebatch/scenebatch/aabb"
	"github.com/scenebatch/scenebatch/scene"
)

var tile = Owner{Node: 0, StandIns: []StandIn{{1, 0.125}, {2, 0.5}}, Box: aabb.Box{Max: mgl64.Vec3{27, 1, 2}}}

func TestAnOwnerReadsAsItWasWritten(t *testing.T) {
	s := scene.New()
	s.Nodes = []scene.Node{scene.NewNode("tile"), scene.NewNode("fine"), scene.NewNode("coarse")}
	tile.Write(s, 1)
	const extras = `{"scenebatch":{"errors":[0.125,0.5],"box":[0,0,0,27,1,2]},"MSFT_screencoverage":[0.2,0.05,0]}`
	if got := s.Nodes[0]; got.Extras != extras || got.Extensions != `{"MSFT_lod":{"ids":[1,2]}}` {
		t.Errorf("wrote %s and %s", got.Extensions, got.Extras)
	}
	if got := Owners(s); !reflect.DeepEqual(got, []Owner{tile}) {
		t.Errorf("read %v", got)
	}
	s.Nodes[0].Extras = `{"MSFT_screencoverage":[0.5,0.2,0]}`
	if got := Owners(s); got != nil {
		t.Errorf("a chain without errors reads as %v", got)
	}
}

func TestAViewPicksByItsDistanceToTheBox(t *testing.T) {
	for x, want := range map[float64]int{10: 0, 33: 0, 34: 1, 51: 1, 53: 2, -26: 2} {
		rule := Perspective(mgl64.Vec3{x, 0, 0}, 90, 0.01)
		if got := tile.Pick(rule.Tolerance(&tile.Box)); got != want {
			t.Errorf("from x = %v it draws node %d, want %d", x, got, want)
		}
	}
	if rule := Orthographic(20, 0.01); tile.Pick(rule.Tolerance(&tile.Box)) != 1 {
		t.Error("an orthographic view does not pick by its height")
	}
}
