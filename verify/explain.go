package verify

import (
	"fmt"
	"slices"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/scenebatch/scenebatch/aabb"
	"github.com/scenebatch/scenebatch/internal/attrib"
)

// explainUnmatched says what became of the first unmatched element of each
// object, by looking for an unmatched one in its place in the other scene.
func (c *comparison) explainUnmatched() {
	var failed [2][]*object
	for which, v := range c.both() {
		// Marked nodes come first, so that a fault in all the others cannot push them off the list.
		for _, own := range []bool{true, false} {
			for _, o := range v.objects {
				if o.unmatched != nil && o.class.own == own {
					failed[which] = append(failed[which], o)
				}
			}
		}
		c.report.Truncated = c.report.Truncated || len(failed[which]) > maxListed
	}
	for _, o := range failed[0][:min(len(failed[0]), maxListed)] {
		i := slices.Index(o.unmatched, true)
		attribute, text := o.noun()+"s", "is missing, or has moved"
		if other, k := c.counterpart(o, i, failed[1]); other != nil {
			attribute, text = c.explain(o, i, other, k)
		}
		c.differ(o.String(), attribute, "%s: %s", o.locate(i), text)
	}
	for _, o := range failed[1][:min(len(failed[1]), maxListed)] {
		i := slices.Index(o.unmatched, true)
		if other, _ := c.counterpart(o, i, failed[0]); other == nil {
			c.differ(o.String(), o.noun()+"s", "%s: is not in the source, or not as often", o.locate(i))
		}
	}
}

// inWorld returns a copy of o whose frame is the world at rest.
func (o *object) inWorld() *object {
	world := *o
	world.matrix = o.frameWorld().Mul4(o.matrix)
	world.transform = affineOf(&world.matrix)
	return &world
}

// locate names element i for someone who will look for it.
func (o *object) locate(i int) string {
	centre := o.inWorld().centre(i)
	text := fmt.Sprintf("%s %d at (%.7g, %.7g, %.7g)", o.noun(), i, centre.x, centre.y, centre.z)
	more := -1
	for _, unmatched := range o.unmatched {
		if unmatched {
			more++
		}
	}
	if more > 0 {
		text += fmt.Sprintf(", like %d more", more)
	}
	return text
}

// counterpart returns the unmatched element among others that shares most
// corners with element i of o, if any shares all but one. Its class and
// then its facing break ties, as between the front and the back of a wall.
func (c *comparison) counterpart(o *object, i int, others []*object) (best *object, index int) {
	var e, candidate element
	e.load(o.inWorld(), i)
	tolerance := max(c.report.Tolerance, o.tolerance*o.frameScale())
	box := aabb.Empty()
	for _, p := range e.at {
		box.AddPoint(mgl64.Vec3{p.x, p.y, p.z})
	}
	box = padded(box, tolerance)
	const perCorner, forClass, forFacing = 4, 2, 1
	most := perCorner*max(o.corners-1, 1) - 1
	for _, other := range others {
		world := other.inWorld()
		for run := range other.runs {
			bounds := other.runs[run].Transformed(&world.matrix)
			if other.corners != o.corners || !bounds.Intersects(&box) {
				continue
			}
			for k, to := other.run(run); k < to; k++ {
				candidate.load(world, k)
				score := perCorner * (o.corners - len(e.unsharedCorners(&candidate, tolerance)))
				if other.class == o.class {
					score += forClass
				}
				if e.face().dot(candidate.face()) > 0 {
					score += forFacing
				}
				if other.unmatched[k] && score > most {
					best, index, most = other, k, score
				}
			}
		}
	}
	return best, index
}

// unsharedCorners returns the corners of e that other does not have.
func (e *element) unsharedCorners(other *element, tolerance float64) []vec {
	return slices.DeleteFunc(slices.Clone(e.at[:e.corners]), func(p vec) bool {
		return slices.ContainsFunc(other.at[:], func(q vec) bool { return p.near(q, tolerance) })
	})
}

// explain says why two elements in one place are not the same.
func (c *comparison) explain(source *object, i int, output *object, k int) (attribute, text string) {
	if source.class != output.class {
		return c.explainClass(source.draw, output.draw)
	}
	cr := comparer{Options: &c.Options}
	cr.source.load(source, i)
	cr.output.load(output, k)
	cr.plan.update(cr.Options, source, output)
	keeping, reversing := orders(source.corners)
	if n := slices.IndexFunc(keeping, cr.coincide); n >= 0 {
		if conflict := cr.plan.conflict; conflict.Attribute != "" {
			return conflict.Attribute, conflict.Text
		}
		if m := cr.failure(keeping[n]); m != nil {
			return m.name, fmt.Sprintf("vertex %d should have %.6g, but has %.6g in %v",
				cr.source.vertex[m.corner], m.was, m.is, output)
		}
	}
	if slices.ContainsFunc(reversing, cr.coincide) {
		return "winding", fmt.Sprintf("faces the other way in %v", output)
	}
	if was, is := cr.source.unsharedCorners(&cr.output, source.tolerance), cr.output.unsharedCorners(&cr.source,
		source.tolerance); len(was) > 0 && len(is) > 0 {
		return attrib.Position, fmt.Sprintf("a corner has moved by %.3g in %v",
			was[0].sub(is[0]).length()*source.frameScale(), output)
	}
	return attrib.Position, fmt.Sprintf("a corner has moved in %v", output)
}

func (c *comparison) explainClass(source, output *draw) (attribute, text string) {
	switch a, b := source.class, output.class; {
	case a.scenes != b.scenes:
		return "scenes", sceneChange(a.scenes, b.scenes)
	case a.own && (!b.own || a.frame != b.frame):
		return "mesh", fmt.Sprintf("is drawn by %s, although its node is %s",
			c.output.describe(output.node), c.source.whyKept(source.node))
	case b.own && !a.own:
		return "mesh", fmt.Sprintf("has joined %s, which is marked", c.output.describe(output.node))
	case a.frame != b.frame:
		return "parent", c.frameChange(source.frame, output.frame)
	case a.material != b.material:
		return "material", source.material.fields.change(output.material.fields)
	case a.variants != b.variants:
		return "variants", source.variants.change(output.variants)
	case a.lightmap != b.lightmap:
		return "lightmap", c.source.lightmapFields(source.lightmap).change(c.output.lightmapFields(output.lightmap))
	}
	return "primitive", source.properties.change(output.properties)
}
