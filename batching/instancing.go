package batching

import (
	"math"
	"slices"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/scenebatch/scenebatch/internal/attrib"
	"github.com/scenebatch/scenebatch/internal/cluster"
	"github.com/scenebatch/scenebatch/internal/geometry"
	"github.com/scenebatch/scenebatch/internal/gltfext"
	"github.com/scenebatch/scenebatch/internal/graph"
	"github.com/scenebatch/scenebatch/scene"
)

// instanceable divides placements of one mesh into sets that can be instanced, and the rest.
//
// An engine picks the front face once for a draw, so mirrored placements form a
// set of their own, under a mirrored node. An instance cannot be sheared, and
// cannot have a place of its own in a lightmap. Nor are lines and points
// instanced, since three.js would draw only one of each set.
//
// PlayCanvas maps the normals of an instance as it does its positions, so an
// uneven scale, of the instance or above it, must be unable to turn them. And
// three.js inverts the bumps of instances that have no tangents, or mirrored ones.
func (b *batcher) instanceable(c *class, objects []*object) (sets [][]*object, rest []*object) {
	if g := objects[0].geometry; !b.Instancing || len(objects) < 2 || g.Corners() < 3 || b.tooLargeForIndices(g) {
		return nil, objects
	}
	unlit := b.source.Material(c.Material).View().Unlit && c.Variants == ""
	bumpy := slices.ContainsFunc(gltfext.Materials(objects[0].primitive), func(material int) bool {
		return b.source.Material(material).View().NeedsTangents
	})
	if !unlit && c.space.Anisotropy > evenEnough || bumpy && !hasTangents(objects[0].geometry) {
		return nil, objects
	}
	stretchable := unlit || normalsFollowAxes(objects[0].geometry)
	var plain, mirrored []*object
	for _, o := range objects {
		switch transform, square := graph.Decompose(o.matrix); {
		case !square || !stretchable && !isEven(transform.Scale) || o.lightmap != nil || gltfext.FixedOrder(o.primitive):
			rest = append(rest, o)
		case geometry.Mirrors(o.matrix) && bumpy && !hasTangents(o.primitive.Geometry):
			rest = append(rest, o)
		case geometry.Mirrors(o.matrix):
			mirrored = append(mirrored, o)
		default:
			plain = append(plain, o)
		}
	}
	for _, set := range [][]*object{plain, mirrored} {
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

// instance divides a family into the instanced draws that cost least, and the placements that cannot be instanced.
func (b *batcher) instance(c *class, family []*object) (draws []batch, rest []*object) {
	model := b.model(c)
	model.MaxVertices = math.MaxInt // instances share them
	sets, rest := b.instanceable(c, family)
	for _, set := range sets {
		for _, group := range cluster.Split(wholeItems(set), model) {
			draw := batch{instanced: true, box: group.Box, cost: model.Cost(&group)}
			for _, i := range group.Members {
				draw.pieces = append(draw.pieces, set[i].whole())
			}
			draws = append(draws, draw)
		}
	}
	return draws, rest
}

// placeInstances gives node, which stands at its batch's origin, an instance for each piece.
func placeInstances(node *scene.Node, pieces []piece) {
	if geometry.Mirrors(pieces[0].matrix) {
		node.Scale[0] = -1
	}
	toNode := mgl64.Scale3D(node.Scale.Elem()).Mul4(mgl64.Translate3D(node.Translation.Mul(-1).Elem()))
	transforms := make([]scene.Transform, len(pieces))
	for i, p := range pieces {
		transforms[i], _ = graph.Decompose(new(toNode.Mul4(*p.matrix))) // instanceable has tried
	}
	identity := scene.Identity()
	for semantic, field := range map[string]func(*scene.Transform) []float64{
		"TRANSLATION": func(t *scene.Transform) []float64 { return t.Translation[:] },
		"ROTATION":    func(t *scene.Transform) []float64 { return t.Rotation[:] },
		"SCALE":       func(t *scene.Transform) []float64 { return t.Scale[:] },
	} {
		neutral := field(&identity)
		values, needed := make([]float32, 0, len(neutral)*len(pieces)), semantic == "TRANSLATION"
		for i := range transforms {
			for c, value := range field(&transforms[i]) {
				values, needed = append(values, float32(value)), needed || float32(value) != float32(neutral[c])
			}
		}
		if needed {
			node.Instances = node.Instances.With(semantic, scene.FloatAccessor(values, len(neutral)))
		}
	}
}
