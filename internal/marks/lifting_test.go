package marks_test

import (
	"testing"

	"github.com/scenebatch/scenebatch/internal/gltfext"
	"github.com/scenebatch/scenebatch/internal/marks"
	"github.com/scenebatch/scenebatch/scene"
)

func TestPropertyPatternsLiftOnlyWhatTheyMatch(t *testing.T) {
	for _, test := range []struct {
		extras scene.JSON
		merge  []string
		want   marks.Reason
	}{
		{`{"paint":1}`, []string{"property:Paint"}, ""},
		{`{"paint":1,"loot":"gold"}`, []string{"property:paint"}, marks.Extras},
		{`{"paint":1,"loot":"gold"}`, []string{"property:paint", "property:loot"}, ""},
		{`{"paint":1,"paint_size":2}`, []string{"property:paint*"}, ""},
		{`{"team":"red"}`, []string{"property:team=red"}, ""},
		{`{"team":"blue"}`, []string{"property:team=red"}, marks.Extras},
		{`{"tool":{"layer":1}}`, []string{"property:tool.layer"}, ""},
		{`{"tool":"{\"layer\":1}"}`, []string{"property:tool.layer"}, ""},
		{`{"tool":{"loot":1,"layer":1}}`, []string{"property:tool.layer"}, marks.Extras},
		{`{"tool":{"loot":1,"layer":1}}`, []string{"property:tool"}, ""},
		{`{"tool":{}}`, []string{"property:tool.layer"}, marks.Extras},
		{`{"paint":1,"loot":"gold"}`, []string{"n0"}, ""},
		{`{"paint":1,"loot":"gold"}`, []string{"tree:n0"}, ""},
	} {
		onNode, onMesh, onPrimitive := chain(test.extras), chain(""), chain("")
		onMesh.Meshes[0].Extras = test.extras
		onPrimitive.Meshes[0].Primitives[0].Extras = test.extras
		for _, s := range []*scene.Scene{onNode, onMesh, onPrimitive} {
			level := find(t, s, scene.Patterns{Merge: test.merge})
			wantReasons(t, test, level, test.want)
			if test.want == "" && len(level.Messages) > 0 {
				t.Errorf("%v: %v", test, level.Messages)
			}
		}
	}
}

func TestALiftedPropertyLeavesOtherKindsOfMark(t *testing.T) {
	const paint = `{"paint":1}`
	s := chain(paint, paint, paint, paint, paint)
	s.Nodes[0].Name = "Wall-colonly"
	s.Nodes[1].Extensions = `{"ACME_switch":{"node":2}}`
	s.Meshes[3].Extras = `{"loot":1}`
	rules := scene.Patterns{Merge: []string{"property:paint"}}
	wantReasons(t, "marks", find(t, s, rules), marks.Convention, marks.Extension, marks.Target, marks.Extras, "")

	s = chain(paint)
	s.Extensions = `{"KHR_interactivity":{}}`
	wantReasons(t, "interactivity", find(t, s, rules), marks.Interactive)
}

func TestGodotReadsForbiddenCharactersAsUnderscores(t *testing.T) {
	for _, c := range []string{".", ":", "@", "/", `"`, "%"} {
		s := chain("", "", "", "")
		s.Nodes[0].Name, s.Nodes[1].Name, s.Nodes[2].Name = "Wall"+c+"col", "Wall-col"+c+"1", "Wall"+c+"column"
		s.Meshes[3].Name = "Cube" + c + "occ"
		wantReasons(t, c, find(t, s, scene.Patterns{}), marks.Convention, marks.Convention, "", marks.Convention)
		if !marks.BlendedByName("leaf"+c+"alpha") || !marks.ColoredByName("leaf"+c+"vcol"+c) {
			t.Errorf("a material's hint is missed after %s", c)
		}
	}
}

func TestMarksOfTheWholeFileAreNeverLifted(t *testing.T) {
	all := scene.Patterns{Merge: []string{"*"}}
	s := chain("", "")
	s.SingleRoot = true
	wantReasons(t, gltfext.SingleRoot, find(t, s, all), marks.Root, "")
	for _, extensions := range []scene.JSON{`{"VRM":{}}`, `{"VRMC_vrm":{}}`} {
		s := chain("", "")
		s.Extensions = extensions
		wantReasons(t, extensions, find(t, s, all), marks.Avatar, marks.Avatar)
	}
}

func TestUnknownExtensionsMarkWhatTheyName(t *testing.T) {
	for value, want := range map[scene.JSON]marks.Reason{
		`{"nodes":[1]}`: marks.Target, `{"nodeIndex":1}`: marks.Target, `{"door_node":{"index":1}}`: marks.Target,
		`{"target":1}`: marks.Target, `{"bone":1}`: marks.Target, `{"a":[{"mesh":1}]}`: marks.Target,
		`{"meshes":[1,9]}`: marks.Target, `{"a":"/meshes/1/extras"}`: marks.Target, `{"a":"/nodes/1"}`: marks.Target,

		`{"anode":1,"index":1,"speed":1}`: "", `{"target":1.5}`: "", `{"node":{"speed":1}}`: "", `{"a":"/nodes/x"}`: "",
		`{"target":{"__mhc_link_type":"material","index":1}}`: "",
	} {
		extensions := scene.JSON("").With("ACME_x", value)
		onFile, onMaterial := chain("", ""), chain("", "")
		onFile.Extensions = extensions
		onMaterial.Materials = []scene.Material{{JSON: scene.JSON("").With("extensions", extensions)}}
		wantReasons(t, value, find(t, onFile, scene.Patterns{}), "", want)
		wantReasons(t, value+" on a material", find(t, onMaterial, scene.Patterns{}), "", want)
	}
}
