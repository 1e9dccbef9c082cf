package marks_test

import (
	"strings"
	"testing"

	"github.com/scenebatch/scenebatch/internal/dev/sample"
	"github.com/scenebatch/scenebatch/internal/marks"
	"github.com/scenebatch/scenebatch/scene"
)

func street() *scene.Scene {
	l := sample.NewLevel()
	wood := l.AddMesh(sample.Box(1, 1, 1), l.AddMaterial("Wood", 1, 1, 1, 1))
	glazed := l.AddMesh(sample.Box(1, 1, 1), 0, l.AddMaterial("Glass.001", 1, 1, 1, 0.5))
	l.Meshes[glazed].Extras = `{"breakable":true}`
	place := func(parent int, name string, mesh int, extras scene.JSON) int {
		node := l.Place(parent, name, mesh, 0, 0, 0)
		l.Nodes[node].Extras = extras
		return node
	}
	house := place(scene.None, "House", scene.None, `{"team":"Red","tags":["old","big"]}`)
	place(house, "Door", wood, `{"locked":1,"scenebatch":{"static":1}}`)
	attic := place(house, "Attic", scene.None, `{"team":"blue","floor":2.0}`)
	place(attic, "Door.001", glazed, `{"locked":false,"scenebatch.static":true}`)
	place(scene.None, "Café [old]", wood, "")
	place(scene.None, "In/Out", wood, "")
	return l.Scene
}

func TestPatterns(t *testing.T) {
	s := street()
	for pattern, want := range map[string]string{
		"Door": "Door", "door*": "Door Door.001", "Door.00?": "Door.001", "{House,Attic}": "House Attic",
		"Door.00[1-3]": "Door.001",
		"House/Door*":  "Door", `House\Attic`: "Attic", "House/*/Door*": "Door.001", "House/**/Door*": "Door Door.001",
		"/House": "House", "/Attic": "",
		"Attic/**": "Attic Door.001", "Attic/": "Attic Door.001", "tree:att*": "Attic Door.001",
		"material:glass*": "Door.001", "material:Glass": "", "Material:Wood": "Door Door.001 Café [old] In/Out",
		"property:team": "House Attic", "property:team=red": "House", "property:team = b*": "Attic",
		"property:tags=big": "House",
		"property:floor=2":  "Attic", "property:floor=2.0": "Attic", "property:locked=true": "Door",
		"property:locked=false": "Door.001",
		"property:breakable":    "Door.001", "property:scenebatch.static=true": "Door Door.001",
		"Café [old]": "Café [old]", "CAFE\u0301*": "Café [old]", "In/Out": "In/Out", "In*": "In/Out", "Window": "",
	} {
		matches, err := marks.Match(s, s.Tree(), []string{pattern})
		if err != nil {
			t.Fatal(err)
		}
		var names []string
		for i := range s.Nodes {
			if matches.Has(s, i) {
				names = append(names, s.Nodes[i].Name)
			}
		}
		if got := strings.Join(names, " "); got != want {
			t.Errorf("%q matches %q, want %q", pattern, got, want)
		}
		if warned := len(matches.Warnings("keep")) > 0; warned != (want == "") {
			t.Errorf("%q: warned = %v", pattern, warned)
		}
	}
}

func TestMalformedPatterns(t *testing.T) {
	s := street()
	for _, pattern := range []string{"", "Door[", "material:{a", strings.Repeat("a/", 70)} {
		if _, err := marks.Match(s, s.Tree(), []string{pattern}); err == nil {
			t.Errorf("%q was accepted", pattern)
		}
	}
}
