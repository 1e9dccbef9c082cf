package batching_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/scenebatch/scenebatch/batching"
	"github.com/scenebatch/scenebatch/bundle"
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

// eachStandIn visits the primitives of all stand-ins, with their nodes, and fails if there are none.
func eachStandIn(t *testing.T, s *scene.Scene, visit func(*scene.Node, *scene.Primitive)) {
	t.Helper()
	var nodes []int
	for _, owner := range detail.Owners(s) {
		for _, standIn := range owner.StandIns {
			nodes = append(append(nodes, standIn.Node), s.Nodes[standIn.Node].Children...)
		}
	}
	if len(nodes) == 0 {
		t.Fatal("there are no stand-ins")
	}
	for _, index := range nodes {
		if node := &s.Nodes[index]; node.Mesh != scene.None {
			visit(node, &s.Meshes[node.Mesh].Primitives[0])
		}
	}
}

func TestNoOwnerCrossesAVolume(t *testing.T) {
	west := batching.Volume{Name: "west", Min: []float64{-4, -4, -4}, Max: []float64{52, 4, 200}}
	options := batching.Options{LOD: true, Volumes: []batching.Volume{west}}
	out, _, err := batching.Run(t.Context(), boulders(""), options)
	if err != nil {
		t.Fatal(err)
	}
	sides := map[bool]int{}
	for _, owner := range detail.Owners(out) {
		if owner.Box.Min[0] < 52 && owner.Box.Max[0] > 52 {
			t.Errorf("node %d reaches from x = %v to %v", owner.Node, owner.Box.Min[0], owner.Box.Max[0])
		}
		sides[owner.Box.Max[0] < 52]++
	}
	if len(sides) != 2 {
		t.Errorf("owners by whether they are in the volume: %v", sides)
	}
}

func TestStandInsKeepTheirLightmapAndTheirPlaceInIt(t *testing.T) {
	source := boulders("")
	ball := source.Meshes[0].Primitives[0].Geometry
	ball.Attributes = ball.Attributes.With("TEXCOORD_1", ball.Attributes.Get("TEXCOORD_0"))
	for i := range source.Nodes { // the first atlas is used in its left quarter, and the second in its right one
		const form = `{"scenebatch":{"lightmap":{"index":%d,"scale":[0.25,1],"offset":[%v,0]}}}`
		source.Nodes[i].Extras = scene.JSON(fmt.Sprintf(form, i%2, 0.75*float64(i%2)))
	}
	out, _, err := batching.Run(t.Context(), source, batching.Options{LOD: true})
	if err != nil {
		t.Fatal(err)
	}
	eachStandIn(t, out, func(node *scene.Node, p *scene.Primitive) {
		atlas := node.Extras.Get("scenebatch.lightmap.index")
		left := 0.75 * float32(atlas.Num)
		for uv := range slices.Chunk(p.Load(nil).Attributes.Floats("TEXCOORD_1"), 2) {
			if !atlas.Exists() || uv[0] < left || uv[0] > left+0.25 {
				t.Fatalf("%q reads the atlas %q at %v", node.Name, atlas.Raw, uv)
			}
		}
	})
}

func TestThePlanListsEachObjectOnceAtFullDetail(t *testing.T) {
	out, plan, err := batching.Run(t.Context(), boulders(""), batching.Options{LOD: true, IDs: true})
	if err != nil {
		t.Fatal(err)
	}
	eachStandIn(t, out, func(node *scene.Node, p *scene.Primitive) {
		if p.Attributes.Get("_FEATURE_ID_0") != nil {
			t.Errorf("%q numbers its objects", node.Name)
		}
	})
	var objects []int
	for _, batch := range plan.Batches {
		if !slices.Contains(out.Shown(), batch.Node) || batch.Triangles != 576*len(batch.Objects) {
			t.Errorf("%q is not full detail", batch.Name)
		}
		objects = append(objects, batch.Objects...)
	}
	slices.Sort(objects)
	if len(objects) != 400 || len(slices.Compact(objects)) != 400 {
		t.Errorf("400 objects are in %d places", len(objects))
	}
}

func TestOwnersStayBelowGodotsSingleRoot(t *testing.T) {
	source := boulders("World")
	source.SingleRoot = true
	out, _, err := batching.Run(t.Context(), source, batching.Options{LOD: true})
	if err != nil {
		t.Fatal(err)
	}
	if len(detail.Owners(out)) == 0 || !slices.Equal(out.Roots[0].Nodes, []int{0}) || out.Nodes[0].Name != "World" {
		t.Errorf("%d owners, and the roots %v", len(detail.Owners(out)), out.Roots[0].Nodes)
	}
}

func TestStandInsOfInstancesTakeLittleRoom(t *testing.T) {
	source := boulders("")
	out, _, err := batching.Run(t.Context(), source, batching.Options{LOD: true, Instancing: true})
	if err != nil {
		t.Fatal(err)
	}
	before, err := bundle.Measure(t.Context(), source, "level.glb", bundle.Options{})
	if err != nil {
		t.Fatal(err)
	}
	after, err := bundle.Measure(t.Context(), out, "level.glb", bundle.Options{})
	if err != nil || after > 3*before {
		t.Errorf("%d bytes became %d (%v)", before, after, err)
	}
}
