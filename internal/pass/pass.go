// Package pass is the contract between the pipeline and its steps. A pass takes a scene and gives a scene and a
// report, and declares what it changes. The tolerances of verify and the cache keys of process follow from that.
package pass

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/scenebatch/scenebatch/aabb"
	"github.com/scenebatch/scenebatch/batching"
	"github.com/scenebatch/scenebatch/bundle"
	"github.com/scenebatch/scenebatch/diag"
	"github.com/scenebatch/scenebatch/internal/codec/batchmap"
	"github.com/scenebatch/scenebatch/scene"
	"github.com/scenebatch/scenebatch/verify"
)

// Pass is a step of the pipeline, bound to its options and to one [Job]. The zero Pass is idle.
type Pass struct {
	Name  string
	Scope Scope
	// Run leaves the scene that it is given as it is.
	Run func(context.Context, *scene.Scene) (*scene.Scene, Report, error)
	// Key stands for all the options that shape the result; see [KeyOf].
	Key func() ([]byte, error)
	// ReadsTexels says that editing an image can change more than images, even if its size and format stay.
	ReadsTexels bool
	// Allow, if set, adds what the pass may change to what verify accepts. The report is that of a whole run,
	// or zero where only its output is at hand.
	Allow func(*verify.Options, Report) error
}

// Scope is what a pass works on, and so what a rule of process can single out for it.
// Passes are listed in this order.
type Scope uint8

const (
	Model  Scope = iota // all of a source at once
	Scenes              // glTF's scenes; these passes decide which meshes there are
	Images
	Meshes
)

// KeyOf returns the [Pass.Key] of a pass whose options are plain data.
func KeyOf[Options any](options Options) func() ([]byte, error) {
	return func() ([]byte, error) { return json.Marshal(options) }
}

// Report is what one pass, or several, did.
type Report struct {
	Stages   []Stage // filled in by [List.Run]
	Messages []diag.Message
	Plan     *batching.Plan // nil unless objects were merged
	// Rounding is nil unless vertices were rounded. Lazy geometry is measured as it is made, so ask after writing.
	Rounding func() bundle.Rounding
	// Changed holds the places, in world space, that a lossy pass changed most, the worst first. See [Lossy].
	Changed []aabb.Box
	Images  ImageCounts
	// Materials holds those that were made of several.
	Materials []batchmap.Material
}

// Stage is a scene as a pass has left it.
type Stage struct {
	Name  string
	Scene *scene.Scene
}

// Add takes on the report of a later pass.
func (r *Report) Add(later Report) {
	r.Messages = append(r.Messages, later.Messages...)
	r.Changed = append(r.Changed, later.Changed...)
	r.Images.Add(later.Images)
	r.Materials = append(r.Materials, later.Materials...)
	if later.Plan != nil {
		r.Plan = later.Plan
	}
	if later.Rounding != nil {
		r.Rounding = later.Rounding
	}
}

// List is passes in the order in which they run, idle ones included.
type List []Pass

// Of returns the passes that have a scope.
func (l List) Of(scope Scope) List {
	return slices.DeleteFunc(slices.Clone(l), func(p Pass) bool { return p.Scope != scope })
}

// Index returns the place of the pass with a name, or -1.
func (l List) Index(name string) int {
	return slices.IndexFunc(l, func(p Pass) bool { return p.Name == name })
}

// Run takes s through each pass.
func (l List) Run(ctx context.Context, s *scene.Scene) (*scene.Scene, Report, error) {
	var whole Report
	for _, p := range l {
		if p.Run == nil {
			continue
		}
		next, report, err := p.Run(ctx, s)
		if err != nil {
			return nil, Report{}, err
		}
		s = next
		whole.Add(report)
		whole.Stages = append(whole.Stages, Stage{p.Name, s})
	}
	return s, whole, nil
}

// Key changes whenever the passes would make something else of the same source.
func (l List) Key() (string, error) {
	var whole []byte
	for _, p := range l {
		whole = append(whole, p.Name...)
		if p.Key == nil {
			continue
		}
		key, err := p.Key()
		if err != nil {
			return "", err
		}
		whole = append(whole, key...)
	}
	return string(whole), nil
}

// ReadTexels reports whether any of the passes does.
func (l List) ReadTexels() bool {
	return slices.ContainsFunc(l, func(p Pass) bool { return p.ReadsTexels })
}

// Allow adds what each pass may change to what verify accepts.
func (l List) Allow(intended *verify.Options, report Report) error {
	for _, p := range l {
		if p.Allow == nil {
			continue
		}
		if err := p.Allow(intended, report); err != nil {
			return err
		}
	}
	return nil
}
