package pipeline

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/scenebatch/scenebatch/batching"
	"github.com/scenebatch/scenebatch/bundle"
	"github.com/scenebatch/scenebatch/importer"
	"github.com/scenebatch/scenebatch/internal/enum"
	"github.com/scenebatch/scenebatch/internal/modeltree"
	"github.com/scenebatch/scenebatch/prepare"
	"github.com/scenebatch/scenebatch/stats"
)

// The options of each step, under names by which [Options] can embed them all.
type (
	Reading   = importer.Options
	Preparing = prepare.Options
	Batching  = batching.Options
	Writing   = bundle.Options
	Viewing   = stats.Viewing
)

// Options is everything that a user can set. The zero value is the default.
//
// Each field with a toml tag is both a key of scenebatch.toml and a flag of that
// name. Its other tags are those of a [Setting].
type Options struct {
	Reading   `section:"Input"`
	Preparing `section:"Meshes"`
	Batching
	Importing `section:"Models"`
	Writing   `section:"Output"`
	Viewing   `section:"Views"`
	Budgeting `section:"Budget"`

	Target    Target `toml:"target" section:"Batches" help:"defaults for a 'PLATFORM': web, mobile, vr, desktop, godot, bevy or unity"`
	SizeLimit Size   `toml:"size-limit" section:"Batches" help:"keep the output within 'SIZE', such as 50MB or 3x the input, by copying fewer shared meshes"`
	Map       string `toml:"map" path:"written" section:"Reports" help:"write where each object went to 'FILE', as JSON"`
	HTML      string `toml:"html" path:"written" section:"Reports" help:"write a page with plans, heat maps and tables to 'FILE'"`
	Depfile   string `toml:"depfile" path:"written" section:"Output" help:"list every file read in 'FILE', for Make, Ninja or Bazel"`
	Verify    bool   `toml:"verify" section:"Output" help:"read the output back and compare it with the source, before it replaces anything"`

	// Explain, if set, is the pattern for which [Batch] calls [batching.Plan.Explain].
	Explain *string `toml:"-"`
	// DryRun does everything but write.
	DryRun bool `toml:"-"`
}

// Validate reports options that are out of range or contradict each other.
func (o *Options) Validate() error {
	if err := errors.Join(o.Preparing.Validate(), o.Batching.Validate(), o.Importing.Validate(), o.Vertices.Validate(),
		o.Viewing.Validate(), o.Budgeting.Validate(), o.checkCompanions(), enum.Check("target", o.Target)); err != nil {
		return err
	}
	return o.Target.check(o)
}

// checkCompanions keeps `stats --html a.glb b.glb`, where the page's name was forgotten, from replacing a.glb.
func (o *Options) checkCompanions() error {
	for _, companion := range [][2]string{{"html", o.HTML}, {"map", o.Map}, {"depfile", o.Depfile}} {
		flag, path := companion[0], companion[1]
		if ending := strings.ToLower(filepath.Ext(path)); slices.Contains(modeltree.Endings, ending) || ending == string(bundle.Unity) {
			return fmt.Errorf("--%s takes the name of a file to write, and %s is that of a model", flag, path)
		}
	}
	return nil
}
