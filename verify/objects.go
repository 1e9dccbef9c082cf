package verify

import (
	"context"
	"fmt"
	"unique"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/scenebatch/scenebatch/internal/gltfext"
	"github.com/scenebatch/scenebatch/internal/marks"
	"github.com/scenebatch/scenebatch/internal/parallel"
	"github.com/scenebatch/scenebatch/scene"
)

// draw is one primitive of one node.
type draw struct {
	info            *sceneInfo
	node, primitive int
	*shape
	*surface
	lightmap *marks.Lightmap
	frame    int // the anchor in whose space it is compared, which may be its own node, or None
	class    class
}

// surface is a primitive without its geometry.
type surface struct {
	material             *material
	variants, properties fields
	variantsID, ownID    unique.Handle[string]
	noMaterial           bool   // without a material
	label                string // the primitive's name, which a game may pick a material by
	hasFeatures          bool
	reads                []string // the UV sets and tangents that its materials read, if others may be lost
	mayLoseRepeats       bool
}

// class is all that two elements must share exactly to be paired.
type class struct {
	frame, corners                           int
	own                                      bool // drawn by the anchor itself
	scenes                                   string
	material, variants, lightmap, properties unique.Handle[string]
}

// object is a draw in one place: an instanced draw has many.
type object struct {
	*draw
	instance  int        // or None
	matrix    mgl64.Mat4 // into the frame
	transform affine     // the same
	sign      float64    // -1 under a mirror
	signKnown bool       // of that sign
	tolerance float64    // for a source object's positions, in the frame
	unmatched []bool     // by element, or nil if all found a partner
}

// group holds the source's and the output's objects of one class.
type group [2][]*object

// collectObjects lists what both scenes draw, and groups it by class.
func (c *comparison) collectObjects(ctx context.Context) error {
	groups := map[class]*group{}
	for which, v := range c.both() {
		geometries := v.Geometries()
		shapes := make(map[*scene.Geometry]*shape, len(geometries))
		for _, g := range geometries {
			shapes[g] = &shape{Geometry: g}
		}
		if err := parallel.For(ctx, len(geometries), func(i int) error {
			shapes[geometries[i]].prepare()
			return nil
		}); err != nil {
			return err
		}
		surfaces := map[*scene.Primitive]*surface{}
		for _, node := range v.tree.Order {
			if v.Nodes[node].Mesh == scene.None {
				continue
			}
			primitives := v.Meshes[v.Nodes[node].Mesh].Primitives
			for k := range primitives {
				p := &primitives[k]
				if surfaces[p] == nil {
					surfaces[p] = c.newSurface(v, p)
				}
				if shape := shapes[p.Geometry]; shape.elements > 0 {
					v.place(v.newDraw(node, k, shape, surfaces[p]))
				}
			}
		}
		for _, o := range v.objects {
			if groups[o.class] == nil {
				groups[o.class] = new(group)
				c.groups = append(c.groups, groups[o.class])
			}
			groups[o.class][which] = append(groups[o.class][which], o)
		}
	}
	for _, o := range c.source.objects {
		c.report.Triangles += o.Triangles()
	}
	c.setTolerances()
	return nil
}

func (c *comparison) newSurface(v *sceneInfo, p *scene.Primitive) *surface {
	s := &surface{
		material:    c.material(v, p.Material),
		noMaterial:  p.Material == scene.None,
		label:       p.Extras.Get("name").Str,
		hasFeatures: p.Extensions.Get(gltfext.Features).Exists(),
		variants:    c.variantFields(v, p),
		properties:  propertyFields(&p.Properties, gltfext.Variants),
		reads:       c.readBy(v, p),
	}
	s.mayLoseRepeats = c.Cleaned.Unused && v == c.source && !s.material.blended
	for k, ids := range p.Extensions.Get(gltfext.Features + ".featureIds").Array() {
		if texture := ids.Get("texture.index"); texture.Exists() {
			path := fmt.Sprintf("extensions.%s.featureIds.%d.texture.index", gltfext.Features, k)
			s.properties.inline(path, v.textureFields(int(texture.Int())))
		}
	}
	s.variantsID, s.ownID = unique.Make(s.variants.String()), unique.Make(s.properties.String())
	return s
}

func (v *sceneInfo) newDraw(node, primitive int, shape *shape, surface *surface) *draw {
	d := &draw{
		info: v, node: node, primitive: primitive, shape: shape, surface: surface,
		lightmap: v.level.Instructions[node].Lightmap, frame: v.frames[node],
		class: class{
			corners: shape.corners, scenes: v.scenes[node], material: surface.material.identity,
			variants: surface.variantsID,
		},
	}
	if v.anchors[node] {
		d.frame = node
		d.class.own = true
		d.class.properties = surface.ownID
	}
	if d.lightmap != nil {
		d.class.lightmap = unique.Make(v.lightmapFields(d.lightmap).String())
	}
	d.class.frame = v.id(d.frame)
	return d
}

// place adds an object for each time that d is drawn.
func (v *sceneInfo) place(d *draw) {
	add := func(instance int, matrix mgl64.Mat4) {
		o := &object{draw: d, instance: instance, matrix: matrix, transform: affineOf(&matrix)}
		o.sign, o.signKnown = o.transform.handedness()
		if d.frame != scene.None {
			o.heedFrame()
		}
		v.objects = append(v.objects, o)
	}
	matrix := v.placed[d.node]
	if d.class.own {
		matrix = mgl64.Ident4()
	}
	instances := v.Nodes[d.node].InstanceMatrices()
	if instances == nil {
		add(scene.None, matrix)
	}
	for i, instance := range instances {
		add(i, matrix.Mul4(instance))
	}
}

// heedFrame corrects the sign of an object that is flat in the world. Engines never reverse that, whether the mirror
// is the frame's or the object's.
func (o *object) heedFrame() {
	frame, world := affineOf(new(o.frameWorld())), o.inWorld().transform
	if world.isPlainlyFlat() && world.cofactors() != (linear{}) {
		o.sign, _ = frame.handedness()
	}
}

// frameWorld returns the transform from d's frame into the world at rest.
func (d *draw) frameWorld() mgl64.Mat4 {
	if d.frame == scene.None {
		return mgl64.Ident4()
	}
	return d.info.worlds[d.frame]
}

func (o *object) String() string {
	text := o.info.describe(o.node)
	if len(o.info.Meshes[o.info.Nodes[o.node].Mesh].Primitives) > 1 {
		text += fmt.Sprint(", primitive ", o.primitive)
	}
	if o.instance != scene.None {
		text += fmt.Sprint(", instance ", o.instance)
	}
	return text
}

// element is a point, line or triangle in its frame. A triangle's corners run
// anticlockwise around its front, under a mirror too.
type element struct {
	*object
	vertex [3]uint32
	at     [3]vec
}

func (e *element) load(o *object, i int) {
	a, b, c := o.vertices(i)
	if o.sign < 0 {
		b, c = c, b
	}
	m := &o.transform
	e.object = o
	e.vertex = [3]uint32{a, b, c}
	e.at[0] = m.apply(o.positions.vec(a)).add(m.origin)
	e.at[1] = m.apply(o.positions.vec(b)).add(m.origin)
	e.at[2] = m.apply(o.positions.vec(c)).add(m.origin)
}

// centre returns the mean of an element's corners, which no reordering of them changes.
func (o *object) centre(i int) vec {
	a, b, c := o.vertices(i)
	sum, share := o.positions.vec(a).add(o.positions.vec(b)), 0.5
	if o.corners == 3 {
		sum, share = sum.add(o.positions.vec(c)), 1.0/3
	}
	return o.transform.apply(sum.times(share)).add(o.transform.origin)
}

// face returns a triangle's normal, twice as long as its area.
func (e *element) face() vec { return e.at[1].sub(e.at[0]).cross(e.at[2].sub(e.at[0])) }

// degenerate reports whether element i is a triangle without area, such as a
// strip's degenerate joint, which either scene may leave out.
func (o *object) degenerate(i int) bool {
	var e element
	e.load(o, i)
	if v := &e.vertex; len(o.Targets) > 0 { // morphing may give it an area
		return o.corners == 3 && (v[0] == v[1] || v[1] == v[2] || v[2] == v[0])
	}
	return o.corners == 3 && (e.at[1] == e.at[2] || e.face() == vec{})
}
