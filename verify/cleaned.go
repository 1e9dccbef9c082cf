package verify

import (
	"context"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/scenebatch/scenebatch/internal/attrib"
	"github.com/scenebatch/scenebatch/internal/gltfext"
	"github.com/scenebatch/scenebatch/internal/opacity"
	"github.com/scenebatch/scenebatch/scene"
)

// Cleaned names what may be gone because it added nothing to the picture.
type Cleaned struct {
	Blending bool // BLEND where factor, texture and vertex colours are opaque
	Unused   bool // attributes that nothing reads, and repetitions of an opaque triangle
	LaterUVs bool // the second and later UV sets, where nothing reads them
	Tangents bool // those that a material reads, since the engine derives them
}

func (c *comparison) findNeedlessBlends(ctx context.Context) (err error) {
	// Pictures leave materials free, except those of a file with frozen indices.
	allowed := c.Cleaned.Blending || c.Pictures && c.source.Frozen != nil
	for _, v := range c.both() {
		if allowed && err == nil {
			v.needlessBlends, err = opacity.NeedlessBlends(ctx, v.Scene, c.Keep)
		}
	}
	return err
}

// countsAsOpaque reports whether a material is BLEND to no effect, and may have become OPAQUE.
func (v *sceneInfo) countsAsOpaque(material int) bool {
	return material >= 0 && material < len(v.needlessBlends) && v.needlessBlends[material]
}

// readBy lists the UV sets and tangents that the materials of p read.
func (c *comparison) readBy(v *sceneInfo, p *scene.Primitive) (semantics []string) {
	if c.Cleaned == (Cleaned{}) {
		return nil
	}
	for _, index := range gltfext.Materials(p) {
		view := v.Material(index).View()
		for _, slot := range view.Slots {
			semantics = append(semantics, attrib.TexCoord(slot.TexCoord))
		}
		if view.NeedsTangents {
			semantics = append(semantics, attrib.Tangent)
		}
	}
	return semantics
}

// unread reports whether an attribute may be lost, or filled with anything, since nothing reads it.
func (p *plan) unread(name string) bool {
	o := p.source
	if p.Cleaned == (Cleaned{}) || slices.Contains(o.reads, name) || strings.Contains(name, " ") { // or it is morphed
		return false
	}
	switch family := attrib.Family(name); {
	case o.lightmap != nil && name == attrib.TexCoord(o.lightmap.TexCoord):
		return false
	case family == "TEXCOORD" && name != attrib.TexCoord0:
		return p.Cleaned.LaterUVs
	case family == "JOINTS", family == "WEIGHTS":
		return p.Cleaned.Unused && o.info.Nodes[o.node].Skin == scene.None
	default:
		furtherColors := family == "COLOR" && name != attrib.Color0
		return p.Cleaned.Unused && (name == attrib.TexCoord0 || name == attrib.Tangent || furtherColors)
	}
}

// mayLose reports whether cleaning may have taken an attribute. Lost colours are compared with white.
func (p *plan) mayLose(name string) bool {
	return p.unread(name) || name == attrib.Tangent && p.Cleaned.Tangents || name == attrib.Color0 && p.Cleaned.Unused
}

// dispensable reports whether element i needs no partner.
func (o *object) dispensable(i int) bool {
	return o.degenerate(i) || o.mayLoseRepeats && o.corners == 3 && o.repeatedLater()[i]
}

// repeatedLater reports for each triangle whether a later one has equal corners in the same winding.
func (s *shape) repeatedLater() []bool {
	s.findRepeats.Do(func() {
		vertices := make([]uint64, s.VertexCount())
		for _, attributes := range append([]scene.Attributes{s.Attributes}, s.Targets...) {
			for _, a := range attributes {
				for v := range vertices {
					vertices[v] = xxh3.HashSeed(a.Element(v), vertices[v])
				}
			}
		}
		s.repeats = make([]bool, s.elements)
		seen := map[[3]uint64]bool{}
		for i := s.elements - 1; i >= 0; i-- {
			first, second, third := s.vertices(i)
			a, b, c := vertices[first], vertices[second], vertices[third]
			s.repeats[i] = seen[[3]uint64{a, b, c}] || seen[[3]uint64{b, c, a}] || seen[[3]uint64{c, a, b}]
			seen[[3]uint64{a, b, c}] = true
		}
	})
	return s.repeats
}
