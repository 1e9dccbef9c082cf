package webp

// A blockKind selects the probabilities of a block's tokens (RFC 6386, 13.3).
type blockKind uint8

const (
	lumaDetail blockKind = iota // without its mean
	lumaMeans                   // of the 16 blocks of a macroblock
	chromaBlock
	lumaSubblock
	blockKinds
)

// first is the position at which tokens start.
func (k blockKind) first() int { return int(bitOf(k == lumaDetail)) }

const (
	bandCount  = 8
	contexts   = 3 // the level before was 0, 1 or more; at the start, so many neighbours have levels
	tokenNodes = 11
	nodeCount  = int(blockKinds) * bandCount * contexts * tokenNodes

	moreNode = 0 // whether any level follows
	maxLevel = 2047
)

type tokenProbs [blockKinds][bandCount][contexts][tokenNodes]uint8

var (
	zigzag = [16]uint8{0, 1, 4, 8, 5, 2, 3, 6, 9, 12, 13, 10, 7, 11, 14, 15}
	bands  = [17]uint8{0, 1, 2, 3, 6, 4, 5, 6, 6, 6, 6, 6, 6, 6, 6, 7}
)

// A token stands for the levels from its base on, which extra bits of fixed probabilities tell apart.
type token struct {
	base  int32
	path  []branch
	extra []uint8
}

var tokens = [...]token{
	{0, []branch{{1, 0}}, nil},
	{1, []branch{{1, 1}, {2, 0}}, nil},
	{2, []branch{{1, 1}, {2, 1}, {3, 0}, {4, 0}}, nil},
	{3, []branch{{1, 1}, {2, 1}, {3, 0}, {4, 1}, {5, 0}}, nil},
	{4, []branch{{1, 1}, {2, 1}, {3, 0}, {4, 1}, {5, 1}}, nil},
	{5, []branch{{1, 1}, {2, 1}, {3, 1}, {6, 0}, {7, 0}}, []uint8{159}},
	{7, []branch{{1, 1}, {2, 1}, {3, 1}, {6, 0}, {7, 1}}, []uint8{165, 145}},
	{11, []branch{{1, 1}, {2, 1}, {3, 1}, {6, 1}, {8, 0}, {9, 0}}, []uint8{173, 148, 140}},
	{19, []branch{{1, 1}, {2, 1}, {3, 1}, {6, 1}, {8, 0}, {9, 1}}, []uint8{176, 155, 140, 135}},
	{35, []branch{{1, 1}, {2, 1}, {3, 1}, {6, 1}, {8, 1}, {10, 0}}, []uint8{180, 157, 141, 134, 130}},
	{
		lastBase, []branch{{1, 1}, {2, 1}, {3, 1}, {6, 1}, {8, 1}, {10, 1}},
		[]uint8{254, 254, 243, 230, 196, 177, 153, 140, 133, 130, 129},
	},
}

const lastBase = 67

func tokenOf(level int32) *token {
	i := min(level, 5)
	for int(i) < len(tokens)-1 && tokens[i+1].base <= level {
		i++
	}
	return &tokens[i]
}

// levels is a quantized block, in zigzag order.
type levels struct {
	values [16]int16
	end    int // after the last that is not zero
}

// A tokenLog holds a frame's decisions until their probabilities are known.
type tokenLog struct {
	// Each decision is a bit, below the number of its node or else nodeCount plus a fixed probability.
	decisions []uint16
	counts    [nodeCount][2]uint32
}

func firstNode(kind blockKind, band, context int) int {
	return ((int(kind)*bandCount+band)*contexts + context) * tokenNodes
}

func (l *tokenLog) decide(node int, bit uint8) {
	l.decisions = append(l.decisions, uint16(node<<1)|uint16(bit))
	l.counts[node][bit&1]++
}

func (l *tokenLog) decideFixed(prob uint8, bit uint32) {
	l.decisions = append(l.decisions, uint16((nodeCount+int(prob))<<1)|uint16(bit))
}

func (l *tokenLog) add(kind blockKind, context int, q *levels) {
	at, mayEnd := kind.first(), true
	for ; at < q.end; at++ {
		node, level := firstNode(kind, int(bands[at]), context), abs(int32(q.values[at]))
		if mayEnd {
			l.decide(node+moreNode, 1)
		}
		t := tokenOf(level)
		for _, b := range t.path {
			l.decide(node+int(b.node), b.bit)
		}
		for i, prob := range t.extra {
			l.decideFixed(prob, uint32(level-t.base)>>(len(t.extra)-1-i)&1)
		}
		context, mayEnd = int(min(level, 2)), level != 0
		if level != 0 {
			l.decideFixed(128, bitOf(q.values[at] < 0))
		}
	}
	if at < 16 {
		l.decide(firstNode(kind, int(bands[at]), context)+moreNode, 0)
	}
}

// each visits the probabilities in the order of their nodes, which is that of the frame header.
func (p *tokenProbs) each(visit func(node int, prob *uint8, updateProb uint8)) {
	for kind := range blockKinds {
		for band := range bandCount {
			for context := range contexts {
				for i, updateProb := range tokenUpdateProbs[kind][band][context] {
					visit(firstNode(kind, band, context)+i, &p[kind][band][context][i], updateProb)
				}
			}
		}
	}
}

// expectedProbs blends what has been seen so far with the defaults.
func (l *tokenLog) expectedProbs() *tokenProbs {
	const priorWeight = 16 // in decisions
	probs := defaultTokenProbs
	probs.each(func(node int, prob *uint8, _ uint8) {
		zeros := uint32(*prob) * priorWeight / 256
		*prob = likelihood([2]uint32{l.counts[node][0] + zeros, l.counts[node][1] + priorWeight - zeros})
	})
	return &probs
}

// write puts in the header each probability that saves more than it takes to state, and returns the coded tokens.
func (l *tokenLog) write(header *boolWriter) []byte {
	var probs [nodeCount + 256]uint8
	costs := odds()
	defaultTokenProbs.each(func(node int, standard *uint8, updateProb uint8) {
		counts := l.counts[node]
		total := func(prob uint8) int64 {
			return int64(counts[0])*int64(costs.of(prob, 0)) + int64(counts[1])*int64(costs.of(prob, 1))
		}
		best, price := likelihood(counts), 8*oneBit+costs.of(updateProb, 1)-costs.of(updateProb, 0)
		update := total(*standard)-total(best) > int64(price)
		header.write(updateProb, bitOf(update))
		probs[node] = *standard
		if update {
			header.writeBits(int(best), 8)
			probs[node] = best
		}
	})
	for prob := range 256 {
		probs[nodeCount+prob] = uint8(prob)
	}
	w := newBoolWriter()
	for _, decision := range l.decisions {
		w.write(probs[decision>>1], uint32(decision&1))
	}
	return w.finish()
}
