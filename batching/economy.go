package batching

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/scenebatch/scenebatch/hilbert"
	"github.com/scenebatch/scenebatch/internal/cluster"
)

// What a placement and a draw take in a file, roughly, when they are not copies.
const (
	bytesPerNode     = 150
	bytesPerInstance = 36
	bytesPerDraw     = 400
)

// offer is some placements of a shared mesh that could be copied into batches:
// one instanced draw, or all that cannot be instanced.
type offer struct {
	class   *class
	objects []*object
	draw    *batch  // nil if they cannot be instanced
	bytes   int64   // that copying them adds
	saving  float64 // in frame cost
}

func (o *offer) worth() float64 { return o.saving / float64(max(o.bytes, 1)) }

// market is every offer, those that save most per byte first.
type market struct {
	offers     []offer
	bytes      int64   // of them all
	mergedCost float64 // of the frame, were all taken
}

// weigh finds what each copy would add and save, against a sketch in which all are made.
func (b *batcher) weigh(ctx context.Context) (*market, error) {
	shares := make([]float64, len(b.objects)) // each object's part of its batch's cost
	err := b.eachClass(ctx, func(_ *cutter, c *class) {
		model := b.model(c)
		for _, group := range cluster.Sketch(wholeItems(c.objects), model) {
			for _, i := range group.Members {
				shares[c.objects[i].index] = model.Cost(&group) * c.objects[i].item().Triangles / group.Triangles
			}
		}
		bound := func(o *object) bool { return b.placements[o.geometry] == 1 || !b.canShare(o) }
		for _, family := range b.families(slices.DeleteFunc(slices.Clone(c.objects), bound)) {
			c.offers = b.appendOffers(c.offers, c, family, shares)
		}
	})
	m := new(market)
	for _, c := range b.classes {
		m.offers, c.offers = append(m.offers, c.offers...), nil
	}
	for _, offer := range m.offers {
		m.bytes += max(offer.bytes, 0)
	}
	for _, share := range shares {
		m.mergedCost += share
	}
	slices.SortStableFunc(m.offers, func(x, y offer) int { return cmp.Compare(y.worth(), x.worth()) })
	return m, err
}

func (b *batcher) appendOffers(offers []offer, c *class, family []*object, shares []float64) []offer {
	add := func(o offer, cost float64, overhead int) {
		o.class, o.saving, o.bytes = c, cost, int64(len(o.objects))*int64(family[0].geometry.Size())-int64(overhead)
		for _, object := range o.objects {
			o.saving -= shares[object.index]
		}
		offers = append(offers, o)
	}
	draws, rest := b.instance(c, family)
	for i, draw := range draws {
		objects := make([]*object, len(draw.pieces))
		for k, p := range draw.pieces {
			objects[k] = p.object
		}
		add(offer{objects: objects, draw: &draws[i]}, draw.cost, bytesPerDraw+bytesPerInstance*len(objects))
	}
	if len(rest) > 0 {
		const samples = 16
		model := b.model(c)
		chance, step := 0.0, (len(rest)+samples-1)/samples
		for run := range slices.Chunk(rest, step) {
			chance += model.VisibleProbability(run[0].box) * float64(len(run))
		}
		add(offer{objects: rest}, chance*(model.DrawCost+rest[0].item().Triangles), bytesPerNode*len(rest))
	}
	return offers
}

func wholeItems(objects []*object) []cluster.Item {
	items := make([]cluster.Item, len(objects))
	for i, o := range objects {
		items[i] = o.item()
	}
	return items
}

// fairPrice is the least that a byte must save when there is no size limit: a
// copy must save three times the share of the frame that it is of all copies.
func (m *market) fairPrice() float64 { return 3 * m.mergedCost / float64(m.bytes+1) }

// spend takes the offers above a price for as long as the budget lasts, and
// has the rest go on sharing their mesh. It returns the bytes spent.
func (b *batcher) spend(m *market, price float64, budget int64) (spent int64) {
	spared := make([]bool, len(b.objects))
	for _, offer := range m.offers {
		objects, taken := offer.objects, len(offer.objects)
		reason, detail := SizeLimit, "shared, since copying its mesh would pass the size limit"
		if offer.bytes > 0 && offer.worth() < price {
			taken, reason, detail = 0, Shared, "shared, since copying its mesh would save too little"
		} else if offer.bytes > budget-spent {
			objects, taken = b.affordable(&offer, budget-spent)
		}
		spent += max(offer.bytes, 0) * int64(taken) / int64(len(objects))
		if offer.draw != nil && taken == 0 {
			offer.class.instanced = append(offer.class.instanced, *offer.draw)
		}
		for _, o := range objects[taken:] {
			if spared[o.index] = true; offer.draw == nil {
				o.leave(reason, detail)
			}
		}
	}
	for _, c := range b.classes {
		c.extract(func(o *object) bool { return spared[o.index] })
	}
	return spent
}

// affordable returns the objects of an offer with neighbours together, and how
// many of them some bytes can copy. Part of an instanced draw saves nothing.
func (b *batcher) affordable(o *offer, bytes int64) ([]*object, int) {
	count := int(math.Floor(float64(bytes) / float64(o.bytes) * float64(len(o.objects))))
	if o.draw != nil || count < 2 {
		return o.objects, 0
	}
	return alongCurve(hilbert.Through(b.extent.Bounds), o.objects, func(o **object) mgl64.Vec3 { return (*o).world.Centre() }), count
}
