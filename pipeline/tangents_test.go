package pipeline_test

import (
	"encoding/json"
	"math"
	"testing"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/scenebatch/scenebatch/internal/attrib"
	"github.com/scenebatch/scenebatch/internal/dev/corpus"
	"github.com/scenebatch/scenebatch/internal/meshprep"
	"github.com/scenebatch/scenebatch/pipeline"
)

func TestTangentsOnOne(t *testing.T) {
	p := batchHazard(t, "tangents-on-one.gltf")
	p.wantCounts(1, 4)
	p.wantValue(p.panel(0), attrib.Tangent, 0, 1, 0, 1)
	p.wantValue(p.panel(2), attrib.Tangent, 1, 0, 0, 1)

	p = batchHazard(t, "tangents-on-one.gltf", func(o *pipeline.Options) {
		o.Tangents, o.Verify = meshprep.AllTangents, true
	})
	p.wantValue(p.elements, attrib.Tangent, 1, 0, 0, 1)

	p = batchHazard(t, "tangents-on-one.gltf", func(o *pipeline.Options) { o.Tangents = meshprep.NoTangents })
	p.wantCounts(2, 4)
	p.wantValue(p.panel(2), attrib.Tangent)
}

func TestTangentSeam(t *testing.T) {
	for _, weights := range []meshprep.TangentWeights{meshprep.ByAngle, meshprep.ByArea} {
		p := batchHazard(t, "tangent-seam.gltf", func(o *pipeline.Options) { o.TangentWeights = weights })
		p.wantCounts(1, 6)
		p.wantValue(p.panel(0), attrib.Tangent, 1, 0, 0, 1)
		p.wantValue(p.panel(1), attrib.Tangent, -1, 0, 0, -1)
		for _, e := range p.elements {
			for corner := range e.corners {
				tangent, normal := mgl64.Vec4(e.value(attrib.Tangent, corner)),
					mgl64.Vec3(e.value(attrib.Normal, corner))
				if got := []float64{tangent.Vec3().Len(), tangent.Vec3().Dot(normal), math.Abs(tangent[3])}; !near(got,
					[]float64{1, 0, 1}, 1e-5) {
					t.Errorf("the tangent %v does not suit the normal %v", tangent, normal)
				}
			}
		}
	}
}

// At 8% of pod.glb's corners, whose UVs are degenerate, the reference leaves (1, 0, 0)
// leaning out of the normal's plane. We write a tangent at right angles to the normal there.
func TestTangentsAgreeWithTheReference(t *testing.T) {
	for name, least := range map[string]float64{"normal-tangent-test.glb": 0.999, "pod.glb": 0.92} {
		p := batchFile(t, corpus.Path(t, "corpus/models/"+name), "out.glb", pipeline.Options{})
		var check struct{ WithinOneDegree, PrimitivesWithoutTangents float64 }
		if err := json.Unmarshal(corpus.Tool(t, "tangents", "check", p.path), &check); err != nil {
			t.Fatal(err)
		}
		if check.WithinOneDegree < least || check.PrimitivesWithoutTangents > 0 {
			t.Errorf("%s: %+v, want %v within one degree and no primitive without", name, check, least)
		}
	}
}
