package settings

import (
	"bytes"
	"cmp"
	"encoding"
	"errors"
	"fmt"
	"maps"
	"os"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
	"github.com/xrash/smetrics"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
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
	if info, err := os.Stat(path); err == nil && (info.Size() > maxSettingsSize || info.Mode()&os.ModeDevice != 0 && path != os.DevNull) {
		return nil, fmt.Errorf("%s: settings must be a file within the limit of %d MiB", path, maxSettingsSize>>20)
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	text, _, _ = transform.Bytes(unicode.BOMOverride(transform.Nop), text) // replaces bad bytes and never fails
	t := &settingsText{path: path, text: text, lines: map[string]int{}}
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
			return t.errorAt(line, fmt.Errorf("these settings are version %d, and this scenebatch reads up to %d; update it", found, version))
		}
	}
	return nil
}

// lineOf returns the line of a key above the first table, or 0.
func (t *settingsText) lineOf(key string) int { return t.lines[key] }

func (t *settingsText) errorAt(line int, err error) error {
	if line == 0 {
		return fmt.Errorf("%s: %w", t.path, err)
	}
	return fmt.Errorf("%s:%d: %w", t.path, line, err)
}

// decode fills the struct that into points to.
func (t *settingsText) decode(into any) error {
	err := toml.NewDecoder(bytes.NewReader(t.text)).DisallowUnknownFields().Decode(into)
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		line, _ := unknown.Errors[0].Position()
		return t.errorAt(line, unknownKey(reflect.TypeOf(into), unknown.Errors[0].Key()))
	}
	if malformed, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := malformed.Position()
		source := bytes.TrimSpace(append(bytes.Split(t.text, []byte("\n")), nil)[line-1])
		return t.errorAt(line, fmt.Errorf("%#.120q: %s", source, describeFault(reflect.TypeOf(into), malformed, source)))
	}
	if err != nil {
		return t.errorAt(0, err)
	}
	return nil
}

func unknownKey(file reflect.Type, path []string) error {
	// The library names the whole path, of which any part may be the unknown one.
	keys, depth := keysOf(file), 0
	for ; depth < len(path)-1 && keys[strings.ToLower(path[depth])] != nil; depth++ {
		keys = keysOf(keys[strings.ToLower(path[depth])])
	}
	key := strings.ToLower(path[depth])
	if depth > 0 && keysOf(file)[key] != nil {
		return fmt.Errorf("%q is no setting of [[%s]]; move it above the first table", path[depth], path[0])
	}
	candidates := slices.Sorted(maps.Keys(keys))
	for _, table := range slices.Clone(candidates) {
		inner := keysOf(keys[table])
		if inner[key] != nil {
			return fmt.Errorf("%q belongs under [[%s]]", path[depth], table)
		}
		candidates = append(candidates, slices.Sorted(maps.Keys(inner))...) // within an inline table, the path lacks its start
	}
	likeness := func(candidate string) float64 { return smetrics.JaroWinkler(key, candidate, 0.7, 4) }
	slices.SortStableFunc(candidates, func(a, b string) int { return cmp.Compare(likeness(b), likeness(a)) })
	if len(candidates) == 0 || depth == 0 && likeness(candidates[0]) < 0.8 {
		return fmt.Errorf("there is no setting %q; settings are named as the flags are, and stand under no heading", path[depth])
	}
	return fmt.Errorf("there is no setting %q; did you mean %q?", path[depth], candidates[0])
}

// keysOf returns the keys of a table, or of a list of tables, with their types.
func keysOf(table reflect.Type) map[string]reflect.Type {
	for table.Kind() == reflect.Slice || table.Kind() == reflect.Pointer {
		table = table.Elem()
	}
	keys := map[string]reflect.Type{}
	if table.Kind() == reflect.Struct {
		for _, field := range reflect.VisibleFields(table) {
			if key := field.Tag.Get("toml"); key != "" && key != "-" {
				keys[key] = field.Type
			}
		}
	}
	return keys
}

// describeFault puts the library's commonest complaints in the user's terms.
func describeFault(file reflect.Type, fault *toml.DecodeError, line []byte) string {
	switch text := strings.TrimPrefix(fault.Error(), "toml: "); {
	case strings.Contains(text, "escape"):
		return "a backslash starts an escape here; " + backslashRemedy
	case strings.Contains(text, "UTF-8"):
		return "this is not UTF-8; save the file in that encoding"
	case bytes.ContainsRune(line, '\r'):
		return "lines must end in LF or CRLF, not in CR alone"
	case bytes.ContainsRune(line, '\u00a0') && !strings.HasPrefix(text, "cannot decode"):
		return "this holds a no-break space, as text from a web page may; type the spaces again"
	case strings.Contains(text, "at start of value"):
		return `a value is a number, true, false, a [list], or text in plain "quotes"`
	case strings.HasPrefix(text, "cannot decode") && len(fault.Key()) > 0:
		wanted := file
		for _, key := range fault.Key() {
			wanted = cmp.Or(keysOf(wanted)[strings.ToLower(key)], wanted)
		}
		return fmt.Sprintf("%s takes %s", fault.Key()[len(fault.Key())-1], describeType(wanted))
	default:
		return text
	}
}

func describeType(t reflect.Type) string {
	switch {
	case t.Kind() == reflect.String, reflect.PointerTo(t).Implements(reflect.TypeFor[encoding.TextUnmarshaler]()):
		return `text in "quotes"`
	case t.Kind() == reflect.Pointer:
		return describeType(t.Elem())
	case t.Kind() == reflect.Slice:
		return "a list in [brackets], each entry " + describeType(t.Elem())
	case t.Kind() == reflect.Map:
		return "a table in {braces}, each value " + describeType(t.Elem())
	case t.Kind() == reflect.Bool:
		return "true or false"
	case t.Kind() == reflect.Int:
		return "a whole number"
	case t.Kind() == reflect.Float64:
		return "a number"
	}
	return "a table"
}
