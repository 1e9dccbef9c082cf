package mu

// Component is a pointer to a collider, [Light], [Camera], [ParticleEmitter]
// or [Animation].
type Component interface {
	// Type names the kind of component, such as "boxCollider".
	Type() string
}

func (*MeshCollider) Type() string    { return "meshCollider" }
func (*SphereCollider) Type() string  { return "sphereCollider" }
func (*CapsuleCollider) Type() string { return "capsuleCollider" }
func (*BoxCollider) Type() string     { return "boxCollider" }
func (*WheelCollider) Type() string   { return "wheelCollider" }
func (*Light) Type() string           { return "light" }
func (*Camera) Type() string          { return "camera" }
func (*ParticleEmitter) Type() string { return "particleEmitter" }
func (*Animation) Type() string       { return "animation" }

// MeshCollider collides by a mesh of its own.
type MeshCollider struct {
	IsTrigger bool  `json:"isTrigger"`
	Convex    bool  `json:"convex"`
	Mesh      *Mesh `json:"-"`
}

// SphereCollider collides as a ball.
type SphereCollider struct {
	IsTrigger bool    `json:"isTrigger"`
	Radius    float32 `json:"radius"`
	Center    Vec3    `json:"center"`
}

// CapsuleCollider collides as a cylinder with round ends.
type CapsuleCollider struct {
	IsTrigger bool    `json:"isTrigger"`
	Radius    float32 `json:"radius"`
	Height    float32 `json:"height"`
	Direction int32   `json:"direction"` // 0 X, 1 Y, 2 Z
	Center    Vec3    `json:"center"`
}

// BoxCollider collides as a box of the full Size.
type BoxCollider struct {
	IsTrigger bool `json:"isTrigger"`
	Size      Vec3 `json:"size"`
	Center    Vec3 `json:"center"`
}

// WheelCollider is a wheel on a spring.
type WheelCollider struct {
	Mass               float32  `json:"mass"`
	Radius             float32  `json:"radius"`
	SuspensionDistance float32  `json:"suspensionDistance"`
	Center             Vec3     `json:"center"`
	Spring             float32  `json:"spring"`
	Damper             float32  `json:"damper"`
	TargetPosition     float32  `json:"targetPosition"`
	ForwardFriction    Friction `json:"forwardFriction"`
	SidewaysFriction   Friction `json:"sidewaysFriction"`
}

// Friction is a tyre's grip as a function of its slip.
type Friction struct {
	ExtremumSlip   float32 `json:"extremumSlip"`
	ExtremumValue  float32 `json:"extremumValue"`
	AsymptoteSlip  float32 `json:"asymptoteSlip"`
	AsymptoteValue float32 `json:"asymptoteValue"`
	Stiffness      float32 `json:"stiffness"`
}

// LightKind is the shape of a light.
type LightKind int32

// The kinds of light, as files number them.
const (
	SpotLight LightKind = iota
	DirectionalLight
	PointLight
	AreaLight
)

// Light shines along +Z.
type Light struct {
	Kind        LightKind `json:"kind"`
	Intensity   float32   `json:"intensity"`
	Range       float32   `json:"range"`
	Color       Color     `json:"color"`
	CullingMask uint32    `json:"cullingMask"`
	SpotAngle   float32   `json:"spotAngle"` // the whole cone, in degrees
}

// Camera looks along +Z.
type Camera struct {
	ClearFlags      int32   `json:"clearFlags"`
	BackgroundColor Color   `json:"backgroundColor"`
	CullingMask     uint32  `json:"cullingMask"`
	Orthographic    bool    `json:"orthographic"`
	FieldOfView     float32 `json:"fieldOfView"` // vertical, in degrees
	Near            float32 `json:"near"`
	Far             float32 `json:"far"`
	Depth           float32 `json:"depth"`
}

func (d *decoder) component(op int32) Component {
	// Each old collider is its successor without the trigger flag.
	trigger := op >= opMeshCollider && op <= opBoxCollider && d.bool()
	switch op {
	case opMeshCollider, opOldMesh:
		return &MeshCollider{trigger, d.bool(), d.mesh()}
	case opSphereCollider, opOldSphere:
		return &SphereCollider{trigger, d.float(), d.vec3()}
	case opCapsuleCollider, opOldCapsule:
		return d.capsule(trigger, op == opOldCapsule)
	case opBoxCollider, opOldBox:
		return &BoxCollider{trigger, d.vec3(), d.vec3()}
	case opWheelCollider:
		return &WheelCollider{
			d.float(), d.float(), d.float(), d.vec3(), d.float(), d.float(), d.float(), d.friction(), d.friction(),
		}
	case opLight:
		return d.light()
	case opCamera:
		return &Camera{d.int32(), d.vec4(), d.uint32(), d.bool(), d.float(), d.float(), d.float(), d.float()}
	case opParticleEmitter:
		return d.particleEmitter()
	case opAnimation:
		return d.animation()
	}
	d.fail("unknown record %d", op)
	return nil
}

func (d *decoder) capsule(trigger, old bool) *CapsuleCollider {
	c := &CapsuleCollider{IsTrigger: trigger, Radius: d.float(), Height: 1}
	// Other readers disagree on whether the old record has a height. The axis is
	// 0, 1 or 2, and no useful height has those bits.
	if word, _ := d.peek(0); !old || uint32(word) > 2 {
		c.Height = d.float()
	}
	c.Direction, c.Center = d.int32(), d.vec3()
	return c
}

func (d *decoder) friction() Friction {
	return Friction{d.float(), d.float(), d.float(), d.float(), d.float()}
}

func (d *decoder) light() *Light {
	const unitysDefaultAngle = 30
	l := &Light{LightKind(d.int32()), d.float(), d.float(), d.vec4(), d.uint32(), unitysDefaultAngle}
	if d.Version >= 2 {
		l.SpotAngle = d.float()
	}
	return l
}
