package pipeline

import (
	"cmp"
	"encoding"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"unicode"

	"github.com/scenebatch/scenebatch/internal/confine"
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
			if err := (Setting{IsPath: s.IsPath, Value: element}).tidy(folder); err != nil {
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
	if local := filepath.FromSlash(strings.ReplaceAll(text, `\`, "/")); s.IsPath && !strings.EqualFold(text, s.notPath) && !filepath.IsAbs(local) {
		s.Value.SetString(filepath.Join(folder, local))
	}
	return nil
}

// Setting is one field of [Options] as users meet it.
type Setting struct {
	Name, Section, Help string
	IsPath, Commas      bool
	Value               reflect.Value // settable

	notPath string // a word that stands for something else than a file
}

// CheckFound refuses a value that only the user may give. A settings file that
// was merely found may have come with a downloaded model, so it must not write
// outside its folder, or open more to the model than its folder or repository.
func (s Setting) CheckFound(file string) error {
	if !s.IsPath || s.Value.Kind() != reflect.String || s.Value.String() == "" || strings.EqualFold(s.Value.String(), s.notPath) {
		return nil
	}
	folder, err := confine.Resolve(filepath.Dir(file))
	if err != nil {
		return err
	}
	bound := folder
	if s.Name != "map" && s.Name != "depfile" {
		bound = cmp.Or(confine.Repository(folder), folder)
	}
	if name := s.Value.String(); !confine.Remote(name) || confine.Remote(file) {
		if path, err := confine.Resolve(name); err == nil && confine.Within(bound, path) && !confine.Hidden(folder, path) {
			return nil
		}
	}
	return fmt.Errorf("%s: %s names %s, which is hidden or outside %s; if you trust these settings, pass them with --config", file, s.Name, s.Value, bound)
}

// Settings iterates over the fields of o that users can set.
func (o *Options) Settings() iter.Seq[Setting] {
	return func(yield func(Setting) bool) { walkSettings(reflect.ValueOf(o).Elem(), "", yield) }
}

func walkSettings(options reflect.Value, section string, yield func(Setting) bool) bool {
	for field, value := range options.Fields() {
		section, more := cmp.Or(field.Tag.Get("section"), section), true
		if field.Anonymous {
			more = walkSettings(value, section, yield)
		} else if help := field.Tag.Get("help"); help != "" {
			notPath, isPath := field.Tag.Lookup("path")
			_, commas := field.Tag.Lookup("commas")
			more = yield(Setting{field.Tag.Get("toml"), section, help, isPath, commas, value, notPath})
		}
		if !more {
			return false
		}
	}
	return true
}
