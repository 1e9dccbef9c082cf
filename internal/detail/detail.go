// Package detail is the form in which a file holds levels of detail, and the rule by which a view picks among them.
// docs/lod.md describes both.
package detail

import (
	"encoding/json"
	"math"
	"slices"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/scenebatch/scenebatch/aabb"
	"github.com/scenebatch/scenebatch/scene"
)

// Where an owner's node holds its levels: the first in its extensions, the others in its extras.
const (
	idsPath      = "MSFT_lod.ids"
	errorsPath   = "scenebatch.errors"
	boxPath      = "scenebatch.box"
	coveragePath = "MSFT_screencoverage"
)

// Owner is a node that a stand-in replaces from afar, together with all below it.
type Owner struct {
	Node     int
	StandIns []StandIn // from fine to coarse
	// Box holds all that the owner draws at full detail, in the space of its parent. It is empty if a file omits it.
	Box aabb.Box
}

// StandIn is a node in no scene, which takes its owner's place under the owner's parent.
type StandIn struct {
	Node int
	// Error is how far its look departs from full detail, in world units.
	Error float64
}

// Write records o on its node. The scale is that of the node's parent in the world.
func (o *Owner) Write(s *scene.Scene, scale float64) {
	var ids []int
	var errors, coverages []float32
	for _, standIn := range o.StandIns {
		ids = append(ids, standIn.Node)
		errors = append(errors, float32(standIn.Error))
		// The share of the picture's height that the owner fills where this error is one pixel.
		coverages = append(coverages, float32(min(o.Box.Extent()*scale/(standIn.Error*DefaultHeight), 1)))
	}
	node := &s.Nodes[o.Node]
	node.Extensions = node.Extensions.With(idsPath, listOf(ids))
	node.Extras = node.Extras.With(errorsPath, listOf(errors)).With(boxPath, listOf(o.Box.Corners())).
		With(coveragePath, listOf(append(coverages, 0)))
}

func listOf[Number int | float32](values []Number) scene.JSON {
	text, _ := json.Marshal(values) // fails only for numbers that are not finite
	return scene.JSON(text)
}

// Read returns a node as an owner, if it states an error for each level of its MSFT_lod.
func Read(s *scene.Scene, node int) (_ Owner, ok bool) {
	ids := s.Nodes[node].Extensions.Get(idsPath).Array()
	if len(ids) == 0 {
		return Owner{}, false
	}
	errors := s.Nodes[node].Extras.Get(errorsPath).Array()
	if len(errors) != len(ids) {
		return Owner{}, false
	}
	o := Owner{Node: node, Box: aabb.Empty()}
	for k, id := range ids {
		if id.Int() < 0 || id.Int() >= int64(len(s.Nodes)) {
			return Owner{}, false
		}
		o.StandIns = append(o.StandIns, StandIn{int(id.Int()), errors[k].Float()})
	}
	if box := s.Nodes[node].Extras.Get(boxPath).Array(); len(box) == 6 {
		for axis := range 3 {
			o.Box.Min[axis] = box[axis].Float()
			o.Box.Max[axis] = box[3+axis].Float()
		}
	}
	return o, true
}

// Owners lists the owners among all nodes of s, by index.
func Owners(s *scene.Scene) []Owner {
	var owners []Owner
	for node := range s.Nodes {
		if owner, ok := Read(s, node); ok {
			owners = append(owners, owner)
		}
	}
	return owners
}

// DefaultHeight is the height in pixels of the picture that levels are planned and counted for.
const DefaultHeight = 1080

// Rule says how large an error a view accepts.
type Rule struct {
	Eye mgl64.Vec3
	// The error at a distance d is Base + Slope × d.
	Base, Slope float64
}

// Perspective returns the rule of a camera with a vertical field of view in degrees, which accepts an error of a
// share of its picture's height: 1.0 / DefaultHeight for one pixel.
func Perspective(eye mgl64.Vec3, fov, share float64) Rule {
	return Rule{Eye: eye, Slope: share * 2 * math.Tan(mgl64.DegToRad(fov)/2)}
}

// Orthographic is [Perspective] for a camera whose picture is of a height in world units.
func Orthographic(height, share float64) Rule { return Rule{Base: share * height} }

// Tolerance returns what the error of a stand-in must stay below, for an owner with a box in world space.
func (r *Rule) Tolerance(box *aabb.Box) float64 {
	return r.Base + r.Slope*math.Sqrt(SquaredDistance(&r.Eye, box))
}

// SquaredDistance returns that from a point to the nearest one in a box.
func SquaredDistance(point *mgl64.Vec3, box *aabb.Box) (sum float64) {
	for axis, at := range point {
		below, above := box.Min[axis]-at, at-box.Max[axis]
		outside := (below + math.Abs(below)) + (above + math.Abs(above)) // twice the positive one, without a branch
		sum += outside * outside
	}
	return sum / 4
}

// Pick returns the node to draw at a tolerance: the coarsest stand-in within it, or else the owner's own.
func (o *Owner) Pick(tolerance float64) int {
	for _, standIn := range slices.Backward(o.StandIns) {
		if standIn.Error < tolerance {
			return standIn.Node
		}
	}
	return o.Node
}
