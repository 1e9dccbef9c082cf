package classify

import (
	"cmp"
	"fmt"
	"slices"
	"sync"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/scenebatch/scenebatch/aabb"
	"github.com/scenebatch/scenebatch/internal/arrays"
	"github.com/scenebatch/scenebatch/internal/marks"
	"github.com/scenebatch/scenebatch/internal/scaling"
	"github.com/scenebatch/scenebatch/scene"
)

// Key is all that objects must have in common to share a batch.
type Key struct {
	Space      int    // the nearest marked ancestor, in whose space they merge, or scene.None
	Scenes     string // the roots that show them
	Volume     int    // in the order in which volumes are emitted, or scene.None
	VolumeName string
	Group      string
	LOD        int
	Material   int    // the canonical one of all that count as the same, or scene.None
	Variants   string // the materials under KHR_materials_variants
	Stem       string // without a material: the nodes' name
	Lightmap   string
	Attributes string // the mode, and the attributes that have no neutral value
	Large      bool   // the meshes need 32-bit indices each
	Stray      bool   // far from the rest of the level, whose cut and precision they would spoil
	Alone      int    // sets apart the blended objects of a baked model
}

// Class is the objects that have one key.
type Class struct {
	Key
	Index     int // in [Level.Classes]
	Objects   []*Object
	Blended   bool     // in its material or in a variant, so the order of triangles shows
	Region    aabb.Box // the world bounds of its volume, or of the level
	Precision *Precision
	ToWorld   *mgl64.Mat4   // nil if its space is the world
	Scaling   scaling.Bound // of its space
}

// Stretch returns the most by which a length in c's space grows in the world.
func (c *Class) Stretch() float64 {
	if c.ToWorld == nil {
		return 1
	}
	return c.Scaling.Stretch
}

// Partition returns the objects that pass a test, and the rest. It leaves the list as it is.
func Partition(objects []*Object, test func(*Object) bool) (passed, rest []*Object) {
	if !slices.ContainsFunc(objects, test) {
		return nil, objects
	}
	rest = make([]*Object, 0, len(objects))
	for _, o := range objects {
		if test(o) {
			passed = append(passed, o)
		} else {
			rest = append(rest, o)
		}
	}
	return passed, rest
}

// extract takes the objects that pass a test out of c, and returns them.
func (c *Class) extract(test func(*Object) bool) (taken []*Object) {
	taken, c.Objects = Partition(c.Objects, test)
	return taken
}

func (a *analysis) formClasses() {
	volumes := a.findVolumes()
	a.volumes = volumes
	scalings := sync.OnceValue(func() []scaling.Bound { return scaling.OfNodes(a.Source, a.Tree) })
	classes := map[Key]*Class{}
	classFor := func(key Key, o *Object) *Class {
		if c := classes[key]; c != nil {
			return c
		}
		c := &Class{Key: key, Blended: a.Materials.traitsOf(o.Source).blended != "", Region: a.Extent.Bounds}
		if key.Volume != scene.None {
			c.Region = volumes.list[key.Volume].bounds
		}
		if key.Space != scene.None {
			c.ToWorld, c.Scaling = &a.worlds[key.Space], scalings()[key.Space]
		}
		classes[key] = c
		a.Classes = append(a.Classes, c)
		return c
	}
	// Placements of one primitive mostly agree, so the last class of each is tried before the map.
	last := map[*scene.Primitive]*Class{}
	for i := range a.Objects {
		if a.Reasons[i].Code != "" {
			continue
		}
		o := &a.Objects[i]
		c := last[o.Source]
		var key Key
		if c != nil {
			key = c.Key
		} else {
			key.Material, key.Variants = a.Materials.identify(o.Source)
			key.Attributes = a.requiredAttributes(o)
		}
		a.locate(&key, o, volumes)
		if c == nil || c.Key != key {
			c = classFor(key, o)
			last[o.Source] = c
		}
		c.Objects = append(c.Objects, o)
	}
	a.reportUnusedVolumes()
}

// locate sets the parts of a key that depend on the node.
func (a *analysis) locate(key *Key, o *Object, volumes *volumes) {
	instructions := a.Marks.Instructions[o.Node]
	key.Space, key.Scenes = a.places[o.Node].space, a.Scenes[o.Node]
	key.Group, key.LOD = instructions.Group, instructions.LOD
	key.Volume, key.VolumeName = volumes.holding(o.World.Centre(), instructions.Zone)
	key.Stray = o.stray
	key.Lightmap = ""
	if o.Lightmap != nil {
		key.Lightmap = fmt.Sprint(o.Lightmap.Atlas)
	}
	if key.Material == scene.None && a.Materials.rule.heedsNames() {
		key.Stem = marks.Stem(a.Source.Nodes[o.Node].Name)
	}
	if a.Blending == SeparateBlended && a.Materials.traitsOf(o.Source).blended != "" {
		key.Alone = o.Index + 1
	}
}

// separateLargeMeshes keeps the meshes that need 32-bit indices from forcing them on the others.
// What lies on such a mesh goes with it.
func (a *analysis) separateLargeMeshes() {
	if !a.SeparateLarge {
		return
	}
	for _, c := range a.Classes {
		objects := c.extract(func(o *Object) bool { return o.Geometry.VertexCount() > arrays.MaxVertices16 })
		if len(objects) > 0 {
			large := *c
			large.Large = true
			large.Objects = slices.Concat(objects, c.extractLyingOn(objects))
			a.Classes = append(a.Classes, &large)
		}
	}
}

func (a *analysis) dropEmptyClasses() {
	a.Classes = slices.DeleteFunc(a.Classes, func(c *Class) bool { return len(c.Objects) == 0 })
}

// sortClasses puts classes that need the same state of the GPU next to each other.
func (a *analysis) sortClasses() {
	indexBits := func(c *Class) int {
		if c.Large {
			return 32
		}
		return 16
	}
	a.dropEmptyClasses()
	slices.SortStableFunc(a.Classes, func(x, y *Class) int {
		return cmp.Or(
			indexBits(x)-indexBits(y),
			cmp.Compare(uint(x.Volume), uint(y.Volume)), // what is in no volume comes last
			cmp.Compare(a.Materials.At(x.Material).shader, a.Materials.At(y.Material).shader),
			cmp.Compare(x.Material, y.Material),
			cmp.Compare(x.Lightmap, y.Lightmap),
		)
	})
	for i, c := range a.Classes {
		c.Index = i
	}
}
