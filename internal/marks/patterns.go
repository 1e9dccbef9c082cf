package marks

import (
	"fmt"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"golang.org/x/text/unicode/norm"

	"github.com/scenebatch/scenebatch/diag"
	"github.com/scenebatch/scenebatch/scene"
)

// Matches is what some patterns select.
type Matches struct {
	Nodes     []bool
	Materials []bool
	Unmatched []string // the patterns that select nothing
}

// Match applies patterns to s. They are globs that ignore letter case:
//
//	Door*              nodes by name
//	House/*/Door       by path, which ends in the node; a leading / starts at the top
//	House/**           a node and all below it, as does tree:House
//	material:Glass*    nodes that draw a material
//	property:team=red  nodes with a custom property, of any value without the "="
//
// A pattern also matches the name that it spells, whatever characters that holds.
func Match(s *scene.Scene, tree scene.Tree, patterns []string) (*Matches, error) {
	m := &Matches{Nodes: make([]bool, len(s.Nodes)), Materials: make([]bool, len(s.Materials))}
	if len(patterns) == 0 {
		return m, nil
	}
	names := make([]string, len(s.Nodes))
	for i := range s.Nodes {
		names[i] = fold(s.Nodes[i].Name)
	}
	for _, pattern := range patterns {
		matched, err := m.add(s, tree, names, pattern)
		if err != nil {
			return nil, err
		}
		if !matched {
			m.Unmatched = append(m.Unmatched, pattern)
		}
	}
	return m, nil
}

// Has reports whether a node is selected, itself or by a material that it draws.
func (m *Matches) Has(s *scene.Scene, node int) bool {
	mesh := s.Nodes[node].Mesh
	return m.Nodes[node] || mesh != scene.None && slices.ContainsFunc(s.Meshes[mesh].Primitives, func(p scene.Primitive) bool {
		return p.Material != scene.None && m.Materials[p.Material]
	})
}

// Warnings reports the patterns of a flag that matched nothing.
func (m *Matches) Warnings(flag string) []diag.Message {
	var warnings []diag.Message
	for _, pattern := range m.Unmatched {
		warnings = append(warnings, diag.Message{
			ID: "pattern-unmatched", Text: fmt.Sprintf("--%s %q matches nothing", flag, pattern),
			Remedy: "`scenebatch inspect` lists the names",
		})
	}
	return warnings
}

func (m *Matches) inherit(tree scene.Tree) {
	for _, node := range tree.Order {
		if parent := tree.Parents[node]; parent != scene.None && m.Nodes[parent] {
			m.Nodes[node] = true
		}
	}
}

func (m *Matches) add(s *scene.Scene, tree scene.Tree, names []string, pattern string) (matched bool, err error) {
	choose := func(chosen []bool, matches func(i int) bool) {
		for i := range chosen {
			if matches(i) {
				chosen[i], matched = true, true
			}
		}
	}
	folded := fold(pattern)
	choose(m.Nodes, func(i int) bool { return names[i] == folded })
	switch kind, glob, _ := strings.Cut(folded, ":"); {
	case kind == "material" && glob != "":
		choose(m.Materials, func(i int) bool { return matchName(glob, fold(s.Materials[i].Name())) })
	case kind == "property" && glob != "":
		choose(m.Nodes, func(i int) bool { return hasProperty(s.Nodes[i].Extras, glob) })
	case kind == "tree" && glob != "":
		folded = glob + "/**"
		fallthrough
	default:
		steps := pathSteps(folded)
		if len(steps) >= 64 {
			return false, fmt.Errorf("the path %q has too many steps", pattern)
		}
		states := walk(tree, names, steps)
		choose(m.Nodes, func(i int) bool { return states[i]>>len(steps)&1 != 0 })
	}
	if !matched && !doublestar.ValidatePattern(folded) {
		return false, fmt.Errorf("%q is no name in the level and no valid pattern: check its brackets", pattern)
	}
	return matched, nil
}

func pathSteps(pattern string) []string {
	if anchored, found := strings.CutPrefix(pattern, "/"); found {
		return strings.Split(anchored, "/")
	}
	return strings.Split("**/"+pattern, "/")
}

// walk runs a path pattern down the hierarchy, so that deep ones cost no more
// than flat ones. Bit k of a node's state says that its path matches the first k steps.
func walk(tree scene.Tree, names, steps []string) []uint64 {
	skipEmpty := func(state uint64) uint64 {
		for k, step := range steps {
			if step == "**" && state>>k&1 != 0 {
				state |= 2 << k
			}
		}
		return state
	}
	states := make([]uint64, len(names))
	for _, node := range tree.Order {
		above := skipEmpty(1)
		if parent := tree.Parents[node]; parent != scene.None {
			above = states[parent]
		}
		for k, step := range steps {
			switch {
			case above>>k&1 == 0:
			case step == "**":
				states[node] |= 1 << k
			case matchName(step, names[node]):
				states[node] |= 2 << k
			}
		}
		states[node] = skipEmpty(states[node])
	}
	return states
}

func hasProperty(extras scene.JSON, pattern string) bool {
	wantKey, wantValue, valued := strings.Cut(pattern, "=")
	for key, value := range extras.Members() {
		if matchName(wantKey, fold(key)) && (!valued || matchName(wantValue, fold(value.String()))) {
			return true
		}
	}
	return false
}

// matchName matches one name, in which a slash is a character like any other.
func matchName(glob, name string) bool {
	const slash = "\x00"
	matched, _ := doublestar.Match(strings.ReplaceAll(glob, "/", slash), strings.ReplaceAll(name, "/", slash))
	return matched || glob == name
}

// fold removes the differences that people do not see or mean in a name.
func fold(name string) string {
	return strings.ReplaceAll(strings.ToLower(norm.NFC.String(name)), `\`, "/")
}
