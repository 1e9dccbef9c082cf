package stats

import (
	"fmt"
	"slices"
	"strings"

	"github.com/scenebatch/scenebatch/internal/frame"
	"github.com/scenebatch/scenebatch/scene"
)

// shaderKey is what makes engines compile another program. Colours, factors and
// which images are bound do not.
type shaderKey struct {
	material, geometry string
	skinned, instanced bool
}

func shaderKeys(s *scene.Scene) func(*frame.Draw) shaderKey {
	materials, geometries := make([]string, len(s.Materials)+1), map[*scene.Geometry]string{}
	for i := range materials {
		materials[i] = materialFeatures(s.Material(i - 1))
	}
	for _, g := range s.Geometries() {
		geometries[g] = geometryFeatures(g)
	}
	return func(d *frame.Draw) shaderKey {
		node, p := &s.Nodes[d.Node], d.Of(s)
		return shaderKey{materials[p.Material+1], geometries[p.Geometry], node.Skin != scene.None, len(node.Instances) > 0}
	}
}

func materialFeatures(m scene.Material) string {
	features := []string{m.AlphaMode().String(), fmt.Sprint(m.Get("doubleSided").Bool())}
	for _, slot := range m.Slots() {
		features = append(features, fmt.Sprint(slot.Path, slot.TexCoord))
	}
	for name := range m.Extensions().Members() {
		features = append(features, name)
	}
	slices.Sort(features)
	return strings.Join(features, " ")
}

func geometryFeatures(g *scene.Geometry) string {
	features := []string{fmt.Sprint(g.Corners(), len(g.Targets))}
	for _, a := range g.Attributes {
		features = append(features, a.Semantic)
	}
	return strings.Join(features, " ")
}
