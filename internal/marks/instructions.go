package marks

import (
	"errors"
	"fmt"
	"iter"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/scenebatch/scenebatch/diag"
	"github.com/scenebatch/scenebatch/internal/refs"
	"github.com/scenebatch/scenebatch/scene"
)

const (
	extStatic = "MX_static"
	namespace = "scenebatch"
)

// Instructions is what a node and its ancestors ask for in extras.scenebatch.
type Instructions struct {
	Static   bool   // selected, as if by --only
	Keep     bool   // by keep: true or static: false
	Group    string // merges only with objects of the same group
	Zone     int    // the nearest node that is a zone, or scene.None
	ZoneName string
	Priority float64 // of that zone
	LOD      int     // the level that the nearest such name gives, or -1
	Lightmap *Lightmap
}

var instructionNames = []string{"static", "keep", "group", "zone", "priority", "lightmap"}

// WithGroup returns extras with the instruction that puts a node in a group.
func WithGroup(extras scene.JSON, group string) scene.JSON {
	return extras.With(namespace+".group", scene.Quote(group))
}

// instructionKey returns "static" for the flat keys "scenebatch.static" and
// "scenebatch_static", which are easier to enter in Blender, and "" for "scenebatch".
func instructionKey(key string) (name string, ok bool) {
	rest, ok := strings.CutPrefix(strings.ToLower(strings.TrimSpace(key)), namespace)
	if !ok || rest == "" {
		return "", ok
	}
	return rest[1:], rest[0] == '.' || rest[0] == '_'
}

func (l *Level) readInstructions(s *scene.Scene, tree scene.Tree) error {
	l.Instructions = make([]*Instructions, len(s.Nodes))
	top := &Instructions{Zone: scene.None, LOD: -1}
	for _, i := range tree.Order {
		node, inherited := &s.Nodes[i], top
		if parent := tree.Parents[i]; parent != scene.None {
			inherited = l.Instructions[parent]
		}
		lod, extras := LODLevel(node.Name), extrasOf(s, i)
		if extras == [2]scene.JSON{} && node.Extensions == "" && lod < 0 && inherited.Lightmap == nil {
			l.Instructions[i] = inherited
			continue
		}
		own := *inherited
		l.Instructions[i] = &own
		if lod >= 0 {
			own.LOD = lod
		}
		own.Static = own.Static || node.Extensions.Get(extStatic).Exists()
		own.Lightmap = extensionLightmap(node.Extensions) // a place in an atlas is one mesh's alone
		for _, extras := range extras {
			if err := l.overlay(i, node.Name, extras); err != nil {
				return err
			}
		}
	}
	return nil
}

// extrasOf returns the extras of a node's mesh and then its own. Blender has a
// panel of custom properties for each, and they look alike.
func extrasOf(s *scene.Scene, node int) [2]scene.JSON {
	if mesh := s.Nodes[node].Mesh; mesh != scene.None {
		return [2]scene.JSON{s.Meshes[mesh].Extras, s.Nodes[node].Extras}
	}
	return [2]scene.JSON{1: s.Nodes[node].Extras}
}

// overlay adds the instructions in extras to those that a node has so far, and overrides them.
func (l *Level) overlay(node int, nodeName string, extras scene.JSON) error {
	in, kept := l.Instructions[node], false
	for name, value := range instructionsIn(extras) {
		message := func(text string) diag.Message {
			return diag.Message{
				ID: "instruction", Object: refs.Describe(refs.Node, node, nodeName),
				Text: fmt.Sprintf("the custom property %q %s", strings.TrimSuffix(namespace+"."+name, "."), text),
			}
		}
		if !slices.Contains(instructionNames, name) {
			warning := message("is no instruction, so it counts as the game's data")
			warning.Remedy = "write " + namespace + ".NAME with one of " + strings.Join(instructionNames, ", ")
			l.Messages = append(l.Messages, warning)
		} else if err := in.apply(node, nodeName, name, value); err != nil {
			return message(err.Error())
		} else if name == "static" || name == "keep" {
			kept = kept || in.Keep // where the two disagree, whatever their order
			in.Keep = kept
		}
	}
	return nil
}

// instructionsIn yields the instructions of both the nested and the flat form.
func instructionsIn(extras scene.JSON) iter.Seq2[string, gjson.Result] {
	return func(yield func(string, gjson.Result) bool) {
		for key, value := range extras.Members() {
			if name, ok := instructionKey(key); ok && !yieldInstructions(name, value, yield) {
				return
			}
		}
	}
}

// yieldInstructions yields what one member of extras holds, given its [instructionKey].
func yieldInstructions(name string, value gjson.Result, yield func(string, gjson.Result) bool) bool {
	value = unquoted(value)
	if name != "" || !value.IsObject() {
		return yield(name, value)
	}
	for name, value := range scene.JSON(value.Raw).Members() {
		if !yield(strings.ToLower(strings.TrimSpace(name)), unquoted(value)) {
			return false
		}
	}
	return true
}

// isInstruction reports whether a member of extras holds known instructions and
// nothing else. A misspelt one thus protects its node like any custom property.
func isInstruction(key string, value gjson.Result) bool {
	name, ok := instructionKey(key)
	isKnown := func(name string, _ gjson.Result) bool { return slices.Contains(instructionNames, name) }
	return ok && yieldInstructions(name, value, isKnown)
}

// unquoted returns the object that a string spells, since Blender's default property type is text.
func unquoted(value gjson.Result) gjson.Result {
	if inner := gjson.Parse(value.Str); inner.IsObject() && gjson.Valid(value.Str) {
		return inner
	}
	return value
}

func (in *Instructions) apply(node int, nodeName, name string, value gjson.Result) (err error) {
	switch name {
	case "static":
		in.Static, err = boolean(value)
		in.Keep = !in.Static
	case "keep":
		in.Keep, err = boolean(value)
	case "group":
		in.Group = strings.TrimSpace(value.String())
	case "zone":
		if isZone, notBoolean := boolean(value); notBoolean != nil {
			in.Zone, in.ZoneName = node, value.String()
		} else if isZone {
			in.Zone, in.ZoneName = node, nodeName
		}
	case "priority":
		in.Priority, err = strconv.ParseFloat(strings.TrimSpace(value.String()), 64)
		if err != nil || math.IsNaN(in.Priority) {
			return errors.New("must be a number")
		}
	case "lightmap":
		in.Lightmap, err = extrasLightmap(value)
	}
	return err
}

// boolean reads the forms that exporters give a checkbox: true, 1, 1.0 and "True".
func boolean(value gjson.Result) (bool, error) {
	if value.Type == gjson.Number {
		return value.Num != 0, nil
	}
	switch strings.ToLower(strings.TrimSpace(value.String())) {
	case "true", "yes", "on", "1":
		return true, nil
	case "false", "no", "off", "0", "":
		return false, nil
	}
	return false, fmt.Errorf("must be true or false, not %s", value.Raw)
}
