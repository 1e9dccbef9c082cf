// Package render draws a scene as an engine would show it at rest, by way of package raster.
package render

import (
	"context"
	"fmt"
	"math"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/scenebatch/scenebatch/aabb"
	"github.com/scenebatch/scenebatch/internal/detail"
	"github.com/scenebatch/scenebatch/internal/frame"
	"github.com/scenebatch/scenebatch/internal/graph"
	"github.com/scenebatch/scenebatch/internal/marks"
	"github.com/scenebatch/scenebatch/internal/raster"
	"github.com/scenebatch/scenebatch/internal/refs"
	"github.com/scenebatch/scenebatch/scene"
)

// Level is the triangles that the default scene draws, without hidden nodes and colliders.
// Geometry and images are loaded when they are first seen. It is safe for concurrent use.
type Level struct {
	*raster.Scene          // at full detail, as Bounds and Triangles are
	Sources       []Source // of each object, and then of each in a stand-in
	Bounds        aabb.Box
	Triangles     int
	Texels        int // of all its images

	scene     *scene.Scene
	hierarchy *detail.Hierarchy
	all       []raster.Object // those of stand-ins too
}

// Source says where in a scene an object comes from. Instance and Material may be None.
type Source struct{ Node, Primitive, Instance, Material int }

// New readies a valid scene. Levels that share their Images decode an image that they have in common once.
// Given the marks, a name hides a collider or the like only while it marks its node, which is otherwise free to merge.
// Pictures that are drawn after ctx is cancelled may lack their images.
func New(ctx context.Context, s *scene.Scene, images *Images, marked *marks.Level) (*Level, error) {
	hierarchy := detail.NewHierarchy(s)
	worlds, boxes := hierarchy.Worlds, s.Bounds()
	materials := newMaterials(ctx, s, images)
	meshes := map[*scene.Geometry]*raster.Mesh{}
	level := &Level{Bounds: aabb.Empty(), scene: s, hierarchy: hierarchy}
	fullDetail := 0
	for _, node := range hierarchy.Nodes {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		within := hierarchy.LevelOf(node)
		if !isDrawn(s, node, within, marked) {
			continue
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
				level.all = append(level.all, object)
				level.Sources = append(level.Sources, source)
				within.Enclose(&object.Box)
				if within.IsFullDetail() {
					fullDetail++
					level.Bounds.Add(&object.Box)
					level.Triangles += g.Triangles()
				}
			}
		}
	}
	for _, image := range materials.opened {
		level.Texels += image.Width * image.Height
	}
	level.Scene = raster.NewScene(level.all[:fullDetail])
	return level, nil
}

// isDrawn does not hold it against a stand-in that it is named as a coarser level.
func isDrawn(s *scene.Scene, i int, within *detail.Level, marked *marks.Level) bool {
	node := &s.Nodes[i]
	if node.Mesh == scene.None {
		return false
	}
	if marked != nil && marked.Instructions[i].LOD > 0 && within.IsFullDetail() {
		return false // what lies below a coarser level belongs to it, and is batched under its name
	}
	return !marked.Undrawn(i, node.Name) || !within.IsFullDetail() && marks.LODLevel(node.Name) > 0
}

// HasLevels reports whether the scene has levels of detail.
func (l *Level) HasLevels() bool { return l.hierarchy.HasLevels() }

// Errors lists the stated errors of all stand-ins that can replace an object.
func (l *Level) Errors(object int) []float64 {
	return l.hierarchy.LevelOf(l.Sources[object].Node).Errors()
}

// DrawChosen sets a picture to what a camera sees of the levels of detail that a rule picks.
// Its pixels name objects by their index in Sources.
func (l *Level) DrawChosen(picture *raster.Picture, camera raster.Camera, rule detail.Rule) {
	if !l.HasLevels() {
		l.Scene.Draw(picture, camera)
		return
	}
	drawn := l.hierarchy.Choose(rule)
	var objects []raster.Object
	var indices []int32
	for i, source := range l.Sources {
		if within := l.hierarchy.LevelOf(source.Node); within == nil || drawn[within.Index] {
			objects = append(objects, l.all[i])
			indices = append(indices, int32(i))
		}
	}
	raster.NewScene(objects).Draw(picture, camera)
	for i := range picture.Pixels {
		if p := &picture.Pixels[i]; p.Object != raster.NoObject {
			p.Object = indices[p.Object]
		}
	}
}

// Draw returns what a view shows at full detail, in a picture of a size, which decides the aspect.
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
