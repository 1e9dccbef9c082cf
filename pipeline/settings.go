package pipeline

import "github.com/scenebatch/scenebatch/internal/settings"

// ReadSettings returns the options in a settings file, which it lists among their Inputs.
func ReadSettings(path string) (Options, error) {
	var file struct {
		Version int `toml:"version"`
		// Package process reads these two, and checks them.
		Rules   []map[string]any `toml:"rule"`
		Exclude []string         `toml:"exclude"`
		Options
	}
	if err := settings.Read(path, &file); err != nil {
		return Options{}, err
	}
	file.Inputs = []string{path}
	return file.Options, nil
}
