package guide

import (
	"cmp"
	"maps"
	"slices"

	"al.essio.dev/pkg/shellescape"

	"github.com/scenebatch/scenebatch/aabb"
	"github.com/scenebatch/scenebatch/internal/arrays"
	"github.com/scenebatch/scenebatch/internal/cluster"
	"github.com/scenebatch/scenebatch/internal/frame"
	"github.com/scenebatch/scenebatch/internal/marks"
	"github.com/scenebatch/scenebatch/internal/viewset"
	"github.com/scenebatch/scenebatch/scene"
)

const (
	// worthSaying is the least share of the remaining frame cost that a step must save.
	worthSaying = 0.03
	maxTries    = 6  // bounds the time, and the length of the list
	maxSets     = 12 // of obstacles that are weighed for each try
)

// Level is a batched level.
type Level struct {
	Tree      scene.Tree
	Marks     *marks.Level
	Draws     []Draw
	Views     *viewset.Set
	FrameCost float64
}

// Draw is a batch, or an object that only marks or blending keep from merging.
type Draw struct {
	cluster.Item            // in world space
	Load         frame.Load // summed over the views
	Class        int        // equal for draws that could merge if nothing were marked or blended
	Node         int        // of the object, or of any in the batch
	Blended      bool       // and left alone for that
	Opaque       bool       // although it is blended
}

// lot is the draws that have the same fate whatever is lifted.
type lot struct {
	fate
	draws      []Draw
	load, most int // the sum and the maximum of their Load.Draws
}

type fate struct {
	class int
	space int // an index into obstacles.marked, or scene.None
	own   set // what keeps the draws themselves from merging
}

// search lifts obstacles one after another, each time those that promise most.
type search struct {
	*Level
	*obstacles
	lots    []*lot
	objects [64]int // that each obstacle keeps from merging
	lifted  set
}

// Steps returns what would save most if it were lifted, best first. It estimates by clustering
// the draws that would come together. Batches are not taken apart again, as planning anew would.
func Steps(level *Level) []Step {
	s := search{Level: level, obstacles: findObstacles(level.Tree, level.Marks)}
	s.sortIntoLots()
	steps, remaining := []Step{}, level.FrameCost
	tried := map[set]bool{}
	for range maxTries {
		best := s.mostPromising(tried, worthSaying*remaining)
		if best == 0 {
			break
		}
		tried[best] = true
		lots, saved := s.merge(s.lifted | best)
		cost := s.meanOf(saved.Cost(s.Views.DrawCost))
		if cost < worthSaying*remaining {
			continue
		}
		cost = min(cost, remaining)
		steps = append(steps, s.step(best, s.meanOf(float64(saved.Draws)), cost/level.FrameCost))
		s.lots = lots
		s.lifted |= best
		remaining -= cost
	}
	return steps
}

func (s *search) meanOf(sum float64) float64 { return sum / float64(len(s.Views.Views)) }

func (s *search) sortIntoLots() {
	lots := map[fate]*lot{}
	for _, d := range s.Draws {
		f := fate{class: d.Class, space: s.nearest[d.Node]}
		if s.Marks.Marks[d.Node].Reason != "" {
			f.own = s.marked[f.space].obstacles
			f.space = s.marked[f.space].above
		}
		if d.Opaque {
			f.own |= opaqueBlend
		} else if d.Blended {
			f.own |= blended
		}
		for bit := range f.own.members() {
			s.objects[bit]++
		}
		for above := f.space; above != scene.None && !s.marked[above].isParent; above = s.marked[above].above {
			s.marked[above].isParent = true
		}
		if lots[f] == nil {
			lots[f] = &lot{fate: f}
			s.lots = append(s.lots, lots[f])
		}
		lots[f].add(d)
	}
}

func (l *lot) add(draws ...Draw) {
	l.draws = append(l.draws, draws...)
	for _, d := range draws {
		l.load += d.Load.Draws
		l.most = max(l.most, d.Load.Draws)
	}
}

// after returns a fate once some obstacles are lifted, given their [obstacles.spaces].
func (f fate) after(lifted set, spaces []int) fate {
	f.own &^= lifted
	if f.space != scene.None {
		f.space = spaces[f.space]
	}
	return f
}

// candidates returns the sets of obstacles that hold up most draws: single
// ones, and those that lie on the same node, where none helps without the others.
func (s *search) candidates(tried map[set]bool) []set {
	loads, spaces := map[set]int{}, s.spaces(s.lifted)
	add := func(all set, load int) {
		if all == 0 || all&permanent != 0 {
			return
		}
		loads[all] += load
		for bit := range all.members() {
			if all.size() > 1 {
				loads[1<<bit] += load
			}
		}
	}
	for _, l := range s.lots {
		f := l.after(s.lifted, spaces)
		add(f.own, l.load)
		if f.space != scene.None {
			above := s.marked[f.space].obstacles &^ s.lifted
			add(above, l.load)
			if f.own != 0 && f.own|above != f.own && f.own|above != above {
				add(f.own|above, l.load)
			}
		}
	}
	maps.DeleteFunc(loads, func(candidate set, _ int) bool { return tried[candidate] })
	sets := slices.SortedFunc(maps.Keys(loads), func(a, b set) int {
		return cmp.Or(loads[b]-loads[a], a.size()-b.size(), cmp.Compare(a, b))
	})
	return sets[:min(len(sets), maxSets)]
}

// mostPromising returns the set with the highest bound for each of its obstacles, or 0 if none reaches some cost.
func (s *search) mostPromising(tried map[set]bool, least float64) (best set) {
	now, gains := s.bound(s.lifted), map[set]float64{}
	gainOf := func(candidate set) float64 {
		if _, known := gains[candidate]; !known {
			gains[candidate] = s.meanOf(float64(s.bound(s.lifted|candidate)-now)) * s.Views.DrawCost
		}
		return gains[candidate]
	}
	most := 0.0
	for _, candidate := range s.candidates(tried) {
		gain, apart := gainOf(candidate), 0.0
		each := gain / float64(candidate.size())
		if gain < least || each <= most {
			continue
		}
		for bit := range candidate.members() {
			apart += gainOf(1 << bit)
		}
		// Each obstacle is a decision for the user, so they share a step only if they do little alone.
		if candidate.size() == 1 || gain > 4*apart {
			best, most = candidate, each
		}
	}
	return best
}

// bound returns the draws that would go if all that may merge became one, and were seen no more than its commonest.
func (s *search) bound(lifted set) (draws int) {
	spaces, most := s.spaces(lifted), map[fate]int{}
	for _, l := range s.lots {
		if f := l.after(lifted, spaces); f.own == 0 {
			draws += l.load - max(l.most, most[f]) + most[f]
			most[f] = max(l.most, most[f])
		}
	}
	return draws
}

// merge returns the lots as they would be once some obstacles are lifted, and the load that this takes off.
func (s *search) merge(lifted set) (lots []*lot, saved frame.Load) {
	spaces := s.spaces(lifted)
	joined, changed := map[fate]*lot{}, map[fate]bool{}
	for _, l := range s.lots {
		f := l.after(lifted, spaces)
		changed[f] = joined[f] != nil || f.own != l.own
		if joined[f] == nil {
			joined[f] = &lot{fate: f}
			lots = append(lots, joined[f])
		}
		joined[f].add(l.draws...)
	}
	for _, l := range lots {
		if l.own != 0 || !changed[l.fate] || len(l.draws) < 2 {
			continue
		}
		var gain frame.Load
		batches := s.cluster(l.draws)
		for _, d := range l.draws {
			gain.Add(d.Load, 1)
		}
		for _, d := range batches {
			gain.Add(d.Load, -1)
		}
		if gain.Cost(s.Views.DrawCost) > 0 { // otherwise the engine's own instancing does better
			saved.Add(gain, 1)
			*l = lot{fate: l.fate}
			l.add(batches...)
		}
	}
	return lots, saved
}

func (s *search) cluster(draws []Draw) []Draw {
	items := make([]cluster.Item, len(draws))
	for i := range draws {
		items[i] = draws[i].Item
	}
	model := cluster.Model{DrawCost: s.Views.DrawCost, MaxVertices: arrays.MaxVertices16}
	model.VisibleProbability = func(box aabb.Box) float64 {
		return s.Views.Frusta.VisibleProbability(new(frame.BoundsOf(&box, nil)), s.Views.Culling)
	}
	var batches []Draw
	for _, group := range cluster.Sketch(items, model) {
		batches = append(batches, Draw{Item: group.Item})
	}
	Measure(batches, s.Views)
	return batches
}

// Measure sets the loads of draws, as an engine that makes a call for each would have them.
func Measure(draws []Draw, views *viewset.Set) {
	placed := make([]frame.Draw, len(draws))
	for i := range draws {
		placed[i].Part = frame.Part{Bounds: frame.BoundsOf(&draws[i].Box, nil), Triangles: int(draws[i].Triangles)}
	}
	for i, load := range views.Frusta.Shares(placed, views.Culling, frame.AllViews) {
		draws[i].Load = load
	}
}

func (s *search) step(lifted set, draws, share float64) Step {
	step := Step{DrawsSaved: draws, CostSaved: share}
	for bit := range lifted.members() {
		obstacle, args := s.describe(bit, s.objects[bit])
		step.Obstacles = append(step.Obstacles, obstacle)
		step.Args = append(step.Args, args...)
	}
	step.Flags = shellescape.QuoteCommand(step.Args)
	return step
}
