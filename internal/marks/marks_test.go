package marks_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/scenebatch/scenebatch/internal/dev/sample"
	"github.com/scenebatch/scenebatch/internal/marks"
	"github.com/scenebatch/scenebatch/scene"
)

// chain returns a level in which each node is the child of the one before, with a mesh of its own.
func chain(extras ...scene.JSON) *scene.Scene {
	l, parent := sample.NewLevel(), scene.None
	for i, text := range extras {
		parent = l.Place(parent, fmt.Sprint("n", i), l.AddMesh(sample.Box(1, 1, 1), scene.None), 0, 0, 0)
		l.Nodes[parent].Extras = text
	}
	return l.Scene
}

func find(t *testing.T, s *scene.Scene, rules scene.Patterns) *marks.Level {
	t.Helper()
	level, err := marks.Find(s, s.Tree(), rules)
	if err != nil {
		t.Fatal(err)
	}
	return level
}

func wantReasons(t *testing.T, what any, level *marks.Level, want ...marks.Reason) {
	t.Helper()
	var got []marks.Reason
	for _, mark := range level.Marks {
		got = append(got, mark.Reason)
	}
	if !slices.Equal(got, want) {
		t.Errorf("%v: marked %q, want %q", what, got, want)
	}
}

func TestNameConventions(t *testing.T) {
	for want, names := range map[marks.Reason][]string{
		marks.Convention: {
			"Wall-col", "Wall-col.001", "Wall_COL 2", "Wall$col top", "Cart_Wheel_2", "Cart-vehicle", "Box-rigid",
			"Old-noimp", "A-convcol",
			"A-colonly", "A-convcolonly", "A-occ", "A-occonly", "Floor-navmesh", "UBX_Wall", "UCP_Wall_01",
			"USP_Ball", "UCX_Rock.001", "SOCKET_Hand",
			"Street_collider", "COLLISION", "door trigger 2", "BoxCollider", "NavMesh.003", "Tree_LOD0", "Tree_lod12",
			"Tree_LOD1.004",
		},
		"": {"", "Protocol", "Column", "Wall.001", "Wheelbarrow", "Triggerfish", "Supercollider", "Melody_1",
			"Tree_LODGE", "batch_stone_0", "Décol"},
	} {
		for _, name := range names {
			s := chain("")
			s.Nodes[0].Name = name
			wantReasons(t, name, find(t, s, scene.Patterns{}), want)
			wantReasons(t, name+" under --merge", find(t, s, scene.Patterns{Merge: []string{"*"}}), "")
		}
	}
}

func TestNamesThatMarkOtherNodes(t *testing.T) {
	s := chain("", "", "", "", "")
	s.Nodes[0].Name, s.Nodes[1].Name, s.Nodes[2].Name = "UCX_Rock_01", "Rock", "Rocket"
	s.Meshes[3].Name, s.Meshes[4].Name = "Cube-convcol.002", "Cube-rigid"
	wantReasons(t, "partners and meshes", find(t, s, scene.Patterns{}), marks.Convention, marks.Convention, "",
		marks.Convention, "")
}

func TestCustomProperties(t *testing.T) {
	for extras, want := range map[scene.JSON]marks.Reason{
		`{"bevy_components":"{}"}`: marks.Extras, `{"skein":[{"game::Door":{}}]}`: marks.Extras, `7`: marks.Extras,
		`{"name":"Wall","pivot":[0,0,0]}`: "", `{}`: "", `null`: "", `{"scenebatchery":1}`: marks.Extras,

		// Blender 3.4 exports a checkbox as 1, and a new property is the float 1.0.
		`{"scenebatch":{"keep":1}}`: marks.Kept, `{"scenebatch.keep":1.0}`: marks.Kept,
		`{"scenebatch_keep":true}`:    marks.Kept,
		`{"SceneBatch.Keep ":"True"}`: marks.Kept, `{"scenebatch":"{\"keep\": true}"}`: marks.Kept,
		`{"scenebatch.static":0}`: marks.Kept,
		`{"scenebatch.keep":0.0}`: "", `{"scenebatch":{"static":true,"group":"a"}}`: "",

		`{"scenebatch":{"keep":1,"static":1}}`: marks.Kept, `{"scenebatch":{"static":1,"keep":1}}`: marks.Kept,
		`{"scenebatch":{"static":0,"keep":0}}`: marks.Kept, `{"scenebatch.static":1,"loot":"key"}`: marks.Extras,
		`{"scenebatch.kepe":1}`: marks.Extras, `{"scenebatch":{"kepe":1}}`: marks.Extras,
		`{"scenebatch":"keep"}`: marks.Extras,
	} {
		wantReasons(t, extras, find(t, chain(extras), scene.Patterns{}), want)
		onMesh := chain("")
		onMesh.Meshes[0].Extras = extras
		wantReasons(t, extras+" on the mesh", find(t, onMesh, scene.Patterns{}), want)
	}
}

func TestExtensions(t *testing.T) {
	for extensions, want := range map[scene.JSON][]marks.Reason{
		`{"MX_static":{}}`:                                                         {"", ""},
		`{"MX_lightmap":{"index":0,"texCoord":1}}`:                                 {"", ""},
		`{"MX_lightmap":{"index":0,"scale":[1,2,3]}}`:                              {marks.Extension, ""},
		`{"OMI_physics_body":{}}`:                                                  {marks.Extension, ""},
		`{"MSFT_lod":{"ids":[1]}}`:                                                 {marks.LOD, marks.LOD},
		`{"KHR_node_visibility":{"visible":false}}`:                                {marks.Hidden, ""},
		`{"KHR_physics_rigid_bodies":{"collider":{"geometry":{"node":1}}}}`:        {marks.Extension, marks.Target},
		`{"MOZ_hubs_components":{"a":{"b":{"__mhc_link_type":"node","index":1}}}}`: {marks.Extension, marks.Target},
	} {
		s := chain("", "")
		s.Nodes[0].Extensions = extensions
		wantReasons(t, extensions, find(t, s, scene.Patterns{}), want...)
	}
}

func TestInteractivityMarksAllButTheSelected(t *testing.T) {
	s := chain("", "", `{"scenebatch.static":1}`)
	s.Extensions = `{"KHR_interactivity":{}}`
	wantReasons(t, "no rules", find(t, s, scene.Patterns{}), marks.Interactive, marks.Interactive, "")
	wantReasons(t, "--only", find(t, s, scene.Patterns{Only: []string{"n1"}}), marks.Interactive, "", "")
}

func TestChildrenInheritInstructions(t *testing.T) {
	s := chain(`{"scenebatch":{"keep":1,"group":2.0,"zone":"hall","priority":3,"lightmap":{"index":1}}}`, "",
		`{"scenebatch.keep":0}`, `{"scenebatch.group":""}`)
	level := find(t, s, scene.Patterns{})
	wantReasons(t, "keep", level, marks.Kept, marks.Kept, "", "")
	want := marks.Instructions{Group: "2", Zone: 0, ZoneName: "hall", Priority: 3, LOD: -1}
	if got := *level.Instructions[2]; got != want {
		t.Errorf("the grandchild has %+v, want %+v", got, want)
	}
	if group := level.Instructions[3].Group; group != "" {
		t.Errorf("the group %q was not left", group)
	}
	merged := find(t, s, scene.Patterns{Merge: []string{"*"}})
	wantReasons(t, "keep under --merge", merged, marks.Kept, marks.Kept, "", "")
}

func TestBadInstructions(t *testing.T) {
	for extras, want := range map[scene.JSON]string{
		`{"scenebatch.keep":"maybe"}`: `node 0 "n0": the custom property "scenebatch.keep" ` +
			`must be true or false, not "maybe"`,
		`{"scenebatch.priority":"nan"}`:                   `"scenebatch.priority" must be a number`,
		`{"scenebatch.lightmap":{"index":0,"scale":[1]}}`: `"scenebatch.lightmap" must look like`,
	} {
		s := chain(extras)
		if _, err := marks.Find(s, s.Tree(), scene.Patterns{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", extras, err, want)
		}
	}
	messages := find(t, chain(`{"scenebatch.kepe":1}`), scene.Patterns{}).Messages
	if len(messages) != 1 || !strings.Contains(messages[0].Error(), `"scenebatch.kepe" is no instruction`) {
		t.Errorf("a misspelt instruction gave %v", messages)
	}
}

func FuzzFind(f *testing.F) {
	f.Add(`{"scenebatch":{"zone":"a","lightmap":{"index":0,"scale":[1,2]}}}`, "UCX_a_LOD1.001",
		"property:scenebatch.z*=a")
	f.Add(`{"MX_lightmap":{"lightMapTexture":{"index":0}},"x":{"node":5}}`, "a/b", "/**/{a,b}/[c-d]")
	f.Fuzz(func(t *testing.T, text, name, pattern string) {
		if !gjson.Valid(text) {
			return
		}
		s := chain(scene.JSON(text), "")
		s.Nodes[1].Name, s.Nodes[1].Extensions = name, scene.JSON(text)
		level, err := marks.Find(s, s.Tree(), scene.Patterns{Keep: []string{name, pattern}})
		if err == nil && level.Marks[1].Reason == "" {
			t.Errorf("the pattern %q does not keep the node of that name", name)
		}
	})
}
