package process

import (
	"context"
	"slices"

	"github.com/scenebatch/scenebatch/internal/folder"
	"github.com/scenebatch/scenebatch/internal/pass"
)

func (m *model) runPasses(ctx context.Context, passes pass.List) error {
	s, report, err := passes.Run(ctx, m.scene)
	if err != nil {
		return err
	}
	m.scene = s
	m.messages = append(m.messages, report.Messages...)
	return nil
}

// runAssetPasses takes the images or the meshes through the passes of their scope. A pass runs once for
// all those whose rules give it the same options, so that what they share stays shared.
func (m *model) runAssetPasses(ctx context.Context, t string, scope pass.Scope) error {
	var (
		rules  []*rule // in the order of first use, with nil for no rule
		ruleOf []int   // for each sub-asset of the type, an index into rules
	)
	for _, asset := range m.plan.assets {
		if typeOf(asset) != t {
			continue
		}
		r := ruleFor(m.source.rules, asset)
		if !slices.Contains(rules, r) {
			rules = append(rules, r)
		}
		ruleOf = append(ruleOf, slices.Index(rules, r))
	}
	if rules == nil {
		return nil
	}
	keys, lists := make([]string, len(rules)), make([]pass.List, len(rules)) // the keys are the current pass's
	for i, r := range rules {
		job := m.job
		job.Only = func(index int) bool { return keys[ruleOf[index]] == keys[i] }
		lists[i] = m.settings.variant(r, r.stepsFor(t)...).passes(job)
	}
	for p := range lists[0] {
		for i, list := range lists {
			key, err := list[p : p+1].Key()
			if err != nil {
				return err
			}
			keys[i] = key
		}
		for i, list := range lists {
			if slices.Index(keys, keys[i]) < i {
				continue
			}
			if err := m.runPasses(ctx, list[p:p+1].Of(scope)); err != nil {
				return err
			}
		}
	}
	return nil
}

// readsTexels reports whether editing an image can change more of the output than its images.
func (m *model) readsTexels() bool {
	variants := []*variant{m.settings.variant(nil)}
	for _, r := range m.source.rules {
		if slices.ContainsFunc(r.steps, (*Step).isOwn) {
			return true // it may look at anything
		}
		variants = append(variants, m.settings.variants(r)...)
	}
	return slices.ContainsFunc(variants, func(v *variant) bool { return v.passes(m.job).ReadTexels() })
}

// layout tells the writer what the rules have made of each sub-asset.
func (m *model) layout() folder.Options {
	options := folder.Options{
		Storage: m.settings.Storage, Compress: m.settings.Compress, Source: m.source.name,
		Assets: make(map[string]folder.AssetOptions, len(m.plan.assets)),
	}
	for _, asset := range m.plan.assets {
		v := m.settings.variant(ruleFor(m.source.rules, asset), m.stepsOf(asset)...)
		options.Assets[asset.Label] = folder.AssetOptions{
			Type: m.finalType(asset), Steps: v.steps, Compress: v.Compress, Attached: m.attached[asset.Label],
		}
	}
	return options
}
