package process

import (
	"cmp"

	"github.com/scenebatch/scenebatch/bundle"
	"github.com/scenebatch/scenebatch/internal/pass"
	"github.com/scenebatch/scenebatch/pipeline"
	"github.com/scenebatch/scenebatch/scene"
)

// variant is the tree's options as some built-in steps have changed them.
type variant struct {
	pipeline.Options
	task  pass.Task
	steps []string
}

// variant applies steps of a rule. With none, it is what holds for a sub-asset without a rule.
func (s *settings) variant(r *rule, steps ...*Step) *variant {
	v := &variant{Options: s.Options}
	for _, step := range steps {
		v.steps = append(v.steps, step.Name)
		if step.configure != nil {
			step.configure(v, r)
		}
	}
	return v
}

// variants returns each that a rule can lead to.
func (s *settings) variants(r *rule) []*variant {
	all := []*variant{s.variant(r, r.stepsFor(Mesh)...), s.variant(r, r.stepsFor(Image)...)}
	for _, step := range r.stepsFor(Scene) {
		all = append(all, s.variant(r, step))
	}
	return all
}

func (v *variant) passes(job pass.Job) pass.List {
	job.Task, job.Form, job.Steps = v.task, bundle.Folder, v.steps
	job.Source = cmp.Or(job.Source, new(scene.Scene))
	return v.Passes(job)
}

// key changes whenever the variant would make something else of a source.
func (v *variant) key() (string, error) {
	if err := v.Validate(); err != nil {
		return "", err
	}
	return v.passes(pass.Job{}).Key()
}
