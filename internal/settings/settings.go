// Package settings reads scenebatch.toml, and presents the tagged fields of a struct of options as the settings
// that users meet. Only the starter file names any of them.
package settings

import (
	"encoding"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"unicode"
)

// Name is the settings file that is looked for beside an input.
const Name = "scenebatch.toml"

// version is the newest version of the format. A file without one is version 1.
const version = 1

// Find returns the settings file in a folder, in any letter case, or "".
func Find(folder string) string {
	exact := filepath.Join(folder, Name)
	if _, err := os.Lstat(exact); err == nil {
		return exact
	}
	entries, _ := os.ReadDir(folder) // a folder that cannot be listed has none
	for _, entry := range entries {
		if strings.EqualFold(entry.Name(), Name) {
			return filepath.Join(folder, entry.Name())
		}
	}
	return ""
}

// Read fills a struct from a file, and has it validated if it can be. An error gives the line,
// and for a misspelt key a suggestion.
func Read[File any](path string, into *File) error {
	text, err := readSettingsText(path)
	if err != nil {
		return err
	}
	if err := text.decode(into); err != nil {
		return err
	}
	for setting := range Of(into) {
		if err := setting.tidy(filepath.Dir(path)); err != nil {
			return text.errorAt(text.lines[setting.Name], fmt.Errorf("%s: %w", setting.Name, err))
		}
	}
	for setting := range Of(into) {
		if text.lines[setting.Name] > 0 {
			NoteIfOff(into, setting)
		}
	}
	options, ok := any(into).(interface{ Validate() error })
	if !ok {
		return nil
	}
	if err := options.Validate(); err != nil {
		flag, _, _ := strings.Cut(err.Error(), " ")
		return text.errorAt(text.lines[strings.Trim(flag, "-:")], err)
	}
	return nil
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
