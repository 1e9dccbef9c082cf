package stats

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/go-gl/mathgl/mgl64"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// viewsVersion is the newest version of the list of views. A file without one is version 1.
const viewsVersion = 1

const viewsExample = `{"views": [{"position": [0, 1.7, 5], "target": [0, 1, 0]}]}`

// parseViews reads a list of views. Other members beside the list are passed
// over, so that what `stats --json` prints is such a file too.
func parseViews(text []byte, upAxis int) ([]View, error) {
	var file struct {
		Version float64 // JSON has one kind of number, so 1.0 is 1
		Views   []json.RawMessage
	}
	var err error
	if text = withoutBOM(text); bytes.HasPrefix(bytes.TrimSpace(text), []byte("[")) {
		err = json.Unmarshal(text, &file.Views)
	} else {
		err = json.Unmarshal(text, &file)
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return nil, fmt.Errorf("line %d: %w; write JSON such as %s", 1+bytes.Count(text[:syntax.Offset], []byte("\n")), err, viewsExample)
	}
	if file.Version > viewsVersion {
		return nil, fmt.Errorf("these views are version %v, and this scenebatch reads up to %d; update it",
			file.Version, viewsVersion)
	}
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && strings.EqualFold(wrong.Field, "version") {
		return nil, fmt.Errorf("its version must be a number without quotes, such as %d", viewsVersion)
	}
	if err != nil || len(file.Views) == 0 {
		return nil, errors.New("there are no views in it; write them as " + viewsExample)
	}
	views := make([]View, len(file.Views))
	for i := range views {
		if err := parseView(&views[i], file.Views[i], upAxis); err != nil {
			return nil, fmt.Errorf("%s: %w", DescribeView(views, i), err)
		}
	}
	return views, nil
}

func parseView(view *View, text []byte, upAxis int) error {
	// Slices stand in for the view's vectors, which would take any number of values in silence.
	entry := struct {
		*View
		Position []float64 `json:"position"`
		Forward  []float64 `json:"forward"`
		Target   []float64 `json:"target"`
		Up       []float64 `json:"up"`
	}{View: view}
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&entry); err != nil {
		return fmt.Errorf("%w; a view has a position and a target or forward, and may have name, up, fov, aspect, near, far and height", err)
	}
	switch {
	case len(entry.Position) != 3:
		return errors.New("it needs a position of three numbers")
	case len(entry.Target) == 3 && entry.Forward == nil:
		view.Forward = mgl64.Vec3(entry.Target).Sub(mgl64.Vec3(entry.Position))
	case len(entry.Forward) == 3 && entry.Target == nil:
		view.Forward = mgl64.Vec3(entry.Forward)
	default:
		return errors.New("it needs either a target or a forward direction, of three numbers")
	}
	view.Position, view.Up[upAxis] = mgl64.Vec3(entry.Position), 1
	switch {
	case len(entry.Up) == 3:
		view.Up = mgl64.Vec3(entry.Up)
	case entry.Up != nil:
		return errors.New("its up direction needs three numbers")
	case looksAlong(view, view.Up):
		_, view.Up = planAxes(upAxis)
	}
	return nil
}

// planAxes returns the directions that point right and up on a plan seen from above.
func planAxes(upAxis int) (right, top mgl64.Vec3) {
	return [3]mgl64.Vec3{{0, 1, 0}, {1, 0, 0}, {1, 0, 0}}[upAxis], [3]mgl64.Vec3{{0, 0, 1}, {0, 0, -1}, {0, 1, 0}}[upAxis]
}

func withoutBOM(text []byte) []byte {
	text, _, _ = transform.Bytes(unicode.BOMOverride(transform.Nop), text) // replaces bad bytes and never fails
	return text
}
