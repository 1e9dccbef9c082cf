package webp

import (
	"math"
	"math/bits"

	"github.com/scenebatch/scenebatch/internal/parallel"
)

// A predictor guesses a texel from its neighbours. Of the format's fourteen, these gain nearly all.
type predictor uint8

const (
	fromLeft     predictor = 1
	fromAbove    predictor = 2
	meanOfTwo    predictor = 7
	meanOfFour   predictor = 10
	fromNearer   predictor = 11
	fromGradient predictor = 12

	predictorTileBits = 4
)

var predictors = [...]predictor{fromNearer, fromLeft, fromAbove, fromGradient, meanOfTwo, meanOfFour}

// predict is for a texel in neither the first row nor the first column.
func (p predictor) predict(texels []argb, at, width int) argb {
	left, above := texels[at-1], texels[at-width]
	switch p {
	case fromLeft:
		return left
	case fromAbove:
		return above
	case meanOfTwo:
		return mean(left, above)
	case meanOfFour:
		return mean(mean(left, texels[at-width-1]), mean(above, texels[at-width+1]))
	case fromNearer:
		return nearerOf(left, above, texels[at-width-1])
	}
	return gradient(left, above, texels[at-width-1])
}

func mean(a, b argb) argb { return a&b + (a^b)&0xfefefefe>>1 }

// spread gives each channel a lane.
func spread(texel argb) uint64 { return (uint64(texel) | uint64(texel)<<24) & (lanes * 0xff) }

func nearerOf(left, above, corner argb) argb {
	c := spread(corner)
	if distances(spread(above), c)*lanes>>48 < distances(spread(left), c)*lanes>>48 {
		return left
	}
	return above
}

// gradient returns left + above - corner, clamped in each channel.
func gradient(left, above, corner argb) argb {
	biased := spread(left) + spread(above) + lanes<<8 - spread(corner)
	inRange, over := biased>>8&lanes, biased>>9&lanes
	clamped := biased&(inRange*0xff) | over*0xff
	return argb(clamped) | argb(clamped>>24)
}

// residualCosts grow with the logarithm of a signed byte.
var residualCosts = func() (costs [256]uint8) {
	for i := range costs {
		size := uint32(abs(int32(int8(i))))
		costs[i] = uint8(bits.Len32(size * size * 3))
	}
	return costs
}()

// choosePredictor looks at every other row of a tile. The predictor of the tile before wins a near tie.
func choosePredictor(r raster, left, top int, previous predictor) predictor {
	const side, priceOfChange = 1 << predictorTileBits, 8
	costOf := func(p predictor, cost, limit int) int {
		for y := top + 1; y < min(top+side, r.height) && cost < limit; y += 2 {
			for at := y*r.width + max(left, 1); at < y*r.width+min(left+side, r.width); at++ {
				d := subtract(r.texels[at], p.predict(r.texels, at, r.width))
				cost += int(residualCosts[uint8(d)] + residualCosts[uint8(d>>8)] + residualCosts[uint8(d>>16)] +
					residualCosts[d>>24])
			}
		}
		return cost
	}
	best, least := previous, costOf(previous, 0, math.MaxInt)
	for _, p := range predictors {
		if p == previous {
			continue
		}
		if cost := costOf(p, priceOfChange, least); cost < least {
			best, least = p, cost
		}
	}
	return best
}

// writePredictors returns what they leave. With a tolerance, r becomes what a decoder will have.
func (w *bitWriter) writePredictors(r raster, tolerance int, lessGreen bool) raster {
	tiles := r.tiled(predictorTileBits)
	parallel.Ranges(tiles.height, 1+256/tiles.width, func(lo, hi int) {
		for y := lo; y < hi; y++ {
			p := predictors[0]
			for x := range tiles.width {
				p = choosePredictor(r, x<<predictorTileBits, y<<predictorTileBits, p)
				tiles.row(y)[x] = pack(255, 0, uint8(p), 0)
			}
		}
	})
	w.startTransform(predictorTransform)
	w.WriteBits(predictorTileBits-2, 3)
	w.writeTexels(tiles, false)

	residuals, rounder := newRaster(r.width, r.height), newRounder(tolerance, lessGreen)
	for y := range r.height {
		chosen := tiles.row(y >> predictorTileBits)
		for x := range r.width {
			at, prediction := y*r.width+x, opaqueBlack
			switch {
			case x > 0 && y > 0:
				prediction = predictor(chosen[x>>predictorTileBits]>>8).predict(r.texels, at, r.width)
			case x > 0:
				prediction = r.texels[at-1]
			case y > 0:
				prediction = r.texels[at-r.width]
			}
			if tolerance > 0 {
				r.texels[at] = rounder.round(r.texels[at], prediction)
			}
			residuals.texels[at] = subtract(r.texels[at], prediction)
		}
	}
	return residuals
}

// A rounder moves colours, within a tolerance, to a whole number of steps from their prediction.
type rounder struct {
	moves     [511]int8 // by the difference, plus 255
	greenMask uint8     // all ones if green has been taken from red and blue
}

func newRounder(tolerance int, lessGreen bool) *rounder {
	r, step := &rounder{greenMask: -uint8(bitOf(lessGreen))}, 2*tolerance+1
	for d := range 256 {
		move := int8((d+tolerance)/step*step - d)
		r.moves[255+d], r.moves[255-d] = move, -move
	}
	return r
}

func (r *rounder) channel(value, prediction uint8) uint8 {
	return clamp(int32(value) + int32(r.moves[255+int(value)-int(prediction)]))
}

func (r *rounder) round(texel, prediction argb) argb {
	green := r.channel(uint8(texel>>8), uint8(prediction>>8))
	before, after := uint8(texel>>8)&r.greenMask, green&r.greenMask
	red := r.channel(uint8(texel>>16)+before, uint8(prediction>>16)+after) - after
	blue := r.channel(uint8(texel)+before, uint8(prediction)+after) - after
	return pack(uint8(texel>>24), red, green, blue)
}
