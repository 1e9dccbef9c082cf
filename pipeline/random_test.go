package pipeline_test

import (
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"reflect"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/scenebatch/scenebatch/batching"
	"github.com/scenebatch/scenebatch/bundle"
	"github.com/scenebatch/scenebatch/internal/frame"
	"github.com/scenebatch/scenebatch/internal/meshprep"
	"github.com/scenebatch/scenebatch/internal/pass/textures"
	"github.com/scenebatch/scenebatch/internal/settings"
	"github.com/scenebatch/scenebatch/internal/vertexstore"
	"github.com/scenebatch/scenebatch/pipeline"
)

var seeds = flag.Uint64("seeds", 200, "how many random levels to batch")

func (d dice) options() (o pipeline.Options) {
	o.DrawCost = pick(d, nil, nil, new(1e5), new(0.0), new(20.0), new(1e9))
	o.MergeMaterials = pick[batching.MaterialMerge](d, "", "none", "equal", "colors")
	o.Culling = pick(d, "", "", frame.CullSphere, frame.CullRange)
	o.IndexBits, o.MaxVertices, o.MaxExtent = pick(d, 0, 0, 16, 32), pick(d, 0, 0, 0, 10, 100),
		pick(d, 0.0, 0, 0, 4, 30)
	o.KeepNodes, o.MergeBlended, o.Instancing, o.IDs = d.oneIn(5), d.oneIn(4), d.oneIn(3), d.oneIn(4)
	o.Keep = pick(d, nil, nil, nil, nil, nil, []string{"Rock"}, []string{"material:red", "Wall/**"})
	o.Merge = pick(d, nil, nil, nil, []string{"*"}, []string{"property:loot"})
	o.Only = pick(d, nil, nil, nil, nil, nil, []string{"Wall*"})
	o.Streams = pick(d, "", "", vertexstore.Interleaved, vertexstore.TwoStreams)
	o.Tangents, o.TangentWeights = pick(d, "", "", meshprep.AllTangents, meshprep.NoTangents),
		pick(d, "", meshprep.ByArea)
	o.Baking, o.Textures, o.Verify = pick(d, "", pipeline.BakeAlways, pipeline.BakeNever), textures.Copy, true
	if d.oneIn(5) {
		o.SizeLimit.Bytes = 1 // too little, so the test sets it from the smallest size
	}
	switch d.IntN(10) {
	case 0:
		o.Quantize = true
	case 1:
		o.Compress, o.Precision = true, pick(d, 0, 0.0001, 0.05)
	case 2:
		o.Grid = pick(d, 0.001, 0.25)
	case 3:
		o.Formats = []vertexstore.Choice{"normal=snorm8", "color=unorm8"}
	}
	return o
}

func describeOptions(o pipeline.Options) string {
	var text strings.Builder
	for setting := range settings.Of(&o) {
		if !setting.Value.IsZero() {
			fmt.Fprintf(&text, " --%s=%v", setting.Name, reflect.Indirect(setting.Value))
		}
	}
	return text.String()
}

// Repeat a failure with -run 'RandomLevels/^N$' -seeds M, for an M above N. With -artifacts its files are kept.
func TestRandomLevelsStayTheSame(t *testing.T) {
	var objects, merged atomic.Int64
	t.Cleanup(func() {
		if merged.Load() < objects.Load()/4 && objects.Load() > 1000 {
			t.Errorf("only %d of %d objects were merged, which leaves little to verify", merged.Load(), objects.Load())
		}
	})
	for seed := range *seeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			d, folder := dice{rand.New(rand.NewPCG(seed, 0))}, t.ArtifactDir()
			source, output := filepath.Join(folder, "source.glb"),
				folder+pick(d, "/out.glb", "/out.glb", "/out.glb", "/out.gltf", "/out/")
			if err := bundle.Write(t.Context(), d.level(), source, bundle.Options{}); err != nil {
				t.Fatal(err)
			}
			options := d.options()
			if d.oneIn(5) {
				if _, err := pipeline.Import(t.Context(), source, output, options); err != nil {
					t.Fatalf("importing with%s: %v", describeOptions(options), err)
				}
				return
			}
			result, err := pipeline.Batch(t.Context(), source, output, options)
			if over, ok := errors.AsType[*pipeline.SizeError](err); ok && over.Limit == 1 {
				options.SizeLimit.Bytes = over.Smallest + 100 + d.Int64N(20_000)
				result, err = pipeline.Batch(t.Context(), source, output, options)
			}
			if err != nil {
				t.Fatalf("with%s: %v", describeOptions(options), err)
			}
			objects.Add(int64(result.Summary.Objects))
			merged.Add(int64(result.Summary.Merged))
		})
	}
}
