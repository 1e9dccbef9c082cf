// Package guide finds what keeps the draws of a batched level apart, and estimates what lifting it would save.
// It sees draws and marks, and plans nothing in full.
package guide

import "slices"

// Step is something that the user can lift. Its savings come on top of those of the steps before it.
type Step struct {
	// Obstacles holds more than one where the same objects have them all, so that none saves much alone.
	Obstacles []Obstacle `json:"obstacles"`
	Args      []string   `json:"args"`  // to add to the command
	Flags     string     `json:"flags"` // the same, quoted for a POSIX shell
	// DrawsSaved is per view, and CostSaved a share of the output's frame cost. Both are estimates.
	DrawsSaved float64 `json:"drawsSaved"`
	CostSaved  float64 `json:"costSaved"`
}

// Obstacle is one cause of draws that stay apart.
type Obstacle struct {
	Kind    Kind   `json:"kind"`
	Name    string `json:"name,omitempty"` // of the property, the extension or the convention
	Objects int    `json:"objects"`        // that it keeps from merging at all
	Parents int    `json:"parents"`        // nodes whose descendants it lets merge only with each other
	Text    string `json:"text"`           // all of that in words
	Caution string `json:"caution"`        // when it is safe to lift
}

// Kind is a kind of obstacle.
type Kind string

// The kinds of obstacle.
const (
	Property    Kind = "property"
	Extension   Kind = "extension"
	Convention  Kind = "name"
	Blended     Kind = "blended"
	OpaqueBlend Kind = "opaque-blend"
)

// Lifts reports whether one of the step's obstacles is of a kind.
func (s *Step) Lifts(kind Kind) bool {
	return slices.ContainsFunc(s.Obstacles, func(o Obstacle) bool { return o.Kind == kind })
}
