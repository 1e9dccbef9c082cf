package frame

import (
	"math"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/scenebatch/scenebatch/aabb"
	"github.com/scenebatch/scenebatch/scene"
)

// Engine is what decides how many draws a scene takes. The zero value culls each draw by its box.
type Engine struct {
	Culling Culling `json:"culling"`
	// AutoInstancing says that all visible nodes of one mesh are drawn in one call for each primitive.
	AutoInstancing bool `json:"autoInstancing,omitempty"`
	// UnculledInstances says that every instance of EXT_mesh_gpu_instancing is drawn in every view.
	UnculledInstances bool `json:"unculledInstances,omitempty"`
}

// Of the engines that cull by spheres, Babylon.js instances by itself and three.js does not.
func (e Engine) isBabylon() bool { return e.Culling == CullSphere && e.AutoInstancing }

// SharesCall reports whether the engine draws a node in one call with other nodes of its mesh, if that has no
// skin and no morph targets. Reversed says that the node is mirrored and the mesh's first is not, or the reverse.
func (e Engine) SharesCall(blended, reversed bool) bool {
	if e.isBabylon() {
		return !reversed
	}
	return e.AutoInstancing && !blended // those are sorted by depth, one by one
}

// shareCalls chains the draws that the engine makes in one call.
func (e Engine) shareCalls(s *scene.Scene, worlds []mgl64.Mat4, draws []Draw) {
	type call struct {
		primitive *scene.Primitive
		reversed  bool // the other winding needs another call
	}
	firstMirrored, last := map[int]bool{}, map[call]int{}
	for i := range draws {
		d := &draws[i]
		node, p := &s.Nodes[d.Node], d.Of(s)
		if d.Parts != nil || node.Skin != scene.None || len(p.Targets) > 0 {
			continue
		}
		mirrored := worlds[d.Node].Mat3().Det() < 0
		if _, known := firstMirrored[node.Mesh]; !known {
			firstMirrored[node.Mesh] = mirrored
		}
		key := call{p, mirrored != firstMirrored[node.Mesh]}
		if !e.SharesCall(d.surface.blended, key.reversed) {
			continue
		}
		if previous, ok := last[key]; ok {
			draws[previous].nextInCall = i
			d.joinsCall = true
		}
		last[key] = i
	}
}

// babylonSphere returns the bounds that Babylon.js culls a box by. It scales the radius
// by what the matrix makes of (1, 1, 1), so the sphere of a turned node is larger.
func babylonSphere(box *aabb.Box, world *mgl64.Mat4) *Bounds {
	diagonal := world.Mat3().Mul3x1(mgl64.Vec3{1, 1, 1})
	scale := max(math.Abs(diagonal[0]), math.Abs(diagonal[1]), math.Abs(diagonal[2]))
	return &Bounds{box.Transformed(world), box.Diagonal() / 2 * scale}
}
