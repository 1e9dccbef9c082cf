// Package render draws a scene as an engine would show it at rest, by way of package raster.
package render

import (
	"context"
	"fmt"
	"math"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/scenebatch/scenebatch/aabb"
	"github.com/scenebatch/scenebatch/internal/frame"
	"github.com/scenebatch/scenebatch/internal/gltfext"
	"github.com/scenebatch/scenebatch/internal/graph"
	"github.com/scenebatch/scenebatch/internal/marks"
	"github.com/scenebatch/scenebatch/internal/raster"
	"github.com/scenebatch/scenebatch/internal/refs"
	"github.com/scenebatch/scenebatch/scene"
)

// Level is the triangles that the default scene draws, without hidden nodes, colliders and coarser levels of
// detail. Geometry and images are loaded when they are first seen. It is safe for concurrent use.
type Level struct {
	*raster.Scene
	Sources   []Source // of each object
	Bounds    aabb.Box
	Triangles int

	scene *scene.Scene
}

// Source says where in a scene an object comes from. Instance and Material may be None.
type Source struct{ Node, Primitive, Instance, Material int }

// New readies a valid scene. Levels that share their Images decode an image that they have in common once.
func New(ctx context.Context, s *scene.Scene, images *Images) (*Level, error) {
	tree := s.Tree()
	worlds, boxes := s.Worlds(tree), s.Bounds()
	materials := newMaterials(s, images)
	meshes := map[*scene.Geometry]*raster.Mesh{}
	level := &Level{Bounds: aabb.Empty(), scene: s}
	var objects []raster.Object
	for _, node := range drawnNodes(s, tree) {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		for k, p := range s.Meshes[s.Nodes[node].Mesh].Primitives {
			if p.Triangles() == 0 {
				continue
			}
			g, box, placements := p.Geometry, boxes[p.Geometry], graph.Placements(s, worlds, node)
			if posed, inWorld := atRest(s, worlds, node, g); posed != nil {
				g = posed
				box = posed.Bounds()
				if inWorld {
					placements = []mgl64.Mat4{mgl64.Ident4()}
				}
			}
			if meshes[g] == nil {
				meshes[g] = newMesh(g)
			}
			object := raster.Object{Mesh: meshes[g], Material: materials.get(p.Material)}
			for instance := range placements {
				object.Transform = placements[instance]
				object.Box = box.Transformed(&object.Transform)
				if !frame.IsLength(object.Box.Diagonal()) {
					continue
				}
				source := Source{node, k, instance, p.Material}
				if len(s.Nodes[node].Instances) == 0 {
					source.Instance = scene.None
				}
				objects = append(objects, object)
				level.Sources = append(level.Sources, source)
				level.Bounds.Add(&object.Box)
				level.Triangles += g.Triangles()
			}
		}
	}
	level.Scene = raster.NewScene(objects)
	return level, nil
}

func drawnNodes(s *scene.Scene, tree scene.Tree) (drawn []int) {
	hidden := make([]bool, len(s.Nodes))
	for _, i := range s.Shown() {
		node, parent := &s.Nodes[i], tree.Parents[i]
		hidden[i] = gltfext.Hidden(node) || parent != scene.None && hidden[parent]
		if !hidden[i] && node.Mesh != scene.None && !marks.Undrawn(node.Name) {
			drawn = append(drawn, i)
		}
	}
	return drawn
}

// Draw returns what a view shows in a picture of a size, which decides the aspect.
func (l *Level) Draw(view frame.View, width, height int) *raster.Picture {
	picture := new(raster.Picture)
	l.Scene.Draw(picture, l.Camera(view, width, height))
	return picture
}

// Camera returns a view in the terms of package raster.
func (l *Level) Camera(view frame.View, width, height int) raster.Camera {
	camera := raster.Camera{
		Position: view.Position, Forward: view.Forward, Up: view.Up, Width: width, Height: height,
		FOV: mgl64.DegToRad(view.FOV), OrthoHeight: view.Height, Near: view.Near, Far: view.Far,
	}
	if l.Bounds.IsEmpty() {
		return camera
	}
	size := l.Bounds.Diagonal()
	camera.Rounding = 0x1p-22 * math.Min(view.Position.Len(), size) // two steps of a float32
	if view.Height == 0 {
		camera.Near = max(view.Near, 1e-7*size, math.SmallestNonzeroFloat32)
	} else if view.Far == 0 {
		camera.Far = view.Position.Sub(l.Bounds.Centre()).Len() + size
	}
	return camera
}

// DescribeObject names an object in a message.
func (l *Level) DescribeObject(object int) string {
	source := l.Sources[object]
	text := refs.Describe(refs.Node, source.Node, l.scene.Nodes[source.Node].Name)
	if source.Instance != scene.None {
		text += fmt.Sprint(", instance ", source.Instance)
	}
	return text
}

// DescribeMaterial names a material, which may be None, in a message.
func (l *Level) DescribeMaterial(material int) string {
	if material == scene.None {
		return "the default material"
	}
	return refs.Describe(refs.Material, material, l.scene.Materials[material].Name())
}
