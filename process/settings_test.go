package process_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/scenebatch/scenebatch/internal/dev/sample"
	"github.com/scenebatch/scenebatch/pipeline"
	"github.com/scenebatch/scenebatch/scene"
)

func TestReportsOfOtherCommandsAreNotWritten(t *testing.T) {
	p := newProject(t)
	p.addHouse("house.glb")
	p.write("scenebatch.toml", "html = 'report.html'\nmap = 'report.json'\ndepfile = 'report.d'")
	p.run("house.glb" + wholeHouse + " =0")
	if written, _ := filepath.Glob(p.path("report.*")); written != nil {
		t.Errorf("the run wrote %v", written)
	}
}

func TestRulesGoToTheSourceThatTheyName(t *testing.T) {
	p := newProject(t)
	p.addHouse("old [2]/hut [1].glb")
	p.addHouse("house.glb")
	if _, err := os.Stat(p.path("House.glb")); err == nil {
		t.Skip("this disk ignores letter case")
	}
	p.addHouse("House.glb")
	p.write("House.glb.scenebatch.toml", rules("steps=['bc']"))
	p.write("scenebatch.toml", rules("path='Hut [1].glb';steps=['copy']", "path='old [2]';steps=['meshlets']"))
	p.write("old [2]/scenebatch.toml", rules("steps=['bake']"))
	if messages := p.run("").Messages; len(messages) != 1 || messages[0].Text != "rules are not read from a subfolder" {
		t.Errorf("got the warnings %v", messages)
	}
	for address, want := range map[string][]string{
		"House.glb#Image0": {"bc"}, "house.glb#image0": nil,
		"old [2]/hut [1].glb#Image0": {"copy"}, "old [2]/hut [1].glb#Mesh:DOOR": {"meshlets"},
	} {
		if got := p.open(address).Steps; !slices.Equal(got, want) {
			t.Errorf("%s had the steps %q, want %q", address, got, want)
		}
	}
}

// wantAsBatch compares the root scene of a source's folder with the one that batch writes.
func (p *project) wantAsBatch(name string, options pipeline.Options) {
	p.Helper()
	batched := p.TempDir()
	_, err := pipeline.Batch(p.Context(), p.path(name), batched+"/", options)
	check(p, err)
	want, err := os.ReadFile(filepath.Join(batched, "scene.gltf"))
	check(p, err)
	if p.outputs()[name+"/scene.gltf"] != string(want) {
		p.Errorf("%s differs from what batch makes of it", name)
	}
}

func TestCompressingByRuleOrSettingIsWhatBatchDoes(t *testing.T) {
	var options pipeline.Options
	options.Compress = true
	p := newProject(t)
	p.addHouse("house.glb")
	p.write("scenebatch.toml", rules("steps=['batch','compress']"))
	p.run("")
	p.wantAsBatch("house.glb", options)

	animated, err := os.ReadFile("../testdata/hazards/animated-parent.gltf")
	check(t, err)
	p.write("animated.gltf", string(animated))
	p.write("scenebatch.toml", "compress = true\n"+rules("steps=['batch']"))
	p.run("")
	p.wantAsBatch("animated.gltf", options)
}

func TestTheBatchStepGoesByTheViews(t *testing.T) {
	p := newProject(t)
	l := sample.NewLevel()
	ball := l.AddMesh(sample.Ball(1, 16), l.AddMaterial("stone", 1, 1, 1, 1))
	for i := range 40 {
		l.Place(scene.None, "Ball", ball, float64(10*i), 0, 0)
	}
	p.add("balls.glb", l.Scene)
	p.write("scenebatch.toml", "views = 'views.json'\n"+rules("steps=['batch']"))
	var options pipeline.Options
	options.ViewSource = p.path("views.json")
	for _, views := range []string{
		`{"version":1,"views":[{"position":[200,0,900],"target":[200,0,0]}]}`,
		`{"version":1,"views":[{"position":[200,0,3],"target":[200,0,0]}]}`,
	} {
		p.write("views.json", views)
		p.run("")
		p.wantAsBatch("balls.glb", options)
	}
}
