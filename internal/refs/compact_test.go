package refs_test

import (
	"fmt"
	"testing"

	"github.com/scenebatch/scenebatch/internal/dev/sample"

	"github.com/scenebatch/scenebatch/internal/refs"
	"github.com/scenebatch/scenebatch/scene"
)

func TestCompactRenumbersIndicesInJSONAndLeavesItsSourceAlone(t *testing.T) {
	l := sample.NewLevel()
	l.Images, l.Samplers = []scene.Image{{Name: "unused"}, {Name: "webp"}}, []scene.JSON{`{}`, `{"wrapS":33071}`}
	l.Textures = []scene.JSON{`{"source":0}`, `{"sampler":1,"extensions":{"EXT_texture_webp":{"source":1}}}`}
	l.Materials = []scene.Material{
		{JSON: `{}`},
		{JSON: `{"extensions":{"KHR_materials_sheen":{"sheenColorTexture":{"index":1}}},` +
			`"extras":{"aTexture":{"index":0}}}`},
	}
	l.AddMesh(sample.Box(1, 1, 1), 0)
	l.AddMesh(sample.Box(1, 1, 1), scene.None)
	l.Meshes[1].Primitives[0].Extensions = `{"KHR_materials_variants":{"mappings":[{"material":1,"variants":[0]}]}}`
	before := fmt.Sprint(l.Scene)

	kept := refs.NewSelection(l.Scene)
	kept[refs.Mesh][1] = true
	refs.Reach(l.Scene, kept)
	part := refs.Compact(l.Scene, kept)
	got := fmt.Sprint(part.Meshes[0].Primitives[0].Extensions, part.Materials, part.Textures, part.Samplers,
		len(part.Images), part.Default)
	const want = `{"KHR_materials_variants":{"mappings":[{"material":0,"variants":[0]}]}}` +
		`[{{"extensions":{"KHR_materials_sheen":{"sheenColorTexture":{"index":0}}},` +
		`"extras":{"aTexture":{"index":0}}}}] ` +
		`[{"sampler":0,"extensions":{"EXT_texture_webp":{"source":0}}}] [{"wrapS":33071}] 1 -1`
	if got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	if fmt.Sprint(l.Scene) != before {
		t.Error("the source changed")
	}
}
