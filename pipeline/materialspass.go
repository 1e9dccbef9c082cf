package pipeline

import (
	"cmp"
	"fmt"

	"github.com/scenebatch/scenebatch/bundle"
	"github.com/scenebatch/scenebatch/internal/frame"
	"github.com/scenebatch/scenebatch/internal/pass"
	"github.com/scenebatch/scenebatch/internal/pass/materials"
	"github.com/scenebatch/scenebatch/internal/pass/prepare"
)

func (o *Options) makesMaterials() bool {
	return o.MergeMaterials == "palette" || o.MergeMaterials == "atlas"
}

func (o *Options) checkAtlasSize() error {
	const least, most = 64, 16384
	if o.AtlasSize != 0 && (o.AtlasSize < least || o.AtlasSize > most) {
		return fmt.Errorf("--atlas-size must be from %d to %d, not %d", least, most, o.AtlasSize)
	}
	return nil
}

// materialsPass makes one material of several, for the passes after it to merge their surfaces.
func (c *config) materialsPass() pass.Pass {
	if !c.makesMaterials() || c.job.Task != pass.Batch && c.job.Task != pass.Import || c.job.Untouched {
		return pass.Pass{}
	}
	pageSize := 4096
	if c.Target == Mobile {
		pageSize = 2048
	}
	pageSize = min(pageSize, cmp.Or(c.MaxTextureSize, pageSize)) // a larger page would only be reduced again
	forUnity := c.job.Form == bundle.Unity
	options := materials.Options{
		Goal: materials.Level, Atlas: c.MergeMaterials == "atlas", PageSize: cmp.Or(c.AtlasSize, pageSize),
		MergeBlended: c.MergeBlended, Prepare: prepare.Options(c.Meshes, &c.job),
		DrawCost: *cmp.Or(c.DrawCost, new(float64(frame.DefaultDrawCost))), Culling: c.Culling, Views: c.planningViews,
		// Their standard shaders read these maps by the first UV set, and Unity's has no vertex colours.
		FirstUVSetOnly: forUnity || c.Target == Godot, NoVertexColors: forUnity,
	}
	switch {
	case c.job.Task == pass.Batch:
	case c.Baking.AppliesTo(&c.job):
		options.Goal = materials.Model
	default:
		options.Goal = materials.Hierarchy
	}
	return materials.Pass(options, &c.job)
}
