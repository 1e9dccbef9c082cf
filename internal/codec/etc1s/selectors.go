package etc1s

import "slices"

const (
	maxSelectors = 8192
	maxSamples   = 1 << 16
)

// A sample is a block that the first codebook of selectors is made from.
type sample struct {
	shape  shape
	weight int32
}

// A cluster is a leaf of the tree that divides the samples.
type cluster struct {
	samples []sample
	final   bool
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
		samples[i].weight = r.weight
	})
	clusters := []cluster{{samples: samples}}
	for grew := true; grew; {
		cuts := make([]int, len(clusters))
		each(len(clusters), 1+len(clusters)/64, func(i int) {
			if !clusters[i].final {
				cuts[i] = split(clusters[i].samples, int64(e.lambda), int64(stride))
			}
		})
		var next []cluster
		for i, c := range clusters {
			if cuts[i] == 0 || len(next)+len(clusters)-i >= maxSelectors {
				next = append(next, cluster{c.samples, true})
			} else {
				next = append(next, cluster{samples: c.samples[:cuts[i]]}, cluster{samples: c.samples[cuts[i]:]})
			}
		}
		grew = len(next) > len(clusters)
		clusters = next
	}
	e.selectors = make([]selector, len(clusters))
	each(len(clusters), 64, func(i int) {
		middle := meanOf(clusters[i].samples, 1)
		e.selectors[i] = middle.selector()
	})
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

// split sorts samples into two clusters and returns the size of the first, or 0 if one cluster is better.
// Each sample stands for stride blocks.
func split(samples []sample, lambda, stride int64) (cut int) {
	if len(samples) < 2 {
		return 0
	}
	step := 1 + len(samples)/128 // a part of a large cluster shows well enough how it divides
	middle := meanOf(samples, step)
	whole := middle.centre()
	halves := [2]centre{whole, farthest(samples, &whole)}
	for range 3 {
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
	var saved int64
	for i := range samples {
		l := samples[i].shape.lanes()
		first, second := halves[0].distance(&l), halves[1].distance(&l)
		saved += int64(samples[i].weight) * int64(whole.distance(&l)-min(first, second))
		if first <= second {
			samples[i], samples[cut] = samples[cut], samples[i]
			cut++
		}
	}
	// Blocks take up to one more bit each, and the codebook another entry.
	bits := int64(min(cut, len(samples)-cut))*stride*4/4 + 60
	if cut == len(samples) || saved*stride <= lambda*bits*weightUnit {
		return 0
	}
	return cut
}

// farthest returns the selector of the sample that has the largest error.
func farthest(samples []sample, from *centre) centre {
	var worst shape
	most := int64(-1)
	for i := range samples {
		s := &samples[i]
		l := s.shape.lanes()
		distance := from.distance(&l)
		for _, level := range &s.shape {
			distance += int32(level) * int32(level)
		}
		err := int64(distance) * int64(s.weight)
		if err > most {
			most, worst = err, s.shape
		}
	}
	worst = worst.selector().shape()
	return worst.centre()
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
