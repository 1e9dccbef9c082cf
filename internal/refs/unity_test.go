package refs_test

import (
	"testing"

	"github.com/scenebatch/scenebatch/internal/refs"
	"github.com/scenebatch/scenebatch/scene"
)

func TestUnityExtrasAreRelinked(t *testing.T) {
	s, node := scene.New(), scene.NewNode("part")
	node.Extras = `{"mesh":1, "unity":{"layer":1,"renderer":{"materials":[0, null,1]},"components":[` +
		`{"type":"meshCollider","mesh":1},{"type":"meshCollider"},{"type":"light","mesh":1},` +
		`{"type":"particleEmitter","material":2}]}}`
	s.Nodes = []scene.Node{node}
	refs.Relink(s, func(kind refs.Kind, index int) int {
		return index + map[refs.Kind]int{refs.Mesh: 10, refs.Material: 20}[kind]
	})
	const want = `{"mesh":1, "unity":{"layer":1,"renderer":{"materials":[20, null,21]},"components":[` +
		`{"type":"meshCollider","mesh":11},{"type":"meshCollider"},{"type":"light","mesh":1},` +
		`{"type":"particleEmitter","material":22}]}}`
	if got := s.Nodes[0].Extras; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}
