package webp

// A score is squared error, in coefficients and times [oneBit], plus the cost in bits at some price. Less is better.
type score = int64

// contextCosts is what each choice costs at one position, after one kind of level.
type contextCosts struct {
	end, more int32
	// With the sign, and with more, which is coded after every level but zero.
	level [lastBase + 1]int32
}

// A quantizer rounds one kind of block.
type quantizer struct {
	kind              blockKind
	steps, reciprocal [2]int32 // of the mean, and of the rest
	price             score    // of a bit
	costs             [bandCount][contexts]contextCosts
}

const reciprocalBits = 16

func (q *quantizer) setSteps(mean, rest int32, price score) {
	q.steps, q.price = [2]int32{mean, rest}, price
	for i, step := range q.steps {
		q.reciprocal[i] = (1<<reciprocalBits + step - 1) / step
	}
}

func (q *quantizer) setCosts(probs *tokenProbs) {
	costs := odds()
	for band := range q.costs {
		for context := range contexts {
			c, p := &q.costs[band][context], probs[q.kind][band][context][:]
			c.end, c.more = costs.of(p[moreNode], 0), costs.of(p[moreNode], 1)
			for i := range tokens {
				t := &tokens[i]
				cost := costs.ofPath(t.path, p) + int32(min(i, 1)+len(t.extra))*oneBit + int32(min(context, 1))*c.more
				for level := t.base; level < min(t.base+1<<len(t.extra), lastBase+1); level++ {
					c.level[level] = cost
				}
			}
		}
	}
}

// quantize rounds each coefficient to the nearest level or the one below, whichever scores better,
// and ends the block where the rest is not worth its bits.
func (q *quantizer) quantize(out *levels, in *coefficients, context int) score {
	first, last := q.kind.first(), -1
	var energy score
	for at := first; at < 16; at++ {
		c := in[zigzag[at]&15]
		energy += score(c * c)
		if 2*abs(c) > q.steps[min(at, 1)] {
			last = at
		}
	}
	// Scores from here on are relative to the error of a block of zeros.
	costs := &q.costs[bands[first]][context]
	best, running := q.price*score(costs.end), score(0)
	if context == 0 {
		running = q.price * score(costs.more)
	}
	*out = levels{}
	for at := first; at <= last; at++ {
		c, step := in[zigzag[at&15]&15], q.steps[min(at, 1)]
		size := abs(c)
		level := min((size+step>>1)*q.reciprocal[min(at, 1)]>>reciprocalBits, maxLevel)
		if level == 0 {
			running += q.price * score(costs.level[0])
			costs = &q.costs[bands[at+1]&7][0]
			continue
		}
		scoreOf := func(level int32) score {
			return score(level*step*(level*step-2*size))*oneBit + q.price*score(costs.level[min(level, lastBase)])
		}
		chosen := scoreOf(level)
		if lower := scoreOf(level - 1); lower < chosen {
			chosen = lower
			level--
		}
		running += chosen
		costs = &q.costs[bands[at+1]&7][min(level, 2)]
		out.values[at&15] = int16(level * (c>>31 | 1))
		ended := running
		if at < 15 {
			ended += q.price * score(costs.end)
		}
		if level != 0 && ended < best {
			best, out.end = ended, at+1
		}
	}
	return energy*oneBit + best
}

func (q *quantizer) dequantize(out *coefficients, in *levels) {
	*out = coefficients{}
	for at, level := range in.values[:in.end] {
		out[zigzag[at]&15] = int32(level) * q.steps[min(at, 1)]
	}
}

// decode adds the levels to a prediction.
func (q *quantizer) decode(b *block, in *levels) {
	if in.end > 0 {
		var c coefficients
		q.dequantize(&c, in)
		addInverseDCT(b, &c)
	}
}
