package batching

import (
	"slices"

	"github.com/scenebatch/scenebatch/batching/internal/classify"
	"github.com/scenebatch/scenebatch/diag"
)

// Plan says what became of every object, and why.
type Plan struct {
	Objects  []Object // in the order of the source's nodes
	Classes  []Class  // in the order of their batches
	Batches  []Batch  // in the order of the output
	Messages []diag.Message

	// Size is the [Limit.Estimate] of the result, or 0 without [Limit.Bytes].
	Size int64
	// Withheld is nil unless meshes stay shared for the sake of [Limit.Modest] or [Limit.Most].
	Withheld *Withheld
	// Cost is the planner's estimate of what the objects that it cut add to the mean frame,
	// and Alternatives holds that under each looser [MaterialMerge] that would join any draws.
	Cost         float64
	Alternatives map[MaterialMerge]float64

	// For [Plan.Explain].
	options Options
	level   *classify.Level
	classOf []int32 // of each object that could have merged
}

// Object is one primitive on one node of the source: a single-material renderer.
type Object struct {
	Node      int    `json:"node"`
	Primitive int    `json:"primitive"`
	Name      string `json:"name"`
	Reason    string `json:"reason,omitempty"` // why it was left alone (docs/settings.md); empty if it was batched
	Detail    string `json:"detail,omitempty"` // completes "it is ...": `animated by "DoorOpen"`
}

// Class is all that objects must have in common to share a batch, such as their Material, VolumeName and Group.
type Class = classify.Key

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

func newPlan(level *classify.Level, built *outcome, options Options) *Plan {
	p := &Plan{
		Objects: make([]Object, len(level.Objects)), Messages: slices.Concat(level.Messages, built.Messages),
		Size: built.size, Withheld: built.withheld, Cost: built.plan.Cost, options: options,
		level: level, classOf: make([]int32, len(level.Objects)),
	}
	for i, reason := range built.plan.Reasons {
		o := &level.Objects[i]
		p.Objects[i] = Object{o.Node, o.Primitive, level.Source.Nodes[o.Node].Name, reason.Code, reason.Detail}
	}
	for _, c := range level.Classes {
		p.Classes = append(p.Classes, c.Key)
		for _, o := range c.Objects {
			p.classOf[o.Index] = int32(c.Index)
		}
	}
	for i, planned := range built.plan.Batches {
		at := built.Locations[i]
		primitive := &built.Scene.Meshes[at.Mesh].Primitives[at.Primitive]
		batch := Batch{
			Name: built.Scene.Nodes[at.Node].Name, Node: at.Node, Mesh: at.Mesh, Primitive: at.Primitive,
			Class: planned.Class.Index, Objects: make([]int, len(planned.Pieces)), Instanced: planned.Instanced,
			Vertices: primitive.VertexCount(), IndexBits: 8 * primitive.Indices.Format.Size(),
		}
		for k, piece := range planned.Pieces {
			batch.Objects[k] = piece.Index
			batch.Triangles += piece.Geometry.Triangles()
		}
		p.Batches = append(p.Batches, batch)
	}
	return p
}
