// Package prune is the pass that rids an imported model of unused materials, textures,
// samplers and images, and stores each distinct image once.
package prune

import (
	"context"
	"slices"

	"github.com/scenebatch/scenebatch/internal/canonical"
	"github.com/scenebatch/scenebatch/internal/pass"
	"github.com/scenebatch/scenebatch/internal/refs"
	"github.com/scenebatch/scenebatch/scene"
)

// Pass leaves a level alone, whose game may look for an unused material by name.
func Pass(job *pass.Job) pass.Pass {
	if job.Task != pass.Import || job.Untouched {
		return pass.Pass{}
	}
	return pass.Pass{
		Name: "prune", Scope: pass.Scenes,
		Run: func(_ context.Context, s *scene.Scene) (*scene.Scene, pass.Report, error) {
			return WithoutUnused(s, nil), pass.Report{}, nil
		},
	}
}

var prunable = []refs.Kind{refs.Material, refs.Texture, refs.Sampler, refs.Image}

// WithoutUnused also keeps the materials that are wanted, by index.
func WithoutUnused(s *scene.Scene, wanted []bool) *scene.Scene {
	if s.Frozen != nil {
		return s // nothing may be renumbered, but writers store equal images once
	}
	if len(s.Images) > 1 {
		first := firstEqualImages(s.Images)
		s = s.Clone()
		refs.Relink(s, func(kind refs.Kind, index int) int {
			if kind == refs.Image {
				return first[index]
			}
			return index
		})
	}
	kept := refs.NewSelection(s)
	for o := range refs.Objects(s) {
		kept[o.Kind][o.Index] = !slices.Contains(prunable, o.Kind)
	}
	copy(kept[refs.Material], wanted)
	refs.Reach(s, kept)
	return refs.Compact(s, kept)
}

// firstEqualImages tells apart images whose extras or extensions differ.
func firstEqualImages(images []scene.Image) []int {
	type content struct {
		hash canonical.Hash
		scene.Properties
	}
	return canonical.FirstEqual(len(images), func(i int) content {
		return content{canonical.ImageHash(&images[i]), images[i].Properties}
	})
}
