package process

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/scenebatch/scenebatch/bundle"
	"github.com/scenebatch/scenebatch/diag"
	"github.com/scenebatch/scenebatch/internal/codec/assetdir"
	"github.com/scenebatch/scenebatch/internal/parallel"
	"github.com/scenebatch/scenebatch/pipeline"
	"github.com/scenebatch/scenebatch/scene"
)

// model takes the sub-assets of one source through their steps.
type model struct {
	*pipeline.Work
	source   *source
	settings *settings
	memo     memo

	plan     *plan
	version  func() string
	attached map[string]bundle.Attachments // by label
	messages []diag.Message
}

// plan is the sub-assets of a scene. A scene's step may change which there are.
type plan struct {
	scene   *scene.Scene
	assets  []bundle.SubAsset
	byLabel map[string]bundle.SubAsset
}

func newPlan(s *scene.Scene) *plan {
	p := &plan{scene: s, assets: bundle.SubAssets(s), byLabel: map[string]bundle.SubAsset{}}
	for _, asset := range p.assets {
		p.byLabel[asset.Label] = asset
	}
	return p
}

func (m *model) stepsOf(asset bundle.SubAsset) []*Step {
	return ruleFor(m.source.rules, asset).stepsFor(typeOf(asset))
}

func (m *model) newTask(p *plan, asset bundle.SubAsset) *Task {
	return &Task{Source: m.source.name, SubAsset: asset, Options: ruleFor(m.source.rules, asset).Options, model: m, plan: p}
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
		m.attached[task.Label] = bundle.Attachments{}
	}
	maps.Copy(m.attached[task.Label], task.attached)
	m.messages = append(m.messages, task.messages...)
}

// runSteps does all but storing. Scenes come first, since they decide which meshes there are.
func (m *model) runSteps(ctx context.Context) error {
	m.attached = map[string]bundle.Attachments{}
	if err := m.Prepare(ctx, compressesAll(m.source.rules, &m.settings.Writing)); err != nil {
		return err
	}
	if err := m.runSceneSteps(ctx); err != nil {
		return err
	}
	m.plan, m.version = newPlan(m.Scene), sync.OnceValue(m.findVersion)
	edited, tasks := m.Scene.Clone(), make([]*Task, len(m.plan.assets))
	err := parallel.For(ctx, len(tasks), func(i int) error {
		asset := m.plan.assets[i]
		steps := m.stepsOf(asset)
		if asset.Kind == scene.KindRoot || asset.Kind == scene.KindImage || !anyRuns(steps) {
			return nil
		}
		tasks[i] = m.newTask(m.plan, asset)
		return tasks[i].runOn(ctx, edited, steps)
	})
	tasks = slices.DeleteFunc(tasks, func(task *Task) bool { return task == nil })
	if err != nil || len(tasks) == 0 {
		return err
	}
	for _, task := range tasks {
		m.collect(task)
	}
	return m.adopt(ctx, edited)
}

func anyRuns(steps []*Step) bool {
	return slices.ContainsFunc(steps, func(step *Step) bool { return step.Run != nil })
}

// runOn runs steps on the task's entry in edited.
func (t *Task) runOn(ctx context.Context, edited *scene.Scene, steps []*Step) (err error) {
	switch t.Kind {
	case scene.KindMesh:
		t.Mesh, t.Materials = editable(edited.Meshes[t.Index]), map[int]scene.Material{}
		for _, p := range t.Mesh.Primitives {
			for _, i := range p.Materials() {
				t.Materials[i] = t.plan.scene.Material(i)
			}
		}
		if slices.ContainsFunc(steps, (*Step).isOwn) {
			err = t.model.memo.run(ctx, t, t.model.version(), steps)
		} else {
			err = t.run(ctx, steps...)
		}
		edited.Meshes[t.Index] = *t.Mesh
	case scene.KindMaterial:
		t.Material = &edited.Materials[t.Index]
		err = t.run(ctx, steps...)
		edited.Materials[t.Index] = *t.Material
	case scene.KindAnimation:
		t.Animation = &edited.Animations[t.Index]
		t.Animation.Channels, t.Animation.Samplers = slices.Clone(t.Animation.Channels), slices.Clone(t.Animation.Samplers)
		err = t.run(ctx, steps...)
		edited.Animations[t.Index] = *t.Animation
	}
	return err
}

// editable returns a copy of mesh whose primitives are its own, and held.
func editable(mesh scene.Mesh) *scene.Mesh {
	mesh.Primitives = slices.Clone(mesh.Primitives)
	for i := range mesh.Primitives {
		p := &mesh.Primitives[i]
		p.Geometry, p.Ranges = new(*p.Load(nil)), nil
		p.Attributes = slices.Clone(p.Attributes)
	}
	return &mesh
}

// findVersion stands for all that a step can learn besides its own sub-asset.
func (m *model) findVersion() string {
	version := []byte(m.source.recipe)
	for _, asset := range m.plan.assets {
		if final := Type(m.storage(asset).Type); final != typeOf(asset) {
			version = fmt.Append(version, asset.Label, final)
		}
	}
	return assetdir.Hash(version)
}

// adopt takes on a scene that steps have changed.
func (m *model) adopt(ctx context.Context, s *scene.Scene) error {
	if err := s.Validate(ctx); err != nil {
		return fmt.Errorf("a step left the model unsound: %w", err)
	}
	m.Scene = s
	return nil
}

// runSceneSteps runs the first step of every scene, then the second, and so on.
func (m *model) runSceneSteps(ctx context.Context) error {
	roots := bundle.SubAssets(&scene.Scene{Roots: m.Scene.Roots})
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
			if step != nil && step.whole == nil {
				err = m.runSceneStep(ctx, roots[i], step)
			} else if step != nil && slices.Index(due, step) == i {
				err = step.whole(m.Work, ctx, indicesWithout(due, step))
			}
			if err != nil {
				return err
			}
		}
	}
}

func indicesWithout(due []*Step, step *Step) (indices []int) {
	for i := range due {
		if due[i] != step {
			indices = append(indices, i)
		}
	}
	return indices
}

func (m *model) runSceneStep(ctx context.Context, root bundle.SubAsset, step *Step) error {
	task := m.newTask(newPlan(m.Scene), root)
	task.Scene = m.Scene.Clone()
	if err := task.run(ctx, step); err != nil {
		return err
	}
	m.collect(task)
	return m.adopt(ctx, task.Scene)
}

// selected returns the types that each of the source's rules selects.
func (m *model) selected() []typeSet {
	sets := make([]typeSet, len(m.source.rules))
	for i, rule := range m.source.rules {
		for _, asset := range m.plan.assets {
			if bit := typeOf(asset).bit(); sets[i]&bit == 0 && rule.selects(asset) {
				sets[i] |= bit
			}
		}
	}
	return sets
}

func (m *model) storage(asset bundle.SubAsset) bundle.Treatment {
	t := ruleFor(m.source.rules, asset).treatment(typeOf(asset), &m.settings.Writing)
	t.Version = toolVersion()
	return t
}

// treatment leaves the steps of an image to the writer, which skips them where it has their result.
func (m *model) treatment(asset bundle.SubAsset) bundle.Treatment {
	asset = m.plan.byLabel[asset.Label] // as the rules saw it, should a step have renamed it
	t, steps := m.storage(asset), m.stepsOf(asset)
	t.Attached = m.attached[asset.Label]
	if asset.Kind != scene.KindImage || !anyRuns(steps) {
		return t
	}
	t.Version = m.version()
	t.EditImage = func(ctx context.Context, image *scene.Image) (bundle.Attachments, error) {
		task := m.newTask(m.plan, asset)
		task.Image = image
		err := task.run(ctx, steps...)
		*image = *task.Image
		return task.attached, err
	}
	return t
}
