package plan

import (
	"math"
	"slices"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/scenebatch/scenebatch/aabb"
	"github.com/scenebatch/scenebatch/batching/internal/classify"
	"github.com/scenebatch/scenebatch/internal/attrib"
	"github.com/scenebatch/scenebatch/internal/geometry"
	"github.com/scenebatch/scenebatch/internal/gltfext"
	"github.com/scenebatch/scenebatch/internal/graph"
	"github.com/scenebatch/scenebatch/scene"
)

// instanceable divides placements of one mesh into sets that can be instanced, and the rest.
// An engine that instances by itself does better with nodes, since it culls each of them.
//
// An engine picks the front face once for a draw, so mirrored placements form a
// set of their own, under a mirrored node. An instance cannot be sheared, and
// cannot have a place of its own in a lightmap. Nor are lines and points
// instanced, since three.js would draw only one of each set.
//
// PlayCanvas maps the normals of an instance as it does its positions, so an
// uneven scale, of the instance or above it, must be unable to turn them. And
// three.js inverts the bumps of instances that have no tangents, or mirrored ones.
func (p *Planner) instanceable(
	c *class, objects []*classify.Object,
) (sets [][]*classify.Object, rest []*classify.Object) {
	g, materials := objects[0].Geometry, p.level.Materials
	if !p.Instancing || p.AutoInstancing || len(objects) < 2 || g.Corners() < 3 || p.tooLargeForIndices(g) {
		return nil, objects
	}
	unlit := materials.At(c.Material).Unlit && c.Variants == ""
	bumpy := slices.ContainsFunc(gltfext.Materials(objects[0].Source), func(i int) bool {
		return materials.At(i).NeedsTangents
	})
	if !unlit && c.Scaling.Anisotropy > evenEnough || bumpy && !classify.HasTangents(g) {
		return nil, objects
	}
	stretchable := unlit || normalsFollowAxes(g)
	var plain, mirrored []*classify.Object
	for _, o := range objects {
		switch transform, square := graph.Decompose(o.Matrix); {
		case !square || !stretchable && !isEven(transform.Scale) || o.Lightmap != nil || gltfext.FixedOrder(o.Source):
			rest = append(rest, o)
		case geometry.Mirrors(o.Matrix) && bumpy && !classify.HasTangents(o.Source.Geometry):
			rest = append(rest, o)
		case geometry.Mirrors(o.Matrix):
			mirrored = append(mirrored, o)
		default:
			plain = append(plain, o)
		}
	}
	for _, set := range [][]*classify.Object{plain, mirrored} {
		if len(set) > 1 {
			sets = append(sets, set)
		} else {
			rest = append(rest, set...)
		}
	}
	return sets, rest
}

// evenEnough is the ratio of scales at which a normal turns by a ninth of a degree.
const evenEnough = 1.002

func isEven(scale mgl64.Vec3) bool {
	x, y, z := math.Abs(scale[0]), math.Abs(scale[1]), math.Abs(scale[2])
	return max(x, y, z) <= evenEnough*min(x, y, z)
}

// normalsFollowAxes reports whether every normal lies along an axis, as those of a box do.
func normalsFollowAxes(g *scene.Geometry) bool {
	const noise = 1e-6
	normals := g.Attributes.Floats(attrib.Normal)
	for n := range slices.Chunk(normals, 3) {
		x, y, z := math.Abs(float64(n[0])), math.Abs(float64(n[1])), math.Abs(float64(n[2]))
		if x+y+z > max(x, y, z)+noise {
			return false
		}
	}
	return normals != nil
}

// instance divides placements of one mesh into the instanced draws that cost least, and the rest.
func (p *Planner) instance(c *class, placements []*classify.Object) (draws []Batch, rest []*classify.Object) {
	model := c.model
	model.MaxVertices = math.MaxInt // instances share them
	if p.UnculledInstances {
		model.VisibleProbability = func(aabb.Box) float64 { return 1 }
	}
	sets, rest := p.instanceable(c, placements)
	for _, set := range sets {
		drawnWhole := p.DrawCost + float64(len(set)*set[0].Geometry.Elements())
		if p.UnculledInstances && !p.prefersSize && drawnWhole >= p.costIfLeft(set) {
			rest = append(rest, set...)
			continue
		}
		for _, group := range p.group(itemsOf(set), model) {
			draw := Batch{Class: c.Class, Instanced: true, Box: group.Box, cost: model.Cost(&group)}
			for _, i := range group.Members {
				draw.Pieces = append(draw.Pieces, set[i].Whole())
			}
			slices.SortFunc(draw.Pieces, classify.BySourceOrder)
			draws = append(draws, draw)
		}
	}
	return draws, rest
}
