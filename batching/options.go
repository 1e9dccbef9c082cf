package batching

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"github.com/scenebatch/scenebatch/batching/internal/classify"
	"github.com/scenebatch/scenebatch/batching/internal/plan"
	"github.com/scenebatch/scenebatch/internal/enum"
	"github.com/scenebatch/scenebatch/internal/frame"
	"github.com/scenebatch/scenebatch/scene"
)

// Options steers batching. The zero value is the default.
// docs/batching.md describes the patterns and each option's trade.
type Options struct {
	scene.Patterns `section:"Selection"`
	KeepNodes      bool          `toml:"keep-nodes" section:"Selection" help:"leave merged nodes as empties, with their names and numbers"`
	MergeBlended   bool          `toml:"merge-blended" section:"Selection" help:"merge blended surfaces too; engines can then no longer sort them by depth"`
	MergeMaterials MaterialMerge `toml:"merge-materials" section:"Selection" help:"which materials count as one, by 'RULE': none, copies (equal, and named alike), equal (any name), colors (any base colour), palette (any factors) or atlas (any textures too) (default: copies)"`

	DrawCost    *float64 `toml:"draw-cost" section:"Batches" help:"what a draw costs, in 'TRIANGLES'; more gives fewer, larger batches (default: 2000)"`
	IndexBits   int      `toml:"index-bits" section:"Batches" help:"'BITS' of 16 splits meshes that need more, and 32 lets any batch have them (default: 16, and 32 for such meshes)"`
	MaxVertices int      `toml:"max-vertices" section:"Batches" help:"at most 'N' vertices in a batch; larger meshes are split"`
	MaxExtent   float64  `toml:"max-extent" section:"Batches" help:"no batch longer than 'UNITS' on any axis; larger meshes are split"`
	Volumes     []Volume `toml:"volume" section:"Batches" help:"a 'BOX' that no batch crosses: NAME=centre x,y,z,size x,y,z[,degrees x,y,z][,priority]"`
	Culling     Culling  `toml:"culling" section:"Batches" help:"'HOW' the engine culls: a batch by its box, by its sphere (three.js), or each object's range (default: box)"`
	Instancing  bool     `toml:"instancing" off:"skip" section:"Batches" help:"draw repeated meshes by EXT_mesh_gpu_instancing where copying them gains too little"`
	LOD         bool     `toml:"lod" section:"Batches" help:"add simplified stand-ins for what is far away, which the game switches to with a script from runtime/"`
	IDs         bool     `toml:"ids" section:"Batches" help:"number the objects of each batch by EXT_mesh_features, for picking"`

	AutoInstancing    bool `toml:"auto-instancing" section:"Batches" help:"the engine draws all visible nodes of a mesh in one call, as Babylon.js, Godot and Bevy do"`
	UnculledInstances bool `toml:"unculled-instances" section:"Batches" help:"the engine draws every instance of EXT_mesh_gpu_instancing in every view, as PlayCanvas does"`
}

// MaterialMerge says which materials count as one: "none", "copies" (the default), "equal" or "colors".
// For "palette" and "atlas", package pipeline makes new materials first. Here they are the same as "equal".
type MaterialMerge = classify.MaterialMerge

// Culling says how the engine decides what to draw: "box" (the default), "sphere" or "range".
type Culling = frame.Culling

func (o *Options) drawCost() float64 { return *cmp.Or(o.DrawCost, new(float64(frame.DefaultDrawCost))) }

func (o *Options) limits() plan.Limits {
	return plan.Limits{IndexBits: o.IndexBits, MaxVertices: o.MaxVertices, MaxExtent: o.MaxExtent}
}

// Validate reports an option that is out of range.
func (o *Options) Validate() error {
	switch {
	case !(o.drawCost() >= 0 && o.drawCost() < math.MaxFloat32):
		return fmt.Errorf("--draw-cost must be a number of triangles, not %v", o.drawCost())
	case o.IndexBits != 0 && o.IndexBits != 16 && o.IndexBits != 32:
		return fmt.Errorf("--index-bits must be 16 or 32, not %d", o.IndexBits)
	case o.MaxVertices != 0 && o.MaxVertices < 3:
		return fmt.Errorf("--max-vertices must be at least 3, not %d", o.MaxVertices)
	case o.LOD && o.Culling == frame.CullRange:
		return errors.New("--lod switches whole nodes, so it cannot be used with --culling range")
	case !(o.MaxExtent >= 0):
		return fmt.Errorf("--max-extent must be a length, not %v", o.MaxExtent)
	}
	for i := range o.Volumes {
		if err := o.Volumes[i].validate(); err != nil {
			return fmt.Errorf("volume %d %q: %w", i+1, o.Volumes[i].Name, err)
		}
	}
	return errors.Join(enum.Check("merge-materials", o.MergeMaterials), enum.Check("culling", o.Culling))
}
