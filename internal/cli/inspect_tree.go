package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/scenebatch/scenebatch/internal/refs"
	"github.com/scenebatch/scenebatch/scene"
)

const (
	treeRows  = 3  // for each row of another list
	maxIndent = 16 // below this depth lines give their depth as a number
)

func (l *listing) printTree() {
	fmt.Fprintf(l.w, "\nnodes: %s\n", number(float64(len(l.Nodes))))
	inScene := make([]bool, len(l.Nodes))
	for i, root := range l.Scenes {
		if i < l.rows {
			fmt.Fprintf(l.w, "  %s", refs.Describe(refs.Root, i, root.Name))
			if root.Default {
				fmt.Fprint(l.w, " (default)")
			}
			fmt.Fprintln(l.w)
			l.printBranches(root.Nodes)
		}
		for _, node := range root.Nodes {
			inScene[node] = true
		}
	}
	if more := len(l.Scenes) - l.rows; more > 0 {
		fmt.Fprintf(l.w, "  … %s; see --all\n", count(more, "more scene", "more scenes"))
	}
	var orphans []int
	for i := range l.Nodes {
		if l.Nodes[i].Parent == scene.None && !inScene[i] {
			orphans = append(orphans, i)
		}
	}
	if len(orphans) > 0 {
		fmt.Fprintln(l.w, "  in no scene")
		l.printBranches(orphans)
	}
}

// choose picks the nodes to show. It goes breadth first, and takes few siblings
// from a large tree, so that neither a wide nor a deep branch crowds out the rest.
func (l *listing) choose(tops []int) map[int]bool {
	room, siblings := treeRows*l.rows, l.rows/2
	if l.sizeOf(tops) <= room {
		siblings = room
	}
	chosen := map[int]bool{}
	for queue := [][]int{tops}; len(queue) > 0; queue = queue[1:] {
		for _, node := range queue[0][:min(len(queue[0]), siblings, room-len(chosen))] {
			chosen[node] = true
			queue = append(queue, l.Nodes[node].Children)
		}
	}
	return chosen
}

func (l *listing) sizeOf(branches []int) (nodes int) {
	for _, node := range branches {
		nodes += 1 + l.Nodes[node].Descendants
	}
	return nodes
}

func (l *listing) printBranches(tops []int) {
	chosen := l.choose(tops)
	// Each level of the stack holds the siblings that are yet to be printed.
	for stack := [][]int{tops}; len(stack) > 0; {
		depth := len(stack) - 1
		rest := stack[depth]
		switch {
		case len(rest) == 0:
			stack = stack[:depth]
		case !chosen[rest[0]]:
			stack[depth] = nil
			more := count(l.sizeOf(rest), "more node", "more nodes")
			fmt.Fprintf(l.w, "  %s… %s; see --all\n", branchLines(stack), more)
		default:
			stack[depth] = rest[1:]
			fmt.Fprintf(l.w, "  %s%s\n", branchLines(stack), l.describeNode(rest[0]))
			stack = append(stack, l.Nodes[rest[0]].Children)
		}
	}
}

func branchLines(stack [][]int) string {
	var lines strings.Builder
	depth := len(stack) - 1
	for _, rest := range stack[:min(depth, maxIndent)] {
		lines.WriteString([]string{"   ", "│  "}[min(len(rest), 1)])
	}
	if depth > maxIndent {
		fmt.Fprintf(&lines, "(depth %d) ", depth)
	}
	return lines.String() + []string{"└─ ", "├─ "}[min(len(stack[depth]), 1)]
}

func (l *listing) describeNode(i int) string {
	node := &l.Nodes[i]
	var facts []string
	if node.Mesh != scene.None {
		facts = append(facts, fmt.Sprint("mesh ", node.Mesh))
	}
	if node.Instances > 0 {
		facts = append(facts, count(node.Instances, "instance", "instances"))
	}
	facts = slices.Concat(facts, node.Traits)
	if len(node.Extras) > 0 {
		facts = append(facts, "extras "+shorten(oneLine(string(node.Extras)), 60))
	}
	return strings.TrimSpace(fmt.Sprintf("%d %s  %s", i, quoted(node.Name), oneLine(strings.Join(facts, ", "))))
}
