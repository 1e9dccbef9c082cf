package bundle

import (
	"context"
	"errors"
	"fmt"
	"math"
	"path/filepath"

	"github.com/scenebatch/scenebatch/internal/codec/gltf"
	"github.com/scenebatch/scenebatch/internal/codec/unity"
	"github.com/scenebatch/scenebatch/internal/marks"
	"github.com/scenebatch/scenebatch/internal/quantize"
	"github.com/scenebatch/scenebatch/internal/spool"
	"github.com/scenebatch/scenebatch/scene"
	"github.com/scenebatch/scenebatch/vertexfmt"
)

// Vertices says how vertices are stored. The zero value stores them as they are.
type Vertices struct {
	Quantize  bool    `toml:"quantize" help:"store vertices in smaller formats (KHR_mesh_quantization)"`
	Compress  bool    `toml:"compress" forms:"glb,gltf,folder" help:"quantize, and compress the result (EXT_meshopt_compression); a .unity3d has --lz4 instead"`
	Precision float64 `toml:"precision" help:"quantize, moving no vertex farther than 'DISTANCE' in scene units (default: 0.001, less for a small model and more for a large level)"`
	Grid      float64 `toml:"position-grid" help:"round the positions of static meshes to multiples of 'STEP', in scene units"`
	vertexfmt.Storage

	// Static adds to the scene's own marks. The nodes that it leaves out keep their transforms.
	Static Selection `toml:"-"`
}

// Selection holds patterns as the batching options of the same names do.
type Selection struct{ Keep, Only, Merge []string }

// Rounding says how far storing has moved vertices, in scene units.
type Rounding struct {
	Precision  float64 `json:"precision,omitempty"` // the most that a grid allowed
	WorstError float64 `json:"worstError"`          // the most that any vertex moved
}

// Quantizes reports whether formats are picked by precision.
func (v *Vertices) Quantizes() bool { return v.Quantize || v.Compress || v.Precision > 0 }

// Lossy reports whether any value may change.
func (v *Vertices) Lossy() bool { return v.Quantizes() || v.Grid > 0 || len(v.Formats) > 0 }

// Validate reports options that are out of range or contradict each other.
func (v *Vertices) Validate() error {
	positions := v.Encoding(vertexfmt.Position)
	switch {
	case !(v.Precision >= 0) || math.IsInf(v.Precision, 0):
		return fmt.Errorf("--precision must be a distance above zero, not %v", v.Precision)
	case !(v.Grid >= 0) || math.IsInf(v.Grid, 0):
		return fmt.Errorf("--position-grid must be a distance above zero, not %v", v.Grid)
	case v.Precision > 0 && v.Grid > 0:
		return errors.New("--precision and --position-grid both say how positions are rounded; leave one of them out")
	case v.Precision > 0 && positions != "" && positions != vertexfmt.AsFloat32:
		return fmt.Errorf("positions in %s cannot promise a --precision; leave one of them out", positions)
	}
	return v.Storage.Validate()
}

// BeyondCore returns a flag that makes glTF output require an extension, or "".
func (v *Vertices) BeyondCore() string {
	switch {
	case v.Compress:
		return "--compress"
	case v.Quantize:
		return "--quantize"
	case v.Precision > 0:
		return "--precision"
	}
	for _, choice := range v.Formats {
		if gltf.NeedsQuantization(choice.Semantic(), choice.Encoding.Format(1)) {
			return "--vertex-format " + choice.String()
		}
	}
	return ""
}

// convert returns s with its vertices as o asks, and sets up o's layout for
// writing it. Call o.release when that is done.
func (o *Options) convert(ctx context.Context, s *scene.Scene, path string, form Form) (*quantize.Result, error) {
	if err := o.Validate(); err != nil {
		return nil, err
	}
	allow := gltf.CheckEncoding
	if form == Unity {
		if err := o.checkUnity(); err != nil {
			return nil, err
		}
		allow = unity.CheckEncoding
	}
	o.layout = gltf.Options{Storage: o.Storage}
	if !o.Lossy() && len(o.SecondStream) == 0 {
		return &quantize.Result{Scene: s}, nil
	}
	result, err := quantize.Apply(ctx, s, quantize.Options{
		Storage: o.Storage, Allow: allow,
		Auto: o.Quantizes(), Precision: o.Precision, Grid: o.Grid,
		Filters: o.Compress && o.Arrangement(vertexfmt.Separate) == vertexfmt.Separate,
		Rules:   marks.Rules(o.Static), KeepTransforms: form != GLB && form != GLTF, Only: o.only,
	})
	if err == nil && o.Compress {
		// Compressing is nearly all of the work, so it takes over the progress reports.
		o.layout.Compression = &gltf.Compression{Spool: &spool.Spool{Near: filepath.Dir(path)}, Packings: result.Packings, Progress: o.Progress}
		o.Progress = nil
	}
	return result, err
}

func (o *Options) release() {
	if o.layout.Compression != nil {
		o.layout.Compression.Spool.Close()
	}
}
