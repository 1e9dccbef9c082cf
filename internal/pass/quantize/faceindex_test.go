package quantize

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/go-gl/mathgl/mgl64"
)

func TestFaceIndexFindsWhatTryingEveryPairFinds(t *testing.T) {
	const count, reach, least = 300, 0.004, 1e-5
	pairs := 0
	for seed := range uint64(20) {
		random := rand.New(rand.NewPCG(seed, 0))
		axis := mgl64.Vec3{random.NormFloat64(), random.NormFloat64(), random.NormFloat64()}
		at := &instance{world: new(mgl64.HomogRotate3D(float64(seed), axis.Normalize()))}
		var faces []face
		for range count {
			x, y, z := 2*random.Float32()-1, 2*random.Float32()-1, 3*reach*random.Float32()
			side := float32(0.01 * math.Pow(300, random.Float64()))
			corners := [3][3]float32{{x, y, z}, {x + side, y, z}, {x, y + side, z}}
			faces = append(faces, face{instance: at, triangle: &triangle{corners: corners}})
		}
		index := newFaceIndex(faces, reach)
		for i := range index.faces {
			upper := index.faces[i].inWorld()
			centre := upper.Centre()
			found := index.near(nil, centre, index.faces[i].normal)
			for k := range index.faces {
				lower := &index.faces[k]
				gap := math.Abs(lower.normal.Dot(centre) - lower.offset)
				if gap < least || gap >= reach || !lower.covers(centre) {
					continue
				}
				pairs++
				if !slices.Contains(found, int32(k)) {
					t.Fatalf("seed %d: face %d is not found under face %d", seed, k, i)
				}
			}
		}
	}
	if pairs < 1000 {
		t.Errorf("only %d pairs were tried", pairs)
	}
}
