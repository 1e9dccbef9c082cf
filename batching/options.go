package batching

import (
	"errors"
	"fmt"
	"math"

	"github.com/scenebatch/scenebatch/internal/arrays"
	"github.com/scenebatch/scenebatch/internal/enum"
	"github.com/scenebatch/scenebatch/internal/frame"
	"github.com/scenebatch/scenebatch/internal/meshprep"
	"github.com/scenebatch/scenebatch/scene"
)

// Options steers batching. The zero value is the default.
// docs/batching.md describes the patterns and each option's trade.
type Options struct {
	scene.Patterns `section:"Selection"`
	KeepNodes      bool          `toml:"keep-nodes" section:"Selection" help:"leave merged nodes as empties, with their names and numbers"`
	MergeBlended   bool          `toml:"merge-blended" section:"Selection" help:"merge blended surfaces too; engines can then no longer sort them by depth"`
	MergeMaterials MaterialMerge `toml:"merge-materials" section:"Selection" help:"which materials count as one, by 'RULE': none, copies (equal, and named alike), equal (any name) or colors (any base colour) (default: copies)"`

	DrawCost    *float64 `toml:"draw-cost" section:"Batches" help:"what a draw costs, in 'TRIANGLES'; more gives fewer, larger batches (default: 2000)"`
	IndexBits   int      `toml:"index-bits" section:"Batches" help:"'BITS' of 16 splits meshes that need more, and 32 lets any batch have them (default: 16, and 32 for such meshes)"`
	MaxVertices int      `toml:"max-vertices" section:"Batches" help:"at most 'N' vertices in a batch; larger meshes are split"`
	MaxExtent   float64  `toml:"max-extent" section:"Batches" help:"no batch longer than 'UNITS' on any axis; larger meshes are split"`
	Volumes     []Volume `toml:"volume" section:"Batches" help:"a 'BOX' that no batch crosses: NAME=centre x,y,z,size x,y,z[,degrees x,y,z][,priority]"`
	Culling     Culling  `toml:"culling" section:"Batches" help:"'HOW' the engine culls: a batch by its box, by its sphere (three.js), or each object's range (default: box)"`
	Instancing  bool     `toml:"instancing" section:"Batches" help:"draw repeated meshes by EXT_mesh_gpu_instancing where copying them gains too little"`
	IDs         bool     `toml:"ids" section:"Batches" help:"number the objects of each batch by EXT_mesh_features, for picking"`

	// SpareRoots lists the roots whose nodes are left alone.
	SpareRoots []int `toml:"-"`
	// Views, if any, are what players see. Otherwise views are sampled all over the level.
	Views []View `toml:"-"`
	// Limit, if set, bounds the size of the output.
	Limit *Limit `toml:"-"`
	// Bake treats the scene as one model: nothing is cut for culling or stays
	// shared, and the batches become the primitives of one mesh.
	Bake bool `toml:"-"`
	// Pack puts consecutive batches into combined meshes of at most 65,535
	// vertices, for Unity, which culls the parts of a mesh apart.
	Pack bool `toml:"-"`
	// Prepare applies where a mesh must gain an attribute that its batch has.
	Prepare meshprep.Options `toml:"-"`
}

// View is a perspective camera in world space.
type View = frame.View

// MaterialMerge says which materials count as one. The empty value is MergeCopies.
type MaterialMerge string

// The rules for materials, from the strictest on.
const (
	MergeNone   MaterialMerge = "none"
	MergeCopies MaterialMerge = "copies"
	MergeEqual  MaterialMerge = "equal"
	MergeColors MaterialMerge = "colors"
)

// UnmarshalText reads a flag or a setting.
func (m *MaterialMerge) UnmarshalText(text []byte) error {
	return enum.Set(m, text, MergeNone, MergeCopies, MergeEqual, MergeColors)
}

// Culling says how the engine decides what to draw. The empty value is CullBox.
type Culling = frame.Culling

// The ways of culling.
const (
	CullBox    = frame.CullBox
	CullSphere = frame.CullSphere
	CullRange  = frame.CullRange // each object, with visible neighbours drawn in one call
)

// Cost returns the cost of a draw in force.
func (o *Options) Cost() float64 {
	if o.DrawCost == nil {
		return frame.DefaultDrawCost
	}
	return *o.DrawCost
}

// Validate reports an option that is out of range.
func (o *Options) Validate() error {
	switch {
	case !(o.Cost() >= 0 && o.Cost() < math.MaxFloat32):
		return fmt.Errorf("--draw-cost must be a number of triangles, not %v", o.Cost())
	case o.IndexBits != 0 && o.IndexBits != 16 && o.IndexBits != 32:
		return fmt.Errorf("--index-bits must be 16 or 32, not %d", o.IndexBits)
	case o.MaxVertices != 0 && o.MaxVertices < 3:
		return fmt.Errorf("--max-vertices must be at least 3, not %d", o.MaxVertices)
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

// tooLargeForIndices reports whether g must be split for the indices that the user demands.
func (o *Options) tooLargeForIndices(g *scene.Geometry) bool {
	return o.IndexBits == 16 && g.VertexCount() > arrays.MaxVertices16
}

// vertexLimit returns the most vertices in a batch of ordinary or of large meshes.
func (o *Options) vertexLimit(large bool) int {
	limit := arrays.MaxVertices16
	if o.IndexBits == 32 || large {
		limit = 1 << 24 // bounds the buffer in which a batch is made
	}
	if o.MaxVertices > 0 {
		return min(limit, o.MaxVertices)
	}
	return limit
}
