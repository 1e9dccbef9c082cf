package batching

import (
	"cmp"
	"strings"
	"testing"

	"github.com/scenebatch/scenebatch/internal/dev/sample"
	"github.com/scenebatch/scenebatch/scene"
)

func TestExplain(t *testing.T) {
	l, place := crates()
	place(scene.None, "a", 0, 0, 0)
	place(scene.None, "b", 2, 0, 0)
	l.Nodes[place(scene.None, "c", 4, 0, 0)].Extras = `{"scenebatch.group":"cargo"}`
	place(scene.None, "d-col", 6, 0, 0)
	l.Place(scene.None, "e", l.AddMesh(sample.Box(1, 1, 1), l.AddMaterial("iron", 0, 0, 0, 1)), 8, 0, 0)
	for _, test := range []struct {
		options       Options
		pattern, want string
	}{
		{Options{}, "", `node 3 "d-col" stays apart: it is named with the Godot hint "col"
"batch_wood_0" and "batch_wood_1" are apart: they differ in group (none; "cargo")`},
		{Options{}, "{a,b,e}", `node 0 "a" is in "batch_wood_0"
node 1 "b" is in "batch_wood_0"
node 4 "e" is in "batch_iron_0"
node 0 "a" and node 4 "e" are in different batches: they differ in material (material 0 "wood"; material 1 "iron")`},
		{Options{MaxVertices: 30}, "[ab]",
			"are in different batches: together they have 48 vertices, and a batch holds at most 30"},
		{Options{MaxExtent: 2}, "[ab]", "are in different batches: one batch would be longer than --max-extent 2"},
		{Options{MaxVertices: 12}, "a", `node 0 "a" is cut between`},
		{Options{Volumes: volumesOf(t, "nook=0,0,0,1,1,1")}, "[ab]", `they differ in volume (number 1, "nook"; none)`},
		{Options{Culling: "box"}, "c",
			`; nothing else that may merge has its group ("cargo") and material (material 0 "wood")`},
		{Options{Patterns: scene.Patterns{Only: []string{"a"}}}, "b",
			`node 1 "b" stays apart: it is not selected by --only`},
	} {
		test.options.Culling = cmp.Or(test.options.Culling, "range")
		lines, _, err := planned(t, l.Scene, test.options).Explain(l.Scene, test.pattern)
		if got := strings.Join(lines, "\n"); err != nil || !strings.Contains(got, test.want) {
			t.Errorf("%q: got %v\n%s\nwant\n%s", test.pattern, err, got, test.want)
		}
	}
}
