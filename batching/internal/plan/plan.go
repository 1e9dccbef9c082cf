// Package plan decides which objects of an analysed level are copied into which
// batches, which are instanced, and which stay on their nodes. It minimizes the
// cost of the mean frame, and makes no scene.
package plan

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sync"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/scenebatch/scenebatch/aabb"
	"github.com/scenebatch/scenebatch/batching/internal/classify"
	"github.com/scenebatch/scenebatch/internal/arrays"
	"github.com/scenebatch/scenebatch/internal/cluster"
	"github.com/scenebatch/scenebatch/internal/frame"
	"github.com/scenebatch/scenebatch/internal/meshprep"
	"github.com/scenebatch/scenebatch/internal/parallel"
	"github.com/scenebatch/scenebatch/scene"
)

// Plan is what becomes of every object. Nothing changes it once it is made.
type Plan struct {
	Batches []Batch           // class by class
	Owners  []*Owner          // of stand-ins, each after the one above it
	Reasons []classify.Reason // for each of the level's objects
	Cost    float64           // what the objects that were cut or instanced add to the mean frame
	Meshes  []int             // for each of the source's meshes, the equal one that its nodes use if they stay

	draws [][]Batch // of each class: its batches, and the objects that found no neighbour
}

// byClass returns the batches of each of a number of classes.
func (p *Plan) byClass(classes int) [][]Batch {
	batches := make([][]Batch, classes)
	for _, b := range p.Batches {
		batches[b.Class.Index] = append(batches[b.Class.Index], b)
	}
	return batches
}

// Batch is one draw.
type Batch struct {
	Class     *classify.Class
	Pieces    []classify.Piece
	Instanced bool     // a single instance is a plain node
	Box       aabb.Box // in its class's space
	Owner     *Owner   // the nearest one above it, or nil

	cost     float64
	hasDecal bool // something in it lies on a piece that the cut had put into another batch
}

// Options says what a frame costs, and what batches may be like.
type Options struct {
	Strategy
	Limits
	frame.Engine
	Views      []frame.View // without any, they are sampled all over the level
	DrawCost   float64
	Instancing bool
	IDs        bool // so even an object without neighbours needs a batch
	Packed     bool // batches share buffers, which is a gain that the cost of a frame does not show
	Prepare    meshprep.Options
}

// Limits bounds a batch. Zero sets no limit.
type Limits struct {
	IndexBits, MaxVertices int
	MaxExtent              float64
}

// Vertices returns the most vertices in a batch of ordinary or of large meshes.
func (l Limits) Vertices(large bool) int {
	limit := arrays.MaxVertices16
	if l.IndexBits == 32 || large {
		limit = 1 << 24 // bounds the buffer in which a batch is made
	}
	return min(limit, cmp.Or(l.MaxVertices, limit))
}

// tooLargeForIndices reports whether g must be split for the indices that the user demands.
func (l Limits) tooLargeForIndices(g *scene.Geometry) bool {
	return l.IndexBits == 16 && g.VertexCount() > arrays.MaxVertices16
}

// Planner makes plans for one level. Making one does not change it.
type Planner struct {
	Options
	level       *classify.Level
	cancelled   func() bool
	frusta      *frame.Frusta
	gradient    func() mgl64.Vec3
	placements  map[*scene.Geometry]int
	meshes      []int  // as in [Plan.Meshes]
	calls       *calls // nil unless the engine instances by itself
	prefersSize bool
	sketching   bool      // its plans are only estimates
	slight      bool      // all the triangles of the level would not repay a draw
	start       selection // what every plan starts from
}

// selection says of each object whether it is to be copied, instanced or left alone.
type selection struct {
	classes []class
	reasons []classify.Reason
}

type class struct {
	*classify.Class
	model     cluster.Model
	copied    []*classify.Object
	instanced []Batch
}

// New returns a planner for a level.
func New(ctx context.Context, level *classify.Level, options Options) (*Planner, error) {
	views := options.viewsOf(level, 0)
	p := &Planner{
		Options: options, level: level, frusta: frame.NewFrusta(views, level.Extent.Span()),
		placements: map[*scene.Geometry]int{}, meshes: firstEqualMeshes(level, options.AutoInstancing),
	}
	p.cancelled = func() bool { return ctx.Err() != nil }
	if p.AutoInstancing {
		p.calls = p.findCalls()
	}
	p.gradient = sync.OnceValue(func() mgl64.Vec3 { return p.frusta.VisibilityGradient(level.Extent) })
	for i := range level.Objects {
		p.placements[level.Objects[i].Geometry]++
	}
	elements := 0
	for g, placements := range p.placements {
		elements += placements * g.Elements()
	}
	p.slight = !(&cluster.Model{DrawCost: p.DrawCost}).WorthSplitting(float64(elements))
	return p, p.selectStart(ctx)
}

// viewsOf returns the user's views, or else a number of samples. Zero stands for the usual number.
func (o *Options) viewsOf(level *classify.Level, count int) []frame.View {
	if len(o.Views) > 0 {
		return o.Views
	}
	// Not the views by which results are reported: those would flatter them.
	return level.Extent.Views(frame.Sampling{Count: count, Seed: 0x706c616e})
}

func (p *Planner) selectStart(ctx context.Context) error {
	p.start = selection{reasons: slices.Clone(p.level.Reasons)}
	for _, c := range p.level.Classes {
		p.start.classes = append(p.start.classes, class{Class: c, model: p.costModel(c), copied: c.Objects})
	}
	if p.copiesAll {
		return nil
	}
	return p.start.eachClass(ctx, func(_ *scratch, c *class) { p.shareHeavyMeshes(c, p.start.reasons) })
}

// costModel returns what a batch of c costs, and how large it may be.
func (p *Planner) costModel(c *classify.Class) cluster.Model {
	model := cluster.Model{DrawCost: p.DrawCost, MaxVertices: p.Vertices(c.Large), Cancelled: p.cancelled}
	model.VisibleProbability = func(box aabb.Box) float64 { return p.visibleProbability(&box, c.ToWorld) }
	if precise := c.Precision.MaxExtent(); p.MaxExtent > 0 || !math.IsInf(precise, 1) {
		model.Fits = func(box aabb.Box) bool {
			bounds := frame.BoundsOf(&box, c.ToWorld)
			return box.Extent() <= precise && (p.MaxExtent == 0 || bounds.Box.Extent() <= p.MaxExtent)
		}
	}
	return model
}

func (p *Planner) visibleProbability(box *aabb.Box, toWorld *mgl64.Mat4) float64 {
	bounds := frame.BoundsOf(box, toWorld)
	// No sample proves that something is never seen.
	return p.frusta.VisibleProbability(&bounds, p.Culling) + 1.0/1024
}

// CopiesFreely reports whether [Planner.Plan] makes every copy that [Planner.CopiedBytes] counts.
func (p *Planner) CopiesFreely() bool { return !p.Instancing && !p.AutoInstancing }

// Plan returns the plan for an output of any size.
func (p *Planner) Plan(ctx context.Context) (*Plan, error) {
	if p.CopiesFreely() {
		return p.cut(ctx, p.start)
	}
	sizes := plainFile
	if p.Prepare.ForCompression {
		sizes = download
	}
	candidates, err := p.findCandidates(ctx, sizes)
	if err != nil {
		return nil, err
	}
	chosen, err := p.chooseWorthwhile(ctx, candidates)
	if err != nil {
		return nil, err
	}
	return p.cut(ctx, chosen)
}

// eachClass runs work in parallel, the largest classes first so that none is left to run alone at the end.
func (s selection) eachClass(ctx context.Context, work func(*scratch, *class)) error {
	order := make([]*class, len(s.classes))
	for i := range order {
		order[i] = &s.classes[i]
	}
	slices.SortStableFunc(order, func(x, y *class) int { return len(y.copied) - len(x.copied) })
	return parallel.ForWith(ctx, len(order), func(memory *scratch, i int) error {
		work(memory, order[i])
		return ctx.Err()
	})
}
