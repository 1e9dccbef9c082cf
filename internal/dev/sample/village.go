package sample

import (
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/scenebatch/scenebatch/scene"
)

// Village returns side × side plots of houses and trees as Blender would export
// them, with one of each thing that must not merge. The side must be at least 3.
// Of side 10 it is testdata/village.glb.
func Village(side int) *scene.Scene {
	const plot = 12
	l, random := NewLevel(), rand.New(rand.NewPCG(1, 2))
	wood, leaves := l.AddMaterial("wood", 0.3, 0.17, 0.08, 1), l.AddMaterial("leaves", 0.1, 0.35, 0.1, 1)
	var (
		ground = l.AddMesh(Ground(plot, 4), l.AddMaterial("grass", 0.25, 0.45, 0.15, 1))
		walls  = l.AddMesh(Box(6, 4, 5), l.AddMaterial("plaster", 0.85, 0.8, 0.7, 1))
		roof   = l.AddMesh(Box(6.6, 0.6, 5.6), l.AddMaterial("tiles", 0.55, 0.15, 0.1, 1))
		pane   = l.AddMesh(Box(1.2, 1.2, 0.1), l.AddMaterial("glass", 0.6, 0.8, 1, 0.4))
		door   = l.AddMesh(Box(1, 2.2, 0.2), wood)
		crate  = l.AddMesh(Box(0.8, 0.8, 0.8), wood)
		trunk  = l.AddMesh(Box(0.4, 2.5, 0.4), wood)
		crown  = l.AddMesh(Ball(1.5, 9), leaves)
	)
	copies := map[string]int{}
	place := func(parent int, name string, mesh int, x, y, z float64) int {
		copies[name]++
		if copies[name] > 1 {
			name = fmt.Sprintf("%s.%03d", name, copies[name]-1)
		}
		return l.Place(parent, name, mesh, math.Round(x*8)/8, y, math.Round(z*8)/8)
	}
	var doors []int
	for i := range side * side {
		x, z := float64(i%side*plot), float64(i/side*plot)
		place(scene.None, "Ground", ground, x, 0, z)
		if random.IntN(5) >= 2 {
			for range 3 + random.IntN(4) {
				tree := place(scene.None, "Trunk", trunk, x+plot*random.Float64(), 0, z+plot*random.Float64())
				place(tree, "Crown", crown, 0, 3.5, 0)
			}
			continue
		}
		house := place(scene.None, "House", walls, x+plot/2, 0, z+plot/2)
		l.Nodes[house].Rotation = []mgl64.Vec4{{0, 0, 0, 1}, {0, 1, 0, 0}, {0, 0.6, 0, 0.8}}[random.IntN(3)]
		place(house, "Roof", roof, 0, 4, 0)
		doors = append(doors, place(house, "Door", door, -1, 0, 2.5))
		if len(doors) <= 4 {
			place(house, "Window", pane, 1.5, 1.5, 2.5)
		}
		for range random.IntN(5) {
			place(house, "Crate", crate, 3.75, 0, 4*random.Float64()-2)
		}
	}
	l.Nodes[place(scene.None, "Chest", crate, 1, 0, 1)].Extras = `{"loot":"key"}`
	place(scene.None, "Fence-col", door, 3, 0, 1)
	place(scene.None, "Spawn", scene.None, 2, 0, 2)
	l.Animations = []scene.Animation{{
		Name: "DoorOpen", Channels: []scene.Channel{{Node: doors[1], Path: "rotation"}},
		Samplers: []scene.AnimationSampler{{
			Input:  scene.FloatAccessor([]float32{0, 1}, 1),
			Output: scene.FloatAccessor([]float32{0, 0, 0, 1, 0, 0.6, 0, 0.8}, 4),
		}},
	}}
	return l.Scene
}
