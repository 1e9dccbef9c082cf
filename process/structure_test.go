package process_test

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"maps"
	"os"
	"path/filepath"
	"testing"

	"github.com/scenebatch/scenebatch/scene"
)

func blank(side int) string {
	var file bytes.Buffer
	_ = png.Encode(&file, image.NewGray(image.Rect(0, 0, side, side))) // a buffer takes anything
	return file.String()
}

// wantAsFromScratch compares the output with that of a first run.
func (p *project) wantAsFromScratch(after string) {
	p.Helper()
	fresh := newProject(p.TB)
	fresh.assets = p.assets
	fresh.run("")
	if !maps.Equal(p.outputs(), fresh.outputs()) {
		p.Errorf("after %s, the output is not that of a first run", after)
	}
}

func TestAnEditedTextureRedoesNoGeometry(t *testing.T) {
	p := newProject(t)
	p.addHouse("house.glb")
	// Batching warns of a pattern that matches nothing, and so shows when it runs.
	p.write("scenebatch.toml", "keep = ['Chimney']\n"+rules("steps=['batch','compress','bc']"))
	if first := p.run(""); len(first.Messages) != 1 {
		t.Fatalf("got the warnings %v", first.Messages)
	}
	for value := range byte(2) {
		p.write("wood.png", string(grey(30+value)))
		if again := p.run("house.glb[Image1] =0"); len(again.Messages) != 0 {
			t.Errorf("the level was batched again: %v", again.Messages)
		}
	}
	p.wantAsFromScratch("two edits")
	p.run("=1")
}

func TestAnyEditGivesWhatAFirstRunWould(t *testing.T) {
	for _, steps := range []string{"'mips'", "'batch','compress','meshlets'", "'bake','quantize','bc'"} {
		p := newProject(t)
		// The first image is unused, so baking renumbers the others.
		model := house(1)
		model.Images = append([]scene.Image{{Name: "spare", MimeType: "image/png", Data: grey(99)}}, model.Images...)
		model.Textures = []scene.JSON{`{"source":1}`, `{"source":2}`}
		model.Materials[1].JSON = `{"name":"wood","normalTexture":{"index":1}}`
		p.addHouse("house.glb")
		p.add("house.glb", model)
		p.write("scenebatch.toml", rules("steps=["+steps+"]"))
		p.run("")
		for i, edit := range []func(){
			func() { p.write("wood.png", string(grey(21))) },
			func() { p.write("wood.png", string(grey(10))) }, // now equal to the tiles
			func() { p.write("tiles.png", string(grey(11))); p.write("wood.png", string(grey(11))) },
			func() { p.write("tiles.png", blank(16)) },
			func() { p.write("tiles.png", blank(16)[:50]) },
			func() {
				p.write("wood.png", string(grey(22)))
				check(t, os.Remove(filepath.Join(p.processed, "house.glb/Mesh0.bin")))
			},
			func() { model.Nodes[0].Translation[1]++; p.add("house.glb", model) },
			func() { model.Meshes[0], model.Meshes[1] = model.Meshes[1], model.Meshes[0]; p.add("house.glb", model) },
			func() { model.Meshes[0] = house(2).Meshes[0]; p.add("house.glb", model) },
		} {
			edit()
			if report := p.run(""); len(report.Processed) != 1 {
				t.Fatal(report.Failed)
			}
			p.wantAsFromScratch(fmt.Sprintf("edit %d under %s", i, steps))
		}
	}
}
