package detail_test

import (
	"encoding/json"
	"slices"
	"testing"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/scenebatch/scenebatch/internal/detail"
	"github.com/scenebatch/scenebatch/internal/dev/sample"
	"github.com/scenebatch/scenebatch/internal/validate"
	"github.com/scenebatch/scenebatch/scene"
)

// FuzzLevels gives levels to a root, to its child and to a node in no scene. No node may then be drawn twice.
func FuzzLevels(f *testing.F) {
	const stated = `{"scenebatch":{"errors":[0.1,2],"box":[0,0,0,1,1,1]}}`
	f.Add("3,5", "6,7", "", stated)
	f.Add("3", "5,5", "6", `{"MSFT_screencoverage":[0.5,0.2,0.01]}`)
	f.Add("0,3", "4,9", "3,-1", stated)
	f.Fuzz(func(t *testing.T, ofRoot, ofChild, ofStandIn, extras string) {
		s := sample.NewLevel()
		box := s.AddMesh(sample.Box(1, 1, 1), scene.None)
		for _, parent := range []int{scene.None, 0, 1, scene.None, 3, scene.None, scene.None} {
			s.Place(parent, "", box, 1, 0, 0)
		}
		s.Place(scene.None, "", scene.None, 0, 0, 0)
		s.Roots[0].Nodes = []int{0}
		for node, ids := range map[int]string{0: ofRoot, 1: ofChild, 3: ofStandIn} {
			extensions := `{"MSFT_lod":{"ids":[` + ids + `]}}`
			if !json.Valid([]byte(extensions)) || !json.Valid([]byte(extras)) {
				return
			}
			s.Nodes[node].Extensions = scene.JSON(extensions)
			s.Nodes[node].Extras = scene.JSON(extras)
		}
		if validate.Scene(t.Context(), s.Scene) != nil {
			return
		}
		hierarchy := detail.NewHierarchy(s.Scene)
		wantEachOnce(t, hierarchy.Nodes)
		for _, distance := range []float64{0, 100, 1e6} {
			drawn := hierarchy.Choose(detail.Perspective(mgl64.Vec3{distance, 0, 0}, 60, 1.0/detail.DefaultHeight))
			if hierarchy.HasLevels() && !slices.Contains(drawn, true) {
				t.Errorf("no level is chosen at %v", distance)
			}
		}
		unfolded, _ := detail.Unfold(s.Scene)
		wantEachOnce(t, unfolded.Shown())
		for _, owner := range detail.Owners(s.Scene) {
			owner.Erase(s.Scene)
			if node := s.Nodes[owner.Node]; node.Extras != "" && !json.Valid([]byte(node.Extras)) {
				t.Errorf("erasing the levels left %s", node.Extras)
			}
		}
	})
}

func wantEachOnce(t *testing.T, nodes []int) {
	t.Helper()
	if len(slices.Compact(slices.Sorted(slices.Values(nodes)))) != len(nodes) {
		t.Errorf("a node is drawn twice: %v", nodes)
	}
}
