package marks

import "github.com/scenebatch/scenebatch/scene"

// Lightmaps returns each node's place in an atlas, or nil. It fails on a malformed instruction.
func Lightmaps(s *scene.Scene, tree scene.Tree) ([]*Lightmap, error) {
	var level Level
	if err := level.readInstructions(s, tree); err != nil {
		return nil, err
	}
	lightmaps := make([]*Lightmap, len(s.Nodes))
	for _, node := range tree.Order {
		lightmaps[node] = level.Instructions[node].Lightmap
	}
	return lightmaps, nil
}
