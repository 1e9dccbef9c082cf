package tangents

import (
	"math"
	"math/bits"
	"sync/atomic"

	"github.com/scenebatch/scenebatch/internal/parallel"
	"github.com/scenebatch/scenebatch/internal/raw"
)

// weld fills s.welded with one representative for each set of equal vertices,
// and reports whether any set has several members.
//
// All goroutines insert into one table. Which vertex wins a slot is a matter of
// timing, but equal vertices give equal tangents, so the result cannot show it.
func (s *surface) weld() bool {
	count := len(s.positions)
	s.welded = raw.Resize(s.welded, count)
	s.table = raw.Resize(s.table, 1<<bits.Len(uint(count+count/4)))
	clear(s.table)
	s.repeats.Store(false)
	parallel.Ranges(count, grain, s.weldRange)
	return s.repeats.Load()
}

// weldRange enters vertices into the table. A slot holds the vertex plus one in
// the bits that address the table, and the rest of its hash above them.
func (s *surface) weldRange(lo, hi int) {
	table, mask := s.table, uint32(len(s.table)-1)
	repeats := false
	var hashes [64]uint32
	for ; lo < hi; lo += len(hashes) {
		batch := hashes[:min(len(hashes), hi-lo)]
		for i := range batch {
			batch[i] = s.hash(lo + i)
		}
		// Touching the slots first lets their cache misses overlap.
		for _, hash := range batch {
			atomic.LoadUint32(&table[hash&mask])
		}
		for i, hash := range batch {
			v := uint32(lo + i)
			twin := s.insert(v, hash)
			s.welded[v] = twin
			repeats = repeats || twin != v
		}
	}
	if repeats {
		s.repeats.Store(true)
	}
}

// insert returns the vertex in the table that equals v, which may now be v.
func (s *surface) insert(v, hash uint32) uint32 {
	mask := uint32(len(s.table) - 1)
	for at := hash; ; at++ {
		slot := &s.table[at&mask]
		if atomic.LoadUint32(slot) == 0 && atomic.CompareAndSwapUint32(slot, 0, hash&^mask|(v+1)) {
			return v
		}
		if held := atomic.LoadUint32(slot); (held^hash)&^mask == 0 && s.key(int(held&mask-1)) == s.key(int(v)) {
			return held&mask - 1
		}
	}
}

// vertexKey holds the bits of a vertex. Comparing bits lets a NaN equal itself,
// without which many of them would pile up in the table.
type vertexKey struct{ a, b, c, d uint64 }

func (s *surface) key(v int) vertexKey {
	p, n, uv := &s.positions[v], &s.normals[v], &s.uvs[v]
	return vertexKey{pair(p[0], p[1]), pair(p[2], n[0]), pair(n[1], n[2]), pair(uv[0], uv[1])}
}

// pair packs two values. Adding zero turns −0 into 0.
func pair(a, b float32) uint64 {
	return uint64(math.Float32bits(a+0)) | uint64(math.Float32bits(b+0))<<32
}

func (s *surface) hash(v int) uint32 {
	k := s.key(v)
	mixed := fold(k.a^0x9e3779b97f4a7c15, k.b^0xc2b2ae3d27d4eb4f) + fold(k.c^0xd6e8feb86659fd93, k.d^0xa0761d6478bd642f)
	return uint32(mixed ^ mixed>>32)
}

func fold(a, b uint64) uint64 {
	hi, lo := bits.Mul64(a, b)
	return hi ^ lo
}
