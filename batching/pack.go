package batching

import (
	"github.com/scenebatch/scenebatch/internal/arrays"
	"github.com/scenebatch/scenebatch/internal/attrib"
	"github.com/scenebatch/scenebatch/scene"
)

// A packer puts consecutive batches into combined meshes, as Unity's static
// batching has them: one set of buffers, whose parts are culled and drawn apart.
type packer map[packKey]*pack

// packKey is what the batches of a combined mesh have in common.
type packKey struct {
	bakeKey
	stem    string // this and the level of detail are told by the name
	lod     int
	normals bool // no value can stand in for them
}

// pack is the combined mesh that is being filled.
type pack struct{ node, vertices int }

// nodeFor returns the node of a combined mesh that has room for a batch. If
// there is none it returns fresh, which the caller then makes. A batch that
// needs 32-bit indices stays alone.
func (p packer) nodeFor(f *finished, c *class, fresh int) int {
	vertices := f.primitive.VertexCount()
	if vertices > arrays.MaxVertices16 {
		return fresh
	}
	key := packKey{bakeKey{c.Space, c.Scenes, c.Lightmap, f.origin}, c.Stem, c.LOD, f.primitive.Attributes.Get(attrib.Normal) != nil}
	if p[key] == nil || p[key].vertices+vertices > arrays.MaxVertices16 {
		p[key] = &pack{node: fresh}
	}
	p[key].vertices += vertices
	return p[key].node
}

// packs reports whether a batch goes into a combined mesh.
func (o *Options) packs(f *finished) bool { return o.Pack && !o.Bake && !f.instanced }

// culled returns how the parts of a batch's mesh are culled.
func (o *Options) culled(f *finished) scene.Culled {
	switch {
	case !o.packs(f):
		return scene.Whole
	case o.Culling == CullRange:
		return scene.ByRange
	}
	return scene.ByPrimitive
}
