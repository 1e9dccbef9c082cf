package marks

import (
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/scenebatch/scenebatch/internal/usertext"
	"github.com/scenebatch/scenebatch/scene"
)

// property is the pattern KEY or KEY=VALUE.
type property struct {
	key, value func(string) bool // a nil value is any
	text       string            // of the value
	depth      int               // the dots in the key
}

func newProperty(pattern string) *property {
	key, value, valued := strings.Cut(pattern, "=")
	p := &property{key: matcher(strings.TrimSpace(key)), text: strings.TrimSpace(value), depth: strings.Count(key, ".")}
	if valued {
		p.value = matcher(p.text)
	}
	return p
}

// carriers returns a test of whether a node has the property, itself or anywhere in its mesh.
func (p *property) carriers(s *scene.Scene) func(node int) bool {
	inPrimitive := func(primitive scene.Primitive) bool { return p.isIn(primitive.Extras, "", 0) }
	inMesh := make([]bool, len(s.Meshes))
	for i, mesh := range s.Meshes {
		inMesh[i] = p.isIn(mesh.Extras, "", 0) || slices.ContainsFunc(mesh.Primitives, inPrimitive)
	}
	return func(i int) bool {
		node := &s.Nodes[i]
		return node.Mesh != scene.None && inMesh[node.Mesh] || p.isIn(node.Extras, "", 0)
	}
}

func (p *property) matches(path string, value gjson.Result) bool {
	return p.key(path) && (p.value == nil || slices.ContainsFunc(value.Array(), p.equals))
}

func (p *property) isIn(object scene.JSON, prefix string, depth int) bool {
	for key, value := range object.Members() {
		path := prefix + usertext.Fold(key)
		if p.matches(path, value) {
			return true
		}
		if depth < p.depth && p.isIn(scene.JSON(unquoted(value).Raw), path+".", depth+1) {
			return true
		}
	}
	return false
}

// equals takes 1 and 1.0 for true, since exporters write a checkbox so.
func (p *property) equals(value gjson.Result) bool {
	if number, err := strconv.ParseFloat(p.text, 64); err == nil && value.Type == gjson.Number {
		return number == value.Num
	}
	if truth, err := boolean(value); err == nil && value.Type != gjson.String && p.text == strconv.FormatBool(truth) {
		return true
	}
	return p.value(usertext.Fold(value.String()))
}

// properties are the property patterns of one flag.
type properties []*property

// cover reports whether the patterns account for all of a member of extras:
// one matches it, or they cover each of its own members.
func (ps properties) cover(prefix, key string, value gjson.Result, depth int) bool {
	if len(ps) == 0 {
		return false
	}
	path := prefix + usertext.Fold(key)
	if slices.ContainsFunc(ps, func(p *property) bool { return p.matches(path, value) }) {
		return true
	}
	if !slices.ContainsFunc(ps, func(p *property) bool { return depth < p.depth }) {
		return false
	}
	covered := false
	for key, member := range scene.JSON(unquoted(value).Raw).Members() {
		covered = ps.cover(path+".", key, member, depth+1)
		if !covered {
			break
		}
	}
	return covered
}

// IsProxy reports whether the node or animation with some extras exists only so that glTF can
// show a component that some node has in its extras.unity.
func IsProxy(extras scene.JSON) bool {
	return strings.Contains(string(extras), "standIn") && extras.Get("unity.standIn").Bool()
}
