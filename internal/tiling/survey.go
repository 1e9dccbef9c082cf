package tiling

import (
	"math"
	"slices"
)

// phases is how finely a survey looks for the place within a tile where a window best starts.
const phases = 64

// maxCuts bounds the lines across one triangle, and so the time that it takes to cut.
const maxCuts = 256

// cutSizes are the windows tried for cutting. Half a tile more lets most small triangles stay whole.
var cutSizes = []float64{1, 1.5, 2, 3, 4, 6, 8, 16}

// Survey learns how the triangles of some meshes lie on a texture.
type Survey struct {
	repeats  [2]bool
	whole    bounds
	byPhase  [2][phases]interval // of the triangles that start in each part of a tile, shifted to the first tile
	crossing []crossing
}

// crossing is a triangle that no single tile holds.
type crossing struct {
	bounds
	copies float64
}

// NewSurvey takes for each axis whether the texture repeats along it.
func NewSurvey(repeats [2]bool) *Survey {
	s := &Survey{repeats: repeats, whole: bounds{emptyInterval, emptyInterval}}
	for axis := range s.byPhase {
		for phase := range phases {
			s.byPhase[axis][phase] = emptyInterval
		}
	}
	return s
}

// Add notes a list of triangles, with finite UVs, that is drawn a number of times.
func (s *Survey) Add(uvs []UV, indices []uint32, copies float64) {
	for triangle := range slices.Chunk(indices, 3) {
		b, crosses := boundsOf(uvs, triangle), false
		for axis, i := range b {
			s.whole[axis] = s.whole[axis].with(i)
			tile := math.Floor(i.min)
			phase := &s.byPhase[axis][min(int((i.min-tile)*phases), phases-1)]
			*phase = phase.with(interval{i.min - tile, i.max - tile})
			crosses = crosses || !Window{Size: 1, Repeats: s.repeats[axis]}.holds(i)
		}
		if crosses {
			s.crossing = append(s.crossing, crossing{b, copies})
		}
	}
}

// Choice is a window for each axis, and about how many triangles it adds in all copies.
type Choice struct {
	Windows [2]Window
	Added   float64
}

// Choices returns the windows worth comparing. The first is the smallest that needs no cut.
func (s *Survey) Choices() []Choice {
	var choices []Choice
	across, down := s.windows(0), s.windows(1)
	for _, u := range across {
		for _, v := range down {
			if added, ok := s.added([2]Window{u, v}); ok {
				choices = append(choices, Choice{[2]Window{u, v}, added})
			}
		}
	}
	return choices
}

func (s *Survey) windows(axis int) []Window {
	windows := []Window{s.uncut(axis)}
	for _, size := range cutSizes {
		if s.repeats[axis] && size < windows[0].Size-Slack {
			windows = append(windows, Window{Size: size, Repeats: true})
		}
	}
	return windows
}

// uncut returns the smallest window that holds every triangle.
func (s *Survey) uncut(axis int) Window {
	best := Window{Min: s.whole[axis].min, Size: s.whole[axis].size()}
	if !s.repeats[axis] {
		return best
	}
	for first, start := range s.byPhase[axis] {
		if start == emptyInterval {
			continue
		}
		end := start.max
		for phase, i := range s.byPhase[axis] {
			if phase < first {
				i.max++ // it comes in the next tile
			}
			end = max(end, i.max)
		}
		if end-start.min < best.Size-Slack {
			best = Window{Min: start.min, Size: end - start.min, Repeats: true}
		}
	}
	return best
}

func (s *Survey) added(windows [2]Window) (triangles float64, ok bool) {
	for _, c := range s.crossing {
		u := windows[0].cuts(c.bounds[0], c.bounds[0].min).count
		v := windows[1].cuts(c.bounds[1], c.bounds[1].min).count
		if max(u, v) > maxCuts {
			return 0, false
		}
		// A line adds a triangle at each end, and about every other end adds one to a neighbour that is cut
		// elsewhere. Half of the points where lines meet lie inside, and add two each.
		triangles += c.copies * (3*(u+v) + u*v)
	}
	return triangles, true
}
