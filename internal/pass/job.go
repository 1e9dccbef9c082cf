package pass

import (
	"github.com/scenebatch/scenebatch/bundle"
	"github.com/scenebatch/scenebatch/internal/codec/assetdir"
	"github.com/scenebatch/scenebatch/scene"
)

// Job is what any pass may know of a run besides its own options. No pass changes it.
type Job struct {
	Task       Task
	Source     *scene.Scene // as it was imported
	SourceSize int64
	Output     string
	Form       bundle.Form
	Engine     Engine
	// Patterns adds to the marks in the scene, which say what must stay as it is.
	Patterns scene.Patterns
	// Compressed says that every mesh will be.
	Compressed bool
	// Estimating says that only the size of the result matters, to within a few percent.
	Estimating bool
	// LeavesTangents says that none are stored where the engine would derive the same.
	LeavesTangents bool
	// Untouched says that Unity has prepared these meshes, and its scripts may count on their vertex order.
	Untouched bool

	// Only, if set, selects by index the scenes, images or meshes that a pass of that [Scope] works on.
	Only func(index int) bool
	// Folder, if set, is the asset folder being written. It takes the files that a pass derives
	// from a sub-asset, and gives back those of the last run that had the same key.
	Folder *assetdir.Stage
	// Steps and Version go into such keys: the rule's steps in process, and the version of the program.
	Steps   []string
	Version string
	// Progress, if set, is told by a slow pass how much of how much it has done.
	Progress func(done, total int64)
}

// Task is what becomes of the source's hierarchy.
type Task uint8

const (
	Keep   Task = iota // it stays, with its numbering
	Batch              // it is a level
	Import             // it is one model
	Store              // a program has readied the scene, and only its storage is left
)

// Engine is what the consumer of the output loads.
type Engine struct {
	Name string
	// CoreOnly says that it loads no instancing, quantization or compression.
	CoreOnly bool
	// Tangents says how it works out those that a normal-mapped mesh lacks.
	Tangents Derivation
}

// Derivation is an engine's way to tangents that are not stored.
type Derivation uint8

const (
	NotDerived Derivation = iota // it has none, or the engine is not known
	MikkTSpace                   // on loading
	PerPixel                     // in the shader, from the slopes of each triangle's UVs
)

// Selects reports whether a pass is to work on the scene, image or mesh with an index.
func (j *Job) Selects(index int) bool { return j.Only == nil || j.Only(index) }

// FromUnity reports whether the source is made of Unity's objects, which a game finds by name.
func (j *Job) FromUnity() bool {
	return len(j.Source.Nodes) > 0 && j.Source.Nodes[0].Extras.Get("unity.layer").Exists()
}
