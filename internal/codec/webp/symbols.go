package webp

import (
	"math/bits"

	"github.com/scenebatch/scenebatch/internal/codec/huffman"
)

// The five alphabets of a lossless image (RFC 9649, 3.6.2). Green's also has lengths, and then the cache's slots.
const (
	greenAlphabet = iota
	redAlphabet
	blueAlphabet
	alphaAlphabet
	distanceAlphabet
	alphabets

	firstLengthSymbol = 256
	firstCacheSymbol  = firstLengthSymbol + 24
	distanceSymbols   = 40
)

func cacheSlot(texel argb, cacheBits uint) uint32 { return texel * 0x1e35a7bd >> (32 - cacheBits) }

// A symbolCoder goes through an image twice: to count symbols, and with codes to write them.
type symbolCoder struct {
	cacheBits uint
	counts    [alphabets]histogram
	codes     [alphabets]huffman.Code
	w         *bitWriter // nil while counting
}

func countSymbols(r raster, matches []match, cacheBits uint) *symbolCoder {
	c := &symbolCoder{cacheBits: cacheBits}
	for i, size := range []int{firstCacheSymbol + 1<<cacheBits&^1, 256, 256, 256, distanceSymbols} {
		c.counts[i] = make(histogram, size)
	}
	c.code(r, matches)
	return c
}

func (c *symbolCoder) cost() (cost int64) {
	for _, counts := range c.counts {
		cost += counts.cost()
	}
	return cost
}

func (c *symbolCoder) put(alphabet, symbol int) {
	if c.w == nil {
		c.counts[alphabet][symbol]++
	} else {
		c.w.WriteSymbol(c.codes[alphabet], symbol)
	}
}

// putNumber codes a length or a distance: its two highest bits in a symbol, and the others as they are.
func (c *symbolCoder) putNumber(alphabet, firstSymbol int, number int32) {
	n := uint32(number - 1)
	extraBits := max(bits.Len32(n)-2, 0)
	c.put(alphabet, firstSymbol+2*extraBits+int(n>>extraBits))
	if c.w != nil {
		c.w.WriteBits(n&(1<<extraBits-1), uint(extraBits))
	}
}

func (c *symbolCoder) code(r raster, matches []match) {
	cache := make([]argb, 1<<c.cacheBits)
	cache[0] = 1 // which belongs in another slot, so that no texel is found before it was stored
	literals := func(texels []argb) {
		for _, texel := range texels {
			if c.cacheBits > 0 {
				slot := cacheSlot(texel, c.cacheBits)
				if cache[slot] == texel {
					c.put(greenAlphabet, firstCacheSymbol+int(slot))
					continue
				}
				cache[slot] = texel
			}
			c.put(greenAlphabet, int(texel>>8&0xff))
			c.put(redAlphabet, int(texel>>16&0xff))
			c.put(blueAlphabet, int(texel&0xff))
			c.put(alphaAlphabet, int(texel>>24))
		}
	}
	var at int32
	for _, m := range matches {
		literals(r.texels[at:m.start])
		c.putNumber(greenAlphabet, firstLengthSymbol, m.length)
		c.putNumber(distanceAlphabet, 0, m.distanceCode)
		at = m.start + m.length
		if c.cacheBits > 0 {
			for _, texel := range r.texels[m.start:at] {
				cache[cacheSlot(texel, c.cacheBits)] = texel
			}
		}
	}
	literals(r.texels[at:])
}

// writeTexels writes the main image, or else the data of a transform.
func (w *bitWriter) writeTexels(r raster, isMain bool) {
	matches := findMatches(r)
	coder := countSymbols(r, matches, 0)
	// A cache saves nothing where a texel is one symbol anyway.
	if isMain && len(coder.counts[redAlphabet].used())+len(coder.counts[blueAlphabet].used()) > 2 {
		cacheBits := uint(min(max(bits.Len(uint(len(r.texels)))-8, 4), 10))
		if cached := countSymbols(r, matches, cacheBits); cached.cost() < coder.cost() {
			coder = cached
		}
	}
	w.WriteFlag(coder.cacheBits > 0)
	if coder.cacheBits > 0 {
		w.WriteBits(uint32(coder.cacheBits), 4)
	}
	if isMain {
		w.WriteFlag(false) // one set of codes serves all of it
	}
	for i, counts := range coder.counts {
		coder.codes[i] = w.writeCode(counts)
	}
	coder.w = w
	coder.code(r, matches)
}
