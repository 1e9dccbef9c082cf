package verify_test

import (
	"strings"
	"testing"

	"github.com/scenebatch/scenebatch/internal/dev/sample"
	"github.com/scenebatch/scenebatch/scene"
	"github.com/scenebatch/scenebatch/verify"
)

// godotExport returns a root with a wall below it, in the first of some equal materials.
func godotExport(materials ...string) *scene.Scene {
	l := sample.NewLevel()
	l.SingleRoot = true
	for _, name := range materials {
		l.AddMaterial(name, 1, 1, 1, 1)
	}
	l.Place(l.Place(scene.None, "Level", scene.None, 0, 0, 0), "Wall", l.AddMesh(sample.Box(1, 1, 1), 0), 0, 0, 0)
	return l.Scene
}

func wantFinding(t *testing.T, source, output *scene.Scene, want string) {
	t.Helper()
	report, err := verify.Scenes(t.Context(), source, output, verify.Options{Materials: "equal"})
	if err != nil || report.Same() != (want == "") || !strings.Contains(report.String(), want) {
		t.Errorf("got %v, %v; want %q", report, err, want)
	}
}

func TestSingleRoot(t *testing.T) {
	for want, change := range map[string]func(*scene.Scene){
		"":                                  func(*scene.Scene) {},
		"no longer lists GODOT_single_root": func(s *scene.Scene) { s.SingleRoot = false },
		`"Wall": parent: is a root beside node 0`: func(s *scene.Scene) {
			s.Nodes[0].Children, s.Roots[0].Nodes = nil, []int{0, 1}
		},
		`"Level": index: is no longer node 0`: func(s *scene.Scene) {
			s.Nodes[0], s.Nodes[1] = s.Nodes[1], s.Nodes[0]
			s.Nodes[1].Children, s.Roots[0].Nodes = []int{0}, []int{1}
		},
	} {
		output := godotExport("stone")
		change(output)
		wantFinding(t, godotExport("stone"), output, want)
	}
}

func TestEqualMaterialsThatEnginesTellApart(t *testing.T) {
	wantFinding(t, godotExport("stone:vcol"), godotExport("stone"), "Godot hint vcol")
	wantFinding(t, godotExport("stone-alpha"), godotExport("stone"), "Godot hint alpha")

	source, output := godotExport("Skin", "Skin"), godotExport("Skin", "Skin")
	output.Meshes[0].Primitives[0].Material = 1
	wantFinding(t, source, output, "")
	source.Frozen = &scene.Frozen{Extensions: []string{"ACME_shaders"}}
	output.Frozen = source.Frozen
	wantFinding(t, source, output, "number was 0 and is 1")
}
