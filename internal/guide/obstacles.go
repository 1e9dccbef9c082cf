package guide

import (
	"cmp"
	"fmt"
	"iter"
	"math/bits"
	"slices"
	"strings"

	"github.com/scenebatch/scenebatch/internal/marks"
	"github.com/scenebatch/scenebatch/scene"
)

// set holds obstacles, a bit for each.
type set uint64

// The obstacles that are not marks. Those that are take the bits above.
const (
	permanent set = 1 << iota // what no flag lifts, or what is too rare to have a bit
	blended
	opaqueBlend

	firstMark = iota
	maxMarks  = 64 - firstMark
)

func (s set) size() int { return bits.OnesCount64(uint64(s)) }

// members yields the number of each bit.
func (s set) members() iter.Seq[int] {
	return func(yield func(int) bool) {
		for rest := uint64(s); rest != 0 && yield(bits.TrailingZeros64(rest)); {
			rest &= rest - 1
		}
	}
}

// markedNode is a node that has marks, and with them a space of its own.
type markedNode struct {
	obstacles set
	above     int  // the nearest marked ancestor, as an index into the same list, or scene.None
	isParent  bool // of something that may merge
}

// obstacles knows what stands in the way at each node of a level.
type obstacles struct {
	marks   []marks.Mark // by bit, from firstMark
	marked  []markedNode // parents first
	nearest []int        // for each node: itself or its nearest marked ancestor, as an index into marked
}

func findObstacles(tree scene.Tree, level *marks.Level) *obstacles {
	o := &obstacles{nearest: make([]int, len(level.Marks))}
	var (
		own    [][]marks.Mark
		counts = map[cause]int{}
	)
	for _, node := range tree.Order {
		o.nearest[node] = scene.None
		if parent := tree.Parents[node]; parent != scene.None {
			o.nearest[node] = o.nearest[parent]
		}
		all := level.All(node)
		if all == nil {
			continue
		}
		o.marked = append(o.marked, markedNode{above: o.nearest[node]})
		o.nearest[node] = len(own)
		own = append(own, all)
		for _, mark := range all {
			counts[causeOf(mark)]++
			if mark.Subject != "" && counts[causeOf(mark)] == 1 {
				o.marks = append(o.marks, mark)
			}
		}
	}
	slices.SortStableFunc(o.marks, func(a, b marks.Mark) int { return counts[causeOf(b)] - counts[causeOf(a)] })
	o.marks = o.marks[:min(len(o.marks), maxMarks)]
	bitOf := map[cause]set{}
	for i, mark := range o.marks {
		bitOf[causeOf(mark)] = 1 << (firstMark + i)
	}
	for i, all := range own {
		for _, mark := range all {
			o.marked[i].obstacles |= cmp.Or(bitOf[causeOf(mark)], permanent)
		}
	}
	return o
}

// cause is what the marks that one pattern lifts have in common.
type cause struct {
	kind    Kind
	subject string
}

func causeOf(mark marks.Mark) cause {
	switch mark.Reason {
	case marks.Extras:
		return cause{Property, mark.Subject}
	case marks.Convention:
		return cause{Convention, mark.Subject}
	}
	return cause{Extension, mark.Subject}
}

// spaces returns for each marked node the nearest one, itself included, that stays marked once some are lifted.
func (o *obstacles) spaces(lifted set) []int {
	spaces := make([]int, len(o.marked))
	for i, node := range o.marked {
		switch {
		case node.obstacles&^lifted != 0:
			spaces[i] = i
		case node.above == scene.None:
			spaces[i] = scene.None
		default:
			spaces[i] = spaces[node.above]
		}
	}
	return spaces
}

// describe returns an obstacle in words, and the arguments that lift it.
func (o *obstacles) describe(bit, objects int) (Obstacle, []string) {
	d := Obstacle{Objects: objects}
	for _, node := range o.marked {
		if node.isParent && node.obstacles>>bit&1 != 0 {
			d.Parents++
		}
	}
	switch set(1) << bit {
	case blended:
		d.Kind, d.Text = Blended, "blended materials on "+d.carriers()
		d.Caution = "if they need no sorting by depth, as where they seldom overlap"
		return d, []string{"--merge-blended"}
	case opaqueBlend:
		d.Kind, d.Text = OpaqueBlend, "materials that are BLEND but fully opaque on "+d.carriers()
		d.Caution = "unless the game fades them"
		return d, []string{"--blend-to-opaque"}
	}
	mark := o.marks[bit-firstMark]
	d.Kind, d.Name = causeOf(mark).kind, mark.Subject
	switch d.Kind {
	case Property:
		d.Text, d.Caution = fmt.Sprintf("the custom property %q on ", d.Name), "if the game does not read it"
	case Convention:
		d.Text, d.Caution = fmt.Sprintf("the name convention %q on ", d.Name), "if the game does not go by these names"
	default:
		d.Text, d.Caution = fmt.Sprintf("the extension %q on ", d.Name), "if it never moves, hides or reads them"
	}
	d.Text += d.carriers()
	return d, []string{"--merge", mark.Pattern()}
}

func (d *Obstacle) carriers() string {
	var parts []string
	add := func(n int, singular, plural string) {
		if n == 1 {
			parts = append(parts, "1 "+singular)
		} else if n > 1 {
			parts = append(parts, fmt.Sprint(n, " ", plural))
		}
	}
	add(d.Objects, "object", "objects")
	add(d.Parents, "parent, whose children merge only with each other",
		"parents, whose children merge only with each other")
	return strings.Join(parts, " and ")
}
