package batching_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/scenebatch/scenebatch/batching"
	"github.com/scenebatch/scenebatch/internal/detail"
	"github.com/scenebatch/scenebatch/internal/dev/sample"
	"github.com/scenebatch/scenebatch/scene"
	"github.com/scenebatch/scenebatch/verify"
)

// boulders is a wide field of balls, below a parent unless its name is empty.
func boulders(parentName string) *scene.Scene {
	level, parent := sample.NewLevel(), scene.None
	if parentName != "" {
		parent = level.Place(scene.None, parentName, scene.None, 0, 0, 0)
	}
	mesh := level.AddMesh(sample.Ball(0.5, 12), level.AddMaterial("stone", 1, 1, 1, 1))
	for i := range 400 {
		level.Place(parent, fmt.Sprint("Boulder.", i), mesh, float64(i%20*8), 0, float64(i/20*8))
	}
	return level.Scene
}

// drawnBelow counts the objects and triangles of a node and all below it.
func drawnBelow(s *scene.Scene, index int) (objects, triangles int) {
	node := &s.Nodes[index]
	if node.Mesh != scene.None {
		p, instances := s.Meshes[node.Mesh].Primitives[0], max(len(node.InstanceMatrices()), 1)
		objects, triangles = max(len(p.Ranges), instances), instances*p.Triangles()
	}
	for _, child := range node.Children {
		moreObjects, moreTriangles := drawnBelow(s, child)
		objects += moreObjects
		triangles += moreTriangles
	}
	return objects, triangles
}

func TestStandInsDrawEveryObjectOfTheirOwnerWithFewerTriangles(t *testing.T) {
	for _, instancing := range []bool{false, true} {
		source := boulders("")
		out, _, err := batching.Run(t.Context(), source, batching.Options{LOD: true, Instancing: instancing})
		if err != nil {
			t.Fatal(err)
		}
		owners, shown := detail.Owners(out), out.Shown()
		if len(owners) == 0 {
			t.Fatalf("instancing %v: there are no stand-ins", instancing)
		}
		for _, owner := range owners {
			want, finer := drawnBelow(out, owner.Node)
			for _, standIn := range owner.StandIns {
				objects, triangles := drawnBelow(out, standIn.Node)
				if objects != want || triangles > finer || slices.Contains(shown, standIn.Node) {
					t.Errorf("node %d draws %d of %d objects, with %d triangles after %d",
						standIn.Node, objects, want, triangles, finer)
				}
				finer = triangles
			}
		}
		report, err := verify.Scenes(t.Context(), source, out, verify.Options{})
		if err != nil || !report.Same() {
			t.Errorf("instancing %v: the full detail differs: %v %v", instancing, report, err)
		}
	}
}

func TestStandInsStayBelowAMarkedParentOrLeaveItAlone(t *testing.T) {
	for name, want := range map[string]bool{"Raft": true, "Field_LOD0": false, "Field-colonly": false} {
		options := batching.Options{LOD: true}
		options.Keep = []string{"Raft"}
		out, _, err := batching.Run(t.Context(), boulders(name), options)
		if err != nil {
			t.Fatal(err)
		}
		if got := len(detail.Owners(out)) > 0; got != want || len(out.Roots[0].Nodes) != 1 {
			t.Errorf("below %s: stand-ins %v, and %d roots", name, got, len(out.Roots[0].Nodes))
		}
	}
}
