package marks_test

import (
	"slices"
	"testing"

	"github.com/scenebatch/scenebatch/internal/dev/sample"
	"github.com/scenebatch/scenebatch/internal/marks"
	"github.com/scenebatch/scenebatch/scene"
)

func marksOfFirst(t *testing.T, s *scene.Scene, rules scene.Patterns) []marks.Mark {
	t.Helper()
	level, err := marks.Find(s, s.Tree(), rules)
	if err != nil {
		t.Fatal(err)
	}
	if len(level.Messages) > 0 {
		t.Errorf("%v: %v", rules, level.Messages)
	}
	return level.All(0)
}

func lone(name string, extras scene.JSON) *scene.Scene {
	l := sample.NewLevel()
	l.Nodes[l.Place(scene.None, name, scene.None, 100, 0, 0)].Extras = extras
	return l.Scene
}

func TestOnlyChannelsThatMoveMark(t *testing.T) {
	for _, test := range []struct {
		path, interpolation string
		keys                []float32
		moves               bool
	}{
		{"translation", "", []float32{100, 0, 0, 100.00001, 0, 0}, false},
		{"translation", "", []float32{100, 0, 0, 100.001, 0, 0}, true},
		{"translation", "STEP", []float32{5, 0, 0, 5, 0, 0}, true},
		{"translation", "CUBICSPLINE", []float32{0, 0, 0, 100, 0, 0, 0, 0, 0}, false},
		{"translation", "CUBICSPLINE", []float32{0, 0, 0, 100, 0, 0, 0, 1, 0}, true},
		{"rotation", "", []float32{0, 0, 0, 1, 0, 0, 0, -1}, false},
		{"rotation", "", []float32{0, 0, 0, 1, 0, 0.001, 0, 1}, true},
		{"scale", "", []float32{1, 1, 1}, false},
		{"scale", "STEP", []float32{1, 1, 1, 0, 0, 0}, true},
	} {
		s := lone("Part", "")
		s.Animations = []scene.Animation{{
			Channels: []scene.Channel{{Path: test.path}},
			Samplers: []scene.AnimationSampler{
				{Output: scene.FloatAccessor(test.keys, 1), Interpolation: test.interpolation},
			},
		}}
		if got := marksOfFirst(t, s, scene.Patterns{}); (got != nil) != test.moves {
			t.Errorf("%v: got %v", test, got)
		}
	}
}

func TestBookkeepingIsNoMark(t *testing.T) {
	for extras, want := range map[scene.JSON]string{
		`{"currentUVSet":"map1","MaxHandle":7,"mr displacement method":6}`:              "",
		`{"IsNull":false,"UserProperties":"\r\n","InheritType":1}`:                      "",
		`{"fromFBX":{"userProperties":{"UDP3DSMAX":{"type":"eFbxString","value":""}}}}`: "",
		`{"fromFBX":{"userProperties":{"currentUVSet":{},"loot":{}}}}`:                  "fromFBX.userProperties.loot",
		`{"UserProperties":"door=1"}`:                                                   "UserProperties",
		`{"cycles":{},"_RNA_UI":{},"gltf2_variant_mesh_data":[],"a":1}`:                 "a",
		`{"cycles":3}`: "cycles",
	} {
		if got, _ := marks.CustomProperty(extras); got != want {
			t.Errorf("%s: got %q, want %q", extras, got, want)
		}
	}
}

func TestAPatternLiftsItsMarkAlone(t *testing.T) {
	const extras = `{"a*":1,"ab":1,"x=y":1," pad ":1,"it's":1,"[é]":1,"{p,q}":1,"c:\\d":1,"new\nline":1,"":1,"a.b":1,
		"fromFBX":{"userProperties":{"loot":1,"team":1}}}`
	s := lone("UCX_trigger_LOD1", extras)
	s.Nodes[0].Extensions = `{"EXT_thing":{}}`
	all := marksOfFirst(t, s, scene.Patterns{})
	if len(all) != 17 {
		t.Fatalf("got %d marks: %v", len(all), all)
	}
	for i, mark := range all {
		got := marksOfFirst(t, s, scene.Patterns{Merge: []string{mark.Pattern()}})
		if want := slices.Delete(slices.Clone(all), i, i+1); !slices.Equal(got, want) {
			t.Errorf("--merge %s leaves %v", mark.Pattern(), got)
		}
	}
}
