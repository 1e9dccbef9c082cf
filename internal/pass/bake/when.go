// Package bake says when an imported model's hierarchy is baked into one mesh.
package bake

import (
	"slices"

	"github.com/scenebatch/scenebatch/internal/enum"
	"github.com/scenebatch/scenebatch/internal/pass"
	"github.com/scenebatch/scenebatch/scene"
)

// When is the option. The empty value is Auto.
type When string

const (
	Auto   When = "auto"
	Always When = "always"
	Never  When = "never"
)

// UnmarshalText reads a flag or a setting.
func (w *When) UnmarshalText(text []byte) error { return enum.Set(w, text, Auto, Always, Never) }

// AppliesTo reports whether the source of a job is to be baked.
func (w When) AppliesTo(job *pass.Job) bool {
	if w == Always || w == Never {
		return w == Always
	}
	skinned := slices.ContainsFunc(job.Source.Nodes, func(node scene.Node) bool { return node.Skin != scene.None })
	return !skinned && len(job.Source.Animations) == 0 && !job.FromUnity()
}
