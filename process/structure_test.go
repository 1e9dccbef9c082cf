package process_test

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/scenebatch/scenebatch/diag"
	"github.com/scenebatch/scenebatch/internal/attrib"
	"github.com/scenebatch/scenebatch/internal/dev/sample"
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

// noise returns an image that WebP and ETC1S make smaller.
func noise(seed byte, alpha uint8) string {
	m := image.NewNRGBA(image.Rect(0, 0, 66, 66))
	_, _ = rand.NewChaCha8([32]byte{seed}).Read(m.Pix)
	for texel := range slices.Chunk(m.Pix, 4) {
		copy(texel, []byte{texel[0], texel[0], texel[0], max(texel[3], alpha)})
	}
	var file bytes.Buffer
	_ = png.Encode(&file, m) // a buffer takes anything
	return file.String()
}

func TestAnEditedTextureRedoesNoGeometry(t *testing.T) {
	for _, step := range []string{"bc", "webp", "core", "ktx2"} {
		p := newProject(t)
		p.addHouse("house.glb")
		p.write("wood.png", noise(0, 255))
		// Batching warns of a pattern that matches nothing, and so shows when it runs.
		p.write("scenebatch.toml", "keep = ['Chimney']\nclean = true\n"+rules("steps=['batch','compress','"+step+"']"))
		isOfBatching := func(m diag.Message) bool { return strings.Contains(m.Error(), "Chimney") }
		if first := p.run(""); !slices.ContainsFunc(first.Messages, isOfBatching) {
			t.Fatalf("got the warnings %v", first.Messages)
		}
		for seed := range byte(2) {
			p.write("wood.png", noise(1+seed, 255))
			if again := p.run("house.glb[Image1] =0"); slices.ContainsFunc(again.Messages, isOfBatching) {
				t.Errorf("under %s, the level was batched again", step)
			}
		}
		p.wantAsFromScratch("two edits under " + step)
		p.run("=1")
	}
}

func TestOnlyAnEditedMeshIsSimplifiedAgain(t *testing.T) {
	p, model := newProject(t), house(1)
	p.addHouse("house.glb")
	p.write("scenebatch.toml", "simplify = 0.05\n")
	// run gives the door a size, and returns when each result of the simplifier was made.
	run := func(size float64) map[string]int64 {
		model.Meshes[0].Primitives[0].Geometry = sample.Ball(1, 16)
		model.Meshes[1].Primitives[0].Geometry = sample.Ball(size, 16)
		p.add("house.glb", model)
		p.run("")
		paths, _ := filepath.Glob(filepath.Join(p.processed, ".scenebatch/steps/*/*"))
		times := map[string]int64{}
		for _, path := range paths {
			info, err := os.Stat(path)
			check(t, err)
			times[path] = info.ModTime().Unix()
			check(t, os.Chtimes(path, time.Time{}, time.Unix(1, 0)))
		}
		return times
	}
	run(2)
	p.write("wood.png", string(grey(30)))
	p.run("house.glb[Image1] =0")
	if times := slices.Sorted(maps.Values(run(3))); len(times) != 2 || times[0] != 1 || times[1] == 1 {
		t.Errorf("the results are of the times %v, want an old and a new one", times)
	}
	p.wantAsFromScratch("an edit")
}

func TestAnyEditGivesWhatAFirstRunWould(t *testing.T) {
	for _, settings := range []string{
		rules("steps=['mips']"),
		rules("steps=['batch','compress','meshlets']"),
		rules("steps=['bake','quantize','bc']"),
		"clean = true\n" + rules("steps=['batch','compress','webp']"),
		"simplify = 0.01\nlod = true\n" + rules("steps=['batch','quantize','ktx2']"),
		"merge-materials = 'palette'\n" + rules("steps=['batch','core']"),
		"merge-materials = 'atlas'\n" + rules("steps=['batch','webp']"),
	} {
		p := newProject(t)
		// The first image is unused, so baking renumbers the others.
		model := house(1)
		model.Images = append([]scene.Image{{Name: "spare", MimeType: "image/png", Data: grey(99)}}, model.Images...)
		model.Textures = []scene.JSON{`{"source":1}`, `{"source":2}`}
		model.Materials[1].JSON = `{"name":"wood","normalTexture":{"index":1}}`
		p.addHouse("house.glb")
		p.add("house.glb", model)
		p.write("scenebatch.toml", settings)
		p.run("")
		for i, edit := range []func(){
			func() { p.write("wood.png", string(grey(21))) },
			func() { p.write("wood.png", string(grey(10))) }, // now equal to the tiles
			func() { p.write("tiles.png", string(grey(11))); p.write("wood.png", string(grey(11))) },
			func() { p.write("tiles.png", noise(0, 255)) },
			func() { p.write("tiles.png", noise(0, 0)) },
			func() { p.write("tiles.png", blank(66)) }, // which stays a PNG under ktx2
			func() {
				model.Materials[0].JSON = model.Materials[0].With("alphaMode", `"BLEND"`)
				p.add("house.glb", model)
			},
			func() { p.write("tiles.png", noise(1, 0)) },
			func() { // a mask that vertex colours cut at any value
				dome := &model.Meshes[0].Primitives[0]
				colors := slices.Repeat([]float32{1, 1, 1, 0.7}, dome.VertexCount())
				dome.Attributes = dome.Attributes.With(attrib.Color0, scene.FloatAccessor(colors, 4))
				model.Materials[0].JSON = model.Materials[0].With("alphaMode", `"MASK"`)
				p.add("house.glb", model)
			},
			func() { p.write("tiles.png", noise(2, 0)) },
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
			p.wantAsFromScratch(fmt.Sprintf("edit %d under %s", i, settings))
		}
	}
}
