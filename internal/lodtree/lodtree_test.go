package lodtree

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/scenebatch/scenebatch/aabb"
	"github.com/scenebatch/scenebatch/internal/cluster"
	"github.com/scenebatch/scenebatch/internal/detail"
	"github.com/scenebatch/scenebatch/internal/frame"
)

// field is placements of one mesh in a few heaps. Its triangles halve with every second level.
type field struct {
	*Tree
	items []Item
	mesh  Mesh
}

func newField(seed uint64) *field {
	random, f := rand.New(rand.NewPCG(seed, 0)), &field{}
	heaps := make([]mgl64.Vec3, 1+seed%5)
	for i := range heaps {
		heaps[i] = mgl64.Vec3{100 * random.Float64(), 0, 100 * random.Float64()}
	}
	for i := range 40 << (seed % 4) {
		at := heaps[i%len(heaps)].Add(mgl64.Vec3{random.NormFloat64(), 0, random.NormFloat64()}.Mul(8))
		f.items = append(f.items, Item{Box: aabb.Box{Min: at, Max: at.Add(mgl64.Vec3{1, 1, 1})}})
	}
	f.mesh = Mesh{Placements: len(f.items), Sharing: ByNodes}
	for level := range f.mesh.Sizes {
		triangles := 2000 >> (max(level-8, 0) / 2)
		f.mesh.Sizes[level] = Size{Triangles: triangles, Vertices: triangles / 16, Bytes: 40 * triangles}
	}
	extent := frame.NewExtent(len(f.items), func(i int) *aabb.Box { return &f.items[i].Box })
	viewers := NewViewers(extent.Views(frame.Sampling{Count: 2048}), frame.CullBox, extent.Span(), extent.Span())
	probability := func(box aabb.Box) float64 {
		return viewers.frusta.VisibleProbability(new(frame.BoundsOf(&box, nil)), frame.CullBox)
	}
	f.Tree = New(f.items, []Mesh{f.mesh}, Model{
		Model:   cluster.Model{DrawCost: 2000, VisibleProbability: probability, MaxVertices: 1 << 16},
		Viewers: viewers, NodeBytes: 150, DrawBytes: 400,
	})
	return f
}

// trueCost follows the rule of the format in each view.
func (f *field) trueCost(choice *Choice) (cost float64) {
	below := make([][]int32, len(choice.Cells))
	for i, cell := range choice.Cells {
		for ; i >= 0; i = choice.Cells[i].Above {
			below[i] = append(below[i], cell.Members...)
		}
	}
	replaced := make([][]bool, len(choice.Cells)) // in each view, by a stand-in of its own or above it
	for i, cell := range choice.Cells {
		box := aabb.Empty()
		for _, member := range below[i] {
			box.Add(&f.items[member].Box)
		}
		replaced[i] = make([]bool, len(f.views))
		for view := range f.frusta.Seeing(new(frame.BoundsOf(&box, nil)), frame.CullBox) {
			if cell.Above >= 0 && replaced[cell.Above][view] {
				replaced[i][view] = true
				continue
			}
			tier, distance := cell.Full, math.Sqrt(detail.SquaredDistance(&f.views[view].Position, &box))
			for _, standIn := range cell.StandIns {
				if f.Error(standIn.Level) < f.slope*distance {
					tier, replaced[i][view] = standIn, true
				}
			}
			if replaced[i][view] || cell.Members != nil {
				cost += f.costOf(tier, len(below[i]))
			}
		}
	}
	return cost / float64(len(f.views))
}

func (f *field) costOf(tier Tier, items int) float64 {
	draws := items
	if f.Copies(tier, 0, items) {
		draws = 1
	}
	return float64(draws)*f.DrawCost + float64(items*f.mesh.Sizes[tier.Level].Triangles)
}

func TestAChoiceHoldsEachItemOnceAndCostsWhatItSays(t *testing.T) {
	for seed := range uint64(20) {
		f, lastBytes := newField(seed), math.Inf(1)
		for _, price := range []float64{1e-4, 1e-3, 1e-2} {
			choice := f.Choose(price)
			var members []int32
			for _, cell := range choice.Cells {
				members = append(members, cell.Members...)
			}
			slices.Sort(members)
			if len(members) != len(f.items) || len(slices.Compact(members)) != len(f.items) {
				t.Fatalf("seed %d, price %v: %d items are in %d places", seed, price, len(f.items), len(members))
			}
			if cost := f.trueCost(&choice); math.Abs(cost/choice.Cost-1) > 0.12 {
				t.Errorf("seed %d, price %v: it costs %.0f and says %.0f", seed, price, cost, choice.Cost)
			}
			if choice.Bytes >= lastBytes || !choice.HasStandIns() {
				t.Errorf("seed %d, price %v: no stand-ins, or no fewer bytes than %.0f", seed, price, lastBytes)
			}
			lastBytes = choice.Bytes
		}
	}
}
