package batching

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/scenebatch/scenebatch/internal/arrays"
	"github.com/scenebatch/scenebatch/internal/marks"
	"github.com/scenebatch/scenebatch/internal/scaling"
	"github.com/scenebatch/scenebatch/scene"
)

// sort divides the objects that may merge into classes, in the order in which
// an engine would best draw them.
func (b *batcher) sort(ctx context.Context) error {
	b.rankObjects()
	b.volumes = b.findVolumes()
	b.classify()
	b.reportIdleVolumes()
	b.boundSpaces()
	b.setMirroredTangentsApart()
	if err := b.completeLayouts(ctx); err != nil {
		return err
	}
	b.choosePrecision()
	for _, c := range b.classes {
		b.spareLongMeshes(c)
	}
	b.setLargeApart()
	b.classes = slices.DeleteFunc(b.classes, func(c *class) bool { return len(c.objects) == 0 })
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

func (b *batcher) rankObjects() {
	firsts, count := make([]int, len(b.source.Nodes)), 0
	for _, node := range b.tree.Order {
		firsts[node] = count
		count += len(b.primitivesOf(node))
	}
	for i := range b.objects {
		o := &b.objects[i]
		o.rank = firsts[o.Node] + o.Primitive
	}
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
				c = &class{Class: key, blended: b.materials.lookOf(o.primitive).blended != ""}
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

// boundSpaces notes how the marked ancestor of each class scales its batches.
func (b *batcher) boundSpaces() {
	var nodes []scaling.Bound
	for _, c := range b.classes {
		if c.Space == scene.None {
			continue
		}
		if nodes == nil {
			nodes = scaling.OfNodes(b.source, b.tree)
		}
		c.space = nodes[c.Space]
	}
}

// keepsOrder reports whether the order of triangles shows, as it does where they are blended.
func (b *batcher) keepsOrder(c *class) bool { return c.blended }

// setLargeApart keeps the meshes that need 32-bit indices from forcing them on the others.
// What lies on such a mesh goes with it.
func (b *batcher) setLargeApart() {
	if b.IndexBits != 0 {
		return
	}
	isLarge := func(o *object) bool { return o.geometry.VertexCount() > arrays.MaxVertices16 }
	for _, c := range b.classes {
		if !slices.ContainsFunc(c.objects, isLarge) {
			continue
		}
		large := *c
		large.Large, large.objects = true, c.extract(isLarge)
		large.objects = append(large.objects, b.extractOverlays(c, large.objects)...)
		b.classes = append(b.classes, &large)
	}
}
