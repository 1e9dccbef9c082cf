package lodmesh

import (
	"bytes"
	"slices"

	"github.com/scenebatch/scenebatch/internal/attrib"
	"github.com/scenebatch/scenebatch/scene"
)

// Surface is equal for geometries that differ only in attributes of one value, as the colours of a palette are.
// Those simplify alike.
type Surface struct {
	indices *scene.Accessor
	varying [8]scene.Attribute
	only    *scene.Geometry // for one that is like no other
}

// SurfaceOf takes triangle geometry.
func SurfaceOf(g *scene.Geometry) Surface {
	surface := Surface{indices: g.Indices}
	if g.Recipe != nil || g.Indices == nil || len(g.Attributes) > len(surface.varying) {
		return Surface{only: g}
	}
	varying := surface.varying[:0]
	for _, a := range g.Attributes {
		if !isConstant(a) {
			varying = append(varying, a)
		}
	}
	return surface
}

func isConstant(a scene.Attribute) bool {
	for i := 1; i < a.Count; i++ {
		if !bytes.Equal(a.Element(i), a.Element(0)) {
			return false
		}
	}
	return a.Semantic != attrib.Position
}

// Transfer takes the [Levels] of one geometry, and returns those of another with its surface.
func Transfer(levels []*scene.Geometry, from, to *scene.Geometry) []*scene.Geometry {
	if from == to {
		return levels
	}
	transferred, last, own := make([]*scene.Geometry, len(levels)), from, to
	for i, level := range levels {
		if level != last {
			last, own = level, new(*level)
			own.Attributes = slices.Clone(to.Attributes)
			for k, a := range to.Attributes {
				own.Attributes[k].Accessor = level.Attributes.Get(a.Semantic)
				if a.Accessor != from.Attributes.Get(a.Semantic) { // it is constant, so any of its values serve
					own.Attributes[k].Accessor = &scene.Accessor{Array: a.Slice(0, level.VertexCount())}
				}
			}
		}
		transferred[i] = own
	}
	return transferred
}
