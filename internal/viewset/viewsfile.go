package viewset

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/scenebatch/scenebatch/internal/frame"
	"github.com/scenebatch/scenebatch/internal/usertext"
)

// viewsVersion is the newest version of the list of views. A file without one is version 1.
const viewsVersion = 1

const viewsExample = `{"views": [{"position": [0, 1.7, 5], "target": [0, 1, 0]}]}`

// parseViews reads a list of views. Other members beside the list are passed
// over, so that what `stats --json` prints is such a file too.
func parseViews(text []byte, upAxis int) ([]frame.View, error) {
	var file struct {
		Version float64 // JSON has one kind of number, so 1.0 is 1
		Views   []json.RawMessage
	}
	var err error
	text = usertext.Decode(text)
	if bytes.HasPrefix(bytes.TrimSpace(text), []byte("[")) {
		err = json.Unmarshal(text, &file.Views)
	} else {
		err = json.Unmarshal(text, &file)
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		line := 1 + bytes.Count(text[:syntax.Offset], []byte("\n"))
		return nil, fmt.Errorf("line %d: %w; write JSON such as %s", line, err, viewsExample)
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
	views := make([]frame.View, len(file.Views))
	for i := range views {
		if err := parseView(&views[i], file.Views[i], upAxis); err != nil {
			return nil, fmt.Errorf("%s: %w", Describe(views, i), err)
		}
	}
	return views, nil
}

func parseView(view *frame.View, text []byte, upAxis int) error {
	// Slices shadow the view's vectors, since an array accepts any number of values without an error.
	entry := struct {
		*frame.View
		Position []float64 `json:"position"`
		Forward  []float64 `json:"forward"`
		Target   []float64 `json:"target"`
		Up       []float64 `json:"up"`
	}{View: view}
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&entry); err != nil {
		return fmt.Errorf("%w; a view has a position and a target or forward, "+
			"and may have name, up, fov, aspect, near, far and height", err)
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
	view.Position = mgl64.Vec3(entry.Position)
	view.Up[upAxis] = 1
	switch {
	case len(entry.Up) == 3:
		view.Up = mgl64.Vec3(entry.Up)
	case entry.Up != nil:
		return errors.New("its up direction needs three numbers")
	case looksAlong(view, view.Up):
		_, view.Up = frame.TopDownAxes(upAxis)
	}
	return nil
}
