package pipeline_test

import (
	"math"
	"testing"

	"github.com/scenebatch/scenebatch/bundle"
	"github.com/scenebatch/scenebatch/internal/attrib"
)

// eachRounding batches and verifies a file of testdata/faults under --quantize and --compress.
func eachRounding(t *testing.T, name string, check func(p *picture)) {
	for _, vertices := range []bundle.Vertices{{Quantize: true}, {Compress: true}} {
		options := storing(vertices)
		options.Verify = true
		check(batchFile(t, "../testdata/faults/"+name, "out.glb", options))
	}
}

func TestPostersStayOffTheWall(t *testing.T) {
	eachRounding(t, "decal-gap.gltf", func(p *picture) {
		posters := 0
		for _, e := range p.elements {
			if z := e.centre().Z(); math.Abs(z-0.0004) < 4e-6 {
				posters++
			} else if z != 0 {
				t.Errorf("a triangle lies at z = %v, want 0 or 0.0004", z)
			}
		}
		wantEqual(t, "the triangles of posters", posters, 10)
	})
}

func TestSwatchesKeepTheirTexels(t *testing.T) {
	eachRounding(t, "palette-edge.gltf", func(p *picture) {
		wantEqual(t, "the triangles", len(p.elements), 12)
		for _, e := range p.elements {
			swatch := 3*math.Floor(e.centre().Y()) + math.Floor(e.centre().X())
			for corner := range e.corners {
				inTexel := 6*e.value(attrib.TexCoord0, corner)[0] - swatch
				if !(inTexel > 0 && inTexel < 1) {
					t.Errorf("the swatch at %v reads %v texels from its own", e.centre(), inTexel)
				}
			}
		}
	})
}
