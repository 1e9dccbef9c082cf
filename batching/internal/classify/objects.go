package classify

import (
	"github.com/go-gl/mathgl/mgl64"

	"github.com/scenebatch/scenebatch/aabb"
	"github.com/scenebatch/scenebatch/internal/arrays"
	"github.com/scenebatch/scenebatch/internal/attrib"
	"github.com/scenebatch/scenebatch/internal/frame"
	"github.com/scenebatch/scenebatch/internal/geometry"
	"github.com/scenebatch/scenebatch/internal/marks"
	"github.com/scenebatch/scenebatch/internal/meshdata"
	"github.com/scenebatch/scenebatch/internal/parallel"
	"github.com/scenebatch/scenebatch/scene"
	"github.com/scenebatch/scenebatch/vertexfmt"
)

// Object is one primitive on one node.
type Object struct {
	Index           int // in [Level.Objects]
	Node, Primitive int
	Rank            int // its place when the source is drawn node by node, parents first
	Source          *scene.Primitive
	Material        int             // the canonical one, where vertex colours make up no difference
	Geometry        *scene.Geometry // with the attributes that its class demands
	Matrix          *mgl64.Mat4     // into its space
	Box             aabb.Box        // in its space
	World           aabb.Box
	Lightmap        *marks.Lightmap
	doubleSided     bool
	stray           bool
}

// PlacedInAtlas reports whether merging must move the UVs that o's lightmap reads.
func (o *Object) PlacedInAtlas() bool { return o.Lightmap != nil && o.Lightmap.Placed() }

// Piece is an object, or the part of one that lies in one batch.
type Piece struct {
	*Object
	Geometry *scene.Geometry
	Box      aabb.Box
}

// Whole returns all of o as a piece.
func (o *Object) Whole() Piece { return Piece{o, o.Geometry, o.Box} }

// Reason is why an object stays on its node. It is zero for one that merges.
type Reason struct {
	Code   string // a mark's reason, or one of those below
	Detail string // completes "it is ..."
}

// The reasons that are no marks.
const (
	notInScene     = "no-scene"
	notSelected    = "not-selected"
	zoneShape      = "zone"
	empty          = "empty"
	Blended        = "blended"
	scaleDependent = "scale-dependent"
	lightmapped    = "lightmap"
	tooLong        = "too-long"
)

func (a *analysis) leave(objects []*Object, reason Reason) {
	for _, o := range objects {
		a.Reasons[o.Index] = reason
	}
}

// place is where a node stands as far as merging goes.
type place struct {
	space   int         // the nearest marked ancestor, or scene.None
	matrix  *mgl64.Mat4 // into that space
	skipped bool        // one of [Options.SkipRoots] shows it
	rank    int         // of its first primitive
}

func (a *analysis) findPlaces() {
	a.places = make([]place, len(a.Source.Nodes))
	for _, root := range a.SkipRoots {
		for _, node := range a.Source.Roots[root].Nodes {
			a.places[node].skipped = true
		}
	}
	rank := 0
	for _, i := range a.Tree.Order {
		at, parent := &a.places[i], a.Tree.Parents[i]
		at.space, at.matrix = scene.None, &a.worlds[i]
		at.rank = rank
		rank += len(a.primitivesOf(i))
		if parent == scene.None {
			continue
		}
		above := &a.places[parent]
		at.skipped = above.skipped
		// Composing from the ancestor down needs no inverse, which a hidden one lacks.
		if a.Marks.Marks[parent].Reason != "" {
			at.space, at.matrix = parent, new(a.Source.Nodes[i].Mat4())
		} else if above.space != scene.None {
			at.space, at.matrix = above.space, new(above.matrix.Mul4(a.Source.Nodes[i].Mat4()))
		}
	}
}

func (a *analysis) primitivesOf(node int) []scene.Primitive {
	if mesh := a.Source.Nodes[node].Mesh; mesh != scene.None {
		return a.Source.Meshes[mesh].Primitives
	}
	return nil
}

// listObjects measures every object, and gives a reason to each that must stay as it is.
func (a *analysis) listObjects() {
	firsts := make([]int, len(a.Source.Nodes)+1)
	for node := range a.Source.Nodes {
		firsts[node+1] = firsts[node] + len(a.primitivesOf(node))
	}
	count, bounds := firsts[len(a.Source.Nodes)], drawnBounds(a.Source)
	a.Objects, a.Reasons = make([]Object, count), make([]Reason, count)
	parallel.Ranges(len(a.Source.Nodes), 2048, func(lo, hi int) {
		for node := lo; node < hi; node++ {
			at, primitives := &a.places[node], a.primitivesOf(node)
			for k := range primitives {
				i, p := firsts[node]+k, &primitives[k]
				local := bounds[p.Geometry]
				a.Objects[i] = Object{
					Index: i, Node: node, Primitive: k, Rank: at.rank + k, Source: p, Geometry: p.Geometry,
					Matrix: at.matrix, Box: local.Transformed(at.matrix), World: local.Transformed(&a.worlds[node]),
					Material: a.Materials.untinted.of(p.Material), doubleSided: a.Materials.At(p.Material).DoubleSided,
					Lightmap: a.Marks.Instructions[node].Lightmap,
				}
				a.Reasons[i] = a.reasonToStay(&a.Objects[i])
			}
		}
	})
	a.survey()
}

// survey finds the level's extent, and its strays.
func (a *analysis) survey() {
	if a.KeepOrigin { // a baked model has no views, and leaves nothing out
		a.Extent = frame.NewExtent(len(a.Objects), func(i int) *aabb.Box { return &a.Objects[i].World })
		return
	}
	objects, instanced, elements := make([]frame.Object, len(a.Objects)), false, 0
	for i := range a.Objects {
		o := &a.Objects[i]
		objects[i] = frame.Object{Box: &o.World, Geometry: o.Geometry, World: &a.worlds[o.Node]}
		elements += o.Geometry.Elements()
		instanced = instanced || len(a.Source.Nodes[o.Node].Instances) > 0
	}
	a.Extent = frame.Survey(objects)
	a.Extent.Orbit = a.Extent.Orbit && !instanced // instances may make a level of what looks like a prop
	if float64(elements) < a.DrawCost {
		return // all of it is cheaper than one more draw
	}
	for _, i := range a.Extent.Strays {
		a.Objects[i].stray = true
	}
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

func (a *analysis) reasonToStay(o *Object) Reason {
	if mark := a.Marks.Marks[o.Node]; mark.Reason != "" {
		return Reason{string(mark.Reason), mark.Detail}
	}
	return a.reasonBesidesMarks(o)
}

func (a *analysis) reasonBesidesMarks(o *Object) Reason {
	switch {
	case a.Scenes[o.Node] == "":
		return Reason{notInScene, "in no scene"}
	case a.places[o.Node].skipped:
		return Reason{notSelected, "in a scene that is not selected"}
	case a.Marks.Instructions[o.Node].Zone == o.Node:
		return Reason{zoneShape, "the shape of a zone"}
	case !a.Marks.Selected(o.Node, o.Source.Material):
		return Reason{notSelected, "not selected by --only"}
	case o.Geometry.Elements() == 0:
		return Reason{empty, "drawing nothing"}
	}
	traits := a.Materials.traitsOf(o.Source)
	switch {
	case traits.scaledBy != "":
		return Reason{scaleDependent, "in a material that depends on the node's scale, by " + traits.scaledBy}
	case a.wouldTurnOver(o):
		return Reason{scaleDependent, "both mirrored and flattened, so that a batch would show its other side"}
	case traits.blended != "" && a.Blending == LeaveBlended:
		return Reason{Blended, traits.blended + ", and so sorted by depth as an object of its own"}
	case !o.PlacedInAtlas():
		return Reason{}
	}
	switch uvs := attrib.TexCoord(o.Lightmap.TexCoord); {
	case o.Geometry.Attributes.Get(uvs) == nil:
		return Reason{lightmapped, "lightmapped through " + uvs + ", which its mesh lacks"}
	case traits.reads(o.Lightmap.TexCoord):
		return Reason{lightmapped, "lightmapped through " + uvs + ", which its material reads unplaced"}
	}
	return Reason{}
}

// wouldTurnOver reports whether o would face the other way in a batch. An engine goes by the determinant of the whole
// chain, in which a zero scale hides a mirror, and baking parts that chain at the space.
func (a *analysis) wouldTurnOver(o *Object) bool {
	space, world := a.places[o.Node].space, &a.worlds[o.Node]
	if space == scene.None {
		return false
	}
	reversed := geometry.Mirrors(o.Matrix) != geometry.Mirrors(&a.worlds[space])
	if reversed == geometry.Mirrors(world) {
		return false
	}
	x, y, z := world.Col(0).Vec3(), world.Col(1).Vec3(), world.Col(2).Vec3()
	return x.Cross(y).Len()+y.Cross(z).Len()+z.Cross(x).Len() > 0 // what is scaled away shows neither side
}
