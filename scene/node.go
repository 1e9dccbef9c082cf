package scene

import (
	"github.com/go-gl/mathgl/mgl64"
)

// Node is a place in the hierarchy. Make one with [NewNode].
type Node struct {
	Name string
	Transform
	Children           []int
	Mesh, Camera, Skin int        // or None
	Weights            []float64  // of the mesh's morph targets
	Instances          Attributes // EXT_mesh_gpu_instancing: TRANSLATION, ROTATION, SCALE
	Properties
}

// NewNode returns an empty node at its parent's origin.
func NewNode(name string) Node {
	return Node{Name: name, Transform: Identity(), Mesh: None, Camera: None, Skin: None}
}

// Transform is a node's placement in its parent: Matrix if set, else scale,
// then rotation, then translation.
type Transform struct {
	Translation mgl64.Vec3
	Rotation    mgl64.Vec4 // a quaternion in glTF's order: x, y, z, w
	Scale       mgl64.Vec3
	Matrix      *mgl64.Mat4
}

// Identity returns the transform that moves nothing.
func Identity() Transform {
	return Transform{Rotation: mgl64.Vec4{0, 0, 0, 1}, Scale: mgl64.Vec3{1, 1, 1}}
}

// Mat4 returns t as a matrix. The rotation need not have unit length.
func (t *Transform) Mat4() mgl64.Mat4 {
	if t.Matrix != nil {
		return *t.Matrix
	}
	x, y, z, w := t.Rotation.Elem()
	k := 0.0
	if norm := x*x + y*y + z*z + w*w; norm > 0 {
		k = 2 / norm
	}
	sx, sy, sz := t.Scale.Elem()
	return mgl64.Mat4{
		sx * (1 - k*(y*y+z*z)), sx * k * (x*y + z*w), sx * k * (x*z - y*w), 0,
		sy * k * (x*y - z*w), sy * (1 - k*(x*x+z*z)), sy * k * (y*z + x*w), 0,
		sz * k * (x*z + y*w), sz * k * (y*z - x*w), sz * (1 - k*(x*x+y*y)), 0,
		t.Translation[0], t.Translation[1], t.Translation[2], 1,
	}
}

// InstanceMatrices returns the transform of each instance within n, or nil if n is not instanced.
func (n *Node) InstanceMatrices() []mgl64.Mat4 {
	if len(n.Instances) == 0 {
		return nil
	}
	translations := n.Instances.Floats("TRANSLATION")
	rotations := n.Instances.Floats("ROTATION")
	scales := n.Instances.Floats("SCALE")
	matrices := make([]mgl64.Mat4, n.Instances[0].Count)
	for i := range matrices {
		t := Identity()
		widen(t.Translation[:], translations, i)
		widen(t.Rotation[:], rotations, i)
		widen(t.Scale[:], scales, i)
		matrices[i] = t.Mat4()
	}
	return matrices
}

// widen sets dst to element i of src, if there is one.
func widen(dst []float64, src []float32, i int) {
	if len(src) >= (i+1)*len(dst) {
		for c := range dst {
			dst[c] = float64(src[i*len(dst)+c])
		}
	}
}
