package pipeline

import (
	"sync"

	"github.com/scenebatch/scenebatch/stats"
)

func (o *Options) measuring() stats.Options {
	return stats.Options{Viewing: o.Viewing, Views: o.Views, Culling: o.Culling, DrawCost: o.DrawCost}
}

func (j *job) setGauge() {
	options := j.measuring()
	j.gauge = sync.OnceValues(func() (*stats.Gauge, error) { return stats.NewGauge(j.source.Scene, options) })
	if path := j.ViewsFile(); path != "" {
		j.Inputs = append(j.Inputs, path)
	}
}

// planForViews has the planner go by the views, or the lens, that the user gave.
func (j *job) planForViews() (err error) {
	var gauge *stats.Gauge
	switch options := j.measuring(); {
	case j.ViewSource != "" || len(j.Views) > 0:
		gauge, err = j.gauge()
	case j.FOV != 0 || j.Aspect != 0 || j.Far != 0:
		options.Seed, options.ViewCount = ^j.Seed, 0 // not the samples by which results are reported: those would flatter them
		gauge, err = stats.NewGauge(j.source.Scene, options)
	}
	if gauge != nil {
		j.Views = gauge.Views()
	}
	return err
}
