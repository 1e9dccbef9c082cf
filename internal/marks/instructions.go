package marks

import (
	"errors"
	"fmt"
	"iter"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/scenebatch/scenebatch/diag"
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
		lod := LODLevel(node.Name)
		if node.Extras == "" && node.Extensions == "" && lod < 0 && inherited.Lightmap == nil {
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
		for name, value := range instructionsIn(node.Extras) {
			err := own.apply(i, node.Name, name, value)
			if err == nil {
				continue
			}
			message := diag.Message{
				ID: "instruction", Object: scene.Describe(scene.KindNode, i, node.Name),
				Text: fmt.Sprintf("the custom property %q %v", namespace+"."+name, err),
			}
			if !errors.Is(err, errUnknownInstruction) {
				return message
			}
			l.Messages = append(l.Messages, message)
		}
	}
	return nil
}

// instructionsIn yields the instructions of both the nested and the flat form.
func instructionsIn(extras scene.JSON) iter.Seq2[string, gjson.Result] {
	return func(yield func(string, gjson.Result) bool) {
		for key, value := range extras.Members() {
			name, ok := instructionKey(key)
			if !ok {
				continue
			}
			if value = unquoted(value); name != "" || !value.IsObject() {
				if !yield(name, value) {
					return
				}
				continue
			}
			for name, value := range scene.JSON(value.Raw).Members() {
				if !yield(strings.ToLower(name), value) {
					return
				}
			}
		}
	}
}

// unquoted returns the object that a string spells, since Blender's default property type is text.
func unquoted(value gjson.Result) gjson.Result {
	if inner := gjson.Parse(value.Str); inner.IsObject() && gjson.Valid(value.Str) {
		return inner
	}
	return value
}

var errUnknownInstruction = errors.New("means nothing: the instructions are static, keep, group, zone, priority and lightmap")

func (in *Instructions) apply(node int, nodeName, name string, value gjson.Result) (err error) {
	switch name {
	case "static":
		in.Static, err = boolean(value)
		in.Keep = !in.Static
	case "keep":
		in.Keep, err = boolean(value)
	case "group":
		in.Group = value.String()
	case "zone":
		if isZone, notBoolean := boolean(value); notBoolean != nil {
			in.Zone, in.ZoneName = node, value.String()
		} else if isZone {
			in.Zone, in.ZoneName = node, nodeName
		}
	case "priority":
		if in.Priority, err = strconv.ParseFloat(strings.TrimSpace(value.String()), 64); err != nil {
			return errors.New("must be a number")
		}
	case "lightmap":
		in.Lightmap, err = extrasLightmap(value)
	default:
		return errUnknownInstruction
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
