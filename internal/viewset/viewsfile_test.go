package viewset

import (
	"reflect"
	"strings"
	"testing"

	"github.com/go-gl/mathgl/mgl64"
	"golang.org/x/text/encoding/unicode"

	"github.com/scenebatch/scenebatch/internal/dev/sample"
	"github.com/scenebatch/scenebatch/internal/frame"
)

const gate = `{"name": "Tür", "position": [1, 2, 3], "target": [1, 2, 0], "fov": 90}`

func TestViewsAsPeopleSaveThem(t *testing.T) {
	clean := "{\"version\": 1, \"views\": [\n" + gate + "\n]}\n"
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	want := []frame.View{{
		Name: "Tür", Position: mgl64.Vec3{1, 2, 3}, Forward: mgl64.Vec3{0, 0, -3}, Up: mgl64.Vec3{0, 1, 0}, FOV: 90,
	}}
	for _, text := range []string{
		clean, wide, "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"), " [" + gate + "]",
		strings.Replace(clean, `"version": 1`, `"version": 1.0`, 1),
		strings.NewReplacer("position", "Position", "fov", "FOV", "views", "Views").Replace(clean),
	} {
		if got, err := parseViews([]byte(text), 1); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%q: got %+v, %v", text, got, err)
		}
	}
}

func TestAViewStraightDownNeedsNoUp(t *testing.T) {
	views, err := parseViews([]byte(`[{"position": [0, 0, 9], "forward": [0, 0, -1]}]`), 2)
	if err != nil || views[0].Up != (mgl64.Vec3{0, 1, 0}) {
		t.Errorf("got %+v, %v", views, err)
	}
}

var badViews = map[string]string{
	``:                            "line 1",
	"[\n" + gate + ",\n]":         "line 3",
	`{"views": []}`:               "no views",
	`{"version": 2, "views": {}}`: "version 2",
	`{"version": 2.0}`:            "version 2,",
	`{"version": "1", "views": [` + gate + `]}`: "version must be a number",
	`[null]`:                       "view 0: it needs a position",
	`[{"position": [1, 2]}]`:       "position of three numbers",
	`[{"position": [1, 2, 3]}]`:    "either a target or",
	`[` + gate + `, {"fovy": 60}]`: `view 1: json: unknown field "fovy"`,
}

func TestBadViewsSayWhy(t *testing.T) {
	for text, want := range badViews {
		if _, err := parseViews([]byte(text), 1); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func FuzzViews(f *testing.F) {
	f.Add([]byte("[" + gate + "]"))
	f.Add([]byte(`{"views": [{"position": [0, 9, 0], "forward": [0, -1, 0], "up": [1, 0, 0],
		"height": 4, "aspect": 1, "near": 1, "far": 9}]}`))
	for text := range badViews {
		f.Add([]byte(text))
	}
	village := sample.Village(3)
	f.Fuzz(func(t *testing.T, text []byte) {
		views, err := parseViews(text, 1)
		if err != nil {
			return
		}
		set, err := New(village, Options{Views: views})
		if err != nil {
			return
		}
		if mean := set.Mean(village); !(mean.DrawsPerView >= 0 && mean.DrawsPerView <= float64(mean.Draws)) {
			t.Fatalf("got %+v", mean)
		}
	})
}
