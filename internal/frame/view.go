// Package frame knows what a frame costs: the views that a player has, what
// culling leaves of a level in each, and the draws and triangles of that.
// Batching plans by it, and statistics measure by it.
package frame

import (
	"cmp"
	"math"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/scenebatch/scenebatch/internal/enum"
)

// DefaultDrawCost is what one draw costs, in triangles: the middle of the
// published budgets of phones, headsets and desktops.
const DefaultDrawCost = 2000

// The lens of a view that states none.
const (
	DefaultFOV    = 60
	DefaultAspect = 16.0 / 9
)

// View is a camera in world space.
type View struct {
	Name     string     `json:"name,omitempty"`
	Position mgl64.Vec3 `json:"position"`
	Forward  mgl64.Vec3 `json:"forward"` // need not be unit, or at right angles to Up
	Up       mgl64.Vec3 `json:"up"`
	FOV      float64    `json:"fov"`    // vertical, in degrees
	Aspect   float64    `json:"aspect"` // width over height
	Near     float64    `json:"near"`
	Far      float64    `json:"far"`              // 0 is unlimited
	Height   float64    `json:"height,omitempty"` // of an orthographic view, which has no use for FOV
	// PixelError is how far a level of detail may be off, in pixels of a picture with 1,080 rows. Nil means 1.
	PixelError *float64 `json:"-"`
}

// plane keeps the points p for which normal·p + offset is not negative.
type plane struct {
	normal mgl64.Vec3
	offset float64
}

func (v *View) planes() [6]plane {
	forward := v.Forward.Normalize()
	right := forward.Cross(v.Up).Normalize()
	up := right.Cross(forward)
	slope := math.Tan(mgl64.DegToRad(v.FOV) / 2)
	if v.Height > 0 {
		slope = 0
	}
	side := func(inward mgl64.Vec3, stretch float64) plane {
		normal := inward.Add(forward.Mul(slope * stretch)).Normalize()
		return plane{normal, v.Height/2*stretch - normal.Dot(v.Position)}
	}
	depth, far := forward.Dot(v.Position), cmp.Or(v.Far, math.Inf(1))
	return [6]plane{
		side(right, v.Aspect), side(right.Mul(-1), v.Aspect),
		side(up, 1), side(up.Mul(-1), 1),
		{forward, -depth - v.Near}, {forward.Mul(-1), depth + far},
	}
}

// Culling says how an engine decides what to draw. The empty value is CullBox.
type Culling string

// The ways of culling.
const (
	CullBox    Culling = "box"
	CullSphere Culling = "sphere" // around the box, as in three.js
	CullRange  Culling = "range"  // each object by its box, with visible neighbours drawn in one call
)

// UnmarshalText reads a flag or a setting.
func (c *Culling) UnmarshalText(text []byte) error {
	return enum.Set(c, text, CullBox, CullSphere, CullRange)
}

// IsLength reports whether a value is from 0 up to what float32 holds. NaN is not.
func IsLength(value float64) bool { return value >= 0 && value < math.MaxFloat32 }

// TopDownAxes returns the directions that point right and up in a picture taken from above.
func TopDownAxes(upAxis int) (right, top mgl64.Vec3) {
	x, y, z := mgl64.Vec3{1, 0, 0}, mgl64.Vec3{0, 1, 0}, mgl64.Vec3{0, 0, 1}
	return [3]mgl64.Vec3{y, x, x}[upAxis], [3]mgl64.Vec3{z, {0, 0, -1}, y}[upAxis]
}
