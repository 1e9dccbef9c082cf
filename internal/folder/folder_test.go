package folder_test

import (
	"bytes"
	"errors"
	"image/color"
	"image/png"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/scenebatch/scenebatch/bundle"
	"github.com/scenebatch/scenebatch/diag"
	"github.com/scenebatch/scenebatch/importer"
	"github.com/scenebatch/scenebatch/internal/codec/assetdir"
	"github.com/scenebatch/scenebatch/internal/dev/sample"
	"github.com/scenebatch/scenebatch/internal/folder"
	"github.com/scenebatch/scenebatch/internal/graph"
	"github.com/scenebatch/scenebatch/internal/pass/textures"
	"github.com/scenebatch/scenebatch/internal/refs"
	"github.com/scenebatch/scenebatch/pipeline"
	"github.com/scenebatch/scenebatch/scene"
	"github.com/scenebatch/scenebatch/verify"
)

func orFail(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

var bc = textures.Images{Textures: textures.BC}

func writeFolder(t *testing.T, s *scene.Scene, dir string, options pipeline.Options) []diag.Message {
	t.Helper()
	messages, err := pipeline.Write(t.Context(), s, dir+"/", options)
	orFail(t, err)
	return messages
}

// wantNothingRedone writes a folder again, and checks that each file is still the one that was there.
func wantNothingRedone(t *testing.T, s *scene.Scene, dir string, options pipeline.Options) {
	t.Helper()
	names, _ := folderContent(t, dir)
	before := map[string]os.FileInfo{}
	for _, name := range names {
		before[name], _ = os.Stat(filepath.Join(dir, name))
	}
	writeFolder(t, s, dir, options)
	for name, old := range before {
		if now, err := os.Stat(filepath.Join(dir, name)); err != nil || !os.SameFile(old, now) {
			t.Errorf("an equal run replaced %s (%v)", name, err)
		}
	}
}

func folderContent(t *testing.T, dir string) (names []string, content string) {
	t.Helper()
	names, err := fs.Glob(os.DirFS(dir), "*")
	orFail(t, err)
	for _, name := range names {
		data, err := os.ReadFile(filepath.Join(dir, name))
		orFail(t, err)
		content += string(data)
	}
	return names, content
}

func findAsset(t *testing.T, dir, key string) (asset assetdir.Asset) {
	t.Helper()
	orFail(t, assetdir.Read(t.Context(), dir, func(f assetdir.Folder) (err error) {
		asset, err = f.Find(key)
		return err
	}))
	return asset
}

func loadScene(t *testing.T, path string) *scene.Scene {
	t.Helper()
	result, err := importer.Load(t.Context(), path, importer.Options{})
	orFail(t, err)
	return result.Scene
}

func wantSameScene(t *testing.T, source, output *scene.Scene, tolerance verify.Tolerance) {
	t.Helper()
	report, err := verify.Scenes(t.Context(), source, output, verify.Options{Tolerance: tolerance})
	orFail(t, err)
	if !report.Same() {
		t.Error(report)
	}
}

func TestAFolderStoresEachThingOnce(t *testing.T) {
	dir := t.TempDir()
	writeFolder(t, sample.Tree(), dir, pipeline.Options{})
	names, _ := folderContent(t, dir)
	want := "Image0.color.ktx2 Image0.ktx2 Image0.png Image2.ktx2 Image2.png Image3.ktx2 Image3.png " +
		"Material0.gltf Material1.gltf " +
		"Mesh0.bin Mesh0.gltf Mesh1.bin Mesh1.gltf Mesh2.gltf Scene0.gltf manifest.index manifest.json scene.gltf"
	if got := strings.Join(names, " "); got != want {
		t.Errorf("the folder holds\n%s, want\n%s", got, want)
	}
	wantChains := []assetdir.Chain{
		{File: "Image0.ktx2", Format: "R8G8B8A8_SRGB", Width: 16, Height: 8, Levels: 5, Kind: "color", Alpha: "mask",
			Cutoff: 128, WrapS: "clamp", WrapT: "mirror"},
		{File: "Image0.color.ktx2", Format: "R8G8B8A8_SRGB", Width: 16, Height: 8, Levels: 5, Kind: "color",
			Alpha: "opaque", WrapS: "repeat", WrapT: "repeat"},
	}
	if copied := findAsset(t, dir, "Image1"); copied.File != "Image0.png" || !slices.Equal(copied.Chains, wantChains) {
		t.Errorf("the copy of the atlas is %+v", copied)
	}
	if needs := findAsset(t, dir, "leaf").Needs; len(needs) != 1 || needs["Image0"] != "image" {
		t.Errorf("the leaf material needs %v", needs)
	}
}

func TestEveryFileOfAFolderLoadsWithoutTheRoot(t *testing.T) {
	hazards, err := filepath.Glob("../../testdata/hazards/*.gl*")
	orFail(t, err)
	for _, path := range hazards {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			source, dir := loadScene(t, path), t.TempDir()
			writeFolder(t, source, dir, pipeline.Options{})
			wantSameScene(t, source, loadScene(t, dir), verify.Tolerance{})
			orFail(t, os.Remove(filepath.Join(dir, "scene.gltf")))
			for _, asset := range folder.SubAssets(source) {
				if asset.Kind == refs.Image {
					continue
				}
				part := loadScene(t, filepath.Join(dir, asset.Label+".gltf"))
				switch asset.Kind {
				case refs.Root:
					chosen := *source
					chosen.Default = asset.Index
					if got, want := len(part.Shown()), len(chosen.Shown()); got != want {
						t.Errorf("%s shows %d nodes, want %d", asset.Label, got, want)
					}
				case refs.Mesh:
					wantSamePrimitives(t, source.Meshes[asset.Index], part.Meshes[0])
				case refs.Animation:
					for i, channel := range source.Animations[asset.Index].Channels {
						node := part.Animations[0].Channels[i].Node
						if channel.Node != scene.None &&
							graph.Path(part, part.Tree(), node) != graph.Path(source, source.Tree(), channel.Node) {
							t.Errorf("channel %d of %s drives %q", i, asset.Label, graph.Path(part, part.Tree(), node))
						}
					}
				}
			}
		})
	}
}

func wantSamePrimitives(t *testing.T, want, got scene.Mesh) {
	t.Helper()
	if !slices.EqualFunc(want.Primitives, got.Primitives, func(a, b scene.Primitive) bool {
		return slices.Equal(a.Positions(), b.Positions()) && slices.Equal(a.AppendList(nil), b.AppendList(nil))
	}) {
		t.Errorf("mesh %q has other triangles in its own file", want.Name)
	}
}

func TestAFolderIsTheSameBytesAnywhereAndWhenReadAgain(t *testing.T) {
	options := pipeline.Options{Images: bc, Vertices: bundle.Vertices{Compress: true}}
	first, second := t.TempDir(), filepath.Join(t.TempDir(), "deep", "er")
	writeFolder(t, sample.Tree(), first, options)
	wantSameScene(t, sample.Tree(), loadScene(t, first), quantizedTo(0.001))
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(7))
	writeFolder(t, sample.Village(2), second, pipeline.Options{})
	writeFolder(t, sample.Tree(), second, options)
	wantNothingRedone(t, sample.Tree(), second, options)
	_, a := folderContent(t, first)
	if _, b := folderContent(t, second); a != b || strings.Contains(a, filepath.Base(filepath.Dir(first))) {
		t.Error("the folders differ, or hold their own path")
	}
}

func TestOnlyTheMeshesThatAskAreCompressed(t *testing.T) {
	dir := t.TempDir()
	stage, err := assetdir.Begin(t.Context(), dir)
	orFail(t, err)
	defer stage.Close()
	options := folder.Options{Assets: map[string]folder.AssetOptions{"Mesh0": {Compress: true}}}
	_, err = folder.Write(t.Context(), stage, sample.Tree(), options)
	orFail(t, errors.Join(err, stage.Commit()))
	stage.Close()
	for label, want := range map[string]bool{"Mesh0": true, "Mesh1": false, "Mesh2": false, "Scene0": true} {
		if got := loadScene(t, filepath.Join(dir, label+".gltf")).Compression != ""; got != want {
			t.Errorf("%s is compressed: %v", label, got)
		}
	}
	wantSameScene(t, sample.Tree(), loadScene(t, dir), quantizedTo(0.001))
}

func TestImagesThatCannotBeFiltered(t *testing.T) {
	s, dir := sample.Tree(), t.TempDir()
	s.Images[1] = scene.Image{MimeType: "image/png", Data: []byte("\x89PNG\r\n\x1a\n and so on")}
	s.Images[2] = scene.Image{MimeType: "image/ktx2", Data: []byte("\xabKTX 20 and so on")} // a chain itself
	s.Images[3] = sample.SolidImage(6, 4, color.NRGBA{A: 255})
	for range 2 {
		messages := writeFolder(t, s, dir, pipeline.Options{Images: bc})
		if !slices.EqualFunc(messages, []string{"image 1 image-copied", "image 3 bc-size"},
			func(m diag.Message, want string) bool { return m.Object+" "+m.ID == want }) {
			t.Errorf("got %v", messages)
		}
	}
	wantNothingRedone(t, s, dir, pipeline.Options{Images: bc})
	if copied, _ := os.ReadFile(filepath.Join(dir, "Image2.ktx2")); !bytes.Equal(copied, s.Images[2].Data) {
		t.Errorf("Image2.ktx2 holds %q", copied)
	}

	_, before := folderContent(t, dir)
	s.Images[2] = scene.Image{URI: "gone.png"}
	err := bundle.Write(t.Context(), s, dir+"/", bundle.Options{})
	_, after := folderContent(t, dir)
	if err == nil || !strings.Contains(err.Error(), `"gone.png" was not found`) || after != before {
		t.Errorf("got %v, and the folder changed: %v", err, after != before)
	}
}

func TestASizeLimitReducesTheImageAndItsChain(t *testing.T) {
	dir := t.TempDir()
	options := pipeline.Options{Images: textures.Images{MaxTextureSize: 12}}
	writeFolder(t, sample.Tree(), dir, options)
	wantNothingRedone(t, sample.Tree(), dir, options)
	config, err := png.DecodeConfig(bytes.NewReader(loadScene(t, dir).Images[0].Data))
	chain := findAsset(t, dir, "Image0").Chains[0]
	if err != nil || config.Width != 12 || config.Height != 6 || chain.Width != 12 || chain.Height != 6 {
		t.Errorf("the image is %d×%d (%v), and its chain %+v", config.Width, config.Height, err, chain)
	}
}

func TestAChainOutlivesItsLabel(t *testing.T) {
	dir, fresh := t.TempDir(), t.TempDir()
	writeFolder(t, sample.Tree(), dir, pipeline.Options{})
	// A mark that no filter would make, with a manifest that vouches for it.
	chain, err := os.ReadFile(filepath.Join(dir, "Image3.ktx2"))
	orFail(t, err)
	manifest, err := os.ReadFile(filepath.Join(dir, assetdir.ManifestName))
	orFail(t, err)
	marked := append([]byte("MARK"), chain[4:]...)
	orFail(t, os.WriteFile(filepath.Join(dir, "Image3.ktx2"), marked, 0o666))
	orFail(t, os.WriteFile(filepath.Join(dir, assetdir.ManifestName),
		bytes.ReplaceAll(manifest, []byte(assetdir.Hash(chain)), []byte(assetdir.Hash(marked))), 0o666))

	shifted := sample.Tree()
	shifted.Images = slices.Insert(shifted.Images, 0, sample.SolidImage(4, 4, color.NRGBA{1, 2, 3, 255}))
	shifted.Textures = []scene.JSON{`{"source":1,"sampler":0}`, `{"source":2}`, `{"source":3}`, `{"source":4}`}
	writeFolder(t, shifted, dir, pipeline.Options{})
	if got, _ := os.ReadFile(filepath.Join(dir, "Image4.ktx2")); !bytes.Equal(got, marked) {
		t.Error("the chain was made again")
	}
	writeFolder(t, shifted, fresh, pipeline.Options{})
	_, want := folderContent(t, fresh)
	if _, got := folderContent(t, dir); strings.NewReplacer(string(marked), string(chain), assetdir.Hash(marked),
		assetdir.Hash(chain)).Replace(got) != want {
		t.Error("the folder is not what a first write gives")
	}
}

func TestAnImageInAFormatOfItsOwnIsNotCalledAPNG(t *testing.T) {
	s, dir := sample.Tree(), t.TempDir()
	s.Images[0] = scene.Image{MimeType: "image/x-mine", Data: []byte("texels")}
	writeFolder(t, s, dir, pipeline.Options{})
	text, _ := os.ReadFile(filepath.Join(dir, "Material0.gltf"))
	if !bytes.Contains(text, []byte(`"images":[{"uri":"Image0.bin","mimeType":"image/x-mine"}]`)) {
		t.Errorf("got %s", text)
	}
}

// quantizedTo returns the tolerance for positions of some precision, 8-bit directions and colours, and 12-bit UVs.
func quantizedTo(precision float64) verify.Tolerance {
	return verify.Tolerance{
		Position: precision, Direction: 0.03, TexCoord: 0x1p-12, Color: 1.0 / 255, Weight: 2.0 / 255,
	}
}
