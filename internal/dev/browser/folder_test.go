package browser_test

import (
	"image"
	"path/filepath"
	"slices"
	"testing"

	"github.com/scenebatch/scenebatch/internal/dev/browser"
	"github.com/scenebatch/scenebatch/internal/dev/sample"
	"github.com/scenebatch/scenebatch/pipeline"
)

// sampleChain loads a KTX2 file and has the GPU read its last texel at the first and the last level.
const sampleChain = `async (url) => {
	const THREE = await import("three"), { KTX2Loader } = await import("three/addons/loaders/KTX2Loader.js");
	const { renderer } = viewer, map = await new KTX2Loader().detectSupport(renderer).loadAsync(url);
	const material = new THREE.ShaderMaterial({
		uniforms: { map: { value: map }, last: { value: map.mipmaps.length - 1 } },
		vertexShader: "void main() { gl_Position = vec4(position, 1.0); }",
		fragmentShader: "uniform sampler2D map; uniform int last; void main() {" +
			"int level = gl_FragCoord.x < 1.0 ? 0 : last;" +
			"gl_FragColor = texelFetch(map, textureSize(map, level) - 1, level); }",
	});
	const target = new THREE.WebGLRenderTarget(2, 1), texels = new Uint8Array(8);
	const quad = new THREE.Mesh(new THREE.PlaneGeometry(2, 2), material);
	renderer.setRenderTarget(target);
	renderer.render(quad, new THREE.OrthographicCamera(-1, 1, 1, -1, -1, 1));
	renderer.readRenderTargetPixels(target, 0, 0, 2, 1, texels);
	renderer.setRenderTarget(null);
	const first = [...texels.slice(0, 3)], last = [...texels.slice(4, 7)];
	return { levels: map.mipmaps.length, colorSpace: map.colorSpace, first, last };
}`

func TestThreeJSLoadsAFolderAndSamplesItsChains(t *testing.T) {
	dir := t.TempDir()
	viewer := browser.NewViewer(t, dir)
	var compressed pipeline.Options
	compressed.Textures, compressed.Compress = "bc", true
	store(t, sample.Tree(), filepath.Join(dir, "tree.glb"), pipeline.Options{})
	store(t, sample.Tree(), dir+"/mips/", pipeline.Options{})
	store(t, sample.Tree(), dir+"/bc/", compressed)

	viewer.Load("tree.glb")
	view := browser.Overview(t, filepath.Join(dir, "tree.glb"))
	want := viewer.Render(view)
	for _, root := range []string{"mips/scene.gltf", "bc/Scene0.gltf"} {
		viewer.Load(root)
		got := viewer.Render(view)
		if browser.Difference(want, got, 16) > 0.002 || browser.Difference(got, image.Black, 16) < 0.01 {
			t.Errorf("%s looks different", root)
		}
	}

	type chain struct {
		Levels      int
		ColorSpace  string
		First, Last []int
	}
	green := []int{5, 90, 2} // 40, 160, 20 in linear light
	for url, want := range map[string]chain{
		"/mips/Image0.ktx2": {5, "srgb", green, green},
		"/bc/Image0.ktx2":   {5, "srgb", green, green},
		"/mips/Image2.ktx2": {4, "", []int{128, 128, 255}, []int{128, 128, 255}},
		"/bc/Image2.ktx2":   {4, "", []int{128, 128, 0}, []int{128, 128, 0}},
		"/mips/Image3.ktx2": {4, "", []int{0, 90, 200}, []int{0, 90, 200}},
		"/bc/Image3.ktx2":   {4, "", []int{0, 90, 200}, []int{0, 90, 200}},
	} {
		var got chain
		viewer.Call(&got, sampleChain, url)
		near := func(a, b int) bool { return max(a-b, b-a) <= 2 }
		sameTexels := slices.EqualFunc(got.First, want.First, near) && slices.EqualFunc(got.Last, want.Last, near)
		if got.Levels != want.Levels || got.ColorSpace != want.ColorSpace || !sameTexels {
			t.Errorf("%s: got %+v, want %+v", url, got, want)
		}
	}
}
