package decimate_test

import (
	"math"
	"slices"
	"testing"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/scenebatch/scenebatch/internal/attrib"
	"github.com/scenebatch/scenebatch/internal/dev/sample"
	"github.com/scenebatch/scenebatch/internal/meshdata"
	"github.com/scenebatch/scenebatch/internal/pass"
	"github.com/scenebatch/scenebatch/internal/pass/decimate"
	"github.com/scenebatch/scenebatch/scene"
)

func simplified(t *testing.T, s *scene.Scene, distance float64) (*scene.Scene, pass.Report) {
	t.Helper()
	out, report, err := decimate.Pass(decimate.Simplifying{Simplify: distance}, &pass.Job{}).Run(t.Context(), s)
	if err != nil {
		t.Fatal(err)
	}
	return out, report
}

type triangle [3]mgl64.Vec3

func (t triangle) centre() mgl64.Vec3 { return t[0].Add(t[1]).Add(t[2]).Mul(1.0 / 3) }

func trianglesOf(g *scene.Geometry) (triangles []triangle) {
	xyz := g.Positions()
	for corners := range slices.Chunk(meshdata.List(g), 3) {
		var t triangle
		for k, v := range corners {
			t[k] = mgl64.Vec3{float64(xyz[3*v]), float64(xyz[3*v+1]), float64(xyz[3*v+2])}
		}
		triangles = append(triangles, t)
	}
	return triangles
}

// divide returns the triangles of g whose centres pass a test, and the others.
func divide(g *scene.Geometry, test func(mgl64.Vec3) bool) (inside, outside *scene.Geometry) {
	lists, all := map[bool][]uint32{}, meshdata.List(g)
	for i, t := range trianglesOf(g) {
		lists[test(t.centre())] = append(lists[test(t.centre())], all[3*i:3*i+3]...)
	}
	return &scene.Geometry{Attributes: g.Attributes, Indices: scene.IndexAccessor(lists[true], g.VertexCount())},
		&scene.Geometry{Attributes: g.Attributes, Indices: scene.IndexAccessor(lists[false], g.VertexCount())}
}

func TestErrorIsInSceneUnitsAtTheLargestScale(t *testing.T) {
	const distance = 0.05
	for _, scale := range []float64{1, 10} {
		l := sample.NewLevel()
		ball := sample.Ball(1, 64)
		l.Place(scene.None, "", l.AddMesh(ball, scene.None), 0, 0, 0)
		l.Nodes[l.Place(scene.None, "", l.AddMesh(ball, scene.None), 30, 0, 0)].Scale = mgl64.Vec3{1, scale, 1}
		out, _ := simplified(t, l.Scene, distance)
		g, worst := out.Meshes[0].Primitives[0].Geometry, 0.0
		for _, triangle := range trianglesOf(g) {
			worst = max(worst, scale*(1-triangle.centre().Len()))
		}
		if worst > distance || 2*g.Triangles() > ball.Triangles() || g != out.Meshes[1].Primitives[0].Geometry {
			t.Errorf("scale %v: %d triangles are off by %v, or no longer shared", scale, g.Triangles(), worst)
		}
	}
}

func TestNoCrackOpensBetweenMaterialsOrMeshes(t *testing.T) {
	l := sample.NewLevel()
	top, rest := divide(sample.Ball(1, 48), func(p mgl64.Vec3) bool { return p[1] > 0.3 })
	left, right := divide(rest, func(p mgl64.Vec3) bool { return p[0] > 0.2 })
	right.Attributes = right.Attributes.With(attrib.TexCoord0, nil)
	l.Place(scene.None, "", l.AddMesh(top, scene.None), 0, 0, 0)
	both := l.AddMesh(left, scene.None, l.AddMaterial("red", 1, 0, 0, 1))
	l.Meshes[both].Primitives[1].Geometry = right
	l.Place(scene.None, "", both, 0, 0, 0)
	out, _ := simplified(t, l.Scene, 0.1)

	rounded := func(p mgl64.Vec3) [3]int { return [3]int{int(p[0] * 1e4), int(p[1] * 1e4), int(p[2] * 1e4)} }
	balance, count := map[[2][3]int]int{}, 0
	for _, g := range out.Geometries() {
		count += g.Triangles()
		for _, triangle := range trianglesOf(g) {
			for k := range 3 {
				from, to := rounded(triangle[k]), rounded(triangle[(k+1)%3])
				balance[[2][3]int{from, to}]++
				balance[[2][3]int{to, from}]--
			}
		}
	}
	for edge, surplus := range balance {
		if surplus != 0 {
			t.Fatalf("the edge %v is open", edge)
		}
	}
	if count > 3000 {
		t.Errorf("%d of 9,216 triangles remain", count)
	}
}

func TestAMaterialKeepsItsOutlineOnAFlatSurface(t *testing.T) {
	l := sample.NewLevel()
	ground := sample.Ground(10, 80)
	ground.Attributes = ground.Attributes.With(attrib.TexCoord0, nil)
	disc, around := divide(ground, func(p mgl64.Vec3) bool { return math.Hypot(p[0]-5, p[2]-5) < 3 })
	mesh := l.AddMesh(disc, scene.None, l.AddMaterial("red", 1, 0, 0, 1))
	l.Meshes[mesh].Primitives[1].Geometry = around
	l.Place(scene.None, "", mesh, 0, 0, 0)
	out, _ := simplified(t, l.Scene, 0.3)
	triangles, area := trianglesOf(out.Meshes[0].Primitives[0].Geometry), 0.0
	for _, t := range triangles {
		area += t[1].Sub(t[0]).Cross(t[2].Sub(t[0])).Len() / 2
	}
	if math.Abs(math.Sqrt(area/math.Pi)-3) > 0.15 || len(triangles) > 100 {
		t.Errorf("the disc has %d triangles and an area of %v", len(triangles), area)
	}
}

func TestWhatIsMoreThanAPictureStays(t *testing.T) {
	l := sample.NewLevel()
	ball, morphing := sample.Ball(1, 32), sample.Ball(1, 32)
	morphing.Targets = []scene.Attributes{morphing.Attributes[:1]}
	l.Place(scene.None, "UCX_Rock_00", l.AddMesh(ball, scene.None), 0, 0, 0)
	l.Place(scene.None, "Face", l.AddMesh(morphing, scene.None), 5, 0, 0)
	l.Place(scene.None, "Boulder", l.AddMesh(ball, scene.None), 10, 0, 0)
	l.Place(scene.None, "Crumb", l.AddMesh(sample.Ball(0.01, 32), scene.None), 15, 0, 0)
	out, report := simplified(t, l.Scene, 0.1)
	for mesh, stays := range []bool{true, true, false, false} {
		if count := out.Meshes[mesh].Primitives[0].Triangles(); count == 0 || (count == 4096) != stays {
			t.Errorf("%s has %d triangles", l.Nodes[mesh].Name, count)
		}
	}
	if len(report.Messages) != 1 || report.Messages[0].ID != "not-simplified" {
		t.Errorf("messages: %v", report.Messages)
	}
	l.Frozen = &scene.Frozen{Extensions: []string{"ACME_mystery"}}
	if frozen, _ := simplified(t, l.Scene, 0.1); frozen != l.Scene {
		t.Error("a frozen scene changed")
	}
}
