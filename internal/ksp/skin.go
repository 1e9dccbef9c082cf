package ksp

import (
	"math"
	"slices"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/scenebatch/scenebatch/internal/attrib"
	"github.com/scenebatch/scenebatch/internal/codec/mu"
	"github.com/scenebatch/scenebatch/internal/raw"
	"github.com/scenebatch/scenebatch/scene"
	"github.com/scenebatch/scenebatch/vertexfmt"
)

// addSkin binds a node to its bones, and returns vertices with their weights.
// Without bones, poses or weights, Unity draws the mesh as a rigid one.
func (c *converter) addSkin(node int, o *mu.Object, vertices scene.Attributes) scene.Attributes {
	poses := raw.As[float32](o.Mesh.BindPoses)
	bones := o.Renderer.Bones[:min(len(o.Renderer.Bones), len(poses)/16, math.MaxUint16)]
	if len(bones) == 0 || o.Mesh.Weights == nil {
		return vertices
	}
	skin := scene.Skin{Name: o.Name, Skeleton: scene.None}
	binds, taken := make([]float32, 0, 16*len(bones)), map[int]bool{}
	var missing []string
	for i, name := range bones {
		joint, found := c.findBone(name)
		bind, usable := inverseBind(poses[16*i:][:16])
		if !found || !usable {
			missing = append(missing, name)
			joint, bind = c.addNode(name, node), mgl32.Ident4()
		} else if taken[joint] {
			joint = c.addNode(name, joint) // glTF lists each joint once
		}
		skin.Joints = append(skin.Joints, joint)
		binds = append(binds, bind[:]...)
		taken[joint] = true
	}
	if missing != nil {
		c.warn("mu-bone-missing", node,
			"the bones %q are not in the model or have no bind pose; their vertices stay at rest", missing)
	}
	skin.InverseBinds = scene.FloatAccessor(binds, 16)
	c.Nodes[node].Skin = len(c.Skins)
	c.Skins = append(c.Skins, skin)

	joints, weights, strays := influences(o.Mesh.Weights, len(bones))
	if strays > 0 {
		c.warn("mu-bone-missing", node,
			"%d weights are for bones that it lacks, and were shared among the others", strays)
	}
	format := vertexfmt.Format{Component: vertexfmt.Uint16, Dimension: 4}
	return vertices.With(attrib.Joints0, packed(format, raw.Bytes(joints))).
		With(attrib.Weights0, scene.FloatAccessor(weights, 4))
}

// findBone returns the first object of a name, as the game does.
func (c *converter) findBone(name string) (node int, found bool) {
	if c.firstNamed == nil {
		c.firstNamed = make(map[string]int, len(c.model.Objects))
		for i := range slices.Backward(c.model.Objects) {
			c.firstNamed[c.model.Objects[i].Name] = i
		}
	}
	node, found = c.firstNamed[name]
	return node, found
}

// inverseBind mirrors an affine matrix that is stored by rows.
func inverseBind(rows []float32) (m mgl32.Mat4, usable bool) {
	m, usable = mgl32.Ident4(), true
	for i, value := range rows[:12] {
		row, column := i/4, i%4
		if (row == 0) != (column == 0) {
			value = 0 - value
		}
		m.Set(row, column, value)
		usable = usable && finite(value)
	}
	return m, usable
}

// influences splits a mesh's weights as glTF wants them: no joint twice in a
// vertex, joint 0 in unused slots, and a sum of 1. It counts those it had to drop.
func influences(src []byte, bones int) (joints []uint16, weights []float32, strays int) {
	pairs := raw.As[[2]uint32](src)
	joints, weights = make([]uint16, len(pairs)), make([]float32, len(pairs))
	for at := 0; at < len(pairs); at += 4 {
		j, w := joints[at:at], weights[at:at+4]
		var sum float32
		for _, pair := range pairs[at : at+4] {
			bone, weight := pair[0], min(math.Float32frombits(pair[1]), 1)
			if !(weight > 0) {
				continue
			}
			if bone >= uint32(bones) {
				strays++
				continue
			}
			slot := slices.Index(j, uint16(bone))
			if slot < 0 {
				slot, j = len(j), append(j, uint16(bone))
			}
			w[slot] += weight
			sum += weight
		}
		if sum == 0 {
			w[0], sum = 1, 1
		}
		for i := range w {
			w[i] /= sum
		}
	}
	return joints, weights, strays
}
