package pipeline_test

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/scenebatch/scenebatch/bundle"
	"github.com/scenebatch/scenebatch/internal/dev/sample"
	"github.com/scenebatch/scenebatch/pipeline"
	"github.com/scenebatch/scenebatch/scene"
)

// tiles writes a row of 50 unit squares of one mesh, at x = 0, 1, 2, …, whose second UV set is their x and z.
func tiles(t *testing.T, dress func(l sample.Level, i int, node *scene.Node)) string {
	t.Helper()
	l, tile := sample.NewLevel(), sample.Ground(1, 1)
	tile.Attributes = append(tile.Attributes,
		scene.Attribute{Semantic: "TEXCOORD_1", Accessor: tile.Attributes.Get("TEXCOORD_0")})
	mesh := l.AddMesh(tile, l.AddMaterial("stone", 1, 1, 1, 1))
	// The first texture is no atlas, so that a wrong number shows.
	textured := look(t, "../testdata/hazards/uri-escapes/level.gltf")
	l.Images = textured.Images[:3]
	for i := range l.Images {
		l.Textures = append(l.Textures, scene.JSON(fmt.Sprintf(`{"name":"atlas %d","source":%d}`, i-1, i)))
	}
	for i := range 50 {
		node := l.Place(scene.None, fmt.Sprint("Tile.", i), mesh, float64(i), 0, 0)
		dress(l, i, &l.Nodes[node])
	}
	path := filepath.Join(t.TempDir(), "tiles.glb")
	if err := bundle.Write(t.Context(), l.Scene, path, bundle.Options{}); err != nil {
		t.Fatal(err)
	}
	return path
}

// placement puts tile i in a cell of a 5 × 5 atlas. Even tiles share one atlas, and odd ones the other.
func placement(i int) string {
	return fmt.Sprintf(`"scale":[0.125,0.1875],"offset":[%v,%v]`, float64(i/2%5)*0.2, float64(i/10)*0.2)
}

func TestPlacedLightmapsAreBakedIntoTwoDraws(t *testing.T) {
	for name, form := range map[string]struct {
		dress func(i int, node *scene.Node)
		atlas func(p *picture, node *scene.Node) (atlas string, placement scene.JSON)
	}{
		"extras": {
			func(i int, node *scene.Node) {
				node.Extras = scene.JSON(fmt.Sprintf(`{"scenebatch":{"lightmap":{"index":%d,%s}}}`, i%2, placement(i)))
			},
			func(_ *picture, node *scene.Node) (string, scene.JSON) {
				lightmap := node.Extras.Get("scenebatch.lightmap")
				return "atlas " + lightmap.Get("index").Raw, scene.JSON(lightmap.Raw)
			},
		},
		"MX_lightmap": {
			func(i int, node *scene.Node) {
				node.Extensions = scene.JSON(fmt.Sprintf(`{"MX_lightmap":{"lightMapTexture":{"index":%d,`+
					`"texCoord":1},%s,"intensity":2}}`, 1+i%2, placement(i)))
			},
			func(p *picture, node *scene.Node) (string, scene.JSON) {
				lightmap := node.Extensions.Get("MX_lightmap")
				wantEqual(p.t, "the intensity", lightmap.Get("intensity").Num, 2)
				return p.Textures[lightmap.Get("lightMapTexture.index").Int()].Get("name").Str, scene.JSON(lightmap.Raw)
			},
		},
	} {
		t.Run(name, func(t *testing.T) {
			source := tiles(t, func(_ sample.Level, i int, node *scene.Node) { form.dress(i, node) })
			p := batchFile(t, source, "out.glb", pipeline.Options{Verify: true})
			p.wantCounts(2, 100)
			for _, want := range []struct {
				x         float64
				atlas     string
				low, high [2]float64
			}{
				{0, "atlas 0", [2]float64{0, 0}, [2]float64{0.125, 0.1875}},
				{13, "atlas 1", [2]float64{0.2, 0.2}, [2]float64{0.325, 0.3875}},
				{26, "atlas 0", [2]float64{0.6, 0.4}, [2]float64{0.725, 0.5875}},
				{49, "atlas 1", [2]float64{0.8, 0.8}, [2]float64{0.925, 0.9875}},
			} {
				for _, e := range p.panel(want.x) {
					atlas, placed := form.atlas(p, &p.Nodes[e.node])
					wantEqual(t, "the atlas and the batch's place in it",
						fmt.Sprint(atlas, placed.Get("[scale,offset]")), want.atlas+"[[1,1],[0,0]]")
					for k, corner := range e.corners {
						u, v := int(corner[0]-want.x), int(corner[2])
						uv := []float64{
							[][2]float64{want.low, want.high}[u][0], [][2]float64{want.low, want.high}[v][1],
						}
						if got := e.value("TEXCOORD_1", k); !near(got, uv, 1e-6) ||
							!near(e.value("TEXCOORD_0", k), []float64{float64(u), float64(v)}, 0) {
							t.Errorf("at %v the UVs are %v and %v, want the second to be %v", corner,
								e.value("TEXCOORD_0", k), got, uv)
						}
					}
				}
			}
			for _, edit := range []func(*pipeline.Options){
				func(o *pipeline.Options) { o.Instancing = true },
				func(o *pipeline.Options) { o.Compress = true },
				func(o *pipeline.Options) { o.KeepNodes, o.IDs = true, true },
				func(o *pipeline.Options) { o.Keep, o.MaxVertices = []string{"Tile.1?"}, 3 },
			} {
				options := pipeline.Options{Verify: true}
				edit(&options)
				batchFile(t, source, "out.glb", options)
			}
		})
	}
}

func TestLightmapsOfMaterialsMergeAsTheyAre(t *testing.T) {
	for _, extension := range []string{"MOZ_lightmap", "EXT_lightmap"} {
		source := tiles(t, func(l sample.Level, i int, node *scene.Node) {
			lit := l.Materials[0].With("extensions."+extension,
				scene.JSON(fmt.Sprintf(`{"index":%d,"texCoord":1}`, 1+i%2)))
			l.Materials = append(l.Materials, scene.Material{JSON: lit})
			node.Mesh = l.AddMesh(l.Meshes[0].Primitives[0].Geometry, len(l.Materials)-1)
		})
		p := batchFile(t, source, "out.glb", pipeline.Options{Verify: true})
		p.wantCounts(2, 100)
		wantEqual(t, "the atlas of tile 13",
			p.Textures[p.material(13).Get("extensions."+extension+".index").Int()].Get("name").Str, "atlas 1")
		e := p.panel(13)[0]
		wantEqual(t, "its UVs", fmt.Sprint(e.value("TEXCOORD_1", 1)),
			fmt.Sprint([]float64{e.corners[1][0] - 13, e.corners[1][2]}))
	}
}

func TestLightmapWithoutItsUVsStaysApart(t *testing.T) {
	source := tiles(t, func(_ sample.Level, i int, node *scene.Node) {
		node.Extras = scene.JSON(fmt.Sprintf(`{"scenebatch.lightmap":{"index":0,"texCoord":2,%s}}`, placement(i)))
	})
	p := batchFile(t, source, "out.glb", pipeline.Options{Verify: true})
	p.wantCounts(50, 100)
	wantEqual(t, "the reason", p.result.Plan.Objects[0].Detail, "lightmapped through TEXCOORD_2, which its mesh lacks")
}
