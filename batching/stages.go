package batching

import (
	"cmp"
	"fmt"

	"github.com/scenebatch/scenebatch/batching/internal/assemble"
	"github.com/scenebatch/scenebatch/batching/internal/classify"
	"github.com/scenebatch/scenebatch/batching/internal/plan"
	"github.com/scenebatch/scenebatch/internal/frame"
	"github.com/scenebatch/scenebatch/scene"
)

// stages holds the options of each stage. All that sets packing, range culling and baking apart is chosen here.
type stages struct {
	classify classify.Options
	plan     plan.Options
	assemble assemble.Options
	limit    *Limit
	baking   bool
	lod      bool
}

func configure(o *Options, in *Input) *stages {
	s := &stages{
		classify: classify.Options{
			Patterns: o.Patterns, SkipRoots: in.SkipRoots, MergeMaterials: o.MergeMaterials, Prepare: in.Prepare,
			SeparateLarge: o.IndexBits == 0, MaxExtent: o.MaxExtent, DrawCost: o.drawCost(),
		},
		plan: plan.Options{
			Strategy: plan.Clustered, Limits: o.limits(), Views: in.Views, DrawCost: o.drawCost(),
			Instancing: o.Instancing, IDs: o.IDs, Packed: in.Pack, Prepare: in.Prepare,
			Engine: frame.Engine{
				Culling: o.Culling, AutoInstancing: o.AutoInstancing, UnculledInstances: o.UnculledInstances,
			},
		},
		assemble: assemble.Options{
			Layout: assemble.NodePerBatch, KeepNodes: o.KeepNodes, IDs: o.IDs, ShortIndices: o.IndexBits == 16,
			ShareDuplicates: true, ForCompression: in.Prepare.ForCompression,
		},
		limit: in.Limit, lod: o.LOD && !in.Pack && !in.Bake,
	}
	for i, v := range o.Volumes {
		name := cmp.Or(v.Name, fmt.Sprint("volume ", i+1))
		volume := classify.Volume{Name: name, Priority: v.Priority, Matrix: v.matrix()}
		s.classify.Volumes = append(s.classify.Volumes, volume)
	}
	if o.MergeBlended {
		s.classify.Blending = classify.MergeBlended
	}
	culled := scene.ByPrimitive
	if o.Culling == frame.CullRange {
		culled = scene.ByRange
		s.plan.Strategy = plan.Ranged
		s.plan.AutoInstancing = false      // a program that draws ranges needs every object in one
		s.assemble.ShareDuplicates = false // each has an order of its own
	}
	if o.IDs {
		s.plan.AutoInstancing = false // only what is in a batch gets a number
	}
	if in.Pack {
		s.assemble.Layout = assemble.Packed(culled)
		s.assemble.ShareDuplicates = false // none is stored as it is
	}
	if in.Bake {
		s.bake()
	}
	return s
}

// bake asks for the fewest draws there can be, in one mesh.
func (s *stages) bake() {
	s.classify.Blending = cmp.Or(s.classify.Blending, classify.SeparateBlended)
	s.classify.KeepOrigin = true
	s.plan.Strategy = plan.Baked
	s.plan.DrawCost = 1e15
	s.plan.Instancing, s.plan.AutoInstancing = false, false
	s.assemble.Layout = assemble.OneMesh
	s.baking = true
}
