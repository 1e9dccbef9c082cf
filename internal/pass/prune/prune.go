// Package prune is the pass that rids an imported model of unused materials, textures,
// samplers and images, and stores each distinct image once.
package prune

import (
	"context"

	"github.com/zeebo/xxh3"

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
			return withoutUnused(s), pass.Report{}, nil
		},
	}
}

func withoutUnused(s *scene.Scene) *scene.Scene {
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
	for _, kind := range []refs.Kind{refs.Root, refs.Node, refs.Mesh, refs.Camera, refs.Skin, refs.Animation} {
		for i := range kept[kind] {
			kept[kind][i] = true
		}
	}
	refs.Reach(s, kept)
	return refs.Compact(s, kept)
}

// firstEqualImages returns for each image the first that has the same content.
func firstEqualImages(images []scene.Image) []int {
	type content struct {
		hash xxh3.Uint128
		uri  string
		scene.Properties
	}
	first, seen := make([]int, len(images)), map[content]int{}
	for i, image := range images {
		key := content{hash: xxh3.Hash128(image.Data), Properties: image.Properties}
		if image.Data == nil {
			key.uri = image.URI
		}
		if _, found := seen[key]; !found {
			seen[key] = i
		}
		first[i] = seen[key]
	}
	return first
}
