package unity

import (
	"fmt"
	"slices"

	"github.com/qmuntal/gltf"

	"github.com/scenebatch/scenebatch/internal/arrays"
	"github.com/scenebatch/scenebatch/internal/attrib"
	"github.com/scenebatch/scenebatch/internal/codec/unityfs"
	"github.com/scenebatch/scenebatch/internal/refs"
	"github.com/scenebatch/scenebatch/scene"
)

// maxRanges is the most submeshes that renderers can address with their 16 bits.
const maxRanges = 1<<16 - 1

// A mesh is the plan of one Unity mesh, made of all primitives of a scene's mesh.
type mesh struct {
	unityfs.Asset
	parts      []part
	draws      []draw
	influences *influences     // nil unless it is skinned
	radii      []float32       // of boneRadii, once they are needed
	sphere     *boundingSphere // likewise, if it is skinned
}

// A part is a run of vertices. Primitives with the same attributes share one.
type part struct {
	*scene.Geometry
	first int
}

// A draw is a primitive. It becomes a submesh, or one for each of its ranges.
type draw struct {
	*scene.Geometry
	firstVertex int
	ranges      []scene.Range
}

// meshUse is what makes a Unity mesh distinct, since it holds its bind poses.
type meshUse struct{ mesh, skin int }

// meshFor plans a mesh when it is first used.
func (c *compiler) meshFor(use meshUse) (*mesh, error) {
	if m := c.meshes[use]; m != nil {
		return m, nil
	}
	source := &c.Meshes[use.mesh]
	m := new(mesh)
	m.Key, m.Mesh = c.meshKey(source.Name), unityfs.Mesh{Name: source.Name, Readable: true}
	m.addPrimitives(source.Primitives, c.drawsRanges(use.mesh))
	if use.skin != scene.None {
		if err := c.bind(m, use); err != nil {
			return nil, fmt.Errorf("%s: %w", refs.Describe(refs.Mesh, use.mesh, source.Name), err)
		}
	}
	m.Mesh.Shapes = blendShapes(m.parts, source.Extras)
	c.layOut(m, use.mesh)
	c.meshes[use] = m
	c.model.meshes = append(c.model.meshes, m)
	return m, nil
}

// drawsRanges reports whether each object that was batched into a mesh gets a submesh.
func (c *compiler) drawsRanges(index int) bool {
	if c.Meshes[index].Culled != scene.ByRange {
		return false
	}
	ranges := 0
	for _, p := range c.Meshes[index].Primitives {
		ranges += len(p.Ranges)
	}
	if ranges > maxRanges {
		c.lose(refs.Mesh, index, "culling by object, which Unity can do for 65,535 objects in a mesh")
	}
	return ranges <= maxRanges
}

func (m *mesh) addPrimitives(primitives []scene.Primitive, drawRanges bool) {
	vertices, latest := 0, map[*scene.Accessor]part{}
	for _, p := range primitives {
		positions := p.Attributes.Get(attrib.Position)
		shared, known := latest[positions]
		if !known || !sameVertices(shared.Geometry, p.Geometry) {
			shared = part{p.Geometry, vertices}
			latest[positions] = shared
			if p.VertexCount() > 0 {
				m.parts = append(m.parts, shared)
				vertices += p.VertexCount()
			}
		}
		d := draw{Geometry: p.Geometry, firstVertex: shared.first}
		if drawRanges {
			d.ranges = p.Ranges
		}
		m.draws = append(m.draws, d)
	}
	m.Mesh.Vertices.Count = uint32(vertices)
	if vertices > arrays.MaxVertices16 {
		m.Mesh.IndexFormat = unityfs.Index32
	}
	for _, d := range m.draws {
		if len(d.ranges) == 0 {
			m.addSubMesh(d.ListMode(), d.Elements()*d.Corners())
		}
		for i := range d.ranges {
			m.addSubMesh(d.ListMode(), d.ranges[i].Count)
		}
	}
	if len(m.draws) == 0 {
		m.addSubMesh(gltf.PrimitiveTriangles, 0) // as in every empty mesh of Unity's
	}
}

func sameVertices(a, b *scene.Geometry) bool {
	return a == b || a.Recipe == nil && slices.Equal(a.Attributes, b.Attributes) &&
		slices.EqualFunc(a.Targets, b.Targets, slices.Equal)
}

func (m *mesh) addSubMesh(mode gltf.PrimitiveMode, indices int) {
	sub := unityfs.SubMesh{FirstByte: uint32(m.IndexCount * m.Mesh.IndexFormat.Size()), IndexCount: uint32(indices)}
	switch mode {
	case gltf.PrimitivePoints:
		sub.Topology = unityfs.Points
	case gltf.PrimitiveLines:
		sub.Topology = unityfs.Lines
	}
	m.Mesh.SubMeshes = append(m.Mesh.SubMeshes, sub)
	m.IndexCount += indices
}
