package pipeline

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/xrash/smetrics"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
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
	var file struct {
		Version int `toml:"version"`
		Options
	}
	if err := DecodeSettings(path, &file); err != nil {
		return Options{}, err
	}
	if file.Version > SettingsVersion {
		return Options{}, fmt.Errorf("%s: these settings are version %d, and this scenebatch reads up to %d; update it", path, file.Version, SettingsVersion)
	}
	for setting := range file.Settings() {
		if name := setting.Value; setting.IsPath && name.String() != "" {
			if local := filepath.FromSlash(strings.ReplaceAll(name.String(), `\`, "/")); !filepath.IsAbs(local) {
				name.SetString(filepath.Join(filepath.Dir(path), local))
			}
		}
	}
	if err := file.Validate(); err != nil {
		return Options{}, fmt.Errorf("%s: %w", path, err)
	}
	file.Inputs = []string{path}
	return file.Options, nil
}

// DecodeSettings reads a TOML file into a struct. An error gives the line, and for a misspelt key a suggestion.
func DecodeSettings[T any](path string, into *T) error {
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	text, _, _ = transform.Bytes(unicode.BOMOverride(transform.Nop), text) // replaces bad bytes and never fails
	err = toml.NewDecoder(bytes.NewReader(text)).DisallowUnknownFields().Decode(into)
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		first := &unknown.Errors[0]
		line, _ := first.Position()
		key := first.Key()[len(first.Key())-1]
		return fmt.Errorf("%s:%d: there is no setting %q here; did you mean %q?", path, line, key, closest(key, keysUnder(reflect.TypeFor[T](), first.Key())))
	}
	if malformed, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := malformed.Position()
		source := bytes.TrimSpace(append(bytes.Split(text, []byte("\n")), nil)[line-1])
		return fmt.Errorf("%s:%d: %s, in %q", path, line, strings.TrimPrefix(malformed.Error(), "toml: "), source)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

// keysUnder returns the keys that could stand where the last of path does.
func keysUnder(table reflect.Type, path []string) (keys []string) {
	for _, field := range reflect.VisibleFields(table) {
		key := field.Tag.Get("toml")
		if key == "" || key == "-" {
			continue
		}
		inner := field.Type
		for inner.Kind() == reflect.Slice || inner.Kind() == reflect.Pointer {
			inner = inner.Elem()
		}
		if len(path) > 1 && strings.EqualFold(key, path[0]) && inner.Kind() == reflect.Struct {
			return keysUnder(inner, path[1:])
		}
		keys = append(keys, key)
	}
	return keys
}

func closest(word string, candidates []string) string {
	likeness := func(candidate string) float64 { return smetrics.JaroWinkler(strings.ToLower(word), candidate, 0.7, 4) }
	return slices.MaxFunc(append(candidates, ""), func(a, b string) int { return cmp.Compare(likeness(a), likeness(b)) })
}

// Setting is one field of [Options] as users meet it.
type Setting struct {
	Name, Section, Help string
	IsPath, Commas      bool
	Value               reflect.Value // settable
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
			_, isPath := field.Tag.Lookup("path")
			_, commas := field.Tag.Lookup("commas")
			more = yield(Setting{field.Tag.Get("toml"), section, help, isPath, commas, value})
		}
		if !more {
			return false
		}
	}
	return true
}
