package process_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	"image/png"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/scenebatch/scenebatch/bundle"
	"github.com/scenebatch/scenebatch/internal/dev/sample"
	"github.com/scenebatch/scenebatch/process"
	"github.com/scenebatch/scenebatch/scene"
)

func check(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

// project is a tree of sources and its output.
type project struct {
	testing.TB
	assets, processed string
	options           process.Options
}

func newProject(tb testing.TB) *project {
	dir := tb.TempDir()
	return &project{TB: tb, assets: filepath.Join(dir, "assets"), processed: filepath.Join(dir, "processed")}
}

func (p *project) path(name string) string { return filepath.Join(p.assets, name) }

func (p *project) write(name, content string) {
	p.Helper()
	check(p, os.MkdirAll(filepath.Dir(p.path(name)), 0o777))
	check(p, os.WriteFile(p.path(name), []byte(content), 0o666))
}

func grey(value byte) []byte {
	m := image.NewGray(image.Rect(0, 0, 8, 8))
	copy(m.Pix, bytes.Repeat([]byte{value}, len(m.Pix)))
	var file bytes.Buffer
	_ = png.Encode(&file, m) // a buffer takes anything
	return file.Bytes()
}

// house returns two meshes, Dome and Door, in materials that use two images beside the model.
func house(size float64) *scene.Scene {
	l := sample.NewLevel()
	l.Images = []scene.Image{{Name: "tiles", URI: "tiles.png"}, {Name: "wood", URI: "wood.png"}}
	for i, g := range []*scene.Geometry{sample.Ball(size, 8), sample.Box(size, 2, 0.1)} {
		l.Textures = append(l.Textures, scene.JSON(fmt.Sprintf(`{"source":%d}`, i)))
		const material = `{"name":%q,"pbrMetallicRoughness":{"baseColorTexture":{"index":%d}}}`
		l.Materials = append(l.Materials, scene.Material{JSON: scene.JSON(fmt.Sprintf(material, l.Images[i].Name, i))})
		name := []string{"Dome", "Door"}[i]
		l.Place(scene.None, name, l.AddMesh(g, i), float64(i), 0, 0)
		l.Meshes[i].Name = name
	}
	return l.Scene
}

func (p *project) addHouse(name string) {
	p.Helper()
	p.add(name, house(1))
	p.write(filepath.Join(filepath.Dir(name), "tiles.png"), string(grey(10)))
	p.write(filepath.Join(filepath.Dir(name), "wood.png"), string(grey(20)))
}

func (p *project) add(name string, s *scene.Scene) {
	p.Helper()
	check(p, bundle.Write(p.Context(), s, p.path(name), bundle.Options{}))
}

// run compares what a run does with a summary such as "a.glb[Mesh0] -b.glb !c.glb =4".
func (p *project) run(want string) *process.Report {
	p.Helper()
	report, err := process.Run(p.Context(), p.assets, p.processed, p.options)
	check(p, err)
	if got := summary(report); got != want && want != "" {
		p.Fatalf("the run did %s, want %s; %v", got, want, report.Failed)
	}
	return report
}

func summary(report *process.Report) (text string) {
	for _, processed := range report.Processed {
		text += fmt.Sprint(processed.Source, processed.Redone, " ")
	}
	for _, removed := range report.Removed {
		text += "-" + removed + " "
	}
	for _, failure := range report.Failed {
		text += "!" + failure.Source + " "
	}
	return fmt.Sprint(text, "=", report.Unchanged)
}

func (p *project) refuse(want string) {
	p.Helper()
	_, err := process.Run(p.Context(), p.assets, p.processed, p.options)
	if err == nil || !strings.Contains(err.Error(), want) {
		p.Errorf("got %v, want an error with %q", err, want)
	}
}

func (p *project) open(address string) *process.Asset {
	p.Helper()
	asset, err := process.Open(p.Context(), filepath.Join(p.processed, address))
	check(p, err)
	return asset
}

// outputs returns the content of each file of the output, but for its state, and lists folders with a slash.
func (p *project) outputs() map[string]string {
	files := map[string]string{}
	check(p, fs.WalkDir(os.DirFS(p.processed), ".", func(name string, entry fs.DirEntry, err error) error {
		if name == ".scenebatch" {
			return fs.SkipDir
		} else if err != nil || entry.IsDir() {
			files[name+"/"] = ""
			return err
		}
		data, err := os.ReadFile(filepath.Join(p.processed, name))
		files[name] = string(data)
		return err
	}))
	return files
}

const wholeHouse = "[Scene0 Mesh0 Mesh1 Material0 Material1 Image0 Image1]"

func TestTheLifeOfASource(t *testing.T) {
	p := newProject(t)
	p.addHouse("scenes/house.gltf")
	p.addHouse("shed.glb")
	p.write("scenebatch.toml", "[[rule]]\ntype = 'image'\nsteps = ['bc']")
	p.write("scenes/house.gltf.scenebatch.toml", "[[rule]]\nlabel = 'Mesh0'\nsteps = ['meshlets']")
	p.run("scenes/house.gltf" + wholeHouse + " shed.glb" + wholeHouse + " =0")

	if needs := p.open("scenes/house.gltf#Scene0").Needs; needs["Mesh0"] != "meshlets" || needs["Mesh1"] != "mesh" {
		t.Errorf("the scene needs %v", needs)
	}
	for _, label := range []string{"Image0", "Image1"} {
		chains := p.open("scenes/house.gltf#" + label).Chains
		if len(chains) != 1 || chains[0].Format != "BC7_SRGB_BLOCK" {
			t.Errorf("%s has the chains %v", label, chains)
		}
	}
	p.run("=2")

	p.write("scenes/wood.png", string(grey(21)))
	p.run("scenes/house.gltf[Image1] =1")

	for name := range p.outputs() {
		base := filepath.Base(name)
		inHouse := strings.HasPrefix(name, "scenes/house.gltf/") && !strings.HasSuffix(name, "/")
		if inHouse && !strings.HasPrefix(base, "Mesh0.") && !strings.HasPrefix(base, "manifest.") {
			check(t, os.Remove(filepath.Join(p.processed, name)))
		}
	}
	dome := p.open("scenes/house.gltf#Mesh0")
	if dome.Type != "meshlets" || dome.Scene.Meshes[0].Primitives[0].Triangles() != 256 ||
		!bytes.HasPrefix(dome.Data[dome.Meshlets[0].File], []byte("MLET")) {
		t.Errorf("alone, the dome is %+v", dome.Asset)
	}

	check(t, os.Remove(p.path("scenes/house.gltf")))
	report := p.run("-scenes/house.gltf =1")
	_, err := os.Stat(filepath.Join(p.processed, "scenes"))
	if !errors.Is(err, fs.ErrNotExist) || len(report.Messages) != 1 {
		t.Errorf("its folder: %v; messages: %v", err, report.Messages)
	}
}

func TestOnlyRealChangesCauseWork(t *testing.T) {
	p := newProject(t)
	p.addHouse("a/house.glb")
	p.addHouse("b/house.glb")
	p.run("")

	later := time.Now().Add(time.Hour)
	check(t, os.Chtimes(p.path("a/house.glb"), later, later))
	p.write("scenebatch.toml", "# only a comment\n")
	p.run("=2")

	before, _ := os.Stat(p.path("a/wood.png"))
	p.write("a/wood.png", string(grey(22)))
	check(t, os.Chtimes(p.path("a/wood.png"), before.ModTime(), before.ModTime()))
	p.run("a/house.glb[Image1] =1")

	p.write("scenebatch.toml", "[[rule]]\npath = 'b'\nname = 'door'\nsteps = ['compress']")
	p.run("b/house.glb[Scene0 Mesh1] =1")

	p.write("../processed/a/house.glb/Image0.ktx2", "damaged")
	check(t, os.Remove(filepath.Join(p.processed, "b/house.glb/Mesh0.bin")))
	p.run("a/house.glb[Image0] b/house.glb[] =0")
	p.open("b/house.glb#Mesh0")

	smaller := house(1)
	smaller.Meshes, smaller.Nodes[1].Mesh = smaller.Meshes[:1], scene.None
	p.add("a/house.glb", smaller)
	p.run("a/house.glb[Scene0] =1")
	if _, stale := p.outputs()["a/house.glb/Mesh1.gltf"]; stale {
		t.Error("a label that has gone still has its file")
	}
}

func TestASideFileThatWasMissingCounts(t *testing.T) {
	p := newProject(t)
	p.write("rock.obj", "mtllib rock.mtl\nusemtl stone\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
	p.run("")
	p.write("readme.txt", "")
	p.run("=1")
	p.write("ROCK.MTL", "newmtl stone\nKd 1 0 0\n")
	p.run("")
	p.write("pebble.mtl", "")
	p.run("=1")
	if color := p.open("rock.obj#stone").Scene.Materials[0].View().BaseColor; color != [4]float64{1, 0, 0, 1} {
		t.Errorf("the stone is %v", color)
	}
}

func TestAFailingSourceKeepsItsLastGoodOutput(t *testing.T) {
	p := newProject(t)
	p.addHouse("a/house.glb")
	p.addHouse("b/house.glb")
	p.run("")
	p.write("a/house.glb", "glTF, cut short")
	p.write("b/wood.png", string(grey(30)))
	p.write("c/never.gltf", "{")
	p.run("b/house.glb[Image1] !a/house.glb !c/never.gltf =0")
	p.run("!a/house.glb !c/never.gltf =1")
	p.open("a/house.glb#Door")
	if _, left := p.outputs()["c/"]; left {
		t.Error("a source without output has left a folder")
	}
}

func TestFilesOfOthersAreNeverRemoved(t *testing.T) {
	p := newProject(t)
	p.addHouse("a/house.glb")
	p.addHouse("b/house.glb")
	p.run("")
	imported := filepath.Join(p.processed, "imported.glb") + "/"
	check(t, bundle.Write(t.Context(), sample.Village(2), imported, bundle.Options{}))
	theirs := []string{"readme.txt", "a/notes.txt", "a/house.glb/notes.txt", "a/house.glb/Mesh0.gltf.meta"}
	for _, name := range theirs {
		p.write("../processed/"+name, "mine")
	}
	p.write("a/wood.png", string(grey(30)))
	p.run("a/house.glb[Image1] =1")

	check(t, os.RemoveAll(filepath.Join(p.processed, ".scenebatch")))
	check(t, os.Rename(p.path("a/house.glb"), p.path("a/home.glb")))
	p.run("a/home.glb" + wholeHouse + " b/house.glb[] -a/house.glb =0")
	outputs := p.outputs()
	for _, name := range theirs {
		if outputs[name] != "mine" {
			t.Errorf("%s is gone", name)
		}
	}
	if outputs["a/house.glb/Mesh0.gltf"] != "" || outputs["imported.glb/Mesh0.gltf"] == "" {
		t.Error("a stale file is left, or an imported folder is gone")
	}
}

func TestAFolderThatWasPutToAnotherUseIsLeftAlone(t *testing.T) {
	p := newProject(t)
	for _, name := range []string{"imported.glb", "handmade.glb", "stays.glb"} {
		p.addHouse(name)
	}
	p.run("")
	imported := filepath.Join(p.processed, "imported.glb") + "/"
	check(t, bundle.Write(t.Context(), sample.Village(2), imported, bundle.Options{}))
	check(t, os.RemoveAll(filepath.Join(p.processed, "handmade.glb")))
	p.write("../processed/handmade.glb/scene.gltf", "mine")
	check(t, errors.Join(os.Remove(p.path("imported.glb")), os.Remove(p.path("handmade.glb"))))
	p.run("=1")
	outputs := p.outputs()
	if outputs["handmade.glb/scene.gltf"] != "mine" || outputs["imported.glb/scene.gltf"] == "" {
		t.Error("files that no run wrote are gone")
	}
}

func TestAFolderThatLostItsManifestIsMadeAgain(t *testing.T) {
	p := newProject(t)
	p.addHouse("house.glb")
	p.run("")
	p.write("../processed/house.glb/notes.txt", "mine")
	want := fmt.Sprint(p.outputs())
	for _, manifest := range []string{"", `{"format":"scenebatch-assets","version":1,"ro`} {
		p.write("../processed/house.glb/manifest.json", manifest)
		p.run("house.glb" + wholeHouse + " =0")
		if fmt.Sprint(p.outputs()) != want {
			t.Errorf("after the manifest %q the output differs", manifest)
		}
	}
	p.write("../processed/house.glb/manifest.json", `{"format":"scenebatch-assets","version":2}`)
	p.run("!house.glb =0")
	if p.outputs()["house.glb/Mesh0.bin"] == "" {
		t.Error("the folder of a later release was emptied")
	}
}

func TestAMistypedPathWipesNothing(t *testing.T) {
	p := newProject(t)
	p.addHouse("house.glb")
	p.addHouse("../other/hut.glb")
	p.write("../empty/readme.txt", "")
	p.run("")
	before, assets := fmt.Sprint(p.outputs()), p.assets
	for sources, want := range map[string]string{
		"../asets":               "asets",
		"../empty":               "holds no model",
		"../other":               "shares no source",
		"..":                     "lies inside the sources",
		"../processed/house.glb": "lie inside the output",
	} {
		p.assets = filepath.Join(assets, sources)
		p.refuse(want)
	}
	if fmt.Sprint(p.outputs()) != before {
		t.Error("the output has changed")
	}
	p.assets, p.options.Force = filepath.Join(assets, "../other"), true
	p.run("hut.glb" + wholeHouse + " -house.glb =0")
}

func TestOneModelLeavesTheOthersAlone(t *testing.T) {
	p := newProject(t)
	p.addHouse("house.glb")
	p.addHouse("hut.glb")
	p.run("")
	p.assets = p.path("hut.glb")
	p.run("=1")
	p.addHouse("../shed.glb")
	p.assets = p.path("../shed.glb")
	p.run("shed.glb" + wholeHouse + " =0")
	p.open("house.glb#Mesh0")
}

func TestProcessedFoldersAreSources(t *testing.T) {
	p := newProject(t)
	p.addHouse("scenes/house.glb")
	p.write("scenebatch.toml", "[[rule]]\nsteps = ['compress', 'meshlets', 'bc']")
	p.run("")
	for _, sources := range []string{"", "scenes/house.glb"} {
		again := newProject(t)
		again.assets = filepath.Join(p.processed, sources)
		name := again.run("").Processed[0].Source
		dome := again.open(name + "#Dome")
		if dome.Type != "mesh" || dome.Scene.Meshes[0].Primitives[0].Triangles() != 256 {
			t.Errorf("the dome has become %+v", dome.Asset)
		}
		again.run("=1")
	}
}

func TestRivalRunsShareTheWork(t *testing.T) {
	p := newProject(t)
	for i := range 6 {
		p.addHouse(fmt.Sprintf("%d/house.glb", i))
	}
	var wg sync.WaitGroup
	reports, errs := make([]*process.Report, 3), make([]error, 3)
	for i := range reports {
		wg.Go(func() { reports[i], errs[i] = process.Run(t.Context(), p.assets, p.processed, p.options) })
	}
	wg.Wait()
	check(t, errors.Join(errs...))
	if n := len(reports[0].Processed) + len(reports[1].Processed) + len(reports[2].Processed); n != 6 {
		t.Errorf("6 sources were processed %d times", n)
	}
	p.run("=6")
}

func TestReadersWaitForASourceInHandOrInLine(t *testing.T) {
	p := newProject(t)
	p.addHouse("a.glb")
	p.addHouse("z.glb")
	p.write("scenebatch.toml", "[[rule]]\nsteps = ['slow']")
	started, finish := make(chan struct{}, 2), make(chan struct{})
	slow := func(context.Context, *process.Task) error {
		started <- struct{}{}
		<-finish
		return nil
	}
	p.options.Steps = []process.Step{{Name: "slow", Takes: process.Scene, Run: slow}}
	var wg sync.WaitGroup
	defer wg.Wait()
	defer close(finish)
	wg.Go(func() { _, _ = process.Run(t.Context(), p.assets, p.processed, p.options) })
	<-started
	for name, want := range map[string]error{"a.glb": nil, "z.glb": nil, "absent.glb": fs.ErrNotExist} {
		wg.Go(func() {
			if _, err := process.Open(t.Context(), filepath.Join(p.processed, name+"#Door")); !errors.Is(err, want) {
				t.Errorf("%s: got %v, want %v", name, err, want)
			}
		})
	}
	time.Sleep(30 * time.Millisecond)
}

func TestADamagedStateCostsOneSlowerRun(t *testing.T) {
	p := newProject(t)
	p.addHouse("house.glb")
	p.run("")
	path := filepath.Join(p.processed, ".scenebatch", "state.gob")
	whole, err := os.ReadFile(path)
	check(t, err)
	edited := bytes.ReplaceAll(whole, []byte("Mesh0"), []byte("Mesh7"))
	for _, damaged := range [][]byte{nil, whole[:len(whole)/2], edited} {
		check(t, os.WriteFile(path, damaged, 0o666))
		p.run("house.glb[] =0")
		p.run("=1")
	}
}
