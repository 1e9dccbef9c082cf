package etc1s

import (
	"cmp"
	"slices"

	"github.com/scenebatch/scenebatch/internal/parallel"
)

const (
	maxSelectors = 16000 // a code has at most 16383 symbols
	maxSamples   = 24000

	// selectorEntryBits is what an entry must be worth. It takes about 35, but never gains all that it promises.
	selectorEntryBits = 80
)

// selectorLimit holds busy images, which would gain from ever more selectors, to about a bit a texel.
func (e *encoder) selectorLimit() int { return min(1280+len(e.blocks)/32, maxSelectors) }

// A sample is a block that the first codebook of selectors is made from.
type sample struct {
	shape          shape
	square, weight int32
}

// A cluster is a leaf of the tree that divides the samples.
type cluster struct {
	samples  []sample
	examined bool
	cut      int   // the samples before it are one half
	gain     int64 // of that cut: the error that it saves, less the worth of its bits
}

// clusterSelectors makes the first codebook. It halves clusters for as long as that saves more error than its bits
// are worth, and lists the leaves in order, so that each selector differs little from the one before.
func (e *encoder) clusterSelectors() {
	rulers := rulersOf(e.palettes)
	stride := (len(e.blocks) + maxSamples - 1) / maxSamples
	samples := make([]sample, len(e.blocks)/stride)
	each(len(samples), 1024, func(i int) {
		at := i*stride + int(uint32(i)*0x9e3779b1>>16)%stride // a fixed step could follow a pattern in the image
		var t target
		t.set(&e.texels[at])
		r := &rulers[e.blocks[at].endpoint]
		r.measure(&samples[i].shape, &t)
		samples[i].square, samples[i].weight = samples[i].shape.centre().square, r.weight
	})
	clusters := []cluster{{samples: samples}}
	limit := e.selectorLimit() * 7 / 8 // the rest is for addSelectors
	for before := 0; before < len(clusters) && len(clusters) < limit; {
		before = len(clusters)
		each(len(clusters), 1+len(clusters)/64, func(i int) {
			if !clusters[i].examined {
				clusters[i].examine(int64(e.lambda), int64(stride))
			}
		})
		clusters = splitBest(clusters, limit-len(clusters))
	}
	e.selectors = make([]selector, len(clusters))
	each(len(clusters), 64, func(i int) {
		middle := meanOf(clusters[i].samples, 1)
		e.selectors[i] = middle.selector()
	})
}

// splitBest splits the clusters that gain the most. It uses half of the room at most, since their halves may
// gain more than the others.
func splitBest(clusters []cluster, room int) (next []cluster) {
	var best []int
	for i, c := range clusters {
		if c.gain > 0 {
			best = append(best, i)
		}
	}
	slices.SortStableFunc(best, func(a, b int) int { return cmp.Compare(clusters[b].gain, clusters[a].gain) })
	chosen := make([]bool, len(clusters))
	for _, i := range best[:min(len(best), (room+1)/2)] {
		chosen[i] = true
	}
	for i, c := range clusters {
		if chosen[i] {
			next = append(next, cluster{samples: c.samples[:c.cut]}, cluster{samples: c.samples[c.cut:]})
		} else {
			next = append(next, c)
		}
	}
	return next
}

func rulersOf(palettes []palette) []ruler {
	rulers := make([]ruler, len(palettes))
	for i := range palettes {
		rulers[i] = palettes[i].ruler()
	}
	return rulers
}

func meanOf(samples []sample, step int) shape {
	var m mean
	for i := 0; i < len(samples); i += step {
		m.add(&samples[i].shape, samples[i].weight)
	}
	return m.shape()
}

// examine finds a cut and its gain. Each sample stands for stride blocks.
func (c *cluster) examine(lambda, stride int64) {
	c.examined = true
	// A part of a large cluster mostly shows well enough how it divides, but it can miss a few heavy samples.
	for step := 1 + len(c.samples)/64; len(c.samples) > 1; step = 1 {
		var saved int64
		c.cut, saved = divide(c.samples, step)
		// The blocks of the smaller half take about one more bit each, and the codebook another entry.
		smaller := int64(min(c.cut, len(c.samples)-c.cut))
		if smaller > 0 {
			c.gain = saved*stride/weightUnit - lambda*(smaller*stride*3/4+selectorEntryBits)
		}
		if c.gain > 0 || step == 1 {
			return
		}
	}
}

// divide finds two means from every step-th sample, and sorts all samples into those nearer to each.
func divide(samples []sample, step int) (cut int, saved int64) {
	middle := meanOf(samples, step)
	whole := middle.centre()
	// The first cut goes through the middle, so that it does not just take off an outlier.
	far := farthest(samples, step, &whole)
	halves := [2]centre{whole, far.centre()}
	l := middle.lanes()
	halves[1].square -= halves[1].distance(&l) - whole.distance(&l)
	for range 2 {
		var means [2]mean
		for i := 0; i < len(samples); i += step {
			l := samples[i].shape.lanes()
			side := uint32(halves[1].distance(&l)-halves[0].distance(&l)) >> 31
			means[side].add(&samples[i].shape, samples[i].weight)
		}
		for side := range means {
			if means[side].weight > 0 {
				middle = means[side].shape()
				halves[side] = middle.centre()
			}
		}
	}
	for i := range samples {
		l := samples[i].shape.lanes()
		first, second := halves[0].distance(&l), halves[1].distance(&l)
		saved += int64(samples[i].weight) * int64(whole.distance(&l)-min(first, second))
		if first <= second {
			samples[i], samples[cut] = samples[cut], samples[i]
			cut++
		}
	}
	return cut, saved
}

// farthest returns the nearest selector to the sample that has the largest error.
func farthest(samples []sample, step int, from *centre) shape {
	worst, most := 0, int64(-1)
	for i := 0; i < len(samples); i += step {
		s := &samples[i]
		l := s.shape.lanes()
		err := int64(from.distance(&l)+s.square) * int64(s.weight)
		if err > most {
			most, worst = err, i
		}
	}
	return samples[worst].shape.selector().shape()
}

// addSelectors gives a selector of their own to the blocks that gain more by it than an entry costs.
func (e *encoder) addSelectors() {
	type request struct {
		block, gain int32
		selector    selector
	}
	const grain = 4096
	found := make([][]request, (len(e.blocks)+grain-1)/grain)
	parallel.Ranges(len(e.blocks), grain, func(lo, hi int) {
		var t target
		var now, ideal tally
		for i := lo; i < hi; i++ {
			p := &e.palettes[e.blocks[i].endpoint]
			t.set(&e.texels[i])
			own := t.nearest(&p.lumas)
			now.set(&t, e.selectors[e.blocks[i].selector])
			ideal.set(&t, own)
			gain := now.error(p) - ideal.error(p)
			if gain > e.lambda*selectorEntryBits {
				found[lo/grain] = append(found[lo/grain], request{int32(i), gain, own})
			}
		}
	})
	requests := slices.Concat(found...)
	slices.SortStableFunc(requests, func(a, b request) int { return int(b.gain - a.gain) })
	requests = requests[:min(len(requests), e.selectorLimit()-len(e.selectors))]
	slices.SortStableFunc(requests, func(a, b request) int { return cmp.Compare(a.selector, b.selector) })
	for _, r := range requests {
		e.blocks[r.block].selector = uint16(len(e.selectors))
		e.selectors = append(e.selectors, r.selector)
	}
}

// refitSelectors gives each texel of each selector the shade that suits its blocks best,
// and drops selectors that are unused or equal.
func (e *encoder) refitSelectors() {
	users := group(len(e.selectors), len(e.blocks), func(i int) uint16 { return e.blocks[i].selector })
	each(len(users), 16, func(index int) {
		var errs [16][4]int64
		for _, i := range users[index] {
			p := &e.palettes[e.blocks[i].endpoint]
			for texel := range errs {
				from := &e.texels[i][texel]
				color, sums := pack(from[0], from[1], from[2]), &errs[texel]
				sums[0] += int64(p.error(0, color, 1))
				sums[1] += int64(p.error(1, color, 1))
				sums[2] += int64(p.error(2, color, 1))
				sums[3] += int64(p.error(3, color, 1))
			}
		}
		var s selector
		for texel := range errs {
			s |= selector(slices.Index(errs[texel][:], slices.Min(errs[texel][:]))) << (2 * texel)
		}
		e.selectors[index] = s
	})
	e.selectors = compact(e.selectors, users, func(i int32, index uint16) { e.blocks[i].selector = index })
}
