package settings

import (
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
)

// percent parses its own text.
type percent struct{ text string }

func (p *percent) UnmarshalText(text []byte) error {
	p.text = string(text)
	if !strings.HasSuffix(p.text, "%") {
		return errors.New("a percentage ends in %")
	}
	return nil
}

type file struct {
	Count int      `toml:"count" help:"-"`
	Names []string `toml:"names" help:"-"`
	Share percent  `toml:"share" help:"-"`
	Map   string   `toml:"map" path:"written" help:"-"`
	Views string   `toml:"views" path:"read" keywords:"orbit" help:"-"`
	Boxes []struct {
		Open bool `toml:"open"`
	} `toml:"box"`
}

func read(t *testing.T, folder, text string) (f file, path string, err error) {
	t.Helper()
	path = filepath.Join(folder, Name)
	if err := errors.Join(os.MkdirAll(folder, 0o777), os.WriteFile(path, []byte(text), 0o666)); err != nil {
		t.Fatal(err)
	}
	err = Read(path, &f)
	return f, path, err
}

func TestAFileAsWindowsSavesIt(t *testing.T) {
	folder := t.TempDir()
	got, _, err := read(t, folder, "\ufeffCount = 3\r\nmap = 'out\\map.json'\r\nviews = 'Orbit'\r\n")
	want := file{Count: 3, Map: filepath.Join(folder, "out", "map.json"), Views: "Orbit"}
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v and %v, want %+v", got, err, want)
	}
}

func TestMistakesAreToldApart(t *testing.T) {
	const (
		escape = "a backslash starts an escape here"
		value  = "a value is a number, true, false"
	)
	for text, want := range map[string]string{
		`map = "out\map.json"`:         escape,
		`map = "C:\users\a.json"`:      escape,
		`map = "out\"`:                 escape,
		"map = out.json":               value,
		"names = [“a”]":                value,
		"names = [\r\n'a',\r\nb,\r\n]": ":3: `b,`: " + value,
		"map = 'Caf\xe9'":              "this is not UTF-8",
		"count = 1\rmap = 'a'":         "not in CR alone",
		"count =\u00a01":               "no-break space",
		"count = 'a\u00a0b'":           "count takes a whole number",
		"count = 'cannot escape'":      "count takes a whole number",
		"names = 'a'":                  `names takes a list in [brackets], each entry text in "quotes"`,
		"names = [1]":                  "names takes a list",
		"share = 'half'":               "a percentage ends in %",
		"share = ['5%']":               `share takes text in "quotes"`,
		"[[box]]\nopen = 1":            ":2: `open = 1`: open takes true or false",
		"cuont = 1":                    `:1: there is no setting "cuont"; did you mean "count"?`,
		"count = 1\nCOUNT = 2":         ":2: count is already set in line 1",
	} {
		if _, _, err := read(t, t.TempDir(), text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func TestOtherSyntaxErrorsGetNoWrongHint(t *testing.T) {
	for _, text := range []string{`map = "a\\b" c`, "map = 'a", "count = 1e", "  “count” = 1", "count"} {
		_, _, err := read(t, t.TempDir(), text)
		if err == nil || strings.Contains(err.Error(), "a backslash") || strings.Contains(err.Error(), "a value is") {
			t.Errorf("%q: got %v", text, err)
		}
	}
}

func TestAFoundFileReadsWithinItsRepositoryAndWritesWithinItsFolder(t *testing.T) {
	repository := t.TempDir()
	if err := os.Mkdir(filepath.Join(repository, ".git"), 0o777); err != nil {
		t.Fatal(err)
	}
	for text, allowed := range map[string]bool{
		"map = 'out/map.json'": true, "map = '../map.json'": false, "map = '.cache/map.json'": false,
		"views = '../views.json'": true, "views = '../../views.json'": false,
	} {
		f, path, err := read(t, filepath.Join(repository, "levels"), text)
		if err != nil {
			t.Fatal(err)
		}
		for setting := range Of(&f) {
			err = errors.Join(err, setting.CheckFound(path))
		}
		if (err == nil) != allowed {
			t.Errorf("%s: got %v", text, err)
		}
	}
}
