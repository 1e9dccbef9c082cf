package pipeline_test

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/scenebatch/scenebatch/batching"
	"github.com/scenebatch/scenebatch/internal/frame"
	"github.com/scenebatch/scenebatch/internal/settings"
	"github.com/scenebatch/scenebatch/pipeline"
	"github.com/scenebatch/scenebatch/scene"
)

const cleanSettings = `# Café level
keep = ["Door*", "Café"]
culling = "range"
draw-cost = 500
map = "out/level map.json"

[[volume]]
name = "hall"
min = [0, 0, 0]
max = [8, 3.5, 6]
`

func TestSettingsAsPeopleSaveThem(t *testing.T) {
	utf16 := func(order unicode.Endianness) string {
		text, _ := unicode.UTF16(order,
			unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(cleanSettings, "\n", "\r\n"))
		return text
	}
	edited := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(cleanSettings) }
	for form, text := range map[string]string{
		"clean":           cleanSettings,
		"byte order mark": "\ufeff" + cleanSettings,
		"CRLF":            edited("\n", "\r\n"),
		"UTF-16 LE":       utf16(unicode.LittleEndian),
		"UTF-16 BE":       utf16(unicode.BigEndian),
		"no last newline": strings.TrimSpace(cleanSettings),
		"spaces and tabs": edited("\n", " \t\n\n  ", " = ", "\t="),
		"letter case":     edited("keep", "Keep", "range", "Range", "volume", "VOLUME", "min", "Min"),
		"single quotes":   edited(`"`, "'", "/", `\`),
		"backslashes":     edited("/", `\\`),
		"floats":          edited("500", "5e2", "[8,", "[8.0,"),
		"long list":       edited(`"Door*", "Café"`, "\n\"Door*\", # all\n\"Café\",\n"),
		"version":         "version = 1\n" + cleanSettings,
	} {
		got, err := readSettings(t, text)
		if err != nil {
			t.Errorf("%s: %v", form, err)
			continue
		}
		want := pipeline.Options{Map: filepath.Join(filepath.Dir(got.Inputs[0]), "out", "level map.json"),
			Batching: batching.Options{
				Patterns: scene.Patterns{Keep: []string{"Door*", "Café"}}, Culling: frame.CullRange,
				DrawCost: new(500.0),
				Volumes:  []batching.Volume{{Name: "hall", Min: []float64{0, 0, 0}, Max: []float64{8, 3.5, 6}}},
			}}
		want.Inputs = got.Inputs
		if !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, want %+v", form, got, want)
		}
	}
}

var badSettings = map[string]string{
	"\n\ndraw_cost = 3":               `:3: there is no setting "draw_cost"; did you mean "draw-cost"?`,
	"[[volume]]\ncentre = [1, 2, 3]":  `:2: there is no setting "centre"; did you mean "center"?`,
	"volume = [{centre = [1, 2, 3]}]": `:1: there is no setting "centre"; did you mean "center"?`,
	"[[volumes]]":                     `:1: there is no setting "volumes"; did you mean "volume"?`,
	"[options]\nids = true": `:1: there is no setting "options"; ` +
		`settings are named as the flags are`,
	"[[volume]]\nname = 'a'\nkeep = ['a']":     `:3: "keep" is no setting of [[volume]]; move it above the first table`,
	"center = [0, 0, 0]":                       `:1: "center" belongs under [[volume]]`,
	"keep = 'Door*'":                           ":1: `keep = 'Door*'`: keep takes a list in [brackets]",
	"ids = 'yes'":                              "ids takes true or false",
	"keep = ['a']\r\n\r\nKeep = ['b']":         ":3: keep is already set in line 1",
	`map = "out\map.json"`:                     `a backslash starts an escape here; write / in place of \`,
	`map = "out\new.json"`:                     `:1: map: "out\new.json" holds a control character`,
	"keep = [“Door”]":                          `text in plain "quotes"`,
	"ids =\u00a0true":                          "no-break space",
	"ids = true\rkeep = []":                    "not in CR alone",
	"keep = ['Caf\xe9']":                       "this is not UTF-8",
	"\nculling = 'rnage'":                      `:2: culling: "rnage" is not one of`,
	"\nmax-vertices = 2":                       ":2: --max-vertices must be at least 3",
	"[[volume]]\nname = 'a'\nsize = [1, 1, 1]": `volume 1 "a": give center and size`,
	"later = true\nversion = 2":                ":2: these settings are version 2",
}

func TestSettingsErrorsSayWhereAndWhat(t *testing.T) {
	for text, want := range badSettings {
		if _, err := readSettings(t, text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func FuzzSettings(f *testing.F) {
	f.Add(cleanSettings)
	for text := range badSettings {
		f.Add(text)
	}
	path := filepath.Join(f.TempDir(), settings.Name)
	f.Fuzz(func(t *testing.T, text string) {
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
		if _, err := pipeline.ReadSettings(path); err != nil && !strings.HasPrefix(err.Error(), path) {
			t.Errorf("the error does not name the file: %v", err)
		}
	})
}

func TestEverySettingThatNamesAFileIsConfined(t *testing.T) {
	for setting := range settings.Of(new(pipeline.Options)) {
		if named := strings.Contains(setting.Help, "'FILE'") ||
			strings.Contains(setting.Help, "'FOLDER'"); named != setting.IsPath {
			t.Errorf("%s: its help names a file: %v, but it has a path tag: %v", setting.Name, named, setting.IsPath)
		}
	}
}
