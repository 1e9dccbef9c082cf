package batching_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/scenebatch/scenebatch/batching"
	"github.com/scenebatch/scenebatch/internal/dev/sample"
	"github.com/scenebatch/scenebatch/internal/frame"
	"github.com/scenebatch/scenebatch/internal/meshprep"
	"github.com/scenebatch/scenebatch/scene"
)

// fates counts the objects that are copied, instanced, or left for each reason.
func fates(plan *batching.Plan) string {
	counts := map[string]int{}
	for _, o := range plan.Objects {
		if o.Reason != "" {
			counts[o.Reason]++
		}
	}
	for _, b := range plan.Batches {
		counts[map[bool]string{false: "copied", true: "instanced"}[b.Instanced]] += len(b.Objects)
	}
	return fmt.Sprint(counts)
}

// forest is a field of one mesh, each placement turned its own way.
func forest(g *scene.Geometry, side int) sample.Level {
	l := sample.NewLevel()
	field(l, l.AddMesh(g, l.AddMaterial("leaf", 0, 1, 0, 1)), side)
	for i := range l.Nodes {
		l.Nodes[i].Rotation = [4]float64{0, math.Sin(float64(i)), 0, math.Cos(float64(i))}
	}
	return l
}

func TestCopiesMustBeatTheEnginesOwnInstancing(t *testing.T) {
	l := forest(sample.Ball(1, 6), 10)
	stone := l.AddMaterial("stone", 1, 1, 1, 1)
	for i := range 20 { // twenty calls, or one batch
		field(l, l.AddMesh(sample.Box(1, 1, float64(1+i)), stone), 2)
	}
	for want, options := range map[string]batching.Options{
		"map[copied:180]":           {},
		"map[copied:80 shared:100]": {AutoInstancing: true},
	} {
		if _, plan := verified(t, l.Scene, options); fates(plan) != want {
			t.Errorf("got %s, want %s", fates(plan), want)
		}
	}
	for _, options := range []batching.Options{{IDs: true}, {Culling: "range"}} {
		options.AutoInstancing = true
		if _, plan := verified(t, l.Scene, options); fates(plan) != "map[copied:180]" {
			t.Errorf("%+v: got %s", options, fates(plan))
		}
	}
}

func TestTheEnginesCallsReachAcrossMarkedParents(t *testing.T) {
	l := sample.NewLevel()
	wood := l.AddMaterial("wood", 1, 1, 1, 1)
	parts := []int{l.AddMesh(sample.Box(1, 1, 1), wood), l.AddMesh(sample.Box(1, 2, 1), wood)}
	for i := range 100 {
		cart := l.Place(scene.None, "cart", scene.None, float64(i%10*10), 0, float64(i/10*10))
		l.Nodes[cart].Extras = `{"speed":1}`
		for _, part := range parts {
			l.Place(cart, "part", part, 0, 0, 0)
		}
	}
	if _, plan := verified(t, l.Scene, batching.Options{AutoInstancing: true}); fates(plan) != "map[shared:200]" {
		t.Error(fates(plan))
	}
}

func TestEqualMeshesThatStayBecomeOneUnlessTheyAreMarked(t *testing.T) {
	l, ball := sample.NewLevel(), sample.Ball(1, 6)
	leaf := l.AddMaterial("leaf", 0, 1, 0, 1)
	for i := range 100 {
		mesh := l.AddMesh(ball, leaf)
		l.Meshes[mesh].Name = fmt.Sprint("tree", i, "x")
		l.Place(scene.None, "tree", mesh, float64(i%10*10), 0, float64(i/10*10))
	}
	l.Nodes[7].Extras = `{"apples":3}`
	out, _ := verified(t, l.Scene, batching.Options{AutoInstancing: true})
	if len(out.Meshes) != 2 || out.Meshes[out.Nodes[7].Mesh].Name != "tree7x" {
		t.Errorf("got %d meshes, with %q on the marked node", len(out.Meshes), out.Meshes[out.Nodes[7].Mesh].Name)
	}
}

func TestUnculledInstancesAreOneDrawOrNone(t *testing.T) {
	for rings, want := range map[int]string{4: "map[instanced:400] 1", 40: "map[shared:400] 0"} {
		l := forest(sample.Ball(1, rings), 20)
		oneMesh, _ := geometryBytes(l.Scene)
		options := batching.Options{Instancing: true, UnculledInstances: true}
		limit := &batching.Limit{Bytes: oneMesh, Estimate: geometryBytes}
		_, plan := verifiedJob(t, l.Scene, job{options, batching.Input{Limit: limit}})
		if got := fmt.Sprint(fates(plan), " ", len(plan.Batches)); got != want {
			t.Errorf("%d rings: got %s, want %s", rings, got, want)
		}
	}
}

func TestASizeLimitComesBeforeTheEnginesOwnInstancing(t *testing.T) {
	countNodes := func(s *scene.Scene) (int64, error) { return int64(len(s.Nodes)), nil }
	for bytes, want := range map[int64]bool{100: false, 99: true} {
		options := batching.Options{Instancing: true, AutoInstancing: true}
		limit := &batching.Limit{Bytes: bytes, Estimate: countNodes}
		_, plan := verifiedJob(t, forest(sample.Ball(1, 30), 10).Scene, job{options, batching.Input{Limit: limit}})
		if strings.Contains(fates(plan), "instanced") != want || plan.Size > bytes {
			t.Errorf("within %d: got %s in %d", bytes, fates(plan), plan.Size)
		}
	}
}

func TestAClassThatGainsNothingStays(t *testing.T) {
	l := forest(sample.Ball(1, 6), 10)
	sign := l.AddMaterial("sign", 1, 1, 1, 1)
	l.Place(scene.None, "west", l.AddMesh(sample.Box(1, 1, 1), sign), 0, 0, 0)
	l.Place(scene.None, "east", l.AddMesh(sample.Box(1, 2, 1), sign), 90, 0, 90)
	var views []frame.View // short ones, which see the box around both signs but hardly ever a sign
	for _, node := range l.Nodes {
		views = append(views, frame.View{
			Position: node.Translation, Forward: [3]float64{1, 0, 0}, Up: [3]float64{0, 1, 0},
			FOV: frame.DefaultFOV, Aspect: 1, Near: 0.1, Far: 25,
		})
	}
	for want, options := range map[string]batching.Options{
		"map[copied:100 no-gain:2]": {},
		"map[copied:102]":           {IDs: true},
	} {
		if _, plan := verifiedJob(t, l.Scene, job{options, batching.Input{Views: views}}); fates(plan) != want {
			t.Errorf("got %s, want %s", fates(plan), want)
		}
	}
}

func TestAPlanThatChangesNoDrawIsNotTaken(t *testing.T) {
	l := sample.NewLevel()
	l.Place(scene.None, "crate", l.AddMesh(sample.Ball(1, 4), scene.None), 0, 0, 0)
	if out, plan := verified(t, l.Scene, batching.Options{}); fates(plan) != "map[no-gain:1]" {
		t.Error(fates(plan), out.Nodes)
	}
	if _, plan := verified(t, l.Scene, batching.Options{MaxVertices: 12}); len(plan.Batches) < 2 {
		t.Errorf("a limit on vertices gave %s", outline(plan))
	}
}

func geometryBytes(s *scene.Scene) (bytes int64, _ error) {
	for _, g := range s.Geometries() {
		bytes += int64(g.Size())
	}
	return bytes, nil
}

func TestBytesBeyondTheBoundsAreNotSpentOnLittle(t *testing.T) {
	l := forest(sample.Ball(1, 6), 20)
	all := int64(400 * l.Meshes[0].Primitives[0].Size())
	for _, test := range []struct {
		name         string
		drawCost     float64
		modest, most int64
		least, limit int64 // of the output
	}{
		{"a large gain", 2000, all / 10, 2 * all, all, all},
		{"a small gain", 150, all / 2, all * 11 / 10, 0, all / 2},
		{"a small gain in a modest size", 150, 2 * all, 4 * all, all * 9 / 10, all},
		{"a large gain that fits in part", 2000, all / 10, all * 3 / 4, all / 2, all * 3 / 4},
		{"a large gain of which little fits", 2000, all / 20, all / 10, 0, all / 400},
	} {
		limit := &batching.Limit{Modest: test.modest, Most: test.most, Estimate: geometryBytes}
		options := batching.Options{DrawCost: &test.drawCost}
		out, plan := verifiedJob(t, l.Scene, job{options, batching.Input{Limit: limit}})
		size, _ := geometryBytes(out)
		if size < test.least || size > test.limit || (plan.Withheld != nil) != (test.limit < all) {
			t.Errorf("%s: %d bytes of %d, and withheld %+v", test.name, size, all, plan.Withheld)
		}
		if w := plan.Withheld; test.limit == all/400 && (w.InstancedSize != all/400 || w.InstancedCost > 0.5) {
			t.Errorf("%s: instancing would give %+v", test.name, w)
		}
	}
}

func TestCompressedCopiesAreWeighedAgainstTheDownload(t *testing.T) {
	l := forest(sample.Ball(1, 12), 20) // many bytes for a few draws
	stone := l.AddMaterial("stone", 1, 1, 1, 1)
	for i := range 20 { // few bytes for many draws
		field(l, l.AddMesh(sample.Box(1, 1, float64(1+i)), stone), 2)
	}
	input := batching.Input{Prepare: meshprep.Options{ForCompression: true}}
	_, plan := verifiedJob(t, l.Scene, job{batching.Options{Instancing: true}, input})
	for _, b := range plan.Batches {
		if isStone := plan.Classes[b.Class].Material == stone; b.Instanced == isStone {
			t.Fatal(fates(plan))
		}
	}
	if len(plan.Batches) < 2 {
		t.Error(fates(plan))
	}
}
