package scene

// Animation is a clip.
type Animation struct {
	Name     string
	Channels []Channel
	Samplers []AnimationSampler
	Properties
}

// Channel drives one property with one of its animation's samplers.
type Channel struct {
	Sampler int
	Node    int        // or None, as for a pointer
	Path    string     // translation, rotation, scale, weights or pointer
	Target  Properties // of the channel's target, where KHR_animation_pointer lies
	Properties
}

// AnimationSampler holds keyframes.
type AnimationSampler struct {
	Input, Output *Accessor
	Interpolation string // "" means LINEAR
	Properties
}
