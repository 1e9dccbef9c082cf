package gltf

import (
	"bytes"
	"reflect"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/scenebatch/scenebatch/scene"
)

// unknownMember is a member that glTF 2.0 does not define, which the lean structs pass over.
type unknownMember struct {
	kind        string // of its object, as in definedMembers
	index, part int    // in a list of the document, and in a list of that object
	key, value  gjson.Result
}

// definedMembers lists the members of each kind of object that is scanned, besides extensions and extras.
var definedMembers = map[string][]string{
	"":                            jsonKeys[document](),
	"/scenes":                     jsonKeys[root](),
	"/nodes":                      jsonKeys[node](),
	"/meshes":                     jsonKeys[mesh](),
	"/meshes/primitives":          jsonKeys[primitive](),
	"/accessors":                  jsonKeys[accessor](),
	"/images":                     jsonKeys[image](),
	"/skins":                      jsonKeys[skin](),
	"/animations":                 jsonKeys[animation](),
	"/animations/channels":        {"sampler", "target"},
	"/animations/channels/target": {"node", "path"},
	"/animations/samplers":        {"input", "output", "interpolation"},
}

func jsonKeys[T any]() (keys []string) {
	for field := range reflect.TypeFor[T]().Fields() {
		if key := field.Tag.Get("json"); key != "" {
			keys = append(keys, key)
		}
	}
	return keys
}

type unknownMembers []unknownMember

// scan needs no valid JSON.
func (found *unknownMembers) scan(object gjson.Result, defined []string, at unknownMember) {
	for key, value := range object.ForEach {
		switch {
		case key.Type != gjson.String || key.Str == "extensions" || key.Str == "extras":
		case !slices.Contains(defined, key.Str):
			*found = append(*found, unknownMember{at.kind, at.index, at.part, key, value})
		case at.kind == "" || key.Str == "primitives" || strings.HasPrefix(at.kind, "/animations"):
			found.scanWithin(value, unknownMember{kind: at.kind + "/" + key.Str, index: at.index, part: at.part})
		}
	}
}

// scanWithin scans an object, or each of a list whose first has the number in at.
func (found *unknownMembers) scanWithin(value gjson.Result, at unknownMember) {
	defined, number := definedMembers[at.kind], &at.part
	if strings.Count(at.kind, "/") == 1 {
		number = &at.index
	}
	switch {
	case defined == nil:
	case value.IsObject():
		found.scan(value, defined, at)
	default:
		for _, element := range value.ForEach {
			found.scan(element, defined, at)
			*number++
		}
	}
}

// maskLookalikes returns text with unknown keys such as "Scale" overwritten, since
// the decoder would take them for glTF's own members. It does not change text.
func (found unknownMembers) maskLookalikes(text []byte) []byte {
	var masked []byte
	for _, m := range found {
		alike := func(member string) bool { return strings.EqualFold(member, m.key.Str) }
		if !alike("extras") && !alike("extensions") && !slices.ContainsFunc(definedMembers[m.kind], alike) {
			continue
		}
		if masked == nil {
			masked = bytes.Clone(text)
		}
		for i := 1; i < len(m.key.Raw)-1; i++ {
			masked[m.key.Index+i] = '_'
		}
	}
	if masked == nil {
		return text
	}
	return masked
}

// keepUnknown puts each unknown member into the Unknown of its object.
func (d *decoder) keepUnknown(s *scene.Scene) error {
	members := map[*scene.Properties][]byte{}
	for _, m := range d.unknownMembers {
		if err := checkVerbatim(m.value.Raw); err != nil {
			return err
		}
		if owner := d.owner(s, &m); owner != nil {
			members[owner] = append(members[owner], ","+string(scene.Quote(m.key.Str))+":"+m.value.Raw...)
		}
	}
	for owner, text := range members {
		owner.Unknown = scene.JSON("{" + string(text[1:]) + "}")
	}
	return nil
}

// owner returns nil where a list is written twice and the decoder took the other.
func (d *decoder) owner(s *scene.Scene, at *unknownMember) *scene.Properties {
	switch kind, i, k := at.kind, at.index, at.part; {
	case kind == "":
		return &s.Properties
	case kind == "/scenes" && i < len(s.Roots):
		return &s.Roots[i].Properties
	case kind == "/nodes" && i < len(s.Nodes):
		return &s.Nodes[i].Properties
	case kind == "/meshes" && i < len(s.Meshes):
		return &s.Meshes[i].Properties
	case kind == "/meshes/primitives" && i < len(s.Meshes) && k < len(s.Meshes[i].Primitives):
		return &s.Meshes[i].Primitives[k].Properties
	case kind == "/accessors" && i < len(d.accessors):
		return &d.accessors[i].Properties
	case kind == "/images" && i < len(s.Images):
		return &s.Images[i].Properties
	case kind == "/skins" && i < len(s.Skins):
		return &s.Skins[i].Properties
	case strings.HasPrefix(kind, "/animations") && i < len(s.Animations):
		return ownerIn(&s.Animations[i], at)
	}
	return nil
}

func ownerIn(a *scene.Animation, at *unknownMember) *scene.Properties {
	switch kind, k := strings.TrimPrefix(at.kind, "/animations"), at.part; {
	case kind == "":
		return &a.Properties
	case kind == "/channels" && k < len(a.Channels):
		return &a.Channels[k].Properties
	case kind == "/channels/target" && k < len(a.Channels):
		return &a.Channels[k].Target
	case kind == "/samplers" && k < len(a.Samplers):
		return &a.Samplers[k].Properties
	}
	return nil
}
