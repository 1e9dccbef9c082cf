package verify_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/qmuntal/gltf"

	"github.com/scenebatch/scenebatch/internal/raw"
	"github.com/scenebatch/scenebatch/scene"
	"github.com/scenebatch/scenebatch/verify"
)

// cloud draws points in their order.
func cloud(points [][3]float32) *scene.Scene {
	g := &scene.Geometry{Mode: gltf.PrimitivePoints}
	put(g, "POSITION", 3, raw.Cast[float32](points)...)
	return drawing(g)
}

func drawing(g *scene.Geometry) *scene.Scene {
	s := scene.New()
	s.Nodes, s.Roots[0].Nodes = []scene.Node{scene.NewNode("cloud")}, []int{0}
	s.Nodes[0].Mesh, s.Meshes = 0, []scene.Mesh{{Primitives: []scene.Primitive{{Geometry: g, Material: scene.None}}}}
	return s
}

// Points that lie closer together than the tolerance lead first choices astray, within tiles and across their borders.
func TestCrowdedElementsFindTheirPartners(t *testing.T) {
	const count, tolerance = 60_000, 1
	options := verify.Options{Tolerance: verify.Tolerance{Position: tolerance}}
	for seed := range uint64(2) {
		random := rand.New(rand.NewPCG(seed, 0))
		source, output := make([][3]float32, count), make([][3]float32, count)
		for i := range source {
			source[i] = [3]float32{float32(i) / 200, 100 * random.Float32(), 4 * random.Float32()}
			for axis, value := range source[i] {
				output[i][axis] = value + 0.99*tolerance*(2*random.Float32()-1)
			}
		}
		slices.Reverse(output)
		if report := compare(t, cloud(source), cloud(output), options); !report.Same() {
			t.Errorf("seed %d: %q", seed, report.Differences)
		}
		lost := random.IntN(count)
		if compare(t, cloud(source), cloud(slices.Delete(output, lost, lost+1)), options).Same() {
			t.Errorf("seed %d: the loss of point %d went unnoticed", seed, lost)
		}
	}
}

// All points fit each other by position, and only trying every pair would find the one with equal UVs.
func TestUVsTellApartWhatTheToleranceDoesNot(t *testing.T) {
	const side = 400
	var uvs [][2]float32
	for i := range side * side {
		uvs = append(uvs, [2]float32{float32(i%side) / side, float32(i/side) / side})
	}
	mapped := func() *scene.Scene {
		s := cloud(make([][3]float32, len(uvs)))
		put(geometry(s, 0), "TEXCOORD_0", 2, raw.Cast[float32](slices.Clone(uvs))...)
		return s
	}
	source, options := mapped(), verify.Options{Tolerance: quantizedTo(1)}
	slices.Reverse(uvs)
	if report := compare(t, source, mapped(), options); !report.Same() {
		t.Errorf("got\n%v", report)
	}
	uvs[7][0] += 0.001
	if compare(t, source, mapped(), options).Same() {
		t.Error("a moved UV went unnoticed")
	}
}

func TestHopelessPairingIsGivenUp(t *testing.T) {
	numbered := func(first float32) *scene.Scene {
		ids := make([]float32, 4000)
		for i := range ids {
			ids[i] = first + float32(i)
		}
		s := cloud(make([][3]float32, len(ids)))
		put(geometry(s, 0), "_ID", 1, ids...)
		return s
	}
	_, err := verify.Scenes(t.Context(), numbered(0), numbered(1e6), verify.Options{})
	if err == nil || !strings.Contains(err.Error(), "too many of its elements lie within the tolerance") {
		t.Errorf("got %v, want a refusal", err)
	}
}

func TestPileOfEqualElementsIsCounted(t *testing.T) {
	pile := make([][3]float32, 200_000)
	report := compare(t, cloud(pile), cloud(pile[3:]), verify.Options{})
	want := []verify.Difference{
		{
			Object: `node 0 "cloud"`, Attribute: "points",
			Text: "point 199997 at (0, 0, 0), like 2 more: is missing, or has moved",
		},
	}
	if !slices.Equal(report.Differences, want) {
		t.Errorf("got %q, want %q", report.Differences, want)
	}
}

func TestLongListsAreCutShort(t *testing.T) {
	source := scene.New()
	for i := range 100 {
		source.Nodes, source.Roots[0].Nodes = append(source.Nodes, scene.NewNode("spawn")),
			append(source.Roots[0].Nodes, i)
	}
	if report := compare(t, source, scene.New(), verify.Options{}); len(report.Differences) != 20 || !report.Truncated {
		t.Errorf("got %d differences, truncated: %v", len(report.Differences), report.Truncated)
	}
}

// quantizedTo returns the tolerance for positions of some precision, 8-bit directions and colours, and 12-bit UVs.
func quantizedTo(precision float64) verify.Tolerance {
	return verify.Tolerance{
		Position: precision, Direction: 0.03, TexCoord: 0x1p-12, Color: 1.0 / 255, Weight: 2.0 / 255,
	}
}
