package batching

import (
	"fmt"
	"slices"
	"strings"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/scenebatch/scenebatch/aabb"
	"github.com/scenebatch/scenebatch/diag"
	"github.com/scenebatch/scenebatch/internal/arrays"
	"github.com/scenebatch/scenebatch/internal/attrib"
	"github.com/scenebatch/scenebatch/internal/frame"
	"github.com/scenebatch/scenebatch/internal/marks"
	"github.com/scenebatch/scenebatch/internal/meshdata"
	"github.com/scenebatch/scenebatch/internal/parallel"
	"github.com/scenebatch/scenebatch/scene"
	"github.com/scenebatch/scenebatch/vertexfmt"
)

// place is where a node stands as far as merging goes.
type place struct {
	space  int    // the nearest marked ancestor, or scene.None
	scenes string // the roots that show it, as in "0 2 "
	spared bool   // one of those is among [Options.SpareRoots]
	matrix *mgl64.Mat4
}

// filter lists every object, and gives a reason to each that must stay as it is.
func (b *batcher) filter() (err error) {
	if b.level, err = marks.Find(b.source, b.tree, b.Patterns); err != nil {
		return err
	}
	b.plan.Messages = b.level.Messages
	if frozen := b.source.Frozen; frozen != nil {
		b.plan.Messages = append(b.plan.Messages, diag.Message{
			ID: "unknown-extensions",
			Text: "the extensions " + strings.Join(frozen.Extensions, ", ") + " may refer to anything by number, " +
				"so nothing is renumbered, each material stays itself, and merged nodes stay as empties",
			Remedy: "the nodes that they plainly name stay whole; name any others with --keep",
		})
	}
	b.materials = identifyMaterials(b.source, b.MergeMaterials)
	b.worlds = b.source.Worlds(b.tree)
	b.findPlaces()
	b.listObjects()

	bounds := drawnBounds(b.source)
	parallel.Ranges(len(b.objects), 2048, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			o := &b.objects[i]
			local := bounds[o.geometry]
			o.box, o.world = local.Transformed(o.matrix), local.Transformed(&b.worlds[o.Node])
			o.leave(b.reasonToStay(o))
		}
	})
	b.extent = frame.NewExtent(len(b.objects), func(i int) *aabb.Box { return &b.objects[i].world })
	views := b.Views
	if len(views) == 0 {
		// Not the views by which results are reported: those would flatter them.
		views = b.extent.Views(frame.Sampling{Seed: 0x706c616e})
	}
	b.frusta = frame.NewFrusta(views, b.extent.Span())
	return nil
}

// drawnBounds measures every geometry of s. One that indexes a few vertices of a
// shared accessor is measured by those, which are all that a batch takes of it.
func drawnBounds(s *scene.Scene) map[*scene.Geometry]aabb.Box {
	bounds := s.Bounds()
	for g := range bounds {
		if g.Recipe == nil && g.Indices != nil && g.Elements() > 0 && g.VertexCount() > g.Indices.Count {
			positions, used := g.Attributes.Get(attrib.Position), meshdata.List(g)
			drawn := vertexfmt.NewArray(positions.Format, len(used))
			arrays.Gather(drawn, positions.Array, used)
			bounds[g] = aabb.Of(drawn.Floats())
		}
	}
	return bounds
}

func (b *batcher) findPlaces() {
	b.places = make([]place, len(b.source.Nodes))
	for i, root := range b.source.Roots {
		label := fmt.Sprint(i, " ")
		for _, node := range root.Nodes {
			b.places[node].scenes += label
			b.places[node].spared = b.places[node].spared || slices.Contains(b.SpareRoots, i)
		}
	}
	for _, i := range b.tree.Order {
		at, parent := &b.places[i], b.tree.Parents[i]
		at.space, at.matrix = scene.None, &b.worlds[i]
		if parent == scene.None {
			if len(b.source.Roots) == 0 {
				at.scenes = "0 " // a file without scenes shows every node
			}
			continue
		}
		above := &b.places[parent]
		at.scenes, at.spared = above.scenes, above.spared
		// Composing from the ancestor down needs no inverse, which a hidden one lacks.
		if b.level.Marks[parent].Reason != "" {
			at.space, at.matrix = parent, new(b.source.Nodes[i].Mat4())
		} else if above.space != scene.None {
			at.space, at.matrix = above.space, new(above.matrix.Mul4(b.source.Nodes[i].Mat4()))
		}
	}
}

func (b *batcher) listObjects() {
	count := 0
	for i := range b.source.Nodes {
		count += len(b.primitivesOf(i))
	}
	b.plan.Objects, b.objects = make([]Object, count), make([]object, 0, count)
	for i := range b.source.Nodes {
		primitives := b.primitivesOf(i)
		for k := range primitives {
			record := &b.plan.Objects[len(b.objects)]
			*record = Object{Node: i, Primitive: k, Name: b.source.Nodes[i].Name}
			b.objects = append(b.objects, object{
				Object: record, index: len(b.objects), primitive: &primitives[k], geometry: primitives[k].Geometry,
				matrix: b.places[i].matrix, lightmap: b.level.Instructions[i].Lightmap,
			})
		}
	}
}

func (b *batcher) primitivesOf(node int) []scene.Primitive {
	if mesh := b.source.Nodes[node].Mesh; mesh != scene.None {
		return b.source.Meshes[mesh].Primitives
	}
	return nil
}

func (b *batcher) reasonToStay(o *object) (Reason, string) {
	switch mark := b.level.Marks[o.Node]; {
	case mark.Reason != "":
		return Reason(mark.Reason), mark.Detail
	case b.places[o.Node].scenes == "":
		return NotInScene, "in no scene"
	case b.places[o.Node].spared:
		return NotSelected, "in a scene that is not selected"
	case b.level.Instructions[o.Node].Zone == o.Node:
		return Zone, "the shape of a zone"
	case !b.level.Selected(o.Node, o.primitive.Material):
		return NotSelected, "not selected by --only"
	case o.geometry.Elements() == 0:
		return Empty, "drawing nothing"
	}
	look := b.materials.lookOf(o.primitive)
	switch {
	case look.scaleBound != "":
		return ScaleBound, "in a material that depends on the node's scale, by " + look.scaleBound
	case look.blended != "" && !b.MergeBlended && !b.Bake:
		return Blended, look.blended + ", and so sorted by depth as an object of its own"
	case !o.placedInAtlas():
		return "", ""
	case o.geometry.Attributes.Get(attrib.TexCoord(o.lightmap.TexCoord)) == nil:
		return Lightmap, fmt.Sprintf("lightmapped through %s, which its mesh lacks", attrib.TexCoord(o.lightmap.TexCoord))
	case look.reads(o.lightmap.TexCoord):
		return Lightmap, fmt.Sprintf("lightmapped through %s, which its material reads unplaced", attrib.TexCoord(o.lightmap.TexCoord))
	}
	return "", ""
}
