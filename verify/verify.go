// Package verify proves that two scenes show the same thing, or says where they differ.
//
// Marked nodes, such as animated ones, are paired first. Every point, line and
// triangle is then compared in the space of its nearest marked ancestor. Equal
// content in equally placed and equally driven nodes is equal in every pose, so
// no pose has to be tried. Elements are grouped by all that must match exactly, and
// each group is cut into tiles of space, which are matched in parallel.
//
// With [Options.Pictures] both scenes are drawn instead, for outputs whose materials, textures or triangles differ.
// An output that has gained levels of detail is paired at full detail, and then drawn with its levels.
//
// The package transforms and unrolls geometry with code of its own, so that a
// fault in batching cannot hide behind the same fault here.
package verify

import (
	"context"
	"fmt"
	"strings"

	"github.com/scenebatch/scenebatch/aabb"
	"github.com/scenebatch/scenebatch/internal/frame"
	"github.com/scenebatch/scenebatch/scene"
)

// Options names the changes that are intended. The zero value allows none.
type Options struct {
	scene.Patterns
	MergeBlended bool // blended surfaces may share a draw
	Baked        bool // the hierarchy became one mesh, so nothing is sorted or found by its node's name
	NewTangents  bool // the source's tangents may have been replaced
	Cleaned      Cleaned
	Tolerance    Tolerance

	// Materials says which materials count as the same, as --merge-materials does:
	//   - "none": equal content and name
	//   - "copies" or "": equal content, and names equal but for a suffix such as ".001"
	//   - "equal": equal content
	//   - "colors": the same, and the base colour may have moved into COLOR_0
	Materials string

	// Pictures says that materials, textures and triangles may have changed, as long as the level looks the same.
	// They are then drawn instead of paired. All that a game relies on is paired as ever.
	Pictures bool
	// PictureTolerance is the percentage of pixels that may then differ, or 0 for the default.
	PictureTolerance float64
	// Views, as in package stats, are where the pictures are taken from. Without any, some are sampled.
	Views []frame.View
	// Changed holds places in world space to draw from close by, the most changed first.
	Changed []aabb.Box
}

const mergeNone, mergeCopies, mergeEqual, mergeColors = "none", "copies", "equal", "colors"

func (o *Options) ignoresMaterialNames() bool {
	return o.Materials == mergeEqual || o.Materials == mergeColors
}

// Difference is one way in which the output is not the source.
type Difference struct {
	Object    string `json:"object"`    // such as `node 17 "Door"`: the source's, unless it starts with "output"
	Attribute string `json:"attribute"` // such as "NORMAL", "winding", "material" or "extras"
	Text      string `json:"text"`
}

func (d Difference) String() string { return d.Object + ": " + d.Attribute + ": " + d.Text }

// Report is the outcome of a comparison.
type Report struct {
	Differences []Difference `json:"differences"`
	Truncated   bool         `json:"truncated"`          // there may be more than are listed
	Triangles   int          `json:"triangles"`          // that the source draws, each instance counted
	Nodes       int          `json:"nodes"`              // that had to stay: marked ones, empties, lights and cameras
	Tolerance   float64      `json:"tolerance"`          // for positions, in scene units
	Paired      bool         `json:"paired"`             // triangles were, as always without [Options.Pictures]
	Pictures    *Pictures    `json:"pictures,omitempty"` // nil unless the scenes were drawn
}

// Same reports whether no difference was found.
func (r *Report) Same() bool { return len(r.Differences) == 0 }

// String lists the differences, each on an indented line.
func (r *Report) String() string {
	var lines []string
	for _, difference := range r.Differences {
		lines = append(lines, "  "+difference.String())
	}
	if r.Truncated {
		lines = append(lines, "  and more")
	}
	return strings.Join(lines, "\n")
}

// maxListed is the most differences that each stage reports. One fault often
// touches every object, and explaining a difference costs a search.
const maxListed = 20

// Scenes compares output with source. Both must pass importer.Validate.
// The result is the same on any number of CPUs. An error means that they could
// not be compared, as with a malformed pattern.
//
// Memory beyond the scenes' own grows with their objects, and not with the
// triangles that these draw. Lazy geometry is loaded, however.
func Scenes(ctx context.Context, source, output *scene.Scene, options Options) (*Report, error) {
	c := &comparison{Options: options, report: Report{Differences: []Difference{}, Paired: !options.Pictures}}
	if err := c.check(); err != nil {
		return nil, err
	}
	c.drawn = [2]*scene.Scene{source, output}
	output, c.gainedOwners = withoutGainedLevels(source, output)
	var err error
	c.source, err = newSceneInfo(source, "", options.Patterns)
	if err != nil {
		return nil, err
	}
	c.output, err = newSceneInfo(output, "output ", options.Patterns)
	if err != nil {
		return nil, fmt.Errorf("in the output: %w", err)
	}
	if err := c.findNeedlessBlends(ctx); err != nil {
		return nil, err
	}
	c.source.ignoresTextures = options.Pictures
	c.output.ignoresTextures = options.Pictures
	c.pairNodes()
	if err := c.collectObjects(ctx); err != nil {
		return nil, err
	}
	if c.Pictures {
		c.run(c.compareFiles, c.compareNodes, c.compareAnimations, c.compareHoldings, c.compareDeclarations,
			c.compareReplaced)
		if err := c.comparePictures(ctx); err != nil {
			return nil, err
		}
		return &c.report, nil
	}
	if err := c.matchElements(ctx); err != nil {
		return nil, err
	}
	c.run(c.compareFiles, c.compareNodes, c.compareAnimations, c.compareBlended,
		c.explainUnmatched, c.compareCounts, c.compareDeclarations, c.compareReplaced)
	if len(c.gainedOwners) > 0 {
		if err := c.comparePictures(ctx); err != nil {
			return nil, err
		}
	}
	return &c.report, nil
}

func (c *comparison) run(stages ...func()) {
	for _, stage := range stages {
		c.remaining = maxListed
		stage()
	}
}

func (o *Options) check() error {
	if !(o.PictureTolerance >= 0 && o.PictureTolerance <= 100) {
		return fmt.Errorf("the tolerance for pictures is a percentage, unlike %v", o.PictureTolerance)
	}
	switch o.Materials {
	case "", mergeNone, mergeCopies, mergeEqual, mergeColors:
		return o.Tolerance.check()
	}
	return fmt.Errorf("materials merge by none, copies, equal or colors, not by %q", o.Materials)
}

// comparison is the state of one call to [Scenes].
type comparison struct {
	Options
	source, output *sceneInfo
	drawn          [2]*scene.Scene // both as they were given
	gainedOwners   []int           // nodes with levels of detail that the source lacks; output leaves them out
	groups         []*group
	roundings      map[int]float64 // of positions in each of the source's frames
	report         Report
	remaining      int // how many more differences the current stage may list
}

func (c *comparison) both() [2]*sceneInfo { return [2]*sceneInfo{c.source, c.output} }

func (c *comparison) differ(object, attribute, format string, args ...any) {
	if c.remaining == 0 {
		c.report.Truncated = true
		return
	}
	c.remaining--
	c.report.Differences = append(c.report.Differences, Difference{object, attribute, fmt.Sprintf(format, args...)})
}

// expect reports a difference unless two sets of fields are equal.
func (c *comparison) expect(object, attribute string, source, output fields) {
	if change := source.change(output); change != "" {
		c.differ(object, attribute, "%s", change)
	}
}
