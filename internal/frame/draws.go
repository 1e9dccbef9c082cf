package frame

import (
	"slices"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/scenebatch/scenebatch/aabb"
	"github.com/scenebatch/scenebatch/internal/detail"
	"github.com/scenebatch/scenebatch/internal/meshdata"
	"github.com/scenebatch/scenebatch/internal/parallel"
	"github.com/scenebatch/scenebatch/scene"
)

// Part is something that has bounds and triangles. A point or a line counts as a triangle.
type Part struct {
	Bounds
	Triangles int

	world *mgl64.Mat4 // what places its whole geometry, if anything does
}

// Draw is one primitive on one node, with all its instances.
type Draw struct {
	Part
	Node, Primitive int
	Parts           []Part // its instances, or with Ranged its ranges
	Ranged          bool   // each range is culled, and visible neighbours share a draw

	surface  surface
	sphere   *Bounds // where the sphere is not the one around the box
	unculled bool
	level    *detail.Level

	// An engine that instances by itself makes a chain of draws in one call.
	joinsCall  bool // it is not the first of its chain
	nextInCall int  // an index into the same list, or 0 at the end
}

// Of returns what d draws in the scene that it was listed from.
func (d *Draw) Of(s *scene.Scene) *scene.Primitive {
	return &s.Meshes[s.Nodes[d.Node].Mesh].Primitives[d.Primitive]
}

// IndexSize returns the bytes of one of d's indices, or 0 if it has none.
func (d *Draw) IndexSize(s *scene.Scene) int {
	if indices := d.Of(s).Indices; indices != nil {
		return indices.Format.Size()
	}
	return 0
}

// Draws lists what the default scene draws at rest and at full detail, in the order of its nodes.
func Draws(s *scene.Scene) []Draw { return FullDetail(Engine{}.Draws(s)) }

// Draws is [Draws] as an engine makes them, followed by those of stand-ins.
// Under [CullRange] it divides batches into their ranges.
func (e Engine) Draws(s *scene.Scene) []Draw {
	hierarchy := detail.NewHierarchy(s)
	worlds, boxes, surfaces := hierarchy.Worlds, s.Bounds(), e.surfacesOf(s)
	isRanged := func(p *scene.Primitive) bool { return e.Culling == CullRange && len(p.Ranges) > 0 }
	draws := make([]Draw, 0, len(hierarchy.Nodes))
	var deferred []int // the draws whose bounds are worth finding in parallel
	for _, i := range hierarchy.Nodes {
		node := &s.Nodes[i]
		if node.Mesh == scene.None {
			continue
		}
		for k := range s.Meshes[node.Mesh].Primitives {
			p := &s.Meshes[node.Mesh].Primitives[k]
			if p.Elements() == 0 {
				continue
			}
			if len(node.Instances) > 0 || node.Skin != scene.None || len(p.Targets) > 0 || isRanged(p) {
				deferred = append(deferred, len(draws))
			}
			box := boxes[p.Geometry]
			part := Part{BoundsOf(&box, &worlds[i]), p.Elements(), &worlds[i]}
			d := Draw{Part: part, Node: i, Primitive: k, surface: surfaces[p.Material+1], level: hierarchy.LevelOf(i)}
			if e.isBabylon() {
				d.sphere = babylonSphere(&box, &worlds[i])
			}
			draws = append(draws, d)
		}
	}
	parallel.Ranges(len(deferred), 1, func(i, _ int) {
		d := &draws[deferred[i]]
		node, p, world := &s.Nodes[d.Node], d.Of(s), &worlds[d.Node]
		box := morphedBox(boxes[p.Geometry], p.Targets)
		d.Bounds = BoundsOf(&box, world)
		if len(node.Instances) > 0 {
			all := d.instance(&box, node.InstanceMatrices(), world)
			d.unculled = e.UnculledInstances
			if e.isBabylon() {
				d.sphere = babylonSphere(&all, world)
			}
		} else if posed := Posed(s, worlds, d); posed != nil {
			d.pose(posed, world)
		} else if isRanged(p) && len(p.Targets) == 0 {
			d.split(p, world)
		}
	})
	for i := 0; i < len(draws) && hierarchy.HasLevels(); i++ {
		draws[i].level.Enclose(&draws[i].Box)
	}
	if e.AutoInstancing {
		e.shareCalls(s, worlds, draws)
	}
	return draws
}

// instance returns the box around all instances, in the node's space.
func (d *Draw) instance(box *aabb.Box, instances []mgl64.Mat4, world *mgl64.Mat4) aabb.Box {
	all, around := aabb.Empty(), emptySphere
	d.Parts = make([]Part, len(instances))
	for i := range instances {
		one, placed := BoundsOf(box, &instances[i]), world.Mul4(instances[i])
		all.Add(&one.Box)
		around.add(one.Box.Centre(), one.Radius)
		d.Parts[i] = Part{BoundsOf(box, &placed), d.Triangles, &placed}
	}
	d.Bounds, d.sphere = BoundsOf(&all, world), around.bounds(world)
	d.Triangles *= len(instances)
	return all
}

func (d *Draw) pose(points []mgl64.Vec3, world *mgl64.Mat4) {
	// three.js grows the sphere in the node's space, although the joints alone place the mesh.
	back, inverse := *world, world.Inv()
	if inverse == (mgl64.Mat4{}) {
		back, inverse = mgl64.Ident4(), mgl64.Ident4()
	}
	box, around := aabb.Empty(), emptySphere
	for _, point := range points {
		box.AddPoint(point)
		around.add(transform(&inverse, point), 0)
	}
	d.Bounds, d.sphere = BoundsOf(&box, nil), around.bounds(&back)
	d.world = nil
}

func (d *Draw) split(p *scene.Primitive, world *mgl64.Mat4) {
	d.Ranged = true
	d.Parts = make([]Part, 0, len(p.Ranges))
	for i, box := range meshdata.RangeBounds(p) {
		if count := p.Ranges[i].Count; count > 0 {
			d.Parts = append(d.Parts, Part{BoundsOf(&box, world), min(count/p.Corners(), d.Triangles), nil})
		}
	}
}

// Calls returns how many calls draws take at full detail, when nothing is culled.
func Calls(draws []Draw) (count int) {
	for i := range FullDetail(draws) {
		if !draws[i].joinsCall {
			count++
		}
	}
	return count
}

// Objects returns draws with each instance and each range as a draw of its own.
func Objects(draws []Draw) []Draw {
	if !slices.ContainsFunc(draws, func(d Draw) bool { return d.Parts != nil }) {
		return draws
	}
	var objects []Draw
	for _, d := range draws {
		if d.Parts == nil {
			d.joinsCall, d.nextInCall = false, 0
			objects = append(objects, d)
		}
		for _, part := range d.Parts {
			object := Draw{Part: part, Node: d.Node, Primitive: d.Primitive, surface: d.surface, level: d.level}
			objects = append(objects, object)
		}
	}
	return objects
}
