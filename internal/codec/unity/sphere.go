package unity

import (
	"maps"
	"slices"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/scenebatch/scenebatch/internal/codec/unityfs"
	"github.com/scenebatch/scenebatch/internal/refs"
	"github.com/scenebatch/scenebatch/scene"
)

// A boundingSphere lies around an object, and holds a deformed mesh however its
// bones turn, and wherever clips move them. Unity culls by bounds that do not
// follow the bones, and glTF stores none.
type boundingSphere struct {
	Object int     `json:"object"`
	Radius float32 `json:"radius"` // in that object's space
}

// A motion is the most that a node is moved and scaled, at rest or at a key of any clip.
type motion struct{ offset, scale float32 }

// boundingSphereOf bounds what a node's skinned renderer draws.
func (c *compiler) boundingSphereOf(node int, m *mesh) *boundingSphere {
	if m.sphere != nil {
		return m.sphere
	}
	if m.radii == nil {
		m.radii = boneRadii(m)
	}
	if m.influences == nil {
		return &boundingSphere{c.objects[node].number, narrow(float64(m.radii[0]))}
	}
	m.sphere = c.enclose(c.Skins[c.Nodes[node].Skin].Joints, m.radii)
	return m.sphere
}

// enclose carries the spheres around some joints up to their nearest common ancestor.
func (c *compiler) enclose(joints []int, radii []float32) *boundingSphere {
	open, paths := map[int]float32{}, map[int]bool{}
	for i, joint := range joints {
		open[joint] = max(open[joint], radii[i])
		for at := joint; at != scene.None && !paths[at]; at = c.tree.Parents[at] {
			paths[at] = true
		}
	}
	childrenFirst := func(a, b int) int { return c.objects[b].number - c.objects[a].number }
	for _, node := range slices.SortedFunc(maps.Keys(paths), childrenFirst) {
		if len(open) == 1 {
			return &boundingSphere{c.objects[node].number, narrow(float64(open[node]))}
		}
		parent, most := c.tree.Parents[node], c.motionOf(node)
		open[parent] = max(open[parent], most.offset+float32(most.scale*open[node]))
		delete(open, node)
	}
	return &boundingSphere{scene.None, narrow(float64(open[scene.None]))}
}

// boneRadii returns how far from each bone its vertices lie, with every blend
// shape applied in full. A mesh without bones counts as having one at its origin.
func boneRadii(m *mesh) []float32 {
	morphed := make([]float32, m.Mesh.Vertices.Count)
	for _, move := range m.Mesh.Shapes.Vertices {
		morphed[move.Index] += mgl32.Vec3(move.Position).Len()
	}
	binds := []mgl32.Mat4{mgl32.Ident4()}
	if m.influences != nil {
		binds = binds[:0]
		for _, rows := range m.Mesh.BindPoses {
			binds = append(binds, mgl32.Mat4(rows).Transpose())
		}
	}
	radii, scales := make([]float32, len(binds)), make([]float32, len(binds))
	for bone, bind := range binds {
		scales[bone] = mgl32.ExtractMaxScale(bind)
	}
	for _, p := range m.parts {
		positions := p.Positions()
		for i := range p.VertexCount() {
			vertex, position := p.first+i, mgl32.Vec3(mirrorVector(unityfs.Vector3(positions[3*i:]))).Vec4(1)
			bones, weights := [4]uint32{}, [4]float32{1}
			if m.influences != nil {
				bones, weights = m.influences.bones[vertex], m.influences.weights[vertex]
			}
			for slot, bone := range bones {
				if weights[slot] > 0 {
					distance := binds[bone].Mul4x1(position).Vec3().Len()
					radii[bone] = max(radii[bone], distance+float32(scales[bone]*morphed[vertex]))
				}
			}
		}
	}
	return radii
}

func (c *compiler) motionOf(node int) motion {
	if c.motions == nil {
		c.motions = c.findMotions()
	}
	return c.motions[node]
}

func (c *compiler) findMotions() []motion {
	motions := make([]motion, len(c.Nodes))
	for i := range c.Nodes {
		rest, _ := placementOf(c.Nodes[i].Transform) // a shear is reported with its object
		motions[i].scale = 1
		if rest.Position != nil {
			motions[i].offset = longest(rest.Position[:])
		}
		if rest.Scale != nil {
			motions[i].scale = largest(rest.Scale[:])
		}
	}
	for _, animation := range c.Animations {
		for _, channel := range animation.Channels {
			keys := animation.Samplers[channel.Sampler].Output
			switch kind, node, path, ok := refs.Target(&channel); {
			case !ok || kind != refs.Node:
			case path == "translation":
				motions[node].offset = max(motions[node].offset, longest(keys.Floats()))
			case path == "scale":
				motions[node].scale = max(motions[node].scale, largest(keys.Floats()))
			}
		}
	}
	return motions
}

func longest(vectors []float32) (length float32) {
	for ; len(vectors) >= 3; vectors = vectors[3:] {
		length = max(length, mgl32.Vec3(vectors).Len())
	}
	return length
}

func largest(values []float32) (magnitude float32) {
	for _, value := range values {
		magnitude = max(magnitude, value, -value)
	}
	return magnitude
}
