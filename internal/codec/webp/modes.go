package webp

import "sync"

// The trees and fixed probabilities of a key frame's modes (RFC 6386, 11).
var (
	splitPath = []branch{{0, 0}}
	lumaPaths = [wholeModes][]branch{
		average: {{0, 1}, {1, 0}, {2, 0}}, vertical: {{0, 1}, {1, 0}, {2, 1}},
		horizontal: {{0, 1}, {1, 1}, {3, 0}}, trueMotion: {{0, 1}, {1, 1}, {3, 1}},
	}
	lumaProbs   = []uint8{145, 156, 163, 128}
	chromaPaths = [wholeModes][]branch{
		average: {{0, 0}}, vertical: {{0, 1}, {1, 0}},
		horizontal: {{0, 1}, {1, 1}, {2, 0}}, trueMotion: {{0, 1}, {1, 1}, {2, 1}},
	}
	chromaProbs   = []uint8{142, 114, 183}
	subblockPaths = [subblockModes][]branch{
		average:        {{0, 0}},
		trueMotion:     {{0, 1}, {1, 0}},
		vertical:       {{0, 1}, {1, 1}, {2, 0}},
		horizontal:     {{0, 1}, {1, 1}, {2, 1}, {3, 0}, {4, 0}},
		rightDown:      {{0, 1}, {1, 1}, {2, 1}, {3, 0}, {4, 1}, {5, 0}},
		verticalRight:  {{0, 1}, {1, 1}, {2, 1}, {3, 0}, {4, 1}, {5, 1}},
		leftDown:       {{0, 1}, {1, 1}, {2, 1}, {3, 1}, {6, 0}},
		verticalLeft:   {{0, 1}, {1, 1}, {2, 1}, {3, 1}, {6, 1}, {7, 0}},
		horizontalDown: {{0, 1}, {1, 1}, {2, 1}, {3, 1}, {6, 1}, {7, 1}, {8, 0}},
		horizontalUp:   {{0, 1}, {1, 1}, {2, 1}, {3, 1}, {6, 1}, {7, 1}, {8, 1}},
	}
)

type modeCosts struct {
	split        int32
	luma, chroma [wholeModes]int32
	subblock     [subblockModes][subblockModes][subblockModes]int32 // by the modes above and to the left
}

var costsOfModes = sync.OnceValue(func() *modeCosts {
	costs := odds()
	c := &modeCosts{split: costs.ofPath(splitPath, lumaProbs)}
	for m := range wholeModes {
		c.luma[m], c.chroma[m] = costs.ofPath(lumaPaths[m], lumaProbs), costs.ofPath(chromaPaths[m], chromaProbs)
	}
	for above := range subblockModes {
		for left := range subblockModes {
			for m, path := range subblockPaths {
				c.subblock[above][left][m] = costs.ofPath(path, subblockModeProbs[above][left][:])
			}
		}
	}
	return c
})

// macroblockModes is what the first partition says of a macroblock.
type macroblockModes struct {
	luma   [16]mode // all the same unless split
	chroma mode
	split  bool // each subblock has its own mode
	empty  bool // it has no tokens
}

func writeModes(w *boolWriter, macroblocks []macroblockModes, across int) {
	var counts [2]uint32
	for i := range macroblocks {
		counts[bitOf(macroblocks[i].empty)]++
	}
	emptyProb := likelihood(counts)
	w.writeBits(1, 1) // macroblocks say whether they are empty
	w.writeBits(int(emptyProb), 8)

	above := make([][4]mode, across)
	var left [4]mode
	for i := range macroblocks {
		m, above := &macroblocks[i], &above[i%across]
		if i%across == 0 {
			left = [4]mode{}
		}
		w.write(emptyProb, bitOf(m.empty))
		if m.split {
			w.writePath(splitPath, lumaProbs)
		} else {
			w.writePath(lumaPaths[m.luma[0]], lumaProbs)
		}
		for b, own := range m.luma {
			if m.split {
				w.writePath(subblockPaths[own], subblockModeProbs[above[b%4]][left[b/4]][:])
			}
			above[b%4], left[b/4] = own, own
		}
		w.writePath(chromaPaths[m.chroma], chromaProbs)
	}
}
