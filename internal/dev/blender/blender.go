// Package blender has Blender import and render files, so that tests can ask it what it makes of them.
// Like every test of another program, these run only where SCENEBATCH_FULL_TESTS is set.
package blender

import (
	"bytes"
	_ "embed"
	"encoding/json"
	"fmt"
	"image"
	"image/png"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/scenebatch/scenebatch/internal/dev/corpus"
	"github.com/scenebatch/scenebatch/internal/frame"
)

//go:embed render.py
var script string

// Job is a glTF file and the views to render of it.
type Job struct {
	File  string       `json:"file"`
	Views []frame.View `json:"views"`
}

// Pictures returns a picture for each view of each job: 135 pixels high, lit, on black. A warning or an error of
// the importer fails the test. Starting Blender takes about a second, so a test should make the most of one call.
func Pictures(tb testing.TB, jobs ...Job) [][]image.Image {
	tb.Helper()
	orFatal := func(err error) {
		tb.Helper()
		if err != nil {
			tb.Fatal(err)
		}
	}
	request, err := json.Marshal(jobs)
	orFatal(err)
	dir := tb.TempDir()
	cmd := exec.CommandContext(tb.Context(), corpus.Program(tb, "blender"),
		"--background", "--factory-startup", "--python-exit-code", "1", "--python-expr", script, "--", dir)
	cmd.Stdin = bytes.NewReader(request)
	output, err := cmd.CombinedOutput()
	if err != nil {
		tb.Fatalf("blender: %v\n%s", err, output)
	}
	for line := range strings.Lines(string(output)) {
		if strings.Contains(line, "WARNING") || strings.Contains(line, "ERROR") {
			tb.Errorf("blender: %s", line)
		}
	}

	pictures := make([][]image.Image, len(jobs))
	for i, job := range jobs {
		for k := range job.Views {
			file, err := os.ReadFile(filepath.Join(dir, fmt.Sprintf("%d-%d.png", i, k)))
			orFatal(err)
			picture, err := png.Decode(bytes.NewReader(file))
			orFatal(err)
			pictures[i] = append(pictures[i], picture)
		}
	}
	return pictures
}
