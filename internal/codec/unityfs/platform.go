package unityfs

// Platform is the kind of player that a bundle is built for.
type Platform int32

const (
	MacOS     Platform = 2
	Windows32 Platform = 5
	IOS       Platform = 9
	Android   Platform = 13
	Windows   Platform = 19
	WebGL     Platform = 20
	Linux     Platform = 24
)
