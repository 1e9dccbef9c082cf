package process

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/scenebatch/scenebatch/diag"
	"github.com/scenebatch/scenebatch/internal/codec/assetdir"
	"github.com/scenebatch/scenebatch/internal/folder"
	"github.com/scenebatch/scenebatch/internal/gltfext"
	"github.com/scenebatch/scenebatch/internal/parallel"
	"github.com/scenebatch/scenebatch/internal/pass"
	"github.com/scenebatch/scenebatch/internal/pass/decimate"
	"github.com/scenebatch/scenebatch/internal/pass/textures"
	"github.com/scenebatch/scenebatch/internal/refs"
	"github.com/scenebatch/scenebatch/internal/validate"
	"github.com/scenebatch/scenebatch/scene"
)

// model takes one source through the passes and steps that its rules choose.
type model struct {
	scene    *scene.Scene
	job      pass.Job
	source   *source
	settings *settings
	memo     memo

	plan     *plan
	version  func() string
	attached map[string]folder.Attachments // by label
	messages []diag.Message
}

// plan is the sub-assets of a scene. A scene's step may change which there are.
type plan struct {
	scene   *scene.Scene
	assets  []folder.SubAsset
	byLabel map[string]folder.SubAsset
}

func newPlan(s *scene.Scene) *plan {
	p := &plan{scene: s, assets: folder.SubAssets(s), byLabel: map[string]folder.SubAsset{}}
	for _, asset := range p.assets {
		p.byLabel[asset.Label] = asset
	}
	return p
}

func (m *model) stepsOf(asset folder.SubAsset) []*Step {
	return ruleFor(m.source.rules, asset).stepsFor(typeOf(asset))
}

func (m *model) newTask(p *plan, asset folder.SubAsset) *Task {
	return &Task{
		Source: m.source.name, Label: asset.Label, Name: asset.Name, Index: asset.Index,
		Options: ruleFor(m.source.rules, asset).Options, model: m, plan: p,
	}
}

func (t *Task) run(ctx context.Context, steps ...*Step) error {
	for _, step := range steps {
		if step.Run == nil {
			continue
		}
		if err := step.Run(ctx, t); err != nil {
			return fmt.Errorf("the step %q failed on %s: %w", step.Name, t.Label, err)
		}
	}
	return nil
}

func (m *model) collect(task *Task) {
	if m.attached[task.Label] == nil {
		m.attached[task.Label] = folder.Attachments{}
	}
	maps.Copy(m.attached[task.Label], task.attached)
	m.messages = append(m.messages, task.messages...)
}

// transform runs every pass and step. Scenes come before meshes, since they decide which there are.
func (m *model) transform(ctx context.Context) error {
	whole := m.settings.variant(nil)
	whole.Simplifying = decimate.WithMemo(whole.Simplifying, m.memo.simplified)
	if err := m.runPasses(ctx, whole.passes(m.job).Of(pass.Model)); err != nil {
		return err
	}
	if err := m.runSceneSteps(ctx); err != nil {
		return err
	}
	m.plan, m.version = newPlan(m.scene), sync.OnceValue(m.findVersion)
	if err := m.runAssetSteps(ctx); err != nil {
		return err
	}
	if err := m.runAssetPasses(ctx, Image, pass.Images); err != nil {
		return err
	}
	return m.runAssetPasses(ctx, Mesh, pass.Meshes)
}

// runAssetSteps runs the steps that are functions, on all sub-assets but scenes.
func (m *model) runAssetSteps(ctx context.Context) error {
	edited, tasks := m.scene.Clone(), make([]*Task, len(m.plan.assets))
	err := parallel.For(ctx, len(tasks), func(i int) error {
		asset := m.plan.assets[i]
		steps := m.stepsOf(asset)
		if asset.Kind == refs.Root || !slices.ContainsFunc(steps, func(step *Step) bool { return step.Run != nil }) {
			return nil
		}
		tasks[i] = m.newTask(m.plan, asset)
		return tasks[i].runOn(ctx, edited, asset.Kind, steps)
	})
	tasks = slices.DeleteFunc(tasks, func(task *Task) bool { return task == nil })
	if err != nil || len(tasks) == 0 {
		return err
	}
	images := textures.NewReplacer(edited)
	for _, task := range tasks {
		m.collect(task)
		if task.Image != nil {
			images.Replace(task.Index, task.Image)
		}
	}
	return m.accept(ctx, edited)
}

// runOn runs steps on the task's entry in edited.
func (t *Task) runOn(ctx context.Context, edited *scene.Scene, kind refs.Kind, steps []*Step) (err error) {
	switch kind {
	case refs.Mesh:
		t.Mesh, t.Materials = editable(edited.Meshes[t.Index]), map[int]scene.Material{}
		for _, p := range t.Mesh.Primitives {
			for _, i := range gltfext.Materials(&p) {
				t.Materials[i] = t.plan.scene.Material(i)
			}
		}
		if slices.ContainsFunc(steps, (*Step).isOwn) {
			err = t.model.memo.runOnMesh(ctx, t, steps)
		} else {
			err = t.run(ctx, steps...)
		}
		edited.Meshes[t.Index] = *t.Mesh
	case refs.Image:
		t.Image = new(edited.Images[t.Index])
		if t.Image.Data != nil { // the writer reports an image that is missing
			err = t.model.memo.runOnImage(ctx, t, steps)
		}
	case refs.Material:
		t.Material = &edited.Materials[t.Index]
		err = t.run(ctx, steps...)
		edited.Materials[t.Index] = *t.Material
	case refs.Animation:
		t.Animation = &edited.Animations[t.Index]
		t.Animation.Channels = slices.Clone(t.Animation.Channels)
		t.Animation.Samplers = slices.Clone(t.Animation.Samplers)
		err = t.run(ctx, steps...)
		edited.Animations[t.Index] = *t.Animation
	}
	return err
}

// editable returns a copy of mesh that shares no primitive with it, and has its geometry loaded.
func editable(mesh scene.Mesh) *scene.Mesh {
	mesh.Primitives = slices.Clone(mesh.Primitives)
	for i := range mesh.Primitives {
		p := &mesh.Primitives[i]
		p.Geometry, p.Ranges = new(*p.Load(nil)), nil
		p.Attributes = slices.Clone(p.Attributes)
	}
	return &mesh
}

// findVersion returns a hash of all that a step can learn besides its own sub-asset.
func (m *model) findVersion() string {
	version := []byte(m.source.key)
	for _, asset := range m.plan.assets {
		if final := m.finalType(asset); final != typeOf(asset) {
			version = fmt.Append(version, asset.Label, final)
		}
	}
	return assetdir.Hash(version)
}

// accept validates a scene that steps have changed, and goes on with it.
func (m *model) accept(ctx context.Context, s *scene.Scene) error {
	if err := validate.Scene(ctx, s); err != nil {
		return fmt.Errorf("a step left the model unsound: %w", err)
	}
	m.scene = s
	return nil
}

// runSceneSteps runs the first step of every scene, then the second, and so on.
func (m *model) runSceneSteps(ctx context.Context) error {
	roots := folder.SubAssets(&scene.Scene{Roots: m.scene.Roots})
	for round := 0; ; round++ {
		due := make([]*Step, len(roots))
		for i, root := range roots {
			if steps := m.stepsOf(root); round < len(steps) {
				due[i] = steps[round]
			}
		}
		if !slices.ContainsFunc(due, func(step *Step) bool { return step != nil }) {
			return nil
		}
		for i, step := range due {
			var err error
			if step != nil && step.Run != nil {
				err = m.runSceneStep(ctx, roots[i], step)
			} else if step != nil && slices.Index(due, step) == i {
				job := m.job
				// A program's step may have added scenes, which no rule has selected.
				job.Only = func(root int) bool { return root < len(due) && due[root] == step }
				err = m.runPasses(ctx, m.settings.variant(nil, step).passes(job).Of(pass.Scenes))
			}
			if err != nil {
				return err
			}
		}
	}
}

func (m *model) runSceneStep(ctx context.Context, root folder.SubAsset, step *Step) error {
	task := m.newTask(newPlan(m.scene), root)
	task.Scene = m.scene.Clone()
	if err := task.run(ctx, step); err != nil {
		return err
	}
	m.collect(task)
	return m.accept(ctx, task.Scene)
}

// selected returns the types that each of the source's rules selects.
func (m *model) selected() []typeSet {
	sets := make([]typeSet, len(m.source.rules))
	for i, rule := range m.source.rules {
		for _, asset := range m.plan.assets {
			if bit := bitOf(typeOf(asset)); sets[i]&bit == 0 && rule.selects(asset) {
				sets[i] |= bit
			}
		}
	}
	return sets
}

// finalType returns what a sub-asset is listed as once its steps have run.
func (m *model) finalType(asset folder.SubAsset) string {
	final := typeOf(asset)
	for _, step := range m.stepsOf(asset) {
		final = cmp.Or(step.Gives, final)
	}
	return final
}
