package mu

// ParticleEmitter holds the settings of the game's particle system.
type ParticleEmitter struct {
	Emit                  bool     `json:"emit"`
	Shape                 int32    `json:"shape"`
	Shape3D               Vec3     `json:"shape3D"`
	Shape2D               Vec2     `json:"shape2D"`
	Shape1D               float32  `json:"shape1D"`
	Color                 Color    `json:"color"`
	UseWorldSpace         bool     `json:"useWorldSpace"`
	MinSize               float32  `json:"minSize"`
	MaxSize               float32  `json:"maxSize"`
	MinEnergy             float32  `json:"minEnergy"` // lifetime in seconds
	MaxEnergy             float32  `json:"maxEnergy"` // lifetime in seconds
	MinEmission           int32    `json:"minEmission"`
	MaxEmission           int32    `json:"maxEmission"`
	WorldVelocity         Vec3     `json:"worldVelocity"`
	LocalVelocity         Vec3     `json:"localVelocity"`
	RandomVelocity        Vec3     `json:"randomVelocity"`
	EmitterVelocityScale  float32  `json:"emitterVelocityScale"`
	AngularVelocity       float32  `json:"angularVelocity"`
	RandomAngularVelocity float32  `json:"randomAngularVelocity"`
	RandomRotation        bool     `json:"randomRotation"`
	AnimateColor          bool     `json:"animateColor"`
	ColorAnimation        [5]Color `json:"colorAnimation"`
	WorldRotationAxis     Vec3     `json:"worldRotationAxis"`
	LocalRotationAxis     Vec3     `json:"localRotationAxis"`
	SizeGrow              float32  `json:"sizeGrow"`
	RandomForce           Vec3     `json:"randomForce"`
	Force                 Vec3     `json:"force"`
	Damping               float32  `json:"damping"`
	CastShadows           bool     `json:"castShadows"`
	ReceiveShadows        bool     `json:"receiveShadows"`
	LengthScale           float32  `json:"lengthScale"`
	VelocityScale         float32  `json:"velocityScale"`
	MaxParticleSize       float32  `json:"maxParticleSize"`
	RenderMode            int32    `json:"renderMode"` // 3 stretched, 4 horizontal, 5 vertical, else billboard
	TilesX                int32    `json:"tilesX"`
	TilesY                int32    `json:"tilesY"`
	Cycles                int32    `json:"cycles"`
	Material              int32    `json:"-"` // indexes Model.Materials, or is -1
}

func (d *decoder) particleEmitter() *ParticleEmitter {
	return &ParticleEmitter{
		Emit: d.bool(), Shape: d.int32(), Shape3D: d.vec3(), Shape2D: d.vec2(), Shape1D: d.float(),
		Color: d.vec4(), UseWorldSpace: d.bool(),
		MinSize: d.float(), MaxSize: d.float(), MinEnergy: d.float(), MaxEnergy: d.float(),
		MinEmission: d.int32(), MaxEmission: d.int32(),
		WorldVelocity: d.vec3(), LocalVelocity: d.vec3(), RandomVelocity: d.vec3(),
		EmitterVelocityScale: d.float(), AngularVelocity: d.float(), RandomAngularVelocity: d.float(),
		RandomRotation: d.bool(),
		AnimateColor:   d.bool(), ColorAnimation: [5]Color{d.vec4(), d.vec4(), d.vec4(), d.vec4(), d.vec4()},
		WorldRotationAxis: d.vec3(), LocalRotationAxis: d.vec3(), SizeGrow: d.float(),
		RandomForce: d.vec3(), Force: d.vec3(), Damping: d.float(),
		CastShadows: d.bool(), ReceiveShadows: d.bool(),
		LengthScale: d.float(), VelocityScale: d.float(), MaxParticleSize: d.float(),
		RenderMode: d.int32(), TilesX: d.int32(), TilesY: d.int32(), Cycles: d.int32(),
		Material: d.int32(),
	}
}
