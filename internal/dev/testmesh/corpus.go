package testmesh

import (
	"testing"

	"github.com/qmuntal/gltf"
	"github.com/qmuntal/gltf/modeler"

	"github.com/scenebatch/scenebatch/internal/dev/corpus"
	"github.com/scenebatch/scenebatch/internal/raw"
)

// Load returns the indexed triangle lists with normals and UVs in a plain glTF
// file of the corpus, such as "corpus/models/pod.glb".
func Load(tb testing.TB, name string) []Mesh {
	tb.Helper()
	check := func(err error) {
		if err != nil {
			tb.Fatalf("%s: %v", name, err)
		}
	}
	doc, err := gltf.Open(corpus.Path(tb, name))
	check(err)
	var meshes []Mesh
	for _, mesh := range doc.Meshes {
		for _, p := range mesh.Primitives {
			normal, hasNormals := p.Attributes[gltf.NORMAL]
			uv, hasUVs := p.Attributes[gltf.TEXCOORD_0]
			if !hasNormals || !hasUVs || p.Indices == nil || p.Mode != gltf.PrimitiveTriangles {
				continue
			}
			positions, err := modeler.ReadPosition(doc, doc.Accessors[p.Attributes[gltf.POSITION]], nil)
			check(err)
			normals, err := modeler.ReadNormal(doc, doc.Accessors[normal], nil)
			check(err)
			uvs, err := modeler.ReadTextureCoord(doc, doc.Accessors[uv], nil)
			check(err)
			indices, err := modeler.ReadIndices(doc, doc.Accessors[*p.Indices], nil)
			check(err)
			meshes = append(meshes, Mesh{
				raw.Cast[float32](positions), raw.Cast[float32](normals), raw.Cast[float32](uvs), indices,
			})
		}
	}
	return meshes
}
