package tangents

import (
	"math"
	"math/bits"
	"sync/atomic"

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
	// Spare slots save probes, but only while the table stays in the cache.
	spare := max(count/4, min(2*count, 1<<18))
	s.table = raw.Resize(s.table, 1<<bits.Len(uint(count+spare)))
	clear(s.table)
	s.repeats.Store(false)
	s.spread(count, grain, (*surface).weldRange)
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
		s.hash(batch, lo)
		// Touching the slots first lets their cache misses overlap.
		for _, hash := range batch {
			atomic.LoadUint32(&table[hash&mask])
		}
		for i, hash := range batch {
			v := uint32(lo + i)
			first := s.insert(v, hash)
			s.welded[v] = first
			repeats = repeats || first != v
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
		if held := atomic.LoadUint32(slot); (held^hash)&^mask == 0 && s.equal(held&mask-1, v) {
			return held&mask - 1
		}
	}
}

// equal lets a NaN equal itself, without which many would pile up in the table.
func (s *surface) equal(a, b uint32) bool {
	p, n, uv := &s.positions[a], &s.normals[a], &s.uvs[a]
	q, m, st := &s.positions[b], &s.normals[b], &s.uvs[b]
	return same(p[0], q[0]) && same(p[1], q[1]) && same(p[2], q[2]) &&
		same(n[0], m[0]) && same(n[1], m[1]) && same(n[2], m[2]) && same(uv[0], st[0]) && same(uv[1], st[1])
}

func same(a, b float32) bool { return a == b || math.IsNaN(float64(a)) && math.IsNaN(float64(b)) }

// hash fills hashes with those of the vertices from lo on.
func (s *surface) hash(hashes []uint32, lo int) {
	positions, normals, uvs := s.positions[lo:][:len(hashes)], s.normals[lo:][:len(hashes)], s.uvs[lo:][:len(hashes)]
	for i := range hashes {
		p, n, uv := &positions[i], &normals[i], &uvs[i]
		mixed := fold(pair(p[0], p[1])^0x9e3779b97f4a7c15, pair(p[2], n[0])^0xc2b2ae3d27d4eb4f) +
			fold(pair(n[1], n[2])^0xd6e8feb86659fd93, pair(uv[0], uv[1])^0xa0761d6478bd642f)
		hashes[i] = uint32(mixed ^ mixed>>32)
	}
}

// pair packs the bits of two values. Adding zero turns −0 into 0.
func pair(a, b float32) uint64 {
	return uint64(math.Float32bits(a+0)) | uint64(math.Float32bits(b+0))<<32
}

func fold(a, b uint64) uint64 {
	hi, lo := bits.Mul64(a, b)
	return hi ^ lo
}
