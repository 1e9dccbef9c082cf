package sample

import (
	"fmt"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/scenebatch/scenebatch/aabb"
	"github.com/scenebatch/scenebatch/internal/detail"
	"github.com/scenebatch/scenebatch/scene"
)

// Orchard returns two rows of four balls, which lie along X and 10 apart, below a parent that doubles and lifts them.
// A ball has 1,024 triangles. With an errorScale above 0 they have levels of detail, whose errors are about true at 1:
//   - each ball has a stand-in of 144 triangles
//   - each row has one that instances that same mesh, one that instances a ball of 36, and an empty one
func Orchard(errorScale float64) *scene.Scene {
	const rows, balls, spacing = 2, 4, 5
	l := NewLevel()
	leaf := l.AddMaterial("leaf", 0.2, 0.6, 0.1, 1)
	fine, middle, coarse := l.AddMesh(Ball(1, 16), leaf), l.AddMesh(Ball(1, 6), leaf), l.AddMesh(Ball(1, 3), leaf)
	top := l.Place(scene.None, "Orchard", scene.None, 0, 2, 0)
	l.Nodes[top].Scale = mgl64.Vec3{2, 2, 2}
	addStandIn := func(owner *detail.Owner, mesh int, stated float64, at mgl64.Vec3) *scene.Node {
		node := scene.NewNode("")
		node.Mesh = mesh
		node.Translation = at
		owner.StandIns = append(owner.StandIns, detail.StandIn{Node: len(l.Nodes), Error: stated * errorScale})
		l.Nodes = append(l.Nodes, node)
		return &l.Nodes[len(l.Nodes)-1]
	}
	around := func(first, last mgl64.Vec3) aabb.Box {
		return aabb.Box{Min: first.Sub(mgl64.Vec3{1, 1, 1}), Max: last.Add(mgl64.Vec3{1, 1, 1})}
	}
	for r := range rows {
		start := mgl64.Vec3{0, 0, float64(-spacing * r)}
		row := detail.Owner{Node: l.Place(top, fmt.Sprint("Row", r), scene.None, 0, 0, start[2])}
		var places []float32
		for b := range balls {
			at := mgl64.Vec3{float64(spacing * b)}
			places = append(places, float32(at[0]), 0, 0)
			ball := detail.Owner{Node: l.Place(row.Node, "Ball", fine, at[0], 0, 0), Box: around(at, at)}
			if errorScale > 0 {
				addStandIn(&ball, middle, 0.15, at)
				ball.Write(l.Scene, 2)
			}
		}
		if errorScale > 0 {
			instances := scene.Attributes{{Semantic: "TRANSLATION", Accessor: scene.FloatAccessor(places, 3)}}
			addStandIn(&row, middle, 0.2, start).Instances = instances
			addStandIn(&row, coarse, 0.6, start).Instances = instances
			addStandIn(&row, scene.None, 4, start)
			row.Box = around(start, start.Add(mgl64.Vec3{spacing * (balls - 1)}))
			row.Write(l.Scene, 2)
		}
	}
	return l.Scene
}
