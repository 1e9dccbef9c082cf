// Package sample builds small scenes from code, for tests, examples and benchmarks.
package sample

import (
	"fmt"
	"math"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/scenebatch/scenebatch/internal/attrib"
	"github.com/scenebatch/scenebatch/scene"
)

// Level is a scene under construction.
type Level struct{ *scene.Scene }

// NewLevel returns an empty level.
func NewLevel() Level { return Level{scene.New()} }

// AddMaterial adds a matt material, which is blended if alpha is below 1.
func (l Level) AddMaterial(name string, red, green, blue, alpha float64) int {
	const format = `{"name":%s,"pbrMetallicRoughness":{"baseColorFactor":[%v,%v,%v,%v],"metallicFactor":0}}`
	text := scene.JSON(fmt.Sprintf(format, scene.Quote(name), red, green, blue, alpha))
	if alpha < 1 {
		text = text.With("alphaMode", `"BLEND"`)
	}
	l.Materials = append(l.Materials, scene.Material{JSON: text})
	return len(l.Materials) - 1
}

// AddMesh adds a mesh that draws g once in each of the materials.
func (l Level) AddMesh(g *scene.Geometry, materials ...int) int {
	var mesh scene.Mesh
	for _, material := range materials {
		mesh.Primitives = append(mesh.Primitives, scene.Primitive{Geometry: g, Material: material})
	}
	l.Meshes = append(l.Meshes, mesh)
	return len(l.Meshes) - 1
}

// Place adds a node below parent, or at the top for scene.None, and returns its index.
func (l Level) Place(parent int, name string, mesh int, x, y, z float64) int {
	node, index := scene.NewNode(name), len(l.Nodes)
	node.Mesh, node.Translation = mesh, mgl64.Vec3{x, y, z}
	l.Nodes = append(l.Nodes, node)
	if parent == scene.None {
		l.Roots[0].Nodes = append(l.Roots[0].Nodes, index)
	} else {
		l.Nodes[parent].Children = append(l.Nodes[parent].Children, index)
	}
	return index
}

// surface collects patches of quads.
type surface struct {
	positions, normals, uvs []float32
	indices                 []uint32
}

func (s *surface) patch(columns, rows int, at func(u, v float64) (position, normal mgl64.Vec3)) {
	first, pitch := uint32(len(s.uvs)/2), uint32(columns+1)
	for row := range rows + 1 {
		for column := range columns + 1 {
			u, v := float64(column)/float64(columns), float64(row)/float64(rows)
			position, normal := at(u, v)
			for axis := range 3 {
				s.positions = append(s.positions, float32(position[axis]))
				s.normals = append(s.normals, float32(normal[axis]))
			}
			s.uvs = append(s.uvs, float32(u), float32(v))
			if i := first + uint32(row)*pitch + uint32(column); row < rows && column < columns {
				s.indices = append(s.indices, i, i+pitch, i+1, i+1, i+pitch, i+pitch+1)
			}
		}
	}
}

func (s *surface) geometry() *scene.Geometry {
	return &scene.Geometry{Indices: scene.IndexAccessor(s.indices, len(s.uvs)/2), Attributes: scene.Attributes{
		{Semantic: attrib.Position, Accessor: scene.FloatAccessor(s.positions, 3)},
		{Semantic: attrib.Normal, Accessor: scene.FloatAccessor(s.normals, 3)},
		{Semantic: attrib.TexCoord0, Accessor: scene.FloatAccessor(s.uvs, 2)},
	}}
}

// Ground returns a square from the origin to (size, 0, size) that faces up, in side × side quads.
func Ground(size float64, side int) *scene.Geometry {
	var s surface
	s.patch(side, side, func(u, v float64) (_, _ mgl64.Vec3) {
		return mgl64.Vec3{u * size, 0, v * size}, mgl64.Vec3{0, 1, 0}
	})
	return s.geometry()
}

// Box returns a box of 12 triangles that stands on the origin.
func Box(width, height, depth float64) *scene.Geometry {
	var s surface
	for face := range 6 {
		axis, sign := face/2, float64(face%2*2-1)
		s.patch(1, 1, func(u, v float64) (p, normal mgl64.Vec3) {
			p[axis], p[(axis+1)%3], p[(axis+2)%3], normal[axis] = sign/2, v-0.5, sign*(u-0.5), sign
			return mgl64.Vec3{p[0] * width, (p[1] + 0.5) * height, p[2] * depth}, normal
		})
	}
	return s.geometry()
}

// Ball returns a sphere around the origin, of 4 × rings² triangles.
func Ball(radius float64, rings int) *scene.Geometry {
	var s surface
	s.patch(2*rings, rings, func(u, v float64) (_, _ mgl64.Vec3) {
		around, down := 2*math.Pi*u, math.Pi*v
		normal := mgl64.Vec3{math.Sin(down) * math.Sin(around), math.Cos(down), math.Sin(down) * math.Cos(around)}
		return normal.Mul(radius), normal
	})
	return s.geometry()
}
