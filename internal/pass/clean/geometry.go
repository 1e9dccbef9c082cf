package clean

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/scenebatch/scenebatch/internal/attrib"
	"github.com/scenebatch/scenebatch/internal/geometry"
	"github.com/scenebatch/scenebatch/internal/marks"
	"github.com/scenebatch/scenebatch/internal/meshdata"
	"github.com/scenebatch/scenebatch/internal/parallel"
	"github.com/scenebatch/scenebatch/scene"
	"github.com/scenebatch/scenebatch/vertexfmt"
)

// cleanGeometry works once on each distinct geometry, so what was shared stays shared.
func (c cleaner) cleanGeometry(
	ctx context.Context, s *scene.Scene, tree scene.Tree, level *marks.Level,
) (*scene.Scene, error) {
	usages, geometries := findUsage(s, tree, level), s.Geometries()
	if c.LeavesTangents {
		if err := findAuthoredTangents(ctx, s, usages, c.Derivation); err != nil {
			return nil, err
		}
	}
	results := slices.Clone(geometries)
	err := parallel.ForWith(ctx, len(geometries), func(scratch *geometry.Scratch, i int) error {
		g, u := geometries[i], usages[geometries[i]]
		if u.anything || g.Recipe != nil || g.Elements() == 0 {
			return nil
		}
		if c.Clean && g.Corners() == 3 {
			g = withoutNeedlessTriangles(scratch, g, u)
		}
		results[i] = c.withoutUnread(g, u)
		return nil
	})
	cleaned := make(map[*scene.Geometry]*scene.Geometry, len(geometries))
	for i, g := range geometries {
		cleaned[g] = results[i]
	}
	return s.EditPrimitives(func(_, _ int, p *scene.Primitive) { p.Geometry = cleaned[p.Geometry] }), err
}

// withoutNeedlessTriangles leaves alone geometry that has nothing else, since glTF has no empty primitives.
func withoutNeedlessTriangles(scratch *geometry.Scratch, g *scene.Geometry, u *usage) *scene.Geometry {
	list := meshdata.List(g)
	var positions []float32
	if !u.skinned && len(g.Targets) == 0 { // otherwise corners that meet at rest may part
		positions = g.Positions()
	}
	kept := geometry.DropDegenerate(slices.Clone(list), positions)
	if !u.blended {
		var streams []vertexfmt.Array
		for _, a := range slices.Concat(g.Attributes, slices.Concat(g.Targets...)) {
			streams = append(streams, a.Array)
		}
		vertices, _ := scratch.FirstEqual(streams...)
		kept = geometry.DropDuplicates(kept, vertices)
	}
	if len(kept) == len(list) || len(kept) == 0 {
		return g
	}
	indices := scene.IndexAccessor(kept, g.VertexCount())
	return &scene.Geometry{Attributes: g.Attributes, Indices: indices, Targets: g.Targets}
}

func (c cleaner) withoutUnread(g *scene.Geometry, u *usage) *scene.Geometry {
	kept := slices.DeleteFunc(slices.Clone(g.Attributes), func(a scene.Attribute) bool {
		return !morphs(g, attrib.Family(a.Semantic)) && c.isUnread(g, a, u)
	})
	if len(kept) == len(g.Attributes) {
		return g
	}
	slim := *g
	slim.Attributes = kept
	return &slim
}

func morphs(g *scene.Geometry, family string) bool {
	inFamily := func(a scene.Attribute) bool { return attrib.Family(a.Semantic) == family }
	return slices.ContainsFunc(g.Targets, func(t scene.Attributes) bool { return slices.ContainsFunc(t, inFamily) })
}

// isUnread is never true of normals, which shadows use too, nor of custom attributes, which are for the game.
func (c cleaner) isUnread(g *scene.Geometry, a scene.Attribute, u *usage) bool {
	switch family := attrib.Family(a.Semantic); {
	case a.Semantic == attrib.TexCoord0: // glTF allows no gap below a set that stays
		return c.Clean && u.uvSets == 0 && (c.DropUVs || g.Attributes.Get(attrib.TexCoord1) == nil)
	case family == "TEXCOORD":
		set, err := strconv.Atoi(strings.TrimPrefix(a.Semantic, "TEXCOORD_"))
		return c.DropUVs && err == nil && set >= u.uvSets
	case !c.Clean:
		return false
	case a.Semantic == attrib.Tangent:
		return u.tangentSets == 0 || c.LeavesTangents && !u.storedTangents
	case a.Semantic == attrib.Color0:
		return !slices.ContainsFunc(a.Floats(), func(value float32) bool { return value != 1 })
	case family == "JOINTS", family == "WEIGHTS":
		return !u.skinned
	default:
		return family == "COLOR"
	}
}
