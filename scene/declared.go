package scene

// Declared is what a glTF file says about its own data. Engines take its word,
// while writers work it out anew, so only a check of the file itself needs it.
type Declared struct {
	Used, Required []string // its lists of extensions
	// Compressions holds the extensions that its data was decoded from, and
	// whether the file also holds that data plain, for a loader without them.
	Compressions map[string]bool
	Bounds       []DeclaredBounds // of each accessor of three components
}

// DeclaredBounds is an accessor's min and max as they were written, or "".
type DeclaredBounds struct {
	Accessor *Accessor
	Min, Max JSON
}
