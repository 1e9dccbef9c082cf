package geometry

import (
	"math/bits"

	"github.com/scenebatch/scenebatch/internal/raw"
)

// Forest is a union-find structure. Each number leads to a lower one in its set, and the lowest to itself.
type Forest []uint32

// NewForest returns sets of one number each.
func NewForest(count int) Forest { return make(Forest, count).reset() }

func (f Forest) reset() Forest {
	for i := range f {
		f[i] = uint32(i)
	}
	return f
}

// Root returns the lowest number in the set of i.
func (f Forest) Root(i uint32) uint32 {
	for ; f[i] != i; i = f[i] {
		f[i] = f[f[i]]
	}
	return i
}

func (f Forest) join(i, k uint32) {
	i, k = f.Root(i), f.Root(k)
	f[max(i, k)] = min(i, k)
}

func (f Forest) JoinTriangle(corners []uint32) {
	a, b, c := f.Root(corners[0]), f.Root(corners[1]), f.Root(corners[2])
	lowest := min(a, b, c)
	f[a], f[b], f[c] = lowest, lowest, lowest
}

// buckets is a counting sort, which reuses its memory.
type buckets struct{ starts, members []uint32 }

// sort puts each position in keys into the bucket of its key, which is less than count.
func (b *buckets) sort(keys []uint32, count int) {
	b.starts, b.members = raw.Resize(b.starts, count+2), raw.Resize(b.members, len(keys))
	starts, members := b.starts, b.members
	clear(starts)
	// Each start is counted two places late, and filling moves it one place back.
	for _, key := range keys {
		starts[key+2]++
	}
	total := uint32(0)
	for key, size := range starts {
		total += size
		starts[key] = total
	}
	for i, key := range keys {
		members[starts[key+1]] = uint32(i)
		starts[key+1]++
	}
}

// of returns the members of a bucket, in rising order.
func (b *buckets) of(key uint32) []uint32 { return b.members[b.starts[key]:b.starts[key+1]] }

// tableSize returns the slots of a hash table. Spare ones save probes, but only while the table stays in the cache.
func tableSize(entries int) int {
	return 1 << bits.Len(uint(max(entries+entries/2, min(8*entries, 1<<16), 1)))
}
