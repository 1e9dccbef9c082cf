package batching_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/scenebatch/scenebatch/batching"
	"github.com/scenebatch/scenebatch/importer"
	"github.com/scenebatch/scenebatch/internal/attrib"
	"github.com/scenebatch/scenebatch/internal/dev/sample"
	"github.com/scenebatch/scenebatch/internal/meshprep"
	"github.com/scenebatch/scenebatch/scene"
)

// neverCopy instances all that can be.
var neverCopy = job{
	batching.Options{Instancing: true, DrawCost: new(1e5)},
	batching.Input{Limit: &batching.Limit{Bytes: 1, Estimate: func(*scene.Scene) (int64, error) { return 2, nil }}},
}

func loadFault(t *testing.T, name string) *scene.Scene {
	t.Helper()
	loaded, err := importer.Load(t.Context(), "../testdata/faults/"+name, importer.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return loaded.Scene
}

func preparedAndVerified(t *testing.T, s *scene.Scene, options job) (*scene.Scene, *batching.Plan) {
	t.Helper()
	s, _, err := meshprep.Scene(t.Context(), s, options.Prepare)
	if err != nil {
		t.Fatal(err)
	}
	return verifiedJob(t, s, options)
}

// tangentsByHand lists which pairs of a mirrored or plain node and a mesh with or without tangents s draws.
func tangentsByHand(s *scene.Scene) string {
	var pairs []string
	for i, world := range s.Worlds(s.Tree()) {
		if s.Nodes[i].Mesh == scene.None {
			continue
		}
		for _, p := range s.Meshes[s.Nodes[i].Mesh].Primitives {
			hand := map[bool]string{true: "mirrored", false: "plain"}[world.Det() < 0]
			pairs = append(pairs, fmt.Sprint(hand, ":", p.Attributes.Get(attrib.Tangent) != nil))
		}
	}
	slices.Sort(pairs)
	return fmt.Sprint(slices.Compact(pairs))
}

func TestNoMirroredNodeDrawsGeneratedTangents(t *testing.T) {
	belowMirror := func(s *scene.Scene) {
		rig := scene.NewNode("rig")
		rig.Scale, rig.Extras, rig.Children = mgl64.Vec3{-1, 1, 1}, `{"moves":true}`, s.Roots[0].Nodes
		s.Roots[0].Nodes, s.Nodes = []int{len(s.Nodes)}, append(s.Nodes, rig)
	}
	turnedVariant := func(s *scene.Scene) {
		turned := s.Materials[0].With("normalTexture.extensions.KHR_texture_transform", `{"rotation":1}`)
		variant := fmt.Sprintf(`{"mappings":[{"material":%d,"variants":[0]}]}`, len(s.Materials))
		s.Materials = append(s.Materials, scene.Material{JSON: turned})
		s.Extensions = `{"KHR_materials_variants":{"variants":[{"name":"turned"}]}}`
		*s = *s.EditPrimitives(func(_, _ int, p *scene.Primitive) {
			p.Extensions = p.Extensions.With("KHR_materials_variants", scene.JSON(variant))
		})
	}
	keepOne := batching.Options{Patterns: scene.Patterns{Keep: []string{"Tile.001"}}, DrawCost: new(1e9)}
	forUnity := batching.Input{Prepare: meshprep.Options{NeverDerived: true}}
	for _, c := range []struct {
		name    string
		options job
		change  func(*scene.Scene)
		want    string
	}{
		{"shared", job{}, nil, "[mirrored:false plain:false]"},
		{"kept", job{Options: keepOne}, nil, "[mirrored:false plain:true]"},
		{"instanced", neverCopy, nil, "[mirrored:false plain:true]"},
		{"baked", job{Input: batching.Input{Bake: true}}, nil, "[plain:true]"},
		{"with a turned variant", job{Input: batching.Input{Bake: true}}, turnedVariant, "[plain:false]"},
		{"batched below a mirror", job{Options: batching.Options{DrawCost: new(1e9)}}, belowMirror, "[mirrored:false]"},
		{"for Unity", job{Input: forUnity}, nil, "[mirrored:true plain:true]"},
	} {
		s := loadFault(t, "mirrored-bumps.glb")
		if c.change != nil {
			c.change(s)
		}
		if out, _ := preparedAndVerified(t, s, c.options); tangentsByHand(out) != c.want {
			t.Errorf("%s: got %s, want %s", c.name, tangentsByHand(out), c.want)
		}
	}
}

func TestBumpsAreInstancedOnlyWithTangentsAndUnmirrored(t *testing.T) {
	for mode, want := range map[meshprep.TangentMode]int{meshprep.MissingTangents: 8, meshprep.NoTangents: 0} {
		options := neverCopy
		options.Prepare.Tangents = mode
		_, plan := preparedAndVerified(t, loadFault(t, "mirrored-bumps.glb"), options)
		instances := 0
		for _, batch := range plan.Batches {
			instances += len(batch.Objects)
		}
		if instances != want {
			t.Errorf("--tangents %s: %d instances, want %d", mode, instances, want)
		}
	}
}

func TestAMeshThatAKeyframeMirrorsGetsNoTangents(t *testing.T) {
	s := loadFault(t, "mirrored-bumps.glb")
	s.Nodes, s.Roots[0].Nodes = s.Nodes[:1], []int{0}
	s.Animations = []scene.Animation{{
		Channels: []scene.Channel{{Node: 0, Path: "scale"}},
		Samplers: []scene.AnimationSampler{{
			Input:  scene.FloatAccessor([]float32{0, 1}, 1),
			Output: scene.FloatAccessor([]float32{1, 1, 1, -1, 1, 1}, 3),
		}},
	}}
	if out, _ := preparedAndVerified(t, s, job{}); tangentsByHand(out) != "[plain:false]" {
		t.Errorf("got %s", tangentsByHand(out))
	}
}

func TestUnevenScalesAreInstancedOnlyWhereNormalsCannotTurn(t *testing.T) {
	level := func(g *scene.Geometry, own, above mgl64.Vec3) *scene.Scene {
		l := sample.NewLevel()
		mesh := l.AddMesh(g, l.AddMaterial("stone", 1, 1, 1, 1))
		rig := l.Place(scene.None, "rig", scene.None, 0, 0, 0)
		l.Nodes[rig].Scale, l.Nodes[rig].Extras = above, `{"moves":true}`
		for i := range 16 {
			node := l.Place(rig, "rock", mesh, float64(5*i), 0, 0)
			l.Nodes[node].Scale = own
		}
		return l.Scene
	}
	even, uneven := mgl64.Vec3{2, 2, 2}, mgl64.Vec3{2, 0.4, 2}
	for name, c := range map[string]struct {
		scene *scene.Scene
		want  bool
	}{
		"squashed rocks":          {loadFault(t, "squashed-rocks.glb"), false},
		"even balls":              {level(sample.Ball(1, 4), even, even), true},
		"balls below a squashing": {level(sample.Ball(1, 4), even, uneven), false},
		"squashed boxes":          {level(sample.Box(1, 1, 1), uneven, even), true},
	} {
		_, plan := verifiedJob(t, c.scene, neverCopy)
		if got := slices.ContainsFunc(plan.Batches, func(b batching.Batch) bool { return b.Instanced }); got != c.want {
			t.Errorf("%s: instanced is %v", name, got)
		}
	}
}
