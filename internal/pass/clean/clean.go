// Package clean is the pass that takes out what adds nothing to the picture: unused materials,
// images and attributes, triangles that show nothing, and blending of what is opaque.
// Nodes, meshes and primitives keep their numbers.
package clean

import (
	"context"

	"github.com/scenebatch/scenebatch/internal/marks"
	"github.com/scenebatch/scenebatch/internal/opacity"
	"github.com/scenebatch/scenebatch/internal/pass"
	"github.com/scenebatch/scenebatch/internal/pass/prune"
	"github.com/scenebatch/scenebatch/scene"
	"github.com/scenebatch/scenebatch/verify"
)

// Cleaning is the options of the pass.
type Cleaning struct {
	Clean         bool `toml:"clean" off:"skip" help:"drop unused materials, images and attributes, degenerate and duplicate triangles, and tangents that the target derives; implies --blend-to-opaque"`
	BlendToOpaque bool `toml:"blend-to-opaque" help:"turn BLEND into OPAQUE where factor, texture and vertex colours are all opaque, so that it merges"`
	DropUVs       bool `toml:"drop-uvs" help:"drop the second and later UV sets that nothing in the file reads; they may be for lightmaps"`
}

// Pass is idle unless an option asks for it, and for meshes that Unity has prepared.
func Pass(chosen Cleaning, job *pass.Job) pass.Pass {
	if chosen == (Cleaning{}) || job.Untouched {
		return pass.Pass{}
	}
	c := cleaner{chosen, job.Patterns, job.LeavesTangents, job.Engine.Tangents}
	c.BlendToOpaque = c.BlendToOpaque || c.Clean
	return pass.Pass{
		Name: "clean", Key: pass.KeyOf(c), ReadsTexels: c.BlendToOpaque && opacity.ReadsTexels(job.Source),
		Run: pass.Interruptible(func(ctx context.Context, s *scene.Scene) (*scene.Scene, pass.Report, error) {
			s, err := c.run(ctx, s)
			return s, pass.Report{}, err
		}),
		Allow: func(intended *verify.Options, _ pass.Report) error {
			intended.Cleaned = verify.Cleaned{
				Blending: c.BlendToOpaque, Unused: c.Clean, LaterUVs: c.DropUVs, Tangents: c.LeavesTangents,
			}
			return nil
		},
	}
}

// cleaner holds all that shapes the result.
type cleaner struct {
	Cleaning
	scene.Patterns
	LeavesTangents bool
	Derivation     pass.Derivation
}

func (c cleaner) run(ctx context.Context, s *scene.Scene) (_ *scene.Scene, err error) {
	tree := s.Tree()
	level, err := marks.Find(s, tree, c.Patterns)
	if err != nil {
		return nil, err
	}
	if c.BlendToOpaque {
		s, err = withoutNeedlessBlends(ctx, s, c.Keep)
		if err != nil {
			return nil, err
		}
	}
	if s.Frozen != nil || !c.Clean && !c.DropUVs {
		return s, nil // an unknown extension may read anything
	}
	s, err = c.cleanGeometry(ctx, s, tree, level)
	if err != nil || !c.Clean {
		return s, err
	}
	kept, err := marks.Match(s, tree, c.Keep)
	if err != nil {
		return nil, err
	}
	return prune.WithoutUnused(s, kept.Materials), nil
}

func withoutNeedlessBlends(ctx context.Context, s *scene.Scene, keep []string) (*scene.Scene, error) {
	needless, err := opacity.NeedlessBlends(ctx, s, keep)
	if err != nil {
		return nil, err
	}
	s = s.Clone()
	for i := range s.Materials {
		if needless[i] {
			s.Materials[i].JSON = s.Materials[i].With("alphaMode", scene.Quote("OPAQUE"))
		}
	}
	return s, nil
}
