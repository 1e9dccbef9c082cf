package batching_test

import (
	"fmt"
	"testing"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/scenebatch/scenebatch/batching"
	"github.com/scenebatch/scenebatch/internal/dev/sample"
	"github.com/scenebatch/scenebatch/scene"
)

// row places four boxes of one name and material below a parent.
func row(l sample.Level, parent int, name string, material int) {
	mesh := l.AddMesh(sample.Box(1, 1, 1), material)
	for i := range 4 {
		l.Place(parent, name, mesh, float64(i), 0, 0)
	}
}

func TestGodotsRootStaysTheOnlyOne(t *testing.T) {
	for _, scale := range []mgl64.Vec3{{1, 1, 1}, {-2, 1, 3}, {1, 0, 1}, {}} {
		l := sample.NewLevel()
		l.SingleRoot = true
		stone := l.AddMaterial("stone", 1, 1, 1, 1)
		root := l.Place(scene.None, "", l.AddMesh(sample.Box(1, 1, 1), stone), 1e6, 0, 5)
		l.Nodes[root].Scale = scale
		row(l, root, "Wall", stone)

		out, _ := verified(t, l.Scene, batching.Options{Patterns: scene.Patterns{Merge: []string{"*"}}})
		got := fmt.Sprint(out.Roots[0].Nodes, out.Nodes[0].Children, out.Nodes[0].Mesh, len(out.Nodes))
		if got != "[0] [1] 0 2" || out.Nodes[0].Transform != l.Nodes[0].Transform {
			t.Errorf("scale %v: the roots, children, mesh and count are %s, at %v", scale, got, out.Nodes[0].Transform)
		}
	}
}

func TestNoBatchIsNamedByAConvention(t *testing.T) {
	for material, want := range map[string]string{
		"stone:col": "batch_0", "stone/occ.001": "batch_0", "wheel": "batch_0", "a$colour": "batch_0",
		"LOD1": "batch_0", "stone:colour": "batch_stone:colour_0",
	} {
		l := sample.NewLevel()
		row(l, scene.None, "Wall", l.AddMaterial(material, 1, 1, 1, 1))
		if out, _ := verified(t, l.Scene, batching.Options{}); out.Nodes[0].Name != want || out.Meshes[0].Name != want {
			t.Errorf("%q gave the node %q and the mesh %q, want %q",
				material, out.Nodes[0].Name, out.Meshes[0].Name, want)
		}
	}
	l := sample.NewLevel()
	row(l, scene.None, "Socket", scene.None)
	if out, _ := verified(t, l.Scene, batching.Options{}); out.Nodes[0].Name != "Socket-batch_0" {
		t.Errorf("the sockets are in %q", out.Nodes[0].Name)
	}
}

func TestNoMaterialIsFoldedUnderAnUnknownExtension(t *testing.T) {
	l := sample.NewLevel()
	l.Frozen = &scene.Frozen{Extensions: []string{"ACME_shaders"}}
	row(l, scene.None, "Left", l.AddMaterial("Skin", 1, 1, 1, 1))
	row(l, scene.None, "Right", l.AddMaterial("Skin.001", 1, 1, 1, 1))
	for _, rule := range []batching.MaterialMerge{"copies", "equal", "colors"} {
		_, plan := verified(t, l.Scene, batching.Options{MergeMaterials: rule})
		if got := outline(plan); got != "[batch_Skin_0 4×16 batch_Skin.001_0 4×16]" || plan.Alternatives != nil {
			t.Errorf("%s: got %s, and the advice %v", rule, got, plan.Alternatives)
		}
	}
}
