package scene

import (
	"slices"

	"github.com/go-gl/mathgl/mgl64"
)

// Tree is the hierarchy of a scene, arranged for loops instead of recursion.
type Tree struct {
	Parents []int // of each node, or None
	Order   []int // every node, depth first, so parents come before their children
}

// Tree returns the hierarchy. Nodes on a cycle, which no valid scene has, are not in its Order.
func (s *Scene) Tree() Tree {
	parents := slices.Repeat([]int{None}, len(s.Nodes))
	for i := range s.Nodes {
		for _, child := range s.Nodes[i].Children {
			parents[child] = i
		}
	}
	var tops []int
	for i, parent := range parents {
		if parent == None {
			tops = append(tops, i)
		}
	}
	return Tree{parents, s.descendants(tops)}
}

// descendants returns tops and all the nodes below them, depth first.
func (s *Scene) descendants(tops []int) []int {
	order := make([]int, 0, len(tops))
	var stack []int
	for _, top := range tops {
		for stack = append(stack, top); len(stack) > 0; {
			node := stack[len(stack)-1]
			stack = stack[:len(stack)-1]
			order = append(order, node)
			for _, child := range slices.Backward(s.Nodes[node].Children) {
				stack = append(stack, child)
			}
		}
	}
	return order
}

// Shown returns the nodes of the default root, or else the first, depth first.
// A file without any root shows all its nodes.
func (s *Scene) Shown() []int {
	if len(s.Roots) == 0 {
		return s.Tree().Order
	}
	return s.descendants(s.Roots[max(s.Default, 0)].Nodes)
}

// Worlds returns each node's transform into world space.
func (s *Scene) Worlds(tree Tree) []mgl64.Mat4 {
	worlds := make([]mgl64.Mat4, len(s.Nodes))
	for _, i := range tree.Order {
		worlds[i] = s.Nodes[i].Mat4()
		if parent := tree.Parents[i]; parent != None {
			worlds[i] = worlds[parent].Mul4(worlds[i])
		}
	}
	return worlds
}
