// Package batching merges the static objects of a level into compact batches
// that minimize the cost of a frame: a cost for each draw, plus the triangles
// that culling leaves. It changes nothing that is seen or that a game's code may
// rely on. Equal input gives equal output on any number of CPUs.
//
// The steps are filter, sort, cut and combine. Combined geometry is lazy: it is
// made when it is written.
package batching

import (
	"context"
	"math"
	"slices"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/scenebatch/scenebatch/aabb"
	"github.com/scenebatch/scenebatch/internal/frame"
	"github.com/scenebatch/scenebatch/internal/marks"
	"github.com/scenebatch/scenebatch/internal/scaling"
	"github.com/scenebatch/scenebatch/scene"
)

// Run returns s with its static objects merged, and the plan that it followed.
// The scene must be valid, and gains most if it has been prepared.
func Run(ctx context.Context, s *scene.Scene, options Options) (*scene.Scene, *Plan, error) {
	if err := options.Validate(); err != nil {
		return nil, nil, err
	}
	b := &batcher{source: s, Options: options, tree: s.Tree(), plan: &Plan{options: options}}
	if err := b.filter(); err != nil {
		return nil, nil, err
	}
	if err := b.sort(ctx); err != nil {
		return nil, nil, err
	}
	b.countPlacements()
	if err := b.eachClass(ctx, func(_ *cutter, c *class) { b.shareHeavyMeshes(c) }); err != nil {
		return nil, nil, err
	}
	switch {
	case b.Bake:
	case b.Limit != nil:
		return b.fit(ctx)
	case b.Instancing:
		market, err := b.weigh(ctx)
		if err != nil {
			return nil, nil, err
		}
		b.spend(market, market.fairPrice(), math.MaxInt64)
	}
	out, err := b.finish(ctx)
	return out, b.plan, err
}

// finish cuts and combines the objects that are to be copied or instanced.
func (b *batcher) finish(ctx context.Context) (*scene.Scene, error) {
	if err := b.cut(ctx); err != nil {
		return nil, err
	}
	b.weighAlternatives()
	return b.assemble(), ctx.Err()
}

// batcher is what the steps hand on to each other.
type batcher struct {
	Options
	source *scene.Scene
	tree   scene.Tree
	plan   *Plan

	level      *marks.Level
	materials  *materials
	worlds     []mgl64.Mat4
	places     []place
	objects    []object // as in plan.Objects
	extent     *frame.Extent
	frusta     *frame.Frusta
	volumes    *volumes
	classes    []*class
	placements map[*scene.Geometry]int
}

// object is a primitive on a node, as the steps see it.
type object struct {
	*Object
	index     int
	rank      int // its place when the source is drawn node by node, parents first
	primitive *scene.Primitive
	geometry  *scene.Geometry // with the attributes that its class demands
	matrix    *mgl64.Mat4     // into its space
	box       aabb.Box        // in its space
	world     aabb.Box
	lightmap  *marks.Lightmap
}

func (o *object) leave(reason Reason, detail string) { o.Reason, o.Detail = reason, detail }

// placedInAtlas reports whether baking must move the UVs that o's lightmap reads.
func (o *object) placedInAtlas() bool { return o.lightmap != nil && o.lightmap.Placed() }

// class is objects that may share batches.
type class struct {
	Class
	objects   []*object // the ones to copy
	instanced []batch   // the draws of those that go on sharing their mesh
	blended   bool      // in its material or in a variant
	precision *precision
	toWorld   *mgl64.Mat4   // nil if its space is the world
	space     scaling.Bound // zero if its space is the world
	offers    []offer
	batches   []batch
	loners    []batch // that would have held one copy each
}

// extract takes the objects that pass a test out of c, and returns them.
func (c *class) extract(test func(*object) bool) (taken []*object) {
	if !slices.ContainsFunc(c.objects, test) {
		return nil
	}
	rest := make([]*object, 0, len(c.objects)) // a checkpoint may hold the old list
	for _, o := range c.objects {
		if test(o) {
			taken = append(taken, o)
		} else {
			rest = append(rest, o)
		}
	}
	c.objects = rest
	return taken
}

// batch is a draw to be.
type batch struct {
	pieces    []piece
	instanced bool
	inlaid    bool     // something in it lies on a piece that the cut had put into another batch
	box       aabb.Box // in its space
	cost      float64
}

// piece is an object, or the part of one that lies in one batch.
type piece struct {
	*object
	geometry *scene.Geometry
	box      aabb.Box
}

func (o *object) whole() piece { return piece{o, o.geometry, o.box} }
