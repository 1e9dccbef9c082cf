package settings

import (
	"cmp"
	"encoding"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2"
	"github.com/xrash/smetrics"
)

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
		// Within an inline table, the path lacks its start.
		candidates = append(candidates, slices.Sorted(maps.Keys(inner))...)
	}
	likeness := func(candidate string) float64 { return smetrics.JaroWinkler(key, candidate, 0.7, 4) }
	slices.SortStableFunc(candidates, func(a, b string) int { return cmp.Compare(likeness(b), likeness(a)) })
	if len(candidates) == 0 || depth == 0 && likeness(candidates[0]) < 0.8 {
		return fmt.Errorf("there is no setting %q; settings are named as the flags are, and stand under no heading",
			path[depth])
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

// A faultyLine is the line of a decoding error.
type faultyLine struct {
	*toml.DecodeError
	number        int
	text          string
	before, after string // the whole file, cut where the error lies
}

func (t *settingsText) locate(fault *toml.DecodeError) faultyLine {
	number, column := fault.Position()
	lines := append(strings.SplitAfter(string(t.text), "\n"), "")
	at := min(len(strings.Join(lines[:number-1], ""))+column-1, len(t.text))
	return faultyLine{fault, number, strings.TrimSpace(lines[number-1]), string(t.text[:at]), string(t.text[at:])}
}

// quote gives the line and a reason, or the library's own if that is "".
func (f faultyLine) quote(reason string) error {
	reason = cmp.Or(reason, strings.TrimPrefix(f.Error(), "toml: "))
	return fmt.Errorf("%#.120q: %s", f.text, reason)
}

// describeSyntax puts the commonest mistakes of syntax in the user's terms.
func (f faultyLine) describeSyntax() string {
	first := f.after[:min(1, len(f.after))]
	inEscape := regexp.MustCompile(`"[^"\n]*\\[^"\n]*\n?$`).MatchString(f.before + first)
	startsValue := regexp.MustCompile(`(=[ \t]*|=\s*\[\s*|,\s*)$`).MatchString(f.before)
	switch {
	case inEscape || strings.HasSuffix(f.text, `\"`):
		return "a backslash starts an escape here; " + backslashRemedy
	case !utf8.ValidString(f.text):
		return "this is not UTF-8; save the file in that encoding"
	case strings.Contains(f.text, "\r"):
		return "lines must end in LF or CRLF, not in CR alone"
	case strings.Contains(f.text, "\u00a0"):
		return "this holds a no-break space, as text from a web page may; type the spaces again"
	case startsValue && !strings.ContainsAny(first, `"'0123456789`):
		return `a value is a number, true, false, a [list], or text in plain "quotes"`
	}
	return ""
}

// describeValue says what a key takes. It returns "" for the error of a type that parses text itself.
func (f faultyLine) describeValue(file reflect.Type) string {
	wanted, path := file, f.Key()
	for _, key := range path {
		wanted = cmp.Or(keysOf(wanted)[strings.ToLower(key)], wanted)
	}
	if len(path) == 0 || parsesText(wanted) && strings.IndexAny(f.after, "[{") != 0 {
		return ""
	}
	return fmt.Sprintf("%s takes %s", path[len(path)-1], describeType(wanted))
}

func parsesText(t reflect.Type) bool {
	return t.Kind() != reflect.String && reflect.PointerTo(t).Implements(reflect.TypeFor[encoding.TextUnmarshaler]())
}

func describeType(t reflect.Type) string {
	switch {
	case t.Kind() == reflect.String, parsesText(t):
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
