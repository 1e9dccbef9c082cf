package marks

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/scenebatch/scenebatch/diag"
	"github.com/scenebatch/scenebatch/internal/usertext"
	"github.com/scenebatch/scenebatch/scene"
)

// Matches is what some patterns select.
type Matches struct {
	Nodes     []bool
	Materials []bool
	Unmatched []string // the patterns that select nothing

	named      []bool     // the nodes that were selected by name or path
	properties properties // the patterns that selected the others
}

// Match applies patterns to s. They are globs that ignore letter case:
//
//	Door*              nodes by name
//	House/*/Door       by path, which ends in the node; a leading / starts at the top
//	House/**           a node and all below it, as do House/ and tree:House
//	material:Glass*    nodes that draw a material
//	property:team=red  nodes with a custom property, of any value without the "="
//	property:a.b       a property within another
//
// A pattern also matches the name that it spells, whatever characters that holds.
func Match(s *scene.Scene, tree scene.Tree, patterns []string) (*Matches, error) {
	m := &Matches{Nodes: make([]bool, len(s.Nodes)), Materials: make([]bool, len(s.Materials))}
	m.named = make([]bool, len(s.Nodes))
	if len(patterns) == 0 {
		return m, nil
	}
	names := make([]string, len(s.Nodes))
	for i := range s.Nodes {
		names[i] = usertext.Fold(s.Nodes[i].Name)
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
	for i, named := range m.named {
		m.Nodes[i] = m.Nodes[i] || named
	}
	return m, nil
}

// Has reports whether a node is selected, itself or by a material that it draws.
func (m *Matches) Has(s *scene.Scene, node int) bool { return m.Nodes[node] || m.draws(s, node) }

func (m *Matches) draws(s *scene.Scene, node int) bool {
	mesh := s.Nodes[node].Mesh
	return mesh != scene.None && slices.ContainsFunc(s.Meshes[mesh].Primitives, func(p scene.Primitive) bool {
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
	if pattern == "" {
		return false, errors.New("the pattern is empty; * matches everything")
	}
	folded := usertext.Fold(pattern)
	choose(m.named, func(i int) bool { return names[i] == folded })
	switch kind, glob, _ := strings.Cut(folded, ":"); {
	case kind == "material" && glob != "":
		matches := matcher(glob)
		choose(m.Materials, func(i int) bool { return matches(usertext.Fold(s.Materials[i].Name())) })
	case kind == "property" && glob != "":
		wanted := newProperty(glob)
		m.properties = append(m.properties, wanted)
		choose(m.Nodes, wanted.carriers(s))
	case kind == "tree" && glob != "":
		folded = glob + "/**"
		fallthrough
	default:
		steps := pathSteps(folded)
		if len(steps) >= 64 {
			return false, fmt.Errorf("the path %q has too many steps", pattern)
		}
		states := walk(tree, names, steps)
		choose(m.named, func(i int) bool { return states[i]>>len(steps)&1 != 0 })
	}
	if !matched && !doublestar.ValidatePattern(folded) {
		return false, fmt.Errorf("%q is no name in the level and no valid pattern: check its brackets", pattern)
	}
	return matched, nil
}

func pathSteps(pattern string) []string {
	if strings.HasSuffix(pattern, "/") {
		pattern += "**"
	}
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
	matchers := make([]func(string) bool, len(steps))
	for k, step := range steps {
		matchers[k] = matcher(step)
	}
	states, top := make([]uint64, len(names)), skipEmpty(1)
	for _, node := range tree.Order {
		above := top
		if parent := tree.Parents[node]; parent != scene.None {
			above = states[parent]
		}
		for k, step := range steps {
			switch {
			case above>>k&1 == 0:
			case step == "**":
				states[node] |= 1 << k
			case matchers[k](names[node]):
				states[node] |= 2 << k
			}
		}
		states[node] = skipEmpty(states[node])
	}
	return states
}

// matcher returns a test of one name, in which a slash is a character like any other.
func matcher(glob string) func(name string) bool {
	const slash = "\x00"
	literal := glob
	if special := strings.IndexAny(glob, "*?[{"); special >= 0 {
		literal = glob[:special]
	}
	pattern := strings.ReplaceAll(glob, "/", slash)
	return func(name string) bool {
		return name == glob || literal != glob && strings.HasPrefix(name, literal) &&
			doublestar.MatchUnvalidated(pattern, strings.ReplaceAll(name, "/", slash))
	}
}

// MatchName reports whether a pattern with * and ? matches a name, in any letter case.
func MatchName(pattern, name string) bool {
	return matcher(usertext.Fold(pattern))(usertext.Fold(name))
}

// MatchPath is [MatchName] for paths, where only ** matches a slash.
func MatchPath(pattern, path string) bool {
	matched, _ := doublestar.Match(usertext.Fold(pattern), usertext.Fold(path))
	return matched || usertext.Fold(pattern) == usertext.Fold(path)
}
