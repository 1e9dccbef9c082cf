package pipeline

import (
	"context"
	"encoding/json"
	"errors"
	"os"

	"github.com/scenebatch/scenebatch/batching"
	"github.com/scenebatch/scenebatch/bundle"
	"github.com/scenebatch/scenebatch/internal/pass"
	"github.com/scenebatch/scenebatch/internal/pass/bake"
	"github.com/scenebatch/scenebatch/internal/pass/prepare"
	"github.com/scenebatch/scenebatch/internal/sizing"
	"github.com/scenebatch/scenebatch/internal/viewset"
	"github.com/scenebatch/scenebatch/scene"
	"github.com/scenebatch/scenebatch/stats"
	"github.com/scenebatch/scenebatch/verify"
)

// batchPass merges the static objects of a level into the batches that make its frames cheapest.
func (c *config) batchPass() pass.Pass {
	if c.job.Task != pass.Batch {
		return pass.Pass{}
	}
	return pass.Pass{
		Name: batchName, Scope: pass.Scenes, Key: c.batchKey, Run: c.batch,
		ReadsTexels: c.SizeLimit != sizing.Size{}, // the bytes of images count toward it
		Allow:       c.allowMerging(false),
	}
}

func (c *config) batch(ctx context.Context, s *scene.Scene) (*scene.Scene, pass.Report, error) {
	if c.LOD && c.job.Form == bundle.Unity {
		return nil, pass.Report{}, errors.New(
			"a Unity bundle has no tested way to switch the levels that --lod writes; leave it out, or write a .glb")
	}
	views, err := c.planningViews()
	if err != nil {
		return nil, pass.Report{}, err
	}
	return c.merge(ctx, s, c.Batching, batching.Input{Views: views, Limit: c.sizeLimit(ctx)})
}

// planningViews returns nil, which leaves sampling to the planner, unless the user gave views or a lens.
func (c *config) planningViews() ([]stats.View, error) {
	place := c.viewSet
	switch {
	case !c.Sampled() || len(c.Views) > 0:
	case c.ViewSource != "" || c.FOV != 0 || c.Aspect != 0 || c.Far != 0:
		options := c.measuring()
		options.Seed, options.ViewCount = ^c.Seed, 0 // the samples by which results are reported would flatter them
		place = func() (*viewset.Set, error) { return viewset.New(c.job.Source, options) }
	default:
		return nil, nil
	}
	set, err := place()
	if err != nil {
		return nil, err
	}
	return set.Views, nil
}

// batchKey holds the content of a views file in place of its path, which differs with the working directory.
func (c *config) batchKey() ([]byte, error) {
	viewing := c.Viewing
	if path := viewing.ViewsFile(); path != "" {
		content, _ := os.ReadFile(path) // batching reports a file that is missing
		viewing.ViewSource = string(content)
	}
	return json.Marshal(struct {
		Batching  Batching
		Viewing   viewset.Viewing
		Views     []stats.View
		Target    Target
		SizeLimit sizing.Size
		Vertices  bundle.Vertices // which decide what fits within the limit
	}{c.Batching, viewing, c.Views, c.Target, c.SizeLimit, c.Vertices})
}

// bakePass turns the static hierarchy of a model into one mesh.
func (c *config) bakePass() pass.Pass {
	if c.job.Task != pass.Import || !c.Baking.AppliesTo(&c.job) {
		return pass.Pass{}
	}
	options := Batching{
		Patterns: c.Patterns, KeepNodes: c.KeepNodes, MergeBlended: c.MergeBlended, MergeMaterials: c.MergeMaterials,
		IndexBits: c.IndexBits, Culling: c.Culling,
	}
	return pass.Pass{
		Name: "bake", Scope: pass.Scenes, Allow: c.allowMerging(true),
		Key: pass.KeyOf(struct {
			Batching  Batching
			Baking    bake.When
			SizeLimit sizing.Size
		}{options, c.Baking, c.SizeLimit}),
		Run: func(ctx context.Context, s *scene.Scene) (*scene.Scene, pass.Report, error) {
			baked, report, err := c.merge(ctx, s, options, batching.Input{Bake: true, Limit: c.bakingLimit()})
			if err == nil && report.Plan.Withheld != nil {
				report.Messages = append(report.Messages, partlyBaked(report.Plan.Withheld))
			}
			return baked, report, err
		},
	}
}

func (c *config) merge(
	ctx context.Context, s *scene.Scene, options Batching, input batching.Input,
) (*scene.Scene, pass.Report, error) {
	input.Pack = c.job.Form == bundle.Unity
	input.Prepare = prepare.Options(c.Meshes, &c.job)
	for root := range s.Roots {
		if !c.job.Selects(root) {
			input.SkipRoots = append(input.SkipRoots, root)
		}
	}
	s, plan, err := batching.RunWith(ctx, s, options, input)
	if err != nil {
		return nil, pass.Report{}, err
	}
	return s, pass.Report{Messages: plan.Messages, Plan: plan}, nil
}

func (c *config) allowMerging(baked bool) func(*verify.Options, pass.Report) error {
	return func(intended *verify.Options, _ pass.Report) error {
		intended.MergeBlended = c.MergeBlended
		intended.Materials = string(c.MergeMaterials)
		if c.makesMaterials() {
			intended.Materials = "equal"
		}
		intended.Baked = baked
		return nil
	}
}
