package materials

import (
	"sort"
	"sync"

	"github.com/scenebatch/scenebatch/aabb"
	"github.com/scenebatch/scenebatch/internal/frame"
)

// costModel foresees the frame cost that batching will reach, in a small fraction of its time.
type costModel struct {
	frusta   *frame.Frusta // nil for a model, which is seen whole
	culling  frame.Culling
	drawCost float64

	lock  sync.Mutex
	known map[aabb.Box]float64 // a group that gains a member keeps most of its boxes
}

// maxKnown keeps the boxes of groups that are long gone from filling memory.
const maxKnown = 1 << 16

// chance returns the share of views that draw a box.
func (m *costModel) chance(box *aabb.Box) float64 {
	if m.frusta == nil {
		return 1
	}
	m.lock.Lock()
	defer m.lock.Unlock()
	chance, found := m.known[*box]
	if !found {
		chance = m.frusta.VisibleProbability(new(frame.BoundsOf(box, nil)), m.culling)
		if len(m.known) == maxKnown {
			clear(m.known)
		}
		m.known[*box] = chance
	}
	return chance
}

// cost returns the least frame cost of batches that follow the halves of the level.
func (m *costModel) cost(f footprint) (total float64) {
	for len(f) > 0 {
		end := sort.Search(len(f), func(i int) bool { return f[i].key>>cellBits != f[0].key>>cellBits })
		_, cost := m.divide(f[:end], cellBits-1)
		total += cost
		f = f[end:]
	}
	return total
}

// divide takes cells whose keys agree above a bit.
func (m *costModel) divide(f footprint, bit int) (whole cell, cost float64) {
	if len(f) == 1 {
		return f[0], m.chance(&f[0].box) * (m.drawCost + f[0].triangles)
	}
	half := sort.Search(len(f), func(i int) bool { return f[i].key>>bit&1 != 0 })
	if half == 0 || half == len(f) {
		return m.divide(f, bit-1)
	}
	whole, low := m.divide(f[:half], bit-1)
	rest, high := m.divide(f[half:], bit-1)
	whole.add(&rest)
	return whole, min(low+high, m.chance(&whole.box)*(m.drawCost+whole.triangles))
}

// visibleTriangles returns the cost that would be left if draws were free.
func (m *costModel) visibleTriangles(f footprint) (sum float64) {
	for i := range f {
		sum += m.chance(&f[i].box) * f[i].triangles
	}
	return sum
}
