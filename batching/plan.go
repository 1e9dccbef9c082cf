package batching

import (
	"github.com/scenebatch/scenebatch/diag"
	"github.com/scenebatch/scenebatch/internal/marks"
)

// Plan says what became of every object, and why.
type Plan struct {
	Objects  []Object // in the order of the source's nodes
	Classes  []Class  // in the order of their batches
	Batches  []Batch  // in the order of the output
	Messages []diag.Message

	// Size is the [Limit.Estimate] of the result, or 0 without a limit.
	Size int64
	// Cost is the planner's estimate of what the objects that it cut add to the mean frame,
	// and Alternatives holds that under each looser [MaterialMerge] that would join any draws.
	Cost         float64
	Alternatives map[MaterialMerge]float64

	// For [Plan.Explain].
	options Options
	classOf []int32 // of each object that could have merged
}

// Object is one primitive on one node of the source: a single-material renderer.
type Object struct {
	Node      int    `json:"node"`
	Primitive int    `json:"primitive"`
	Name      string `json:"name"`
	Reason    Reason `json:"reason,omitempty"` // why it was left alone; empty if it was batched
	Detail    string `json:"detail,omitempty"` // completes "it is ...": `animated by "DoorOpen"`
}

// Reason is why an object was left alone.
type Reason = string

// The marks on a node; see docs/settings.md.
const (
	Animated    = Reason(marks.Animated)
	Skinned     = Reason(marks.Skinned)
	Morphed     = Reason(marks.Morphed)
	Joint       = Reason(marks.Joint)
	Instanced   = Reason(marks.Instanced)
	Hidden      = Reason(marks.Hidden)
	LOD         = Reason(marks.LOD)
	Root        = Reason(marks.Root)
	Avatar      = Reason(marks.Avatar)
	Kept        = Reason(marks.Kept)
	Extras      = Reason(marks.Extras)
	Extension   = Reason(marks.Extension)
	Target      = Reason(marks.Target)
	Convention  = Reason(marks.Convention)
	Interactive = Reason(marks.Interactive)
)

// The reasons that are no marks.
const (
	NotInScene  Reason = "no-scene"
	NotSelected Reason = "not-selected"
	Zone        Reason = "zone"
	Empty       Reason = "empty"
	Blended     Reason = "blended"
	ScaleBound  Reason = "scale-dependent"
	Lightmap    Reason = "lightmap"
	TooLong     Reason = "too-long"
	Shared      Reason = "shared"
	SizeLimit   Reason = "size-limit"
)

// Class is all that objects must have in common to share a batch.
type Class struct {
	Space      int    // the nearest marked ancestor, in whose space they merge, or scene.None
	Scenes     string // the roots that show them
	Volume     int    // in the order in which volumes are emitted, or scene.None
	VolumeName string
	Group      string
	LOD        int
	Material   int    // the one that stands for all that count as the same, or scene.None
	Variants   string // the materials under KHR_materials_variants
	Stem       string // without a material: the nodes' name
	Lightmap   string
	Attributes string // the mode, and the attributes for which no neutral value can stand in
	Large      bool   // the meshes need 32-bit indices each
	Alone      int    // sets apart the blended objects of a baked model
}

// Batch is one draw of the output.
type Batch struct {
	Name                  string
	Node, Mesh, Primitive int // in the output
	Class                 int
	Objects               []int // one for each of the primitive's ranges, or for each instance
	Instanced             bool
	Vertices, Triangles   int // stored; drawn
	IndexBits             int
}
