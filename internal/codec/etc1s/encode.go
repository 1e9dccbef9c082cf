package etc1s

import (
	"context"
	"image"
	"sync/atomic"

	"github.com/scenebatch/scenebatch/internal/parallel"
)

// A Texture is what a container stores.
type Texture struct {
	// Global is BasisLZ's global data: where the slices lie, the codebooks and the codes.
	Global []byte
	// Levels has the slices of each level.
	Levels [][]byte
}

// An encoder holds the blocks of all slices in one list, and the codebooks that they share.
type encoder struct {
	slices []slice
	texels []texels
	blocks []block
	lambda int32 // the squared error that one bit is worth

	endpoints []endpoint
	palettes  []palette // of each endpoint
	selectors []selector
}

// Encode compresses the levels of a texture, of which there is at least one. None is empty, and each starts at 0, 0.
// It keeps the squared error of the stored values low, whatever their colour space.
func Encode(ctx context.Context, levels []*image.NRGBA, alpha bool) (Texture, error) {
	e := newEncoder(levels, alpha)
	wanted, blockError := e.fitBlocks()
	// A bit is worth a share of the error that the format leaves anyway, so all images lose about the same in decibels.
	e.lambda = min(max(blockError/36, 1), 40)
	e.clusterEndpoints(wanted)
	e.clusterSelectors()
	if err := e.choose(ctx, e.guessPrices(), rough); err != nil {
		return Texture{}, err
	}
	e.addSelectors()
	e.refitSelectors()
	e.refitEndpoints()
	if err := e.choose(ctx, e.measurePrices(), thorough); err != nil {
		return Texture{}, err
	}
	e.addSelectors()
	e.refitSelectors()
	e.makeExact(0, endpoint{}, 0)
	e.makeExact(255, endpoint{color: [3]uint8{31, 31, 31}}, ^selector(0))
	global, data := e.write(len(levels))
	return Texture{global, data}, nil
}

// makeExact mends the blocks of one gray with an endpoint and a selector that give it. In black and white the
// least error shows: as haze around a cut-out, a wall that is not quite opaque, or a glow where there is none.
func (e *encoder) makeExact(gray uint8, exact endpoint, shades selector) {
	mended, used := block{uint16(len(e.endpoints)), uint16(len(e.selectors))}, false
	sound := mended // the last block that proved exact
	for i, b := range e.blocks {
		if b == sound || !e.texels[i].isAll(gray) {
			continue
		}
		own := e.endpoints[b.endpoint].shades()
		painted := paint(&own, e.selectors[b.selector])
		if painted.isAll(gray) {
			sound = b
		} else {
			e.blocks[i] = mended
			used = true
		}
	}
	if used {
		e.endpoints = append(e.endpoints, exact)
		e.selectors = append(e.selectors, shades)
	}
}

func newEncoder(levels []*image.NRGBA, alpha bool) *encoder {
	e, planes, count := new(encoder), 1, 0
	if alpha {
		planes = 2
	}
	for _, m := range levels {
		for range planes {
			s := slice{count, blocksAlong(m.Rect.Dx()), blocksAlong(m.Rect.Dy())}
			e.slices = append(e.slices, s)
			count += s.across * s.down
		}
	}
	e.texels, e.blocks = make([]texels, count), make([]block, count)
	for level, m := range levels {
		s := e.slices[level*planes]
		each(s.down, stripRows, func(y int) {
			for x := range s.across {
				i := s.first + y*s.across + x
				e.texels[i].load(m, x, y)
				if alpha {
					e.texels[i+s.across*s.down] = e.texels[i].alphaAsGray()
				}
			}
		})
	}
	return e
}

// fitBlocks returns the endpoint that each block would like, and the mean squared error of a block with it.
func (e *encoder) fitBlocks() (wanted []endpoint, blockError int32) {
	wanted = make([]endpoint, len(e.blocks))
	var total atomic.Int64
	parallel.Ranges(len(wanted), 1024, func(lo, hi int) {
		var t target
		var own endpoint
		var err int32
		var sum int64
		for i := lo; i < hi; i++ {
			if i == lo || e.texels[i] != e.texels[i-1] {
				t.set(&e.texels[i])
				own, err = t.fit()
				err += e.texels[i].square()
			}
			wanted[i] = own
			sum += int64(err)
		}
		total.Add(sum)
	})
	return wanted, int32(total.Load() / int64(len(wanted)))
}

// Fit returns an image as it would look if each block had an endpoint and a selector of its own. It is much quicker
// than [Encode] and about as close to the source or closer, so an image that it spoils need not be encoded.
func Fit(m *image.NRGBA, alpha bool) *image.NRGBA {
	fit := func(source texels) texels {
		var t target
		t.set(&source)
		e, _ := t.fit()
		p, shades := e.palette(), e.shades()
		return paint(&shades, t.nearest(&p.lumas))
	}
	fitted := image.NewNRGBA(m.Rect)
	each(blocksAlong(m.Rect.Dy()), stripRows, func(y int) {
		for x := range blocksAlong(m.Rect.Dx()) {
			var source texels
			source.load(m, x, y)
			t := fit(source)
			if alpha {
				t.setAlpha(fit(source.alphaAsGray()))
			}
			t.store(fitted, x, y)
		}
	})
	return fitted
}

// group lists the items in [0, n) that have each key.
func group(keys, n int, keyOf func(i int) uint16) [][]int32 {
	counts := make([]int, keys)
	for i := range n {
		counts[keyOf(i)]++
	}
	groups, room := make([][]int32, keys), make([]int32, n)
	for key, count := range counts {
		groups[key], room = room[:0:count], room[count:]
	}
	for i := range n {
		key := keyOf(i)
		groups[key] = append(groups[key], int32(i))
	}
	return groups
}

// compact returns the distinct entries of a codebook that have users, and tells each user its new index.
func compact[T comparable](entries []T, users [][]int32, assign func(user int32, index uint16)) (kept []T) {
	indices := make(map[T]uint16, len(entries))
	for old, entry := range entries {
		if len(users[old]) == 0 {
			continue
		}
		index, known := indices[entry]
		if !known {
			index = uint16(len(kept))
			indices[entry] = index
			kept = append(kept, entry)
		}
		for _, user := range users[old] {
			assign(user, index)
		}
	}
	return kept
}
