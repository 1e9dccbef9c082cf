package render

import (
	"slices"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/scenebatch/scenebatch/internal/attrib"
	"github.com/scenebatch/scenebatch/internal/frame"
	"github.com/scenebatch/scenebatch/scene"
)

// atRest returns g under a node's morph weights and skin, or nil if it has neither. A skin puts it in world space.
func atRest(s *scene.Scene, worlds []mgl64.Mat4, node int, g *scene.Geometry) (posed *scene.Geometry, inWorld bool) {
	n := &s.Nodes[node]
	weights := n.Weights
	if weights == nil {
		weights = s.Meshes[n.Mesh].Weights
	}
	weights = weights[:min(len(weights), len(g.Targets))]
	skinned := n.Skin != scene.None && g.Attributes.Get(attrib.Joints0) != nil
	if !skinned && !slices.ContainsFunc(weights, func(w float64) bool { return w != 0 }) {
		return nil, false
	}
	posed = new(*g.Load(nil))
	var skinning []mgl64.Mat4
	if skinned {
		skinning = vertexMatrices(posed, &s.Skins[n.Skin], worlds)
	}
	for _, a := range []struct {
		semantic  string
		dimension int
	}{{attrib.Position, 3}, {attrib.Normal, 3}, {attrib.Tangent, 4}} {
		values := slices.Clone(floats(posed, a.semantic, a.dimension))
		if values == nil {
			continue
		}
		for t, weight := range weights {
			moves := g.Targets[t].Floats(a.semantic)
			for i, move := range moves[:min(len(moves), 3*g.VertexCount())] {
				values[i/3*a.dimension+i%3] += float32(weight) * move
			}
		}
		for i := range skinning {
			transform((*[3]float32)(values[i*a.dimension:]), &skinning[i], a.semantic == attrib.Position)
		}
		posed.Attributes = posed.Attributes.With(a.semantic, scene.FloatAccessor(values, a.dimension))
	}
	return posed, skinned
}

func transform(v *[3]float32, m *mgl64.Mat4, isPoint bool) {
	from := mgl64.Vec4{float64(v[0]), float64(v[1]), float64(v[2]), 0}
	if isPoint {
		from[3] = 1
	}
	to := m.Mul4x1(from)
	*v = [3]float32{float32(to[0]), float32(to[1]), float32(to[2])}
}

// vertexMatrices blends the matrices of each vertex's first four joints.
func vertexMatrices(g *scene.Geometry, skin *scene.Skin, worlds []mgl64.Mat4) []mgl64.Mat4 {
	matrices := frame.JointMatrices(skin, worlds)
	joints, weights := floats(g, attrib.Joints0, 4), floats(g, attrib.Weights0, 4)
	blended := make([]mgl64.Mat4, g.VertexCount())
	for i := range blended {
		total := 0.0
		for k := 4 * i; k < min(4*i+4, len(joints), len(weights)); k++ {
			if joint, weight := uint(joints[k]), float64(weights[k]); weight > 0 && joint < uint(len(matrices)) {
				blended[i] = blended[i].Add(matrices[joint].Mul(weight))
				total += weight
			}
		}
		if total > 0 {
			blended[i] = blended[i].Mul(1 / total)
		} else if len(matrices) > 0 {
			blended[i] = matrices[0]
		}
	}
	return blended
}
