// Package classify finds which objects of a scene may merge, and with which. It
// decides what is allowed, and leaves what pays to the planner.
package classify

import (
	"context"
	"strings"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/scenebatch/scenebatch/diag"
	"github.com/scenebatch/scenebatch/internal/frame"
	"github.com/scenebatch/scenebatch/internal/graph"
	"github.com/scenebatch/scenebatch/internal/marks"
	"github.com/scenebatch/scenebatch/internal/meshprep"
	"github.com/scenebatch/scenebatch/scene"
)

// Options says what may merge.
type Options struct {
	scene.Patterns
	SkipRoots      []int
	MergeMaterials MaterialMerge
	Blending       Blending
	Volumes        []Volume
	Prepare        meshprep.Options

	SeparateLarge       bool // meshes that need 32-bit indices form classes of their own
	KeepOrigin          bool // batches get no origin of their own merely for finer detail
	MaxExtent, DrawCost float64
}

// Blending says what becomes of objects that engines sort by depth.
type Blending int

// The ways of treating blended objects.
const (
	LeaveBlended    Blending = iota
	SeparateBlended          // each gets a class of its own
	MergeBlended
)

// Level is an analysed scene. Nothing changes it once it is made.
type Level struct {
	Source    *scene.Scene
	Tree      scene.Tree
	Marks     *marks.Level
	Scenes    []string // for each node, as [graph.ShownBy] gives them
	Materials *Materials
	Extent    *frame.Extent

	Objects  []Object // in the order of the source's nodes
	Reasons  []Reason // for each object
	Classes  []*Class // in the order in which an engine would best draw them
	Messages []diag.Message

	analysis *analysis // for asking what would merge under other options
}

// analysis is a level while it is being made.
type analysis struct {
	*Level
	Options
	worlds  []mgl64.Mat4
	places  []place
	volumes *volumes
}

// Analyse lists the objects of a valid scene, and divides those that may merge into classes.
func Analyse(ctx context.Context, s *scene.Scene, options Options) (*Level, error) {
	tree := s.Tree()
	found, err := marks.Find(s, tree, options.Patterns)
	if err != nil {
		return nil, err
	}
	a := analysis{Options: options, worlds: s.Worlds(tree), Level: &Level{
		Source: s, Tree: tree, Marks: found, Scenes: graph.ShownBy(s, tree),
		Materials: newMaterials(s, options.MergeMaterials, !options.NoGodotHints), Messages: found.Messages,
	}}
	a.analysis = &a
	a.reportFrozen()
	for _, step := range []func(){a.findPlaces, a.listObjects, a.formClasses, a.separateMirroredTangents} {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		step()
	}
	if err := a.completeAttributes(ctx); err != nil {
		return nil, err
	}
	a.choosePrecision()
	a.leaveLongMeshes()
	a.separateLargeMeshes()
	a.sortClasses()
	return a.Level, ctx.Err()
}

func (a *analysis) reportFrozen() {
	if frozen := a.Source.Frozen; frozen != nil {
		a.Messages = append(a.Messages, diag.Message{
			ID: "unknown-extensions",
			Text: "the extensions " + strings.Join(frozen.Extensions, ", ") + " may refer to anything by number, " +
				"so nothing is renumbered, each material stays itself, and merged nodes stay as empties",
			Remedy: "the nodes that they plainly name stay whole; name any others with --keep",
		})
	}
}
