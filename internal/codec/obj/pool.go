package obj

import (
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/scenebatch/scenebatch/internal/parallel"
	"github.com/scenebatch/scenebatch/internal/vec"
)

// A pool holds the vertex data that the whole file's elements refer to.
type pool struct {
	positions []vec.F64 // in full precision, until the origin is known
	uvs       [][2]float32
	normals   [][3]float32 // of unit length, or zero where the file's is unusable
	colors    [][3]float32 // one for each position, or nil; unpainted where it has none
	paint     [][3]float32 // ZBrush's colours, for the first positions
	origin    vec.F64

	makeColors sync.Once
}

// unpainted marks a vertex as white until the scale of the colours is known.
var unpainted = [3]float32{math.MaxFloat32, math.MaxFloat32, math.MaxFloat32}

// extent is the range of some vertices' positions and colours.
type extent struct {
	lo, hi    vec.F64
	brightest float64
}

func emptyExtent() extent {
	inf := math.Inf(1)
	return extent{lo: vec.New(inf, inf, inf), hi: vec.New(-inf, -inf, -inf)}
}

// include tests first, as that is much cheaper than min and max and seldom fails.
func (e *extent) include(p vec.F64) {
	if p.X < e.lo.X || p.Y < e.lo.Y || p.Z < e.lo.Z {
		e.lo = e.lo.Min(p)
	}
	if p.X > e.hi.X || p.Y > e.hi.Y || p.Z > e.hi.Z {
		e.hi = e.hi.Max(p)
	}
}

func readPool(ctx context.Context, chunks []chunk, total counts) (*pool, error) {
	p := &pool{
		positions: make([]vec.F64, total.positions),
		uvs:       make([][2]float32, total.uvs),
		normals:   make([][3]float32, total.normals),
		paint:     make([][3]float32, total.painted),
	}
	extents := slices.Repeat([]extent{emptyExtent()}, len(chunks))
	err := parallel.ForWith(ctx, len(chunks), func(buffer *[]byte, i int) (err error) {
		if chunks[i].hasVertices {
			extents[i], err = p.read(&chunks[i], buffer)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	all := emptyExtent()
	for _, e := range extents {
		all = extent{all.lo.Min(e.lo), all.hi.Max(e.hi), max(all.brightest, e.brightest)}
	}
	p.origin = all.origin()
	p.normalizeColors(all.brightest)
	return p, nil
}

// read fills in the vertices of one chunk.
func (p *pool) read(c *chunk, buffer *[]byte) (extent, error) {
	next, bounds := c.before, emptyExtent()
	s, err := c.open(buffer)
	for ; s.more(); s.nextLine() {
		switch s.keyword() {
		case positionKeyword:
			err = p.readPosition(&s, next.positions, &bounds)
			next.positions++
		case uvKeyword:
			p.uvs[next.uvs], err = s.uv()
			next.uvs++
		case normalKeyword:
			p.normals[next.normals], err = s.normal()
			next.normals++
		case paintKeyword:
			word := s.word()
			err = decodePaint(p.paint[next.painted:], word)
			next.painted += len(word) / paintDigits
		}
		if err != nil {
			return bounds, s.locate(err)
		}
	}
	return bounds, err
}

// readPosition reads "x y z" and "x y z r g b". A fourth number alone weights
// free-form curves and a seventh is alpha, for neither of which there is a use.
func (p *pool) readPosition(s *scanner, i int, bounds *extent) error {
	var v [6]float64
	n, err := s.numbers(v[:])
	switch {
	case err != nil:
		return err
	case n < 3:
		return fmt.Errorf("a vertex needs 3 coordinates, but this one has %d", n)
	case math.IsNaN(v[0] + v[1] + v[2]):
		return errors.New("a vertex has a coordinate that is infinite or undefined")
	}
	position := vec.New(v[0], v[1], v[2])
	p.positions[i] = position
	bounds.include(position)
	if n == len(v) && !math.IsNaN(v[3]+v[4]+v[5]) {
		p.needColors()
		p.colors[i] = vec.New(v[3], v[4], v[5]).F32().Array()
		bounds.brightest = max(bounds.brightest, v[3], v[4], v[5])
	}
	return nil
}

// uv reads "u [v [w]]". Exporters print NaN for what was never unwrapped.
func (s *scanner) uv() ([2]float32, error) {
	var v [2]float64
	_, err := s.numbers(v[:])
	if math.IsNaN(v[0] + v[1]) {
		return [2]float32{}, err
	}
	return [2]float32{float32(v[0]), float32(v[1])}, err
}

func (s *scanner) normal() ([3]float32, error) {
	var v [3]float64
	n, err := s.numbers(v[:])
	if err == nil && n < len(v) {
		err = fmt.Errorf("a normal needs 3 coordinates, but this one has %d", n)
	}
	return vec.Unit(vec.New(v[0], v[1], v[2])).F32().Array(), err
}

// paintDigits is the length of one colour of ZBrush's: mask, red, green and blue in hex.
const paintDigits = 8

func decodePaint(dst [][3]float32, word []byte) error {
	for i := range len(word) / paintDigits {
		var mrgb [paintDigits / 2]byte
		if _, err := hex.Decode(mrgb[:], word[i*paintDigits:][:paintDigits]); err != nil {
			return fmt.Errorf("vertex colours: %w", err)
		}
		dst[i] = [3]float32{float32(mrgb[1]) / 255, float32(mrgb[2]) / 255, float32(mrgb[3]) / 255}
	}
	return nil
}

func (p *pool) needColors() {
	p.makeColors.Do(func() { p.colors = slices.Repeat([][3]float32{unpainted}, len(p.positions)) })
}

// normalizeColors brings the colours into [0, 1]. Some programs write bytes, which
// nothing but their size gives away.
func (p *pool) normalizeColors(brightest float64) {
	if len(p.paint) > 0 {
		p.needColors()
	}
	full := float32(1)
	if brightest >= 2 {
		full = 255
	}
	parallel.Ranges(len(p.colors), grain, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			for channel, value := range p.colors[i] {
				p.colors[i][channel] = min(max(value/full, 0), 1)
			}
		}
	})
	copy(p.colors, p.paint)
}

// origin returns a round point near a model that lies many times its own size
// away, as surveyed and georeferenced ones do, and zero for any other.
func (e extent) origin() vec.F64 {
	const minDistance, minRatio = 1024, 16
	size, centre := largest(e.hi.Sub(e.lo)), e.hi.Add(e.lo).Scale(0.5)
	if far := largest(centre) > max(minDistance, minRatio*size); !far {
		return vec.F64{}
	}
	_, exponent := math.Frexp(size)
	step := math.Ldexp(1, exponent)
	snap := func(x float64) float64 { return math.Round(x/step) * step }
	return vec.New(snap(centre.X), snap(centre.Y), snap(centre.Z))
}
