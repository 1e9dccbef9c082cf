package frame

import (
	"math"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/scenebatch/scenebatch/aabb"
	"github.com/scenebatch/scenebatch/internal/attrib"
	"github.com/scenebatch/scenebatch/scene"
)

// morphedBox grows a box on both sides by the furthest that any one target moves a vertex.
func morphedBox(box aabb.Box, targets []scene.Attributes) aabb.Box {
	var reach mgl64.Vec3
	for _, target := range targets {
		for i, move := range target.Floats(attrib.Position) {
			reach[i%3] = max(reach[i%3], math.Abs(float64(move)))
		}
	}
	return aabb.Box{Min: box.Min.Sub(reach), Max: box.Max.Add(reach)}
}

// Posed returns where its joints put the vertices of a draw at rest, in world space, or nil if it is not skinned.
func Posed(s *scene.Scene, worlds []mgl64.Mat4, d *Draw) []mgl64.Vec3 {
	node, p := &s.Nodes[d.Node], d.Of(s)
	if node.Skin == scene.None ||
		p.Attributes.Get(attrib.Joints0) == nil || p.Attributes.Get(attrib.Weights0) == nil {
		return nil
	}
	loaded, morphs := p.Load(nil), node.Weights
	if morphs == nil {
		morphs = s.Meshes[node.Mesh].Weights
	}
	points, matrices := morphed(loaded, morphs), JointMatrices(&s.Skins[node.Skin], worlds)
	joints, weights := loaded.Attributes.Floats(attrib.Joints0), loaded.Attributes.Floats(attrib.Weights0)
	for i := range min(len(points), len(joints)/4, len(weights)/4) {
		var sum mgl64.Vec3
		total := 0.0
		for k := 4 * i; k < 4*i+4; k++ {
			if joint, weight := uint(joints[k]), float64(weights[k]); weight > 0 && joint < uint(len(matrices)) {
				sum = sum.Add(transform(&matrices[joint], points[i]).Mul(weight))
				total += weight
			}
		}
		if total > 0 {
			points[i] = sum.Mul(1 / total)
		} else if len(matrices) > 0 {
			points[i] = transform(&matrices[0], points[i])
		}
	}
	return points
}

func morphed(g *scene.Geometry, weights []float64) []mgl64.Vec3 {
	points := make([]mgl64.Vec3, g.VertexCount())
	add := func(xyz []float32, weight float64) {
		for i, value := range xyz[:min(len(xyz), 3*len(points))] {
			points[i/3][i%3] += weight * float64(value)
		}
	}
	add(g.Positions(), 1)
	for t := range min(len(weights), len(g.Targets)) {
		if weights[t] != 0 {
			add(g.Targets[t].Floats(attrib.Position), weights[t])
		}
	}
	return points
}

// JointMatrices returns what each joint of a skin does to a vertex at rest.
func JointMatrices(skin *scene.Skin, worlds []mgl64.Mat4) []mgl64.Mat4 {
	var binds []float32
	if skin.InverseBinds != nil {
		binds = skin.InverseBinds.Floats()
	}
	matrices := make([]mgl64.Mat4, len(skin.Joints))
	for i, joint := range skin.Joints {
		bind := mgl64.Ident4()
		for k := range min(len(bind), len(binds)) {
			bind[k] = float64(binds[16*i+k])
		}
		matrices[i] = worlds[joint].Mul4(bind)
	}
	return matrices
}

func transform(m *mgl64.Mat4, p mgl64.Vec3) mgl64.Vec3 {
	return mgl64.Vec3{
		m[0]*p[0] + m[4]*p[1] + m[8]*p[2] + m[12],
		m[1]*p[0] + m[5]*p[1] + m[9]*p[2] + m[13],
		m[2]*p[0] + m[6]*p[1] + m[10]*p[2] + m[14],
	}
}
