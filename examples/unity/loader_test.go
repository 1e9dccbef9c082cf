package unity_test

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/scenebatch/scenebatch/internal/dev/corpus"
	mu "github.com/scenebatch/scenebatch/internal/dev/mutest"
	"github.com/scenebatch/scenebatch/pipeline"
)

// newtonsoft is where Debian's libnewtonsoft-json5.0-cil puts the library.
const newtonsoft = "/usr/lib/cli/Newtonsoft.Json-5.0/Newtonsoft.Json.dll"

// builtLevel is what the loader makes of testdata/level.gltf.
const builtLevel = `
loaded over several frames: True
mesh level/leaf
mesh level/cloth
mesh level/combined_0
model level active=True
material leaf queue=2450 [_ALPHATEST_ON _NORMALMAP _BumpMap=linear _MainTex=sRGB]
texture linear
texture sRGB
material glow queue=3000 [_ALPHABLEND_ON _EMISSION]
renderer door batch= lightmap=2(0.5 0.25 0 0.75)
renderer gate batch= lightmap=0(1 1 0 0)
skin flag root=flag bounds=(0 0 0)(4 4 4) offscreen=False
light lamp intensity=2.00
collider ground convex=False
renderer a batch=0+1 lightmap=3(1 1 0 0)
renderer b batch=1+1 lightmap=3(1 1 0 0)
`

// TestLoader compiles the loader against stubs of Unity's classes, and runs it on what scenebatch writes.
func TestLoader(t *testing.T) {
	mcs, mono := corpus.Program(t, "mcs"), corpus.Program(t, "mono")
	player := filepath.Join(t.TempDir(), "player.exe")
	run(t, mcs, "-warnaserror", "-warn:4", "-r:"+newtonsoft, "-out:"+player,
		"SceneBatchLoader.cs", "testdata/UnityStubs.cs", "testdata/Player.cs")
	check := func(t *testing.T, bundle, want string) {
		t.Helper()
		if got := run(t, mono, player, bundle); got != strings.TrimPrefix(want, "\n") {
			t.Errorf("got:\n%s\nwant:%s", got, want)
		}
	}

	t.Run("part", func(t *testing.T) {
		check(t, importPart(t), `
loaded over several frames: True
mesh part/hull_collider
mesh part/hose
mesh part/chute
model part active=True
material paint queue=2000 [_BumpMap=bumps,normalMap=True _MainTex=paint,normalMap=False]
animation fan clip=spin plays=True
animation hatch clip=open plays=False
collider hull convex=True
skin hose root= bounds=(1 2 3)(4 5 6) offscreen=False
skin chute root= bounds=(0 1 0)(1 2 1) offscreen=True
`)
	})
	t.Run("level", func(t *testing.T) {
		bundle := filepath.Join(t.TempDir(), "level.unity3d")
		_, err := pipeline.Batch(t.Context(), "testdata/level.gltf", bundle, pipeline.Options{Verify: true})
		must(t, err)
		check(t, bundle, builtLevel)
	})
	t.Run("stored additions to version 1", func(t *testing.T) {
		check(t, "../../testdata/stored/v1-additions/level.unity3d", builtLevel)
	})
	t.Run("stored version 1", func(t *testing.T) {
		check(t, "../../testdata/stored/v1/model.unity3d", `
loaded over several frames: True
mesh model/model_0
model model active=True
material bumpy queue=2000 [_NORMALMAP _BumpMap=linear]
texture linear
renderer model_0 batch= lightmap=-1(1 1 0 0)
`)
	})
	t.Run("a failure leaves nothing", func(t *testing.T) {
		bundle := importPart(t)
		steps, err := os.ReadFile(bundle + ".json")
		must(t, err)
		steps = bytes.Replace(steps, []byte(`"joints":[`), []byte(`"joints":[99,`), 1)
		must(t, os.WriteFile(bundle+".json", steps, 0o666))
		check(t, bundle, "failed: ArgumentOutOfRangeException\n")
	})
}

// importPart writes the bundle of a .mu model.
func importPart(t *testing.T) string {
	t.Helper()
	weights := mu.Bytes(0, 1.0, 0, 0.0, 0, 0.0, 0, 0.0)
	pose := mu.Floats{1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1}
	skinned := mu.Triangle(20, weights, weights, weights, 21, 1, pose)
	part := mu.File(5,
		mu.Child("fan", mu.Identity(), mu.Animation("spin")),
		mu.Child("hatch", mu.Identity(), 2, 1, "open", make(mu.Floats, 6), 1, 0, "open", false),
		mu.Child("hull", mu.Identity(), 25, false, false, mu.Triangle()),
		mu.Child("hose", mu.Identity(), 9, 1, 0, mu.Floats{1, 2, 3, 4, 5, 6}, 4, false, 1, "fan", skinned),
		mu.Child("chute", mu.Identity(), mu.Skinned(skinned, "fan")),
		10, 1, "paint", "KSP/Bumped", 2, "_MainTex", 4, mu.Texture(0), "_BumpMap", 4, mu.Texture(1),
		12, 2, "paint.mbm", 0, "bumps.png", 1)
	folder := t.TempDir()
	model, bundle := filepath.Join(folder, "part.mu"), filepath.Join(folder, "part.unity3d")
	must(t, os.WriteFile(model, part, 0o666))
	_, err := pipeline.Import(t.Context(), model, bundle, pipeline.Options{Verify: true})
	must(t, err)
	return bundle
}

func run(t *testing.T, program string, args ...string) string {
	t.Helper()
	out, err := exec.CommandContext(t.Context(), program, args...).CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", program, err, out)
	}
	return string(out)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
