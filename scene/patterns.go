package scene

// Patterns is what a user adds to a scene's own marks, which say what must not be merged or moved.
// docs/settings.md has their syntax.
type Patterns struct {
	Keep  []string `toml:"keep" help:"leave alone the nodes that match 'PATTERN': a name, a/path, tree:NAME, material:NAME or property:KEY=VALUE, with * and ?"`
	Only  []string `toml:"only" help:"merge only what matches 'PATTERN', and what lies below it"`
	Merge []string `toml:"merge" help:"merge what matches 'PATTERN' although its name, properties or extensions mark it; property:KEY and mark:NAME lift one mark alone"`

	// NoGodotHints says that the engine is another, so that a name such as "Cart_wheel" marks nothing.
	NoGodotHints bool `toml:"-"`
}
