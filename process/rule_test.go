package process_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/scenebatch/scenebatch/internal/attrib"
	"github.com/scenebatch/scenebatch/internal/dev/sample"
	"github.com/scenebatch/scenebatch/internal/meshdata"
	"github.com/scenebatch/scenebatch/internal/settings"
	"github.com/scenebatch/scenebatch/process"
	"github.com/scenebatch/scenebatch/scene"
)

// rules writes a [[rule]] for each argument, in which semicolons end lines.
func rules(tables ...string) (text string) {
	for _, table := range tables {
		text += "[[rule]]\n" + strings.ReplaceAll(table, ";", "\n") + "\n"
	}
	return text
}

func TestTheMoreSpecificRuleWins(t *testing.T) {
	p := newProject(t)
	p.addHouse("scenes/house.glb")
	// Each must beat all that follow it, although the later of two equal rules wins.
	ladder := []string{
		"label='mesh1'", "name='Door'", "name='Doo*'", "name='D*'", "sidecar:type='mesh'",
		"type='mesh';path='house.glb'", `type='Mesh';path='.\Scenes\*.glb'`, "type='mesh';path='scenes/'",
		"type='mesh'", "path='**'",
	}
	for i := range ladder {
		idle := func(context.Context, *process.Task) error { return nil }
		p.options.Steps = append(p.options.Steps, process.Step{Name: fmt.Sprint(i), Takes: process.Mesh, Run: idle})
	}
	for winner := range ladder {
		var tree, own []string
		for i := winner; i < len(ladder); i++ {
			if table, sidecar := strings.CutPrefix(fmt.Sprintf("%s;steps=['%d']", ladder[i], i), "sidecar:"); sidecar {
				own = append(own, table)
			} else {
				tree = append(tree, table)
			}
		}
		p.write("scenebatch.toml", rules(tree...))
		p.write("scenes/HOUSE.glb.scenebatch.toml", "\ufeff"+strings.ReplaceAll(rules(own...), "\n", "\r\n"))
		messages := p.run("").Messages
		got := fmt.Sprint(p.open("scenes/house.glb#Door").Steps)
		if got != fmt.Sprint([]int{winner}) || len(messages) > 0 {
			t.Errorf("rule %s won against %s; %v", got, ladder[winner], messages)
		}
	}
}

func TestRulesThatCannotBeRightStopTheRun(t *testing.T) {
	p := newProject(t)
	p.addHouse("house.glb")
	for text, want := range map[string]string{
		rules("type='image';steps=['meshlets']"): `rule 1 (type "image"): ` +
			`the step "meshlets" takes the type mesh, not image`,
		rules("label='Mesh0';steps=['bc']"): `the step "bc" takes the type image, not mesh`,
		rules("steps=['meshlet']"):          `there is no step "meshlet"`,
		rules("type='texture';steps=[]"):    "the type must be one of",
		rules("lable='Mesh0'"): `scenebatch.toml:2: ` +
			`there is no setting "lable"; did you mean "label"?`,
		rules("label='Mesh0'"):                           "it has no steps",
		rules("steps=['limit']"):                         "needs a max-size",
		rules("steps=['bc'];max-size=4"):                 `max-size is for the step "limit"`,
		rules("steps=['meshlets'];meshlet-vertices=999"): "999",
		"target='godot'\n" + rules("steps=['compress']"): "--target godot cannot load",
	} {
		p.write("scenebatch.toml", text)
		p.refuse(want)
	}
	if _, err := os.Stat(p.processed); err == nil {
		t.Error("a refused run has made the output")
	}
}

func TestIdleRulesAreReportedByEveryRun(t *testing.T) {
	p := newProject(t)
	p.addHouse("house.glb")
	p.write("scenebatch.toml", rules(
		"path='levels/**';steps=['batch']", "name='wood';steps=['meshlets']", "name='Dome';steps=[]"))
	p.write("house.glb.scenebatch.toml", rules("label='Mesh9';steps=['quantize']"))
	for range 2 {
		var got []string
		for _, m := range p.run("").Messages {
			got = append(got, m.Object+": "+m.Text)
		}
		want := `rule 1 (path "levels/**"): it matches nothing
rule 2 (name "wood"): the step "meshlets" takes the type mesh, and the rule matches only material and image
rule 1 (label "Mesh9"): it matches nothing`
		if strings.Join(got, "\n") != want {
			t.Errorf("got %q", got)
		}
	}
}

func TestTheStartingSettingsWorkAsTheyAreAndUncommented(t *testing.T) {
	p := newProject(t)
	p.addHouse("scenes/house.gltf")
	p.add("levels/village.glb", sample.Village(2))
	p.write("drafts/broken.glb", "not yet")
	path, err := settings.WriteStarter(p.assets)
	check(t, err)
	if _, err := settings.WriteStarter(p.assets); err == nil {
		t.Error("the settings were overwritten")
	}
	if report := p.run(""); len(report.Failed) != 1 || len(report.Processed) != 2 {
		t.Errorf("as they are: %s", summary(report))
	}
	text, err := os.ReadFile(path)
	check(t, err)
	p.write("scenebatch.toml", regexp.MustCompile(`(?m)^#(\S)`).ReplaceAllString(string(text), "$1"))
	report := p.run("")
	if len(report.Failed)+len(report.Messages) > 0 || p.open("scenes/house.gltf#Mesh0").Type != "meshlets" {
		t.Errorf("uncommented: %s, %v", summary(report), report.Messages)
	}
}

func TestMeshStepsTouchOnlyTheirMesh(t *testing.T) {
	p := newProject(t)
	p.addHouse("house.glb")
	p.write("scenebatch.toml", rules(
		"name='Dome';steps=['tangents','quantize','meshlets'];meshlet-triangles=16",
		"label='Image1';steps=['limit','copy'];max-size=2"))
	p.run("")
	dome, door := p.open("house.glb#Dome"), p.open("house.glb#Door").Scene.Meshes[0].Primitives[0]
	tangents := dome.Scene.Meshes[0].Primitives[0].Attributes.Get(attrib.Tangent)
	if tangents == nil || tangents.Format.Component.IsFloat() || dome.Meshlets[0].Count < 16 {
		t.Errorf("the dome has the tangents %v and the meshlets %v", tangents != nil, dome.Meshlets)
	}
	if door.Attributes.Get(attrib.Tangent) != nil ||
		!door.Attributes.Get(attrib.Normal).Format.Component.IsFloat() {
		t.Errorf("the door has %v", meshdata.Layout(door.Attributes))
	}
	wood := p.open("house.glb#image:wood")
	if len(wood.Data) != 1 || string(wood.Data["Image1.png"][16:24]) != "\x00\x00\x00\x02\x00\x00\x00\x02" {
		t.Errorf("the wood is %+v", wood.Asset)
	}
}

func TestEachSceneGoesThroughItsOwnSteps(t *testing.T) {
	l := sample.NewLevel()
	crate := l.AddMesh(sample.Box(1, 1, 1), l.AddMaterial("wood", 1, 1, 1, 1))
	for i := range 9 {
		l.Place(scene.None, "Crate", crate, float64(2*i), 0, 0)
	}
	l.Roots = []scene.Root{
		{Name: "batched", Nodes: []int{0, 1, 2}},
		{Name: "baked", Nodes: []int{3, 4, 5}},
		{Name: "kept", Nodes: []int{6, 7, 8}},
	}
	p := newProject(t)
	p.add("yard.glb", l.Scene)
	p.write("scenebatch.toml", rules(
		"name='batched';steps=['batch']", "label='Scene1';steps=['bake']", "type='mesh';steps=['tangents','meshlets']"))
	p.run("")
	for name, want := range map[string]string{"batched": "[36]", "baked": "[36]", "kept": "[12 12 12]"} {
		s := p.open("yard.glb#scene:" + name).Scene
		var triangles []int
		for _, node := range s.Nodes {
			triangles = append(triangles, s.Meshes[node.Mesh].Primitives[0].Triangles())
		}
		if fmt.Sprint(triangles) != want {
			t.Errorf("%s draws %v triangles, want %s", name, triangles, want)
		}
	}
}

func TestAProgramsOwnSteps(t *testing.T) {
	p := newProject(t)
	p.addHouse("house.glb")
	p.write("scenebatch.toml", rules(
		"steps=['list','darken']", "label='Mesh0';steps=['meshlets']",
		"label='Mesh1';steps=['collider'];options={shape='box'}"))
	var darkened, hulled atomic.Int32
	collider := func(_ context.Context, task *process.Task) error {
		hulled.Add(1)
		task.Mesh.Extras = scene.JSON("").With("shape", scene.Quote(task.Options["shape"]))
		return nil
	}
	p.options.Steps = []process.Step{
		{Name: "list", Takes: process.Scene, Run: func(_ context.Context, task *process.Task) error {
			types := []string{task.TypeOf("Mesh0"), task.TypeOf("Mesh1"), task.TypeOf("Image0"), task.TypeOf("Mesh2")}
			task.Attach(".txt", fmt.Appendf(nil, "%q", types))
			return nil
		}},
		{Name: "collider", Takes: process.Mesh, Gives: "collider", Run: collider},
		{Name: "darken", Takes: process.Image, Run: func(_ context.Context, task *process.Task) error {
			darkened.Add(1)
			task.Image.Data = grey(1)
			return nil
		}},
	}
	p.run("")
	if got := string(p.open("house.glb#Scene0").Data["Scene0.txt"]); got != `["meshlets" "collider" "image" ""]` {
		t.Errorf("the scene's step saw %s", got)
	}
	door := p.open("house.glb#mesh:Door")
	if door.Type != "collider" || door.Scene.Meshes[0].Extras != `{"shape":"box"}` {
		t.Errorf("the door is a %s with %s", door.Type, door.Scene.Meshes[0].Extras)
	}
	p.write("wood.png", string(grey(50)))
	p.run("house.glb[] =0") // the step gives what it gave before
	if got := p.open("house.glb#Image0").Scene.Images[0].Data; string(got) != string(grey(1)) || darkened.Load() != 3 {
		t.Errorf("the image's step ran %d times, want 3, or its result was lost", darkened.Load())
	}
	if hulled.Load() != 1 {
		t.Errorf("a new texture has made the mesh's step run again")
	}
	p.add("house.glb", house(2))
	p.run("house.glb[Scene0 Mesh0 Mesh1] =0")
	if hulled.Load() != 2 || darkened.Load() != 3 {
		t.Errorf("after new meshes the steps have run %d and %d times, want 2 and 3", hulled.Load(), darkened.Load())
	}

	failure := errors.New("no hull")
	p.options.Steps[1].Version = "2"
	p.options.Steps[1].Run = func(context.Context, *process.Task) error { return failure }
	if report := p.run("!house.glb =0"); !errors.Is(report.Failed[0].Err, failure) {
		t.Errorf("got %v", report.Failed)
	}
}

func TestASceneThatAStepAddsIsNotBatched(t *testing.T) {
	p := newProject(t)
	p.addHouse("house.glb")
	p.write("scenebatch.toml", rules("steps=['add','batch']"))
	add := func(_ context.Context, task *process.Task) error {
		task.Scene.Roots = append(task.Scene.Roots, scene.Root{Name: "added"})
		return nil
	}
	p.options.Steps = []process.Step{{Name: "add", Takes: process.Scene, Run: add}}
	if report := p.run(""); len(report.Failed) > 0 {
		t.Fatal(report.Failed[0].Err)
	}
	if added := p.open("house.glb#added"); added.Label != "Scene1" {
		t.Errorf("the added scene is %s", added.Label)
	}
}

func TestAStepThatTurnsAWebPIntoAPNGFreesItsTexture(t *testing.T) {
	p := newProject(t)
	p.write("sign.gltf", `{"asset":{"version":"2.0"},"extensionsUsed":["EXT_texture_webp"],
		"textures":[{"extensions":{"EXT_texture_webp":{"source":0}}}],
		"images":[{"uri":"data:image/webp;base64,UklGRhoAAABXRUJQVlA4TA0AAAAvAAAAEAcQERGIiP4HAA=="}]}`)
	p.write("scenebatch.toml", "[[rule]]\nsteps = ['png']")
	toPNG := func(_ context.Context, task *process.Task) error {
		task.Image.Data = grey(1)
		return nil
	}
	p.options.Steps = []process.Step{{Name: "png", Takes: process.Image, Run: toPNG}}
	p.run("sign.gltf[Image0] =0")
	if got := p.open("sign.gltf#Root").Scene.Textures[0]; got != `{"source":0}` {
		t.Errorf("the texture is %s", got)
	}
}
