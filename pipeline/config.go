package pipeline

import (
	"cmp"
	"sync"

	"github.com/scenebatch/scenebatch/bundle"
	"github.com/scenebatch/scenebatch/internal/frame"
	"github.com/scenebatch/scenebatch/internal/pass"
	"github.com/scenebatch/scenebatch/internal/pass/textures"
	"github.com/scenebatch/scenebatch/internal/sizing"
	"github.com/scenebatch/scenebatch/internal/viewset"
	"github.com/scenebatch/scenebatch/internal/writer"
)

// config is [Options] as they hold for one job: with the defaults of the target and of the
// output form filled in, and without what does not apply. Nothing changes it after resolve.
type config struct {
	Options
	job pass.Job
	// softLimit says that the size limit is the target's: a wish rather than a demand.
	softLimit bool
	// viewSet returns the views by which results are reported. They are placed when first needed.
	viewSet func() (*viewset.Set, error)
	// calibration is of the size estimate, and is kept when the passes run again.
	calibration *sizing.Calibration
	images      *textures.Memo // kept likewise
}

// resolve completes a job that states its task, source and output.
func (o Options) resolve(job pass.Job) *config {
	if o.optimizing {
		o = o.withOptimizeDefaults(job.Form, job.Source)
	}
	if job.Task != pass.Batch { // one settings file serves both models and levels
		o.Culling, o.Map, o.HTML, o.Viewing = "", "", "", viewset.Viewing{}
	}
	if job.Task == pass.Import {
		o.Target = ""
	}
	if job.Form == bundle.Unity {
		o.Culling = cmp.Or(o.Culling, frame.CullRange)
		o.Compress = false
	}
	c := &config{Options: o.withTargetDefaults(), job: job, calibration: new(sizing.Calibration)}
	c.images = new(textures.Memo)
	c.softLimit = o.Target != "" && o.SizeLimit == sizing.Size{}
	c.job.Engine = pass.Engine{Name: string(o.Target), CoreOnly: o.Target.preset().coreOnly}
	if job.Form != bundle.Unity {
		c.job.Engine.Tangents = o.Target.tangents()
	}
	c.job.LeavesTangents = o.Clean && o.Tangents == "" && c.job.Engine.Tangents != pass.NotDerived
	c.NoGodotHints = o.NoGodotHints || o.Target.namesEngine() && o.Target != Godot
	c.job.Patterns = c.Patterns
	c.job.Compressed = job.Compressed || o.Compress
	c.job.Untouched = o.staysInUnity(job.Task, job.Form) && job.FromUnity() && o.Tangents == ""
	c.viewSet = sync.OnceValues(func() (*viewset.Set, error) { return viewset.New(job.Source, c.measuring()) })
	return c
}

// Passes returns the passes as they are for a job. It is for package process, which chooses among them by its rules.
func (o Options) Passes(job pass.Job) pass.List {
	c := o.resolve(job)
	passes := c.passes()
	if c.limitBytes() > 0 {
		batch := passes.Index(batchName)
		passes[batch] = c.fitted(passes[batch])
	}
	return passes
}

// staysInUnity reports whether a model that is made of Unity's objects would reach the output as those objects.
func (o *Options) staysInUnity(task pass.Task, form bundle.Form) bool {
	return task == pass.Import && form == bundle.Unity && o.Baking != BakeAlways
}

func (o *Options) measuring() viewset.Options {
	return viewset.Options{
		Viewing: o.Viewing, Views: o.Views, Culling: o.Culling, DrawCost: o.DrawCost,
		AutoInstancing: o.AutoInstancing, UnculledInstances: o.UnculledInstances,
	}
}

func (o *Options) writing() writer.Options {
	return writer.Options{Storage: o.Storage, Compress: o.Compress, UnityOptions: o.UnityOptions, Progress: o.Progress}
}
