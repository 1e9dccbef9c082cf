package bundle

import (
	"errors"
	"fmt"
	"math"

	"github.com/scenebatch/scenebatch/internal/attrib"
	"github.com/scenebatch/scenebatch/internal/vertexstore"
)

// Vertices says how a pipeline stores vertices. The zero value stores them as they are.
type Vertices struct {
	Quantize  bool    `toml:"quantize" help:"store vertices in smaller formats (KHR_mesh_quantization)"`
	Compress  bool    `toml:"compress" off:"skip" forms:"glb,gltf,folder" help:"quantize, and compress the result (EXT_meshopt_compression); a .unity3d has --lz4 instead"`
	Precision float64 `toml:"precision" help:"quantize, moving no vertex farther than 'DISTANCE' in scene units (default: 0.001, less for a small model and more for a large level)"`
	Grid      float64 `toml:"position-grid" help:"round the positions of static meshes to multiples of 'STEP', in scene units"`
	vertexstore.Storage
}

// Rounding says how far storing has moved vertices, in scene units.
type Rounding struct {
	Precision  float64 `json:"precision,omitempty"` // the most that a grid allowed
	WorstError float64 `json:"worstError"`          // the most that any vertex moved
}

// Validate reports options that are out of range or contradict each other.
func (v *Vertices) Validate() error {
	positions := v.Encoding(attrib.Position)
	switch {
	case !(v.Precision >= 0) || math.IsInf(v.Precision, 0):
		return fmt.Errorf("--precision must be a distance above zero, not %v", v.Precision)
	case !(v.Grid >= 0) || math.IsInf(v.Grid, 0):
		return fmt.Errorf("--position-grid must be a distance above zero, not %v", v.Grid)
	case v.Precision > 0 && v.Grid > 0:
		return errors.New("--precision and --position-grid both say how positions are rounded; leave one of them out")
	case v.Precision > 0 && positions != "" && positions != vertexstore.AsFloat32:
		return fmt.Errorf("positions in %s cannot promise a --precision; leave one of them out", positions)
	}
	return v.Storage.Validate()
}
