package process

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/scenebatch/scenebatch/diag"
	"github.com/scenebatch/scenebatch/internal/attrib"
	"github.com/scenebatch/scenebatch/internal/folder"
	"github.com/scenebatch/scenebatch/internal/meshlet"
	"github.com/scenebatch/scenebatch/internal/meshprep"
	"github.com/scenebatch/scenebatch/internal/pass"
	"github.com/scenebatch/scenebatch/internal/pass/prepare"
	"github.com/scenebatch/scenebatch/internal/pass/textures"
	"github.com/scenebatch/scenebatch/internal/refs"
	"github.com/scenebatch/scenebatch/pipeline"
	"github.com/scenebatch/scenebatch/scene"
)

// The types that sub-assets start as. A step may give them another.
const (
	Scene     = "scene"
	Mesh      = "mesh"
	Material  = "material"
	Image     = "image"
	Animation = "animation"
)

var baseTypes = []string{Scene, Mesh, Material, Image, Animation}

func typeOf(asset folder.SubAsset) string { return asset.Kind.String() }

// typeSet has a bit for each of the base types.
type typeSet uint16

// bitOf returns 0 for a type that is no base type.
func bitOf(t string) typeSet { return 1 << (slices.Index(baseTypes, t) + 1) &^ 1 }

func (set typeSet) String() string {
	var names []string
	for _, t := range baseTypes {
		if set&bitOf(t) != 0 {
			names = append(names, t)
		}
	}
	return strings.Join(names, " and ")
}

// A Step is something that rules can have done to a sub-asset.
type Step struct {
	// Name is what rules call it.
	Name string
	// Takes is the type that its sub-assets have in the source.
	Takes string
	// Gives, if set, is the type that they are listed as afterwards.
	Gives string
	// Version must change whenever Run would give another result for the same task.
	Version string
	// Run does the work. It is called from several goroutines at once.
	Run func(ctx context.Context, task *Task) error

	// configure is set in place of Run for a built-in step that chooses passes of the pipeline.
	configure func(*variant, *rule)
	// builtIn is set where Run is ours, and so quick and known to look at no image.
	builtIn bool
}

// isOwn reports whether the step is a program's own.
func (step *Step) isOwn() bool { return step.Run != nil && !step.builtIn }

// A Task is one sub-asset in a step. Of Scene, Mesh, Material, Image and Animation
// the one of its type is set, and is the step's to change. Vertex data and image
// bytes are shared with the model, so a step replaces those and never writes into them.
//
// The steps of a mesh or an image are not run again while their task is the same.
type Task struct {
	Source string // the path in the tree, with slashes
	Label  string // such as "Mesh0"
	Name   string
	Index  int // in the model's list of its type
	// Options is the rule's table of that name.
	Options map[string]string

	Scene     *scene.Scene // the whole model, as [scene.Scene.Clone] gives it
	Mesh      *scene.Mesh  // with its geometry loaded
	Material  *scene.Material
	Image     *scene.Image
	Animation *scene.Animation
	// Materials holds those that Mesh uses, by their index.
	Materials map[int]scene.Material

	model    *model
	plan     *plan
	attached folder.Attachments
	messages []diag.Message
}

// TypeOf returns the type that a label of the model will be listed as once all
// its steps have run, or "" if the model has no such label.
func (t *Task) TypeOf(label string) string {
	asset, found := t.plan.byLabel[label]
	if !found {
		return ""
	}
	return t.model.finalType(asset)
}

// Attach gives the sub-asset a further file, named by its label and an ending such as ".navmesh".
func (t *Task) Attach(ending string, data []byte) {
	if t.attached == nil {
		t.attached = folder.Attachments{}
	}
	t.attached[ending] = data
}

func builtInSteps() []Step {
	storing := func(mode textures.Mode) func(*variant, *rule) {
		return func(v *variant, _ *rule) { v.Textures = mode }
	}
	return []Step{
		{Name: "batch", Takes: Scene, configure: func(v *variant, _ *rule) { v.task = pass.Batch }},
		{Name: "bake", Takes: Scene, configure: func(v *variant, _ *rule) {
			v.task, v.Baking = pass.Import, pipeline.BakeAlways
		}},
		{Name: "tangents", Takes: Mesh, Run: addTangents, builtIn: true},
		{Name: "quantize", Takes: Mesh, configure: func(v *variant, r *rule) {
			v.Quantize, v.Precision = true, cmp.Or(r.Precision, v.Precision)
		}},
		{Name: "compress", Takes: Mesh, configure: func(v *variant, r *rule) {
			v.Compress, v.Precision = true, cmp.Or(r.Precision, v.Precision)
		}},
		{Name: "meshlets", Takes: Mesh, Gives: "meshlets", configure: func(v *variant, r *rule) {
			v.Meshlets = &meshlet.Limits{Vertices: r.MeshletVertices, Triangles: r.MeshletTriangles}
		}},
		{Name: "mips", Takes: Image, configure: storing(textures.Mips)},
		{Name: "bc", Takes: Image, configure: storing(textures.BC)},
		{Name: "copy", Takes: Image, configure: storing(textures.Copy)},
		{Name: "webp", Takes: Image, configure: storing(textures.WebP)},
		{Name: "core", Takes: Image, configure: storing(textures.Core)},
		{Name: "ktx2", Takes: Image, configure: storing(textures.KTX2)},
		{Name: "etc1s", Takes: Image, configure: storing(textures.ETC1S)},
		{Name: "uastc", Takes: Image, configure: storing(textures.UASTC)},
		{Name: "limit", Takes: Image, configure: func(v *variant, r *rule) { v.MaxTextureSize = r.MaxSize }},
	}
}

func allSteps(own []Step) ([]Step, error) {
	steps := builtInSteps()
	for _, step := range own {
		if _, err := findStep(steps, step.Name); err == nil {
			return nil, fmt.Errorf("there are two steps named %q", step.Name)
		}
		if step.Name == "" || step.Run == nil || bitOf(step.Takes) == 0 {
			return nil, fmt.Errorf("the step %q needs a Name, a Run function and one of %q for Takes",
				step.Name, baseTypes)
		}
		steps = append(steps, step)
	}
	return steps, nil
}

func findStep(steps []Step, name string) (*Step, error) {
	var names []string
	for i := range steps {
		if strings.EqualFold(steps[i].Name, name) {
			return &steps[i], nil
		}
		names = append(names, steps[i].Name)
	}
	return nil, fmt.Errorf("there is no step %q; the steps are %s", name, strings.Join(names, ", "))
}

// addTangents gives tangents to the primitives that have none, whatever their material.
func addTangents(ctx context.Context, task *Task) error {
	has := func(p scene.Primitive) bool { return p.Triangles() == 0 || p.Attributes.Get(attrib.Tangent) != nil }
	options := prepare.Meshes{Tangents: meshprep.AllTangents, TangentWeights: task.model.settings.TangentWeights}
	// Materials say which UV set tangents follow.
	alone := sceneOf(task.Mesh)
	refs.Relink(alone, func(kind refs.Kind, i int) int {
		if kind != refs.Material {
			return i
		}
		alone.Materials = append(alone.Materials, task.Materials[i])
		return len(alone.Materials) - 1
	})
	alone, _, err := prepare.Pass(options, &pass.Job{Source: alone}).Run(ctx, alone)
	if err != nil {
		return err
	}
	for i, prepared := range alone.Meshes[0].Primitives {
		if p := &task.Mesh.Primitives[i]; !has(*p) && has(prepared) {
			p.Geometry = prepared.Geometry
		} else if !has(*p) {
			mesh := refs.Describe(refs.Mesh, task.Index, task.Name)
			task.messages = append(task.messages, diag.Message{
				ID: "tangents-impossible", Object: fmt.Sprintf("%s, primitive %d", mesh, i),
				Text: "it got no tangents, for want of normals or UVs or since an extension fixes its vertices",
			})
		}
	}
	return nil
}
