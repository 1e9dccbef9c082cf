package settings

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"reflect"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/scenebatch/scenebatch/internal/usertext"
)

const backslashRemedy = `write / in place of \, or put the text in 'single quotes'`

const maxSettingsSize = 1 << 20

// settingsText is a settings file, and what is needed to say where it is wrong.
type settingsText struct {
	path  string
	text  []byte
	lines map[string]int // of the keys above the first table, in lower case
}

func readSettingsText(path string) (*settingsText, error) {
	info, err := os.Stat(path)
	if err == nil && (info.Size() > maxSettingsSize || info.Mode()&os.ModeDevice != 0 && path != os.DevNull) {
		return nil, fmt.Errorf("%s: settings must be a file within the limit of %d MiB", path, maxSettingsSize>>20)
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	t := &settingsText{path: path, text: usertext.Decode(text), lines: map[string]int{}}
	return t, t.scan()
}

// scan notes the lines of keys. It refuses a later version, whose keys mean
// nothing yet, and a key in two spellings, of which decoding would drop one.
func (t *settingsText) scan() error {
	var parser unstable.Parser
	parser.Reset(t.text)
	table, top, line, counted := t.lines, true, 1, 0
	for parser.NextExpression() { // decode reports bad syntax
		expression := parser.Expression()
		if expression.Kind != unstable.KeyValue {
			table, top = map[string]int{}, false
			continue
		}
		var parts []string
		for part := expression.Key(); part.Next(); {
			offset := int(part.Node().Raw.Offset)
			line, counted = line+bytes.Count(t.text[counted:offset], []byte("\n")), offset
			parts = append(parts, strings.ToLower(string(part.Node().Data)))
		}
		key := strings.Join(parts, ".")
		if earlier, found := table[key]; found {
			return t.errorAt(line, fmt.Errorf("%s is already set in line %d", key, earlier))
		}
		table[key] = line
		if found, _ := strconv.Atoi(string(expression.Value().Data)); top && key == "version" && found > version {
			err := fmt.Errorf("these settings are version %d, and this scenebatch reads up to %d; update it",
				found, version)
			return t.errorAt(line, err)
		}
	}
	return nil
}

func (t *settingsText) errorAt(line int, err error) error {
	if line == 0 {
		return fmt.Errorf("%s: %w", t.path, err)
	}
	return fmt.Errorf("%s:%d: %w", t.path, line, err)
}

// decode fills the struct that into points to.
func (t *settingsText) decode(into any) error {
	// A map takes any key and any value, so this can fail only on the syntax.
	if fault, ok := errors.AsType[*toml.DecodeError](toml.Unmarshal(t.text, new(map[string]any))); ok {
		at := t.locate(fault)
		return t.errorAt(at.number, at.quote(at.describeSyntax()))
	}
	err := toml.NewDecoder(bytes.NewReader(t.text)).DisallowUnknownFields().Decode(into)
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		line, _ := unknown.Errors[0].Position()
		return t.errorAt(line, unknownKey(reflect.TypeOf(into), unknown.Errors[0].Key()))
	}
	if fault, ok := errors.AsType[*toml.DecodeError](err); ok {
		at := t.locate(fault)
		return t.errorAt(at.number, at.quote(at.describeValue(reflect.TypeOf(into))))
	}
	if err != nil {
		return t.errorAt(0, err)
	}
	return nil
}
