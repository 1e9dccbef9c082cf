// Package materials is the pass that makes one material of several, so that their surfaces can share a draw.
// Factors move into vertex colours or a palette, and maps into the pages of an atlas. docs/materials.md has the rules.
//
// Primitives of equal materials form a surface, and surfaces with the same maps a part. A design is one material
// for some parts. The planner joins those whose frame cost falls by more than their memory is worth.
// All work is for distinct meshes, which stay shared.
package materials

import (
	"context"
	"fmt"
	"slices"

	"github.com/scenebatch/scenebatch/aabb"
	"github.com/scenebatch/scenebatch/diag"
	"github.com/scenebatch/scenebatch/internal/canonical"
	"github.com/scenebatch/scenebatch/internal/frame"
	"github.com/scenebatch/scenebatch/internal/marks"
	"github.com/scenebatch/scenebatch/internal/meshprep"
	"github.com/scenebatch/scenebatch/internal/parallel"
	"github.com/scenebatch/scenebatch/internal/pass"
	"github.com/scenebatch/scenebatch/internal/refs"
	"github.com/scenebatch/scenebatch/scene"
)

// Goal says what follows the pass, and so which draws it can save.
type Goal uint8

const (
	Level     Goal = iota // batching, for views that see a part of it
	Model                 // baking into one mesh
	Hierarchy             // nothing: the pass joins the primitives of each mesh itself
)

// Options is what the pass needs to know of a run.
type Options struct {
	Goal         Goal
	Atlas        bool // maps may move too, and not only factors
	PageSize     int
	MergeBlended bool
	DrawCost     float64
	Culling      frame.Culling
	Prepare      meshprep.Options
	// These two are for engines that read less of a material than glTF has.
	FirstUVSetOnly, NoVertexColors bool
	// Views returns what players see, or nil for samples.
	Views func() ([]frame.View, error) `json:"-"`
}

// Pass runs on prepared meshes, so that tangents follow the UVs that their maps were made for.
func Pass(options Options, job *pass.Job) pass.Pass {
	options.PageSize -= options.PageSize % pageStep
	return pass.Pass{
		Name: "materials", Scope: pass.Scenes, Key: pass.KeyOf(options), Allow: pass.Lossy,
		ReadsTexels: true, // even a palette depends on which images are of one colour
		Run: pass.Interruptible(func(ctx context.Context, s *scene.Scene) (*scene.Scene, pass.Report, error) {
			if s.Frozen != nil || s.Extensions.Get("KHR_interactivity").Exists() {
				return s, pass.Report{Messages: []diag.Message{{
					ID:   "materials-fixed",
					Text: "no materials were merged, since an extension may refer to them by number",
				}}}, nil
			}
			return (&merger{Options: options, job: job, source: s, tree: s.Tree()}).run(ctx)
		}),
	}
}

// merger is one run of the pass.
type merger struct {
	Options
	job    *pass.Job
	source *scene.Scene
	tree   scene.Tree
	marks  *marks.Level
	hasher *canonical.Materials
	images *images

	uses        []meshUse
	isFree      []bool // for each node, whether its mesh may change
	lastSetRead []int  // for each material, or -1
	surfaces    []*surface

	model      costModel
	others     footprint // of all that is no surface
	memory     float64
	triangles  float64 // in all copies
	imageUsers []int   // the surfaces that an atlas could relieve of each image
	imageStays []bool  // something else uses it
}

func (m *merger) run(ctx context.Context) (*scene.Scene, pass.Report, error) {
	if err := m.analyse(ctx); err != nil || len(m.surfaces) < 2 {
		return m.source, pass.Report{}, err
	}
	for {
		groups, err := m.plan(ctx)
		if err != nil {
			return nil, pass.Report{}, err
		}
		painted, err := m.paintAll(ctx, groups)
		if err != nil {
			return nil, pass.Report{}, err
		}
		if painted {
			return m.apply(ctx, groups)
		}
	}
}

func (m *merger) analyse(ctx context.Context) (err error) {
	s := m.source
	listDraws := parallel.Start(func() []frame.Draw { return frame.Draws(s) })
	defer listDraws()
	m.marks, err = marks.Find(s, m.tree, m.job.Patterns)
	if err != nil {
		return err
	}
	m.hasher, m.images = canonical.NewMaterials(s), newImages(ctx, s)
	m.lastSetRead = slices.Repeat([]int{-1}, len(s.Materials))
	for i, material := range s.Materials {
		for _, slot := range material.Slots() {
			m.lastSetRead[i] = max(m.lastSetRead[i], slot.TexCoord)
		}
	}
	m.findUses()
	looks, err := m.findLooks()
	if err != nil {
		return err
	}
	m.findSurfaces(looks)
	m.countMemory()

	draws := listDraws()
	if len(draws) == 0 {
		return nil
	}
	extent := frame.ExtentOf(s, draws)
	m.others = m.findFootprints(draws, new(boundsOf(draws)))
	m.model = costModel{culling: m.Culling, drawCost: m.DrawCost, known: map[aabb.Box]float64{}}
	if m.Goal != Level {
		return nil
	}
	views, err := m.Views()
	if err != nil {
		return err
	}
	if views == nil {
		const seed = 0x61746c6173 // other samples than those by which results are reported
		views = extent.Views(frame.Sampling{Seed: seed})
	}
	m.model.frusta = frame.NewFrusta(views, extent.Span())
	return nil
}

func (m *merger) warnings() (messages []diag.Message) {
	for i, image := range m.images.list {
		if m.Atlas && image.fault != nil && m.imageUsers[i] > 0 {
			messages = append(messages, diag.Message{
				ID: "image-not-packed", Object: refs.Describe(refs.Image, i, m.source.Images[i].Name),
				Text:   fmt.Sprintf("its material stays out of the atlas: %v", image.fault),
				Remedy: "export the image as PNG, JPEG or WebP",
			})
		}
	}
	return messages
}
