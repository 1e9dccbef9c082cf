package pipeline

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/scenebatch/scenebatch/bundle"
	"github.com/scenebatch/scenebatch/diag"
	"github.com/scenebatch/scenebatch/internal/enum"
	"github.com/scenebatch/scenebatch/scene"
)

// Importing is the options that only [Import] and [ImportAll] have.
type Importing struct {
	Baking    Bake   `toml:"bake" help:"'WHEN' to bake a model into one mesh: auto (unless it has a skin or an animation), always or never (default: auto)"`
	Format    Format `toml:"format" help:"the 'FORM' of each model in an output folder: folder, glb, gltf or unity3d (default: folder)"`
	GroupSize *int   `toml:"group-size" help:"at most 'N' models in each .unity3d bundle (default: 512)"`
}

// Validate reports an option that is out of range.
func (o *Importing) Validate() error {
	if o.GroupSize != nil && *o.GroupSize < 1 {
		return fmt.Errorf("--group-size must be at least 1, not %d", *o.GroupSize)
	}
	return errors.Join(enum.Check("bake", o.Baking), enum.Check("format", o.Format))
}

// Bake says when a model's hierarchy is baked into one mesh. The empty value is BakeAuto.
type Bake string

// The times to bake. What batching would leave alone stays under each of them.
const (
	BakeAuto   Bake = "auto"
	BakeAlways Bake = "always"
	BakeNever  Bake = "never"
)

// UnmarshalText reads a flag or a setting.
func (b *Bake) UnmarshalText(text []byte) error {
	return enum.Set(b, text, BakeAuto, BakeAlways, BakeNever)
}

func (b Bake) appliesTo(s *scene.Scene) bool {
	if b == BakeAlways || b == BakeNever {
		return b == BakeAlways
	}
	skinned := slices.ContainsFunc(s.Nodes, func(node scene.Node) bool { return node.Skin != scene.None })
	return !skinned && len(s.Animations) == 0 && !fromUnity(s)
}

// fromUnity reports whether s is made of Unity's objects, which a game finds by name.
func fromUnity(s *scene.Scene) bool {
	return len(s.Nodes) > 0 && s.Nodes[0].Extras.Get("unity.layer").Exists()
}

// Imported is what became of one model.
type Imported struct {
	Input  string `json:"input"`
	Output string `json:"output,omitempty"`
	// Baked says that some of the hierarchy was baked.
	Baked      bool `json:"baked"`
	Nodes      int  `json:"nodes"`
	Meshes     int  `json:"meshes"`
	Primitives int  `json:"primitives"`
	Triangles  int  `json:"triangles"` // stored, however often they are drawn
	Materials  int  `json:"materials"`
	Images     int  `json:"images"`
	Animations int  `json:"animations"`

	Rounding *bundle.Rounding `json:"rounding,omitempty"`
	Messages []diag.Message   `json:"warnings,omitempty"`
	// Skipped says why [ImportAll] passed over a file that is not at fault.
	Skipped string `json:"skipped,omitempty"`
	// Err is why [ImportAll] could not import it.
	Err error `json:"-"`

	files []string
	// missing lists the side files that it lacks.
	missing []string
	size    int64
}

// Import converts the model at input and writes it to output, whose ending picks the form.
func Import(ctx context.Context, input, output string, options Options) (*Imported, error) {
	j, err := convert(ctx, input, output, options)
	if err != nil {
		return nil, err
	}
	return j.writeModel(ctx)
}

// writeModel names the model in any failure, since it may be one of thousands.
func (j *job) writeModel(ctx context.Context) (*Imported, error) {
	switch err := j.write(ctx); {
	case err == nil:
		return j.imported(), nil
	case errors.As(err, new(*VerifyError)):
		return nil, err
	default:
		return nil, fmt.Errorf("%s: %w", j.input, err)
	}
}

// convert does all of an import but write.
func convert(ctx context.Context, input, output string, options Options) (*job, error) {
	j, err := load(ctx, input, output, options.forImport(output))
	if err != nil {
		return nil, err
	}
	j.scene = j.source.Scene
	j.Bake = j.Baking.appliesTo(j.scene)
	if !j.Bake && j.ForUnity && fromUnity(j.scene) && j.Tangents == "" {
		return j, nil // Unity has prepared these meshes, and scripts may count on their vertex order
	}
	if err := j.bake(ctx); err != nil {
		return nil, fmt.Errorf("%s: %w", input, err)
	}
	j.scene = withoutWaste(j.scene)
	return j, nil
}

// forImport drops what only concerns levels, since both kinds share a settings file.
func (o Options) forImport(output string) Options {
	o.Batching = Batching{
		Keep: o.Keep, Only: o.Only, Merge: o.Merge, KeepNodes: o.KeepNodes, MergeBlended: o.MergeBlended, MergeMaterials: o.MergeMaterials,
		IndexBits: o.IndexBits,
	}
	o.SizeLimit, o.Map, o.HTML, o.Target, o.Viewing = Size{}, "", "", "", Viewing{}
	o.ForUnity = hasForm(output, bundle.Unity) && o.Baking != BakeAlways
	return o
}

// bake prepares the scene, and bakes it if that is to be done.
func (j *job) bake(ctx context.Context) error {
	if err := j.prepare(ctx); err != nil || !j.Bake {
		return err
	}
	return j.batch(ctx)
}

func (j *job) imported() *Imported {
	s := j.scene
	m := &Imported{
		Input: j.input, Output: j.output, Baked: j.plan != nil && len(j.plan.Batches) > 0,
		Nodes: len(s.Nodes), Meshes: len(s.Meshes), Materials: len(s.Materials), Images: len(s.Images), Animations: len(s.Animations),
		Rounding: j.rounding, Messages: diag.In(j.input, j.messages), size: j.size,
		files: j.source.Files, missing: j.source.Missing,
	}
	for _, mesh := range s.Meshes {
		m.Primitives += len(mesh.Primitives)
		for _, p := range mesh.Primitives {
			m.Triangles += p.Triangles()
		}
	}
	return m
}
