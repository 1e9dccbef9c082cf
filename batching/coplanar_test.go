package batching_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/scenebatch/scenebatch/aabb"
	"github.com/scenebatch/scenebatch/batching"
	"github.com/scenebatch/scenebatch/internal/attrib"
	"github.com/scenebatch/scenebatch/internal/dev/sample"
	"github.com/scenebatch/scenebatch/internal/meshdata"
	"github.com/scenebatch/scenebatch/scene"
)

func namesIn(plan *batching.Plan, batch batching.Batch) (names []string) {
	for _, i := range batch.Objects {
		names = append(names, plan.Objects[i].Name)
	}
	return names
}

func TestInlaysFollowTheirSlab(t *testing.T) {
	for name, options := range map[string]job{
		"box":    {},
		"range":  {Options: batching.Options{Culling: "range"}},
		"baked":  {Input: batching.Input{Bake: true}},
		"packed": {Input: batching.Input{Pack: true}},
	} {
		_, plan := preparedAndVerified(t, loadFault(t, "coplanar-order.gltf"), options)
		if names := namesIn(plan, plan.Batches[0]); len(names) != 7 || names[0] != "Slab" {
			t.Errorf("%s: got %v, want the slab and then its six inlays", name, names)
		}
	}
}

// flatGrid is a square from the origin along x and z, which faces up.
func flatGrid(size float32, side int) *scene.Geometry {
	var (
		positions []float32
		indices   []uint32
	)
	row := uint32(side + 1)
	for v := range row * row {
		x, z := v%row, v/row
		positions = append(positions, float32(x)*size/float32(side), 0, float32(z)*size/float32(side))
		if x+1 < row && z+1 < row {
			indices = append(indices, v, v+row, v+1, v+1, v+row, v+row+1)
		}
	}
	return &scene.Geometry{
		Attributes: scene.Attributes{}.With(attrib.Position, scene.FloatAccessor(positions, 3)),
		Indices:    scene.IndexAccessor(indices, len(positions)/3),
	}
}

// pavedFloor is a floor, inlays in it, and studs in those whose top face alone lies in its plane.
// All are below one node, which is tilted.
func pavedFloor(side int) (*scene.Scene, mgl64.Mat4) {
	l, random := sample.NewLevel(), rand.New(rand.NewPCG(1, 2))
	stone := l.AddMaterial("stone", 1, 1, 1, 1)
	inlay, stud := l.AddMesh(flatGrid(3, 1), stone), l.AddMesh(sample.Box(1, 1, 1), stone)
	top := aabb.Of(l.Meshes[stud].Primitives[0].Positions()).Max[1]
	site := l.Place(scene.None, "site", scene.None, 7, 3, -2)
	l.Nodes[site].Rotation = mgl64.Vec4{0.2, 0.1, 0.3, 1}.Normalize()
	l.Place(site, "floor", l.AddMesh(flatGrid(100, side), stone), 0, 0, 0)
	for i := range 100 {
		x, z := float64(i%10*10)+6*random.Float64(), float64(i/10*10)+6*random.Float64()
		l.Place(site, fmt.Sprint("inlay", i), inlay, x, 0, z)
		l.Place(site, fmt.Sprint("stud", i), stud, x+1.5, -top, z+1.5)
	}
	return l.Scene, l.Nodes[site].Mat4()
}

func TestWhatLiesOnAFloorIsDrawnAfterIt(t *testing.T) {
	for name, c := range map[string]struct {
		side    int
		options job
	}{
		"cut":       {100, job{Options: batching.Options{DrawCost: new(200.0)}}},
		"32-bit":    {260, job{}},
		"range":     {100, job{Options: batching.Options{Culling: "range"}}},
		"instanced": {1, neverCopy},
	} {
		s, site := pavedFloor(c.side)
		out, plan := preparedAndVerified(t, s, c.options)
		batchOf := map[string]int{} // of what has been drawn
		floor := map[[2]int]bool{}  // the unit squares of it that have
		for i, batch := range plan.Batches {
			p := &out.Meshes[batch.Mesh].Primitives[batch.Primitive]
			for k, object := range batch.Objects {
				o := plan.Objects[object]
				batchOf[o.Name] = i
				at := s.Nodes[o.Node].Translation
				var number int
				if o.Name == "floor" {
					markSquares(floor, p, p.Ranges[k], site.Inv())
				} else if _, err := fmt.Sscanf(o.Name, "stud%d", &number); err == nil {
					if _, drawn := batchOf[fmt.Sprint("inlay", number)]; !drawn && !batch.Instanced {
						t.Errorf("%s: %s comes before its inlay", name, o.Name)
					}
				} else if !floor[[2]int{int(at[0]), int(at[2])}] || !floor[[2]int{int(at[0] + 2.9), int(at[2] + 2.9)}] {
					t.Errorf("%s: %s comes before the floor below it", name, o.Name)
				}
			}
		}
		if len(batchOf) != 201 || name == "cut" && len(plan.Batches) < 8 {
			t.Errorf("%s: %d objects are in %d batches", name, len(batchOf), len(plan.Batches))
		}
	}
}

// markSquares marks the unit squares that the triangles of a range reach into.
func markSquares(squares map[[2]int]bool, p *scene.Primitive, r scene.Range, toSite mgl64.Mat4) {
	g := p.Load(nil)
	positions := g.Positions()
	for corners := range slices.Chunk(meshdata.List(g)[r.First:][:r.Count], 3) {
		box := aabb.Empty()
		for _, v := range corners {
			world := mgl64.Vec3{float64(positions[3*v]), float64(positions[3*v+1]), float64(positions[3*v+2])}
			box.AddPoint(mgl64.TransformCoordinate(world, toSite))
		}
		for x := int(box.Min[0] + 0.01); float64(x) < box.Max[0]-0.01; x++ {
			for z := int(box.Min[2] + 0.01); float64(z) < box.Max[2]-0.01; z++ {
				squares[[2]int{x, z}] = true
			}
		}
	}
}

func TestPrefabsInAnotherOrderAreNoDuplicates(t *testing.T) {
	l := sample.NewLevel()
	stone := l.AddMaterial("stone", 1, 1, 1, 1)
	meshes := map[string]int{"slab": l.AddMesh(flatGrid(4, 1), stone), "inlay": l.AddMesh(flatGrid(1, 1), stone)}
	for i, names := range [][]string{{"slab", "inlay"}, {"inlay", "slab"}} {
		lift := l.Place(scene.None, "lift", scene.None, float64(5*i), 0, 0)
		l.Nodes[lift].Extras = `{"moves":true}`
		for _, name := range names {
			l.Place(lift, name, meshes[name], 0, 0, 0)
		}
	}
	_, plan := verified(t, l.Scene, batching.Options{})
	got := fmt.Sprint(namesIn(plan, plan.Batches[0]), namesIn(plan, plan.Batches[1]))
	if want := "[slab inlay] [inlay slab]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
