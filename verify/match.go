package verify

import (
	"context"
	"fmt"
	"iter"
	"slices"
)

// entry is an element within a tile.
type entry struct {
	key     vec // what it is looked up by: its centre, or its UVs
	object  *object
	index   uint32
	partner int32 // among the other scene's entries, or none
}

func (e *entry) centre() vec { return e.object.centre(int(e.index)) }

// matcher pairs the elements of one tile at a time, and reuses its memory.
//
// Being within a tolerance is not transitive, so elements cannot simply be
// hashed or sorted. Each takes the first free partner that fits. Where that
// leaves one out, an augmenting path (Berge, 1957) corrects the earlier choices.
type matcher struct {
	*tile
	comparer  comparer
	entries   [2][]entry
	unmatched []entry
	grids     []grid
	tries     int     // that are left for this tile
	uvRadius  float64 // or 0 if the keys are centres

	predecessor []int32 // the entry from which a search reached each of the other scene's, or none
	queue       []int32
	reached     []step
}

// step is an entry that a search has reached and taken out of its bucket, and the link that led to it.
type step struct {
	entry int32
	link  *int32
}

func (m *matcher) match(ctx context.Context, t *tile) error {
	m.tile = t
	m.unmatched = m.unmatched[:0]
	m.gather()
	m.chooseKeys()
	m.tries = spareTries + triesEach*len(m.entries[0])
	for i := range m.entries[0] {
		m.takeFirstFit(int32(i))
		if i%256 == 0 {
			if err := m.checkProgress(ctx, &m.entries[0][i]); err != nil {
				return err
			}
		}
	}
	m.grids = m.grids[:0] // they have lost the entries that were taken
	for which, entries := range m.entries {
		m.predecessor = fillNone(m.predecessor, len(m.entries[1-which]))
		for i := range entries {
			if e := &entries[i]; e.partner == none && m.needsPartner(e) && !m.augment(which, int32(i)) {
				if err := m.checkProgress(ctx, e); err != nil {
					return err
				}
				m.unmatched = append(m.unmatched, *e)
			}
		}
	}
	return nil
}

// The tries that a tile may take. An element usually takes one.
const (
	triesEach  = 2048
	spareTries = 1 << 20
)

// checkProgress gives up on elements that would take quadratic time to pair.
func (m *matcher) checkProgress(ctx context.Context, at *entry) error {
	if m.tries < 0 {
		return fmt.Errorf("%v cannot be verified: too many of its elements lie within the tolerance "+
			"of each other to be paired; use a finer precision", at.object)
	}
	return ctx.Err()
}

func (m *matcher) gather() {
	seen := padded(m.box, m.margin)
	m.entries = [2][]entry{m.entries[0][:0], m.entries[1][:0]}
	for _, p := range m.pieces {
		entries := m.entries[p.which]
		for i := p.from; i < p.to; i++ {
			if centre := p.object.centre(i); holds(&seen, centre) {
				entries = append(entries, entry{centre, p.object, uint32(i), none})
			}
		}
		m.entries[p.which] = entries
	}
}

func (m *matcher) needsPartner(e *entry) bool {
	return holds(&m.box, e.centre()) && !e.object.dispensable(int(e.index))
}

// grid returns a grid of one scene's entries that suits searches within radius.
func (m *matcher) grid(which int, radius float64) *grid {
	density := densityFor(radius)
	for i := range m.grids {
		if g := &m.grids[i]; g.which == which && g.density == density {
			return g
		}
	}
	m.grids = slices.Grow(m.grids, 1)[:len(m.grids)+1]
	g := &m.grids[len(m.grids)-1]
	g.which, g.density = which, density
	g.fill(m.entries[which])
	return g
}

func (m *matcher) takeFirstFit(i int32) {
	source := &m.entries[0][i]
	radius := m.radius(0, source)
	g := m.grid(1, radius)
	for link := range g.around(source.key, radius) {
		for *link != none {
			k := *link
			output := &m.entries[1][k]
			switch {
			case output.partner != none:
				*link = g.next[k] // so that a pile of equal elements takes linear time
			case m.fits(source, output):
				source.partner, output.partner = k, i
				return
			default:
				link = &g.next[k]
			}
		}
	}
}

func (m *matcher) fits(source, output *entry) bool {
	m.tries--
	if !source.key.near(output.key, m.radius(0, source)) {
		return false
	}
	m.comparer.source.load(source.object, int(source.index))
	m.comparer.output.load(output.object, int(output.index))
	return m.comparer.same()
}

// augment finds a partner for entry start of one scene, by moving others on to
// partners that fit them too. Only an entry that needs no partner may lose one.
// The entries that a failed search reached cannot help later ones, which skip them.
func (m *matcher) augment(which int, start int32) bool {
	ours, theirs := m.entries[which], m.entries[1-which]
	m.queue = append(m.queue[:0], start)
	m.reached = m.reached[:0]
	for head := 0; head < len(m.queue) && m.tries >= 0; head++ {
		for k := range m.reach(which, m.queue[head]) {
			if holder := theirs[k].partner; holder != none {
				if m.needsPartner(&ours[holder]) {
					m.queue = append(m.queue, holder)
					continue
				}
				ours[holder].partner = none
			}
			for k != none {
				i := m.predecessor[k]
				theirs[k].partner = i
				ours[i].partner, k = k, ours[i].partner
			}
			for _, step := range slices.Backward(m.reached) {
				*step.link = step.entry
				m.predecessor[step.entry] = none
			}
			return true
		}
	}
	return false
}

// reach yields the entries of the other scene that fit entry i and have not been reached yet.
func (m *matcher) reach(which int, i int32) iter.Seq[int32] {
	return func(yield func(int32) bool) {
		e := &m.entries[which][i]
		radius := m.radius(which, e)
		g := m.grid(1-which, radius)
		for link := range g.around(e.key, radius) {
			for *link != none {
				k := *link
				pair := [2]*entry{e, &m.entries[1-which][k]}
				if m.predecessor[k] != none || !m.fits(pair[which], pair[1-which]) {
					link = &g.next[k]
					continue
				}
				*link = g.next[k]
				m.predecessor[k] = i
				m.reached = append(m.reached, step{k, link})
				if !yield(k) {
					return
				}
			}
		}
	}
}
