package pipeline

import (
	"encoding"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"unicode"
)

// SettingsName is the settings file that is looked for beside an input.
const SettingsName = "scenebatch.toml"

// SettingsVersion is the newest version of the settings format. A file without one is version 1.
const SettingsVersion = 1

// FindSettings returns the settings file in a folder, in any letter case, or "".
func FindSettings(folder string) string {
	exact := filepath.Join(folder, SettingsName)
	if _, err := os.Lstat(exact); err == nil {
		return exact
	}
	entries, _ := os.ReadDir(folder) // a folder that cannot be listed has none
	for _, entry := range entries {
		if strings.EqualFold(entry.Name(), SettingsName) {
			return filepath.Join(folder, entry.Name())
		}
	}
	return ""
}

// ReadSettings returns the options in a settings file, which it lists among their Inputs.
func ReadSettings(path string) (Options, error) {
	var file settingsFile
	text, err := readSettingsText(path)
	if err != nil {
		return Options{}, err
	}
	if err := text.decode(&file); err != nil {
		return Options{}, err
	}
	for setting := range file.Settings() {
		if err := setting.tidy(filepath.Dir(path)); err != nil {
			return Options{}, text.errorAt(text.lineOf(setting.Name), fmt.Errorf("%s: %w", setting.Name, err))
		}
	}
	if err := file.Validate(); err != nil {
		flag, _, _ := strings.Cut(err.Error(), " ")
		return Options{}, text.errorAt(text.lineOf(strings.Trim(flag, "-:")), err)
	}
	file.Inputs = []string{path}
	return file.Options, nil
}

type settingsFile struct {
	Version int `toml:"version"`
	// Package process reads these two, and checks them.
	Rules   []map[string]any `toml:"rule"`
	Exclude []string         `toml:"exclude"`
	Options
}

// DecodeSettings reads a TOML file into a struct. An error gives the line, and for a misspelt key a suggestion.
func DecodeSettings[T any](path string, into *T) error {
	text, err := readSettingsText(path)
	if err != nil {
		return err
	}
	return text.decode(into)
}

// tidy reads the texts of a setting as a flag's would be read, and makes paths relative to a folder.
func (s Setting) tidy(folder string) error {
	if s.Value.Kind() == reflect.Slice {
		for _, element := range s.Value.Seq2() {
			if err := s.element(element).tidy(folder); err != nil {
				return err
			}
		}
	}
	if s.Value.Kind() != reflect.String || s.Value.String() == "" {
		return nil
	}
	text := s.Value.String()
	if strings.ContainsFunc(text, unicode.IsControl) {
		return fmt.Errorf("%q holds a control character; %s", text, backslashRemedy)
	}
	if enum, ok := s.Value.Addr().Interface().(encoding.TextUnmarshaler); ok {
		return enum.UnmarshalText([]byte(text)) // the TOML library sets string types directly
	}
	if local := filepath.FromSlash(strings.ReplaceAll(text, `\`, "/")); s.namesFile() && !filepath.IsAbs(local) {
		s.Value.SetString(filepath.Join(folder, local))
	}
	return nil
}
