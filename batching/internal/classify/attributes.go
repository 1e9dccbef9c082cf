package classify

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/scenebatch/scenebatch/internal/attrib"
	"github.com/scenebatch/scenebatch/internal/geometry"
	"github.com/scenebatch/scenebatch/internal/meshprep"
	"github.com/scenebatch/scenebatch/scene"
)

// requiredAttributes describes what a neighbour in a batch must have too, since
// no value could replace it without changing what is seen.
func (a *analysis) requiredAttributes(o *Object) string {
	traits := a.Materials.traitsOf(o.Source)
	triangles := o.Geometry.Corners() == 3
	generatesTangents := triangles && a.Prepare.Tangents != meshprep.NoTangents && !traits.turnsNormalMap
	text := []byte(ElementsOf(o.Geometry))
	for _, attr := range o.Geometry.Attributes {
		switch {
		case attr.Semantic == attrib.Position, attr.Semantic == attrib.Color0:
		case attr.Semantic == attrib.Normal && triangles:
		case attr.Semantic == attrib.Tangent && o.Geometry.Attributes.Get(attrib.Normal) == nil:
			text = append(text, ", TANGENT without NORMAL"...) // engines ignore those, and none can be generated
		case attr.Semantic == attrib.Tangent && generatesTangents:
		case attr.Semantic == attrib.TexCoord0 && !traits.reads(0):
		case attr.Columns > 0:
			text = fmt.Appendf(text, ", %s of %d columns", attr.Semantic, attr.Columns)
		case strings.HasPrefix(attr.Semantic, "_"):
			text = fmt.Appendf(text, ", %s of %d", attr.Semantic, attr.Format.Dimension)
		default:
			text = append(append(text, ", "...), attr.Semantic...)
		}
	}
	return string(text)
}

// ElementsOf names what g draws.
func ElementsOf(g *scene.Geometry) string {
	return [...]string{1: "points", "lines", "triangles"}[g.Corners()]
}

// HasTangents reports whether g stores tangents.
func HasTangents(g *scene.Geometry) bool { return g.Attributes.Get(attrib.Tangent) != nil }

// separateMirroredTangents minds the batches below a mirrored node, where three.js
// reverses the bitangents of stored tangents. No mesh may gain any there from its
// neighbours, and one that is mirrored back must not have its own merged.
func (a *analysis) separateMirroredTangents() {
	if a.Prepare.NeverDerived {
		return
	}
	for _, c := range a.Classes {
		if !c.Scaling.Mirrors {
			continue
		}
		apart := *c
		apart.Attributes += ", TANGENT below a mirrored node"
		apart.Objects = c.extract(func(o *Object) bool { return HasTangents(o.Geometry) })
		if a.Materials.At(c.Material).NeedsTangents {
			const detail = "mirrored back below a mirrored node, where a batch would invert its bumps"
			mirrored := apart.extract(func(o *Object) bool { return geometry.Mirrors(o.Matrix) })
			a.leave(mirrored, Reason{scaleDependent, detail})
		}
		a.Classes = append(a.Classes, &apart)
	}
	a.dropEmptyClasses()
}

// gainsTangents reports whether the batches of c get tangents for the sake of their material.
// Preparing leaves mirrored meshes without, but merging takes the mirror away.
func (a *analysis) gainsTangents(c *Class, set int) bool {
	if c.Scaling.Mirrors || c.Material == scene.None || a.Materials.traitsOf(c.Objects[0].Source).turnsNormalMap {
		return false
	}
	g := c.Objects[0].Geometry
	mapped := g.Corners() == 3 && g.Attributes.Get(attrib.TexCoord(set)) != nil
	return mapped && a.Prepare.GeneratesTangents(a.Source.Materials[c.Material])
}

// completeAttributes gives each object what it lacks to be combined with the rest
// of its class. That can add vertices, so it comes before the cut.
func (a *analysis) completeAttributes(ctx context.Context) error {
	var (
		jobs    []meshprep.Job
		waiting []*Object
	)
	for _, c := range a.Classes {
		has := func(semantic string) bool {
			return slices.ContainsFunc(c.Objects, func(o *Object) bool {
				return o.Geometry.Attributes.Get(semantic) != nil
			})
		}
		needs := meshprep.Needs{KeepOrder: c.Blended, TangentSet: a.Materials.At(c.Material).TangentSet}
		if len(c.Objects) > 1 && c.Objects[0].Geometry.Corners() == 3 {
			needs.Normals = has(attrib.Normal)
			needs.Tangents = needs.Normals && has(attrib.Tangent)
		}
		needs.Tangents = needs.Tangents || a.gainsTangents(c, needs.TangentSet)
		for _, o := range c.Objects {
			if g := o.Geometry; !needs.MetBy(g) {
				jobs = append(jobs, meshprep.Job{Geometry: g, Needs: needs})
				waiting = append(waiting, o)
			}
		}
	}
	completed, err := meshprep.All(ctx, jobs, a.Prepare)
	for i, o := range waiting {
		o.Geometry = completed[i]
	}
	return err
}
