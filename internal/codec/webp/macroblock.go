package webp

import "math"

// meansScale is how much larger squared errors are after the second transform.
const meansScale = 4

// A macroblock is the 16×16 texels being coded. Modes are ranked by [mismatch], and the best two by their score.
type macroblock struct {
	*frameEncoder
	above      *neighbour
	left       neighbour
	aboveRight [4]uint8
	borders    [3]border // of luma, and of each chroma plane

	luma         [16]block
	chroma       [8]block
	lumaTrials   [2]lumaCoding
	chromaTrials [2]chromaCoding
}

// A lumaCoding is one way to code a macroblock's luma.
type lumaCoding struct {
	score  score
	modes  [16]mode
	split  bool
	means  levels // unless split
	levels [16]levels
	blocks [16]block // as predicted, and in the end as decoded
}

type chromaCoding struct {
	score  score
	mode   mode
	levels [8]levels
	blocks [8]block
}

func (m *macroblock) startRow(y int) {
	m.left = outside(outsideLeft)
	corner := uint8(outsideLeft)
	if y == 0 {
		corner = outsideAbove
	}
	m.borders = [3]border{{left: m.left.luma[:]}, {left: m.left.chroma[0][:]}, {left: m.left.chroma[1][:]}}
	for i := range m.borders {
		m.borders[i].corner = corner
		m.borders[i].hasAbove = y > 0
	}
}

func (m *macroblock) encode(x, y int, row []neighbour) {
	m.above = &row[x]
	m.borders[0].above, m.borders[1].above = m.above.luma[:], m.above.chroma[0][:]
	m.borders[2].above = m.above.chroma[1][:]
	if x+1 < len(row) {
		m.aboveRight = [4]uint8(row[x+1].luma[:])
	} else {
		last := m.above.luma[15]
		m.aboveRight = [4]uint8{last, last, last, last}
	}
	m.planes.luma.gather(m.luma[:], 4, 16*x, 16*y)
	m.planes.chroma[0].gather(m.chroma[:4], 2, 8*x, 8*y)
	m.planes.chroma[1].gather(m.chroma[4:], 2, 8*x, 8*y)

	luma, chroma := m.chooseLuma(), m.chooseChroma()
	empty := m.logTokens(luma, chroma)
	m.modes = append(m.modes, macroblockModes{luma: luma.modes, chroma: chroma.mode, split: luma.split, empty: empty})

	m.above.modes = [4]mode(luma.modes[12:])
	m.left.modes = [4]mode{luma.modes[3], luma.modes[7], luma.modes[11], luma.modes[15]}
	for i, blocks := range [][]block{luma.blocks[:], chroma.blocks[:4], chroma.blocks[4:]} {
		b := &m.borders[i]
		b.corner = b.above[len(b.above)-1]
		b.hasLeft = true
		b.advance(blocks)
	}
}

// A shortlist holds the two best modes, each below its rank in one number.
type shortlist [2]int32

func newShortlist() shortlist { return shortlist{math.MaxInt32, math.MaxInt32} }

func (s *shortlist) add(m mode, rank int32) {
	entry := rank<<4 | int32(m)
	s[1] = min(s[1], max(s[0], entry))
	s[0] = min(s[0], entry)
}

// contenders returns 2 if the second mode ranks so near the first that it may score better, and otherwise 1.
func (s *shortlist) contenders() int { return 1 + int(bitOf(s[1] < s[0]+s[0]/3)) }

func (s *shortlist) mode(i int) mode { return mode(s[i] & 15) }

func (m *macroblock) rank(mismatch, cost int32) int32 {
	return mismatch + cost*m.mismatchPrice/(16*oneBit)
}

// rankWhole ranks the modes that predict all of some planes at once.
func (m *macroblock) rankWhole(borders []border, source, scratch []block, costs *[wholeModes]int32) shortlist {
	list := newShortlist()
	for candidate := range mode(wholeModes) {
		predictPlanes(scratch, borders, candidate)
		var sum int32
		for i := range source {
			sum += mismatch(&source[i], &scratch[i])
		}
		list.add(candidate, m.rank(sum, costs[candidate]))
		if sum == 0 {
			break
		}
	}
	return list
}

func predictPlanes(blocks []block, borders []border, m mode) {
	each := len(blocks) / len(borders)
	for i := range borders {
		borders[i].predict(blocks[i*each:][:each], m)
	}
}

func (m *macroblock) chooseLuma() *lumaCoding {
	best, trial := &m.lumaTrials[0], &m.lumaTrials[1]
	list := m.rankWhole(m.borders[:1], m.luma[:], trial.blocks[:], &m.modeCosts.luma)
	for i := range list.contenders() {
		m.codeWhole(trial, list.mode(i))
		if i == 0 || trial.score < best.score {
			best, trial = trial, best
		}
	}
	if m.modeBudget > 0 && (anyCoded(best.levels[:]) || best.means.end > 3) && m.codeSplit(trial, best.score) {
		return trial
	}
	var means, c coefficients
	m.quantizers[lumaMeans].dequantize(&means, &best.means)
	walshHadamard(&means, 3)
	for i := range best.blocks {
		if means[i] != 0 || best.levels[i].end > 0 {
			m.quantizers[lumaDetail].dequantize(&c, &best.levels[i])
			c[0] = means[i]
			addInverseDCT(&best.blocks[i], &c)
		}
	}
	return best
}

func (m *macroblock) codeWhole(out *lumaCoding, whole mode) {
	q := &m.quantizers[lumaDetail]
	m.borders[0].predict(out.blocks[:], whole)
	out.split = false
	out.score = q.price * score(m.modeCosts.luma[whole])
	above, left := m.above.coded.luma, m.left.coded.luma
	var means, c coefficients
	for i := range out.blocks {
		out.modes[i] = whole
		out.score += q.code(&out.levels[i], &c, &m.luma[i], &out.blocks[i], &above[i%4], &left[i/4])
		means[i] = c[0]
	}
	walshHadamard(&means, 1)
	context := int(m.above.coded.means + m.left.coded.means)
	out.score += m.quantizers[lumaMeans].quantize(&out.means, &means, context) / meansScale
}

// code transforms and quantizes a block, and updates the flags that are the context of its neighbours.
func (q *quantizer) code(out *levels, c *coefficients, source, prediction *block, above, left *uint8) score {
	context := int(*above + *left)
	if *source == *prediction {
		c[0], out.end = 0, 0
		*above, *left = 0, 0
		return q.price * score(q.costs[q.kind.first()][context].end)
	}
	forwardDCT(c, source, prediction)
	result := q.quantize(out, c, context)
	*above, *left = out.coded(), out.coded()
	return result
}

// codeSplit gives each subblock its own mode. It gives up, and reports false, once it cannot beat a score.
func (m *macroblock) codeSplit(out *lumaCoding, toBeat score) bool {
	q := &m.quantizers[lumaSubblock]
	out.split = true
	out.score = q.price * score(m.modeCosts.split)
	above, left := *m.above, m.left
	var predictions [subblockModes]block
	var c coefficients
	var trial levels
	var spent int32
	for i := range out.blocks {
		x, y := i%4, i/4
		e := m.edgeOf(&out.blocks, x, y)
		predictSubblock(&predictions, &e)
		costs, list := &m.modeCosts.subblock[above.modes[x]][left.modes[y]], newShortlist()
		for candidate := range mode(subblockModes) {
			list.add(candidate, m.rank(mismatch(&m.luma[i], &predictions[candidate]), costs[candidate]))
		}
		best, context := score(math.MaxInt64), int(above.coded.luma[x]+left.coded.luma[y])
		for k := range list.contenders() {
			candidate := list.mode(k)
			forwardDCT(&c, &m.luma[i], &predictions[candidate])
			if result := q.quantize(&trial, &c, context) + q.price*score(costs[candidate]); result < best {
				best = result
				out.modes[i], out.levels[i] = candidate, trial
			}
		}
		out.score += best
		if out.score >= toBeat {
			return false
		}
		chosen := out.modes[i]
		spent += costs[chosen]
		out.blocks[i] = predictions[chosen]
		q.decode(&out.blocks[i], &out.levels[i])
		above.modes[x], left.modes[y] = chosen, chosen
		above.coded.luma[x], left.coded.luma[y] = out.levels[i].coded(), out.levels[i].coded()
	}
	m.modeBudget -= int64(spent)
	return true
}

// edgeOf returns the edge of a subblock, given the decoded ones before it.
func (m *macroblock) edgeOf(decoded *[16]block, x, y int) (e edge) {
	rowAbove := func(x int) [4]uint8 {
		switch {
		case x == 4: // for every row, since the macroblock to the right is yet to come
			return m.aboveRight
		case y == 0:
			return [4]uint8(m.above.luma[4*x:])
		}
		return [4]uint8(decoded[4*(y-1)+x][12:])
	}
	*(*[4]uint8)(e[5:]), *(*[4]uint8)(e[9:]) = rowAbove(x), rowAbove(x+1)
	if x > 0 {
		b := &decoded[4*y+x-1]
		e[0], e[1], e[2], e[3], e[4] = b[15], b[11], b[7], b[3], rowAbove(x - 1)[3]
		return e
	}
	left := m.left.luma[4*y:][:4]
	e[0], e[1], e[2], e[3], e[4] = left[3], left[2], left[1], left[0], m.borders[0].corner
	if y > 0 {
		e[4] = m.left.luma[4*y-1]
	}
	return e
}

func (m *macroblock) chooseChroma() *chromaCoding {
	q := &m.quantizers[chromaBlock]
	best, trial := &m.chromaTrials[0], &m.chromaTrials[1]
	list := m.rankWhole(m.borders[1:], m.chroma[:], trial.blocks[:], &m.modeCosts.chroma)
	var c coefficients
	for k := range list.contenders() {
		trial.mode = list.mode(k)
		trial.score = q.price * score(m.modeCosts.chroma[trial.mode])
		predictPlanes(trial.blocks[:], m.borders[1:], trial.mode)
		above, left := m.above.coded.chroma, m.left.coded.chroma
		for i := range trial.blocks {
			up, beside := &above[i/4][i%2], &left[i/4][i/2%2]
			trial.score += q.code(&trial.levels[i], &c, &m.chroma[i], &trial.blocks[i], up, beside)
		}
		if k == 0 || trial.score < best.score {
			best, trial = trial, best
		}
	}
	for i := range best.blocks {
		q.decode(&best.blocks[i], &best.levels[i])
	}
	return best
}

// logTokens reports whether the macroblock is empty, and so needs none.
func (m *macroblock) logTokens(luma *lumaCoding, chroma *chromaCoding) (empty bool) {
	empty = (luma.split || luma.means.end == 0) && !anyCoded(luma.levels[:]) && !anyCoded(chroma.levels[:])
	add := func(kind blockKind, q *levels, above, left *uint8) {
		if !empty {
			m.log.add(kind, int(*above+*left), q)
		}
		*above, *left = q.coded(), q.coded()
	}
	above, left, kind := &m.above.coded, &m.left.coded, lumaSubblock
	if !luma.split {
		add(lumaMeans, &luma.means, &above.means, &left.means)
		kind = lumaDetail
	}
	for i := range luma.levels {
		add(kind, &luma.levels[i], &above.luma[i%4], &left.luma[i/4])
	}
	for i := range chroma.levels {
		add(chromaBlock, &chroma.levels[i], &above.chroma[i/4][i%2], &left.chroma[i/4][i/2%2])
	}
	return empty
}

func (q *levels) coded() uint8 { return uint8(min(q.end, 1)) }

func anyCoded(blocks []levels) bool {
	for i := range blocks {
		if blocks[i].end > 0 {
			return true
		}
	}
	return false
}
