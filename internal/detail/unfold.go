package detail

import (
	"slices"

	"github.com/scenebatch/scenebatch/scene"
)

// Unfold returns s with each stand-in as a plain node beside its owner, for questions about where and how large it
// is drawn. The map has the stand-ins and all below them. Without owners, the scene is s itself.
func Unfold(s *scene.Scene) (_ *scene.Scene, standsIn map[int]bool) {
	owners := Owners(s)
	if len(owners) == 0 {
		return s, nil
	}
	parents, unfolded := s.Tree().Parents, s.Clone()
	rootsOf := map[int][]int{}
	for i := range unfolded.Roots {
		root := &unfolded.Roots[i]
		root.Nodes = slices.Clip(root.Nodes)
		for _, node := range root.Nodes {
			rootsOf[node] = append(rootsOf[node], i)
		}
	}
	standsIn = map[int]bool{}
	isFree := func(node int) bool { return parents[node] == scene.None && rootsOf[node] == nil && !standsIn[node] }
	for _, owner := range owners {
		top := owner.Node
		for parents[top] != scene.None {
			top = parents[top]
		}
		if rootsOf[top] == nil {
			continue
		}
		unfolded.Nodes[owner.Node].Extensions = s.Nodes[owner.Node].Extensions.Without("MSFT_lod")
		for _, standIn := range owner.StandIns {
			if !isFree(standIn.Node) {
				continue
			}
			if parent := parents[owner.Node]; parent != scene.None {
				unfolded.Nodes[parent].Children = append(slices.Clip(unfolded.Nodes[parent].Children), standIn.Node)
			}
			for _, i := range rootsOf[owner.Node] {
				unfolded.Roots[i].Nodes = append(unfolded.Roots[i].Nodes, standIn.Node)
			}
			for below := []int{standIn.Node}; len(below) > 0; below = append(below[1:], s.Nodes[below[0]].Children...) {
				standsIn[below[0]] = true
			}
		}
	}
	return unfolded, standsIn
}
