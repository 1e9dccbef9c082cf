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
	"github.com/scenebatch/scenebatch/internal/meshlet"
	"github.com/scenebatch/scenebatch/internal/modeltree"
	"github.com/scenebatch/scenebatch/internal/pass"
	"github.com/scenebatch/scenebatch/internal/pass/bake"
	"github.com/scenebatch/scenebatch/internal/pass/clean"
	"github.com/scenebatch/scenebatch/internal/pass/decimate"
	"github.com/scenebatch/scenebatch/internal/pass/dequantize"
	"github.com/scenebatch/scenebatch/internal/pass/meshlets"
	"github.com/scenebatch/scenebatch/internal/pass/prepare"
	"github.com/scenebatch/scenebatch/internal/pass/prune"
	"github.com/scenebatch/scenebatch/internal/pass/quantize"
	"github.com/scenebatch/scenebatch/internal/pass/share"
	"github.com/scenebatch/scenebatch/internal/pass/textures"
	"github.com/scenebatch/scenebatch/internal/sizing"
	"github.com/scenebatch/scenebatch/internal/viewset"
	"github.com/scenebatch/scenebatch/stats"
)

// passes is the one list of passes, in their order. Each decides by its options and the job whether it has work.
func (c *config) passes() pass.List {
	return append(pass.List{
		dequantize.Pass(&c.job),
		clean.Pass(c.Cleaning, &c.job),
		share.Pass(&c.job),
		decimate.Pass(c.Simplifying, &c.job),
		prepare.Pass(c.Meshes, &c.job),
		c.materialsPass(),
		c.batchPass(),
		c.bakePass(),
		prune.Pass(&c.job),
		textures.Pass(c.Images, &c.job, c.images),
		quantize.Pass(c.Vertices, &c.job),
		meshlets.Pass(c.Meshlets, &c.job),
	}, c.testPasses...)
}

// batchName is the name of the pass that a size limit steers.
const batchName = "batch"

// Options is everything that a user can set. The zero value is the default.
//
// Each field with a toml tag, here or in an embedded struct, is both a key of scenebatch.toml and a flag of that
// name. Set an embedded one directly, as in options.Compress = true. A size has the fields Bytes and Factor, a
// multiple of the input's size: options.SizeLimit.Factor = 2.
type Options struct {
	Reading              `section:"Input"`
	clean.Cleaning       `section:"Cleaning"`
	prepare.Meshes       `section:"Meshes"`
	decimate.Simplifying `section:"Meshes"`
	Batching
	AtlasSize int `toml:"atlas-size" section:"Selection" help:"no side of an atlas longer than 'TEXELS' (default: 4096, or 2048 for mobile)"`

	// These three are for [Import] and [ImportAll].
	Baking    bake.When   `toml:"bake" section:"Models" help:"'WHEN' to bake a model into one mesh: auto (unless it has a skin or an animation), always or never (default: auto)"`
	Format    bundle.Form `toml:"format" section:"Models" help:"the 'FORM' of each model in an output folder: folder, glb, gltf or unity3d (default: folder)"`
	GroupSize *int        `toml:"group-size" section:"Models" help:"at most 'N' models in each .unity3d bundle (default: 512)"`

	bundle.Vertices     `section:"Vertices"`
	bundle.UnityOptions `section:"Output"`
	textures.Images     `section:"Textures"`
	Picturing           `section:"Output"`
	viewset.Viewing     `section:"Views"`

	// These four are what [Stats] holds files to.
	MaxDraws     *int        `toml:"max-draws" section:"Budget" help:"fail if any view needs more than 'N' draws"`
	MaxTriangles *int        `toml:"max-triangles" section:"Budget" help:"fail if any view draws more than 'N' triangles"`
	MaxSize      sizing.Size `toml:"max-size" section:"Budget" help:"fail if a file is larger than 'SIZE', such as 50MB or 3x the first file"`
	MaxGPUMemory sizing.Size `toml:"max-gpu-memory" section:"Budget" help:"the 'SIZE' that a level may take on a GPU, such as 256MB or 2x the first file's; stats fails above it, and optimize turns to KTX2 (its default: 256MB)"`

	Target    Target      `toml:"target" section:"Batches" help:"defaults for a 'PLATFORM': web, mobile, vr, desktop, godot, bevy, unity, babylon or playcanvas"`
	SizeLimit sizing.Size `toml:"size-limit" section:"Batches" help:"keep the output within 'SIZE', such as 50MB or 3x the input, by copying fewer shared meshes; none lifts the default bound"`
	Map       string      `toml:"map" path:"written" section:"Reports" help:"write where each object went to 'FILE', as JSON"`
	HTML      string      `toml:"html" path:"written" section:"Reports" help:"write a page with plans, heat maps and tables to 'FILE'"`
	Depfile   string      `toml:"depfile" path:"written" section:"Output" help:"list every file read in 'FILE', for Make, Ninja or Bazel"`
	Verify    bool        `toml:"verify" section:"Output" help:"read the output back and compare it with the source, before it replaces anything"`

	// Skip is for [Optimize].
	Skip []string `toml:"skip" commas:"" section:"Optimize" help:"do not turn on 'PASS': clean, materials, instancing, textures or compress"`

	// Meshlets, if set, gives each mesh of an asset folder meshlets.
	Meshlets *meshlet.Limits `toml:"-"`
	// Views, if any, are what players see, whatever Viewing says.
	Views []stats.View `toml:"-"`
	// Explain, if set, is the pattern for which [Batch] says why objects stayed apart.
	Explain *string `toml:"-"`
	// DryRun does everything but write.
	DryRun bool `toml:"-"`
	// Inputs are further files that count as read: no output replaces them, and a depfile lists them.
	Inputs []string `toml:"-"`
	// Progress, if set, is told how much of how much a slow step has done.
	Progress func(done, total int64) `toml:"-"`

	testPasses pass.List
	optimizing bool
}

// The names under which [Options] can embed two structs that are both called Options.
type (
	Reading  = importer.Options
	Batching = batching.Options
)

// Validate reports options that are out of range or contradict each other.
func (o *Options) Validate() error {
	err := errors.Join(
		o.Meshes.Validate(), o.Batching.Validate(), o.checkImporting(), o.Vertices.Validate(),
		o.Images.Validate(), o.Viewing.Validate(), o.checkBudget(), o.checkCompanions(),
		o.checkPicturing(), enum.Check("target", o.Target),
		o.Simplifying.Validate(), o.checkAtlasSize(), o.checkSkipped(),
	)
	if err != nil {
		return err
	}
	return o.Target.check(o)
}

// checkCompanions keeps `stats --html a.glb b.glb`, where the page's name was forgotten, from replacing a.glb.
func (o *Options) checkCompanions() error {
	for _, companion := range [][2]string{{"html", o.HTML}, {"map", o.Map}, {"depfile", o.Depfile}} {
		flag, path := companion[0], companion[1]
		ending := strings.ToLower(filepath.Ext(path))
		if slices.Contains(modeltree.Endings, ending) || ending == "."+string(bundle.Unity) {
			return fmt.Errorf("--%s takes the name of a file to write, and %s is that of a model", flag, path)
		}
	}
	return nil
}
