package batching

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/scenebatch/scenebatch/internal/marks"
	"github.com/scenebatch/scenebatch/prepare"
	"github.com/scenebatch/scenebatch/scene"
	"github.com/scenebatch/scenebatch/vertexfmt"
)

// sort divides the objects that may merge into classes, in the order in which
// an engine would best draw them.
func (b *batcher) sort(ctx context.Context) error {
	b.volumes = b.findVolumes()
	b.classify()
	b.reportIdleVolumes()
	if err := b.completeLayouts(ctx); err != nil {
		return err
	}
	b.setLargeApart()
	b.choosePrecision()
	slices.SortStableFunc(b.classes, func(x, y *class) int {
		return cmp.Or(
			compareBools(x.Large, y.Large),
			cmp.Compare(uint(x.Volume), uint(y.Volume)), // what is in no volume comes last
			strings.Compare(b.materials.at(x.Material).shader, b.materials.at(y.Material).shader),
			cmp.Compare(x.Material, y.Material),
			strings.Compare(x.Lightmap, y.Lightmap),
		)
	})
	b.plan.classOf = make([]int32, len(b.objects))
	for i, c := range b.classes {
		b.plan.Classes = append(b.plan.Classes, c.Class)
		for _, o := range c.objects {
			b.plan.classOf[o.index] = int32(i)
		}
		if c.Space != scene.None {
			c.toWorld = &b.worlds[c.Space]
		}
	}
	return nil
}

func compareBools(x, y bool) int {
	if x == y {
		return 0
	} else if x {
		return 1
	}
	return -1
}

func (b *batcher) classify() {
	// Placements of one primitive mostly agree, so the last class of each is tried before the map.
	last := map[*scene.Primitive]*class{}
	classes := map[Class]*class{}
	for i := range b.objects {
		o := &b.objects[i]
		if o.Reason != "" {
			continue
		}
		c := last[o.primitive]
		var key Class
		if c != nil {
			key = c.Class
		} else {
			key.Material, key.Variants = b.materials.identify(o.primitive)
			key.Attributes = b.bindingAttributes(o)
		}
		if b.locate(&key, o); c == nil || c.Class != key {
			if c = classes[key]; c == nil {
				c = &class{Class: key}
				classes[key], b.classes = c, append(b.classes, c)
			}
			last[o.primitive] = c
		}
		c.objects = append(c.objects, o)
	}
}

// locate sets the parts of a class that depend on the node.
func (b *batcher) locate(key *Class, o *object) {
	at, instructions := &b.places[o.Node], b.level.Instructions[o.Node]
	key.Space, key.Scenes, key.Group, key.LOD = at.space, at.scenes, instructions.Group, instructions.LOD
	key.Volume, key.VolumeName = b.volumes.holding(o.world.Centre(), instructions.Zone)
	if key.Lightmap = ""; o.lightmap != nil {
		key.Lightmap = fmt.Sprint(o.lightmap.Atlas)
	}
	if rule := b.materials.rule; key.Material == scene.None && (rule == MergeNone || rule == MergeCopies) {
		key.Stem = marks.Stem(o.Name)
	}
	if b.Bake && !b.MergeBlended && b.materials.lookOf(o.primitive).blended != "" {
		key.Alone = o.index + 1
	}
}

// bindingAttributes describes what a neighbour in a batch must have too, since
// no value could stand in for it without changing what is seen.
func (b *batcher) bindingAttributes(o *object) string {
	look := b.materials.lookOf(o.primitive)
	triangles := o.geometry.Corners() == 3
	text := []byte([...]string{1: "points", "lines", "triangles"}[o.geometry.Corners()])
	for _, a := range o.geometry.Attributes {
		switch {
		case a.Semantic == vertexfmt.Position, a.Semantic == vertexfmt.Color0:
		case a.Semantic == vertexfmt.Normal && triangles:
		case a.Semantic == vertexfmt.Tangent && triangles && b.Prepare.Tangents != prepare.NoTangents:
		case a.Semantic == vertexfmt.TexCoord0 && !look.reads(0):
		case strings.HasPrefix(a.Semantic, "_"):
			text = fmt.Appendf(text, ", %s of %d", a.Semantic, a.Format.Dimension)
		default:
			text = append(append(text, ", "...), a.Semantic...)
		}
	}
	return string(text)
}

// completeLayouts gives each object what it lacks to be combined with the rest
// of its class. That can add vertices, so it comes before the cut.
func (b *batcher) completeLayouts(ctx context.Context) error {
	var (
		jobs    []prepare.Job
		waiting []*object
	)
	for _, c := range b.classes {
		has := func(semantic string) bool {
			return slices.ContainsFunc(c.objects, func(o *object) bool { return o.geometry.Attributes.Get(semantic) != nil })
		}
		needs := prepare.Needs{KeepOrder: b.keepsOrder(c), TangentSet: b.materials.at(c.Material).tangentSet}
		if len(c.objects) > 1 && c.objects[0].geometry.Corners() == 3 {
			needs.Normals = has(vertexfmt.Normal)
			needs.Tangents = needs.Normals && has(vertexfmt.Tangent)
		}
		for _, o := range c.objects {
			if g := o.geometry; !needs.MetBy(g) {
				jobs, waiting = append(jobs, prepare.Job{Geometry: g, Needs: needs}), append(waiting, o)
			}
		}
	}
	completed, err := prepare.All(ctx, jobs, b.Prepare)
	for i, o := range waiting {
		o.geometry = completed[i]
	}
	return err
}

func (b *batcher) keepsOrder(c *class) bool { return b.materials.at(c.Material).blended != "" }

// setLargeApart keeps the meshes that need 32-bit indices from forcing them on the others.
func (b *batcher) setLargeApart() {
	if b.IndexBits != 0 {
		return
	}
	isLarge := func(o *object) bool { return o.geometry.VertexCount() > scene.MaxVertices16 }
	for _, c := range b.classes {
		if !slices.ContainsFunc(c.objects, isLarge) {
			continue
		}
		large := &class{Class: c.Class, objects: slices.DeleteFunc(slices.Clone(c.objects), func(o *object) bool { return !isLarge(o) })}
		large.Large = true
		c.objects, b.classes = slices.DeleteFunc(c.objects, isLarge), append(b.classes, large)
	}
	b.classes = slices.DeleteFunc(b.classes, func(c *class) bool { return len(c.objects) == 0 })
}
