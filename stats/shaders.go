package stats

import (
	"fmt"
	"strings"

	"github.com/scenebatch/scenebatch/internal/frame"
	"github.com/scenebatch/scenebatch/scene"
)

// shaderKey is what makes engines compile another program. Colours, factors and
// which images are bound do not.
type shaderKey struct {
	material           [2]string
	geometry           string
	skinned, instanced bool
}

func shaderKeys(s *scene.Scene) func(*frame.Draw) shaderKey {
	materials := make([][2]string, len(s.Materials)+1)
	for i := range materials {
		view := s.Material(i - 1).View()
		materials[i][0], materials[i][1] = view.ShaderKey()
	}
	geometries := map[*scene.Geometry]string{}
	for _, g := range s.Geometries() {
		geometries[g] = geometryFeatures(g)
	}
	return func(d *frame.Draw) shaderKey {
		node, p := &s.Nodes[d.Node], d.Of(s)
		skinned, instanced := node.Skin != scene.None, len(node.Instances) > 0
		return shaderKey{materials[p.Material+1], geometries[p.Geometry], skinned, instanced}
	}
}

func geometryFeatures(g *scene.Geometry) string {
	features := []string{fmt.Sprint(g.Corners(), len(g.Targets))}
	for _, a := range g.Attributes {
		features = append(features, a.Semantic)
	}
	return strings.Join(features, " ")
}
