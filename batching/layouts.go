package batching

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/scenebatch/scenebatch/internal/attrib"
	"github.com/scenebatch/scenebatch/internal/meshprep"
	"github.com/scenebatch/scenebatch/scene"
)

// bindingAttributes describes what a neighbour in a batch must have too, since
// no value could stand in for it without changing what is seen.
func (b *batcher) bindingAttributes(o *object) string {
	look := b.materials.lookOf(o.primitive)
	triangles := o.geometry.Corners() == 3
	text := []byte(elementsOf(o.geometry))
	for _, a := range o.geometry.Attributes {
		switch {
		case a.Semantic == attrib.Position, a.Semantic == attrib.Color0:
		case a.Semantic == attrib.Normal && triangles:
		case a.Semantic == attrib.Tangent && o.geometry.Attributes.Get(attrib.Normal) == nil:
			text = append(text, ", TANGENT without NORMAL"...) // engines ignore those, and none can be generated
		case a.Semantic == attrib.Tangent && triangles && b.Prepare.Tangents != meshprep.NoTangents && !look.turned:
		case a.Semantic == attrib.TexCoord0 && !look.reads(0):
		case a.Columns > 0:
			text = fmt.Appendf(text, ", %s of %d columns", a.Semantic, a.Columns)
		case strings.HasPrefix(a.Semantic, "_"):
			text = fmt.Appendf(text, ", %s of %d", a.Semantic, a.Format.Dimension)
		default:
			text = append(append(text, ", "...), a.Semantic...)
		}
	}
	return string(text)
}

// elementsOf names what g draws.
func elementsOf(g *scene.Geometry) string {
	return [...]string{1: "points", "lines", "triangles"}[g.Corners()]
}

// bakesTangents reports whether the batches of c get tangents for the sake of their material.
// Preparing leaves mirrored meshes without, but baking takes the mirror away.
func (b *batcher) bakesTangents(c *class, set int) bool {
	if c.space.Mirrors || c.Material == scene.None {
		return false
	}
	g := c.objects[0].geometry
	mapped := g.Corners() == 3 && g.Attributes.Get(attrib.TexCoord(set)) != nil
	return mapped && b.Prepare.GeneratesTangents(b.source.Materials[c.Material])
}

// completeLayouts gives each object what it lacks to be combined with the rest
// of its class. That can add vertices, so it comes before the cut.
func (b *batcher) completeLayouts(ctx context.Context) error {
	var (
		jobs    []meshprep.Job
		waiting []*object
	)
	for _, c := range b.classes {
		has := func(semantic string) bool {
			return slices.ContainsFunc(c.objects, func(o *object) bool { return o.geometry.Attributes.Get(semantic) != nil })
		}
		needs := meshprep.Needs{KeepOrder: b.keepsOrder(c), TangentSet: b.materials.at(c.Material).tangentSet}
		if len(c.objects) > 1 && c.objects[0].geometry.Corners() == 3 {
			needs.Normals = has(attrib.Normal)
			needs.Tangents = needs.Normals && has(attrib.Tangent)
		}
		needs.Tangents = needs.Tangents || b.bakesTangents(c, needs.TangentSet)
		for _, o := range c.objects {
			if g := o.geometry; !needs.MetBy(g) {
				jobs, waiting = append(jobs, meshprep.Job{Geometry: g, Needs: needs}), append(waiting, o)
			}
		}
	}
	completed, err := meshprep.All(ctx, jobs, b.Prepare)
	for i, o := range waiting {
		o.geometry = completed[i]
	}
	return err
}
