package gltf

import (
	"bytes"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/scenebatch/scenebatch/scene"
)

// stray is a member that glTF 2.0 does not define, which the lean structs pass over.
type stray struct {
	kind        string // of its object, as in definedMembers
	index, part int    // in a list of the document, and in a list of that object
	key, value  gjson.Result
}

// definedMembers lists the members of each kind of object that is scanned, besides extensions and extras.
func definedMembers(kind string) []string {
	switch kind {
	case "":
		return []string{"asset", "extensionsUsed", "extensionsRequired", "scene", "scenes", "nodes", "meshes", "accessors",
			"bufferViews", "buffers", "materials", "textures", "samplers", "cameras", "images", "skins", "animations"}
	case "/scenes":
		return []string{"name", "nodes"}
	case "/nodes":
		return []string{"name", "mesh", "translation", "rotation", "scale", "children", "matrix", "camera", "skin", "weights"}
	case "/meshes":
		return []string{"name", "primitives", "weights"}
	case "/meshes/primitives":
		return []string{"attributes", "indices", "material", "mode", "targets"}
	case "/accessors":
		return []string{"bufferView", "componentType", "count", "type", "byteOffset", "min", "max", "normalized", "name", "sparse"}
	case "/images":
		return []string{"name", "uri", "mimeType", "bufferView"}
	case "/skins":
		return []string{"name", "joints", "skeleton", "inverseBindMatrices"}
	case "/animations":
		return []string{"name", "channels", "samplers"}
	case "/animations/channels":
		return []string{"sampler", "target"}
	case "/animations/channels/target":
		return []string{"node", "path"}
	case "/animations/samplers":
		return []string{"input", "output", "interpolation"}
	}
	return nil
}

type strays []stray

// findStrays needs no valid JSON, so it can run beside the decoder.
func findStrays(text string) (found strays) {
	found.scan(gjson.Parse(text), definedMembers(""), stray{})
	return found
}

func (found *strays) scan(object gjson.Result, defined []string, at stray) {
	for key, value := range object.ForEach {
		switch {
		case key.Type != gjson.String || key.Str == "extensions" || key.Str == "extras":
		case !slices.Contains(defined, key.Str):
			*found = append(*found, stray{at.kind, at.index, at.part, key, value})
		case at.kind == "" || key.Str == "primitives" || strings.HasPrefix(at.kind, "/animations"):
			found.scanWithin(value, stray{kind: at.kind + "/" + key.Str, index: at.index, part: at.part})
		}
	}
}

// scanWithin scans an object, or each of a list.
func (found *strays) scanWithin(value gjson.Result, at stray) {
	defined, number := definedMembers(at.kind), &at.part
	if strings.Count(at.kind, "/") == 1 {
		number = &at.index
	}
	switch {
	case defined == nil:
	case value.IsObject():
		found.scan(value, defined, at)
	default:
		for i, element := range value.ForEach {
			*number = int(i.Num)
			found.scan(element, defined, at)
		}
	}
}

// maskLookalikes returns text with other keys for strays such as "Scale", which
// the decoder would take for glTF's own members. It returns nil if there are none.
func (found strays) maskLookalikes(text []byte) (masked []byte) {
	for _, stray := range found {
		alike := func(member string) bool { return strings.EqualFold(member, stray.key.Str) }
		if !alike("extras") && !alike("extensions") && !slices.ContainsFunc(definedMembers(stray.kind), alike) {
			continue
		}
		if masked == nil {
			masked = bytes.Clone(text)
		}
		for i := 1; i < len(stray.key.Raw)-1; i++ {
			masked[stray.key.Index+i] = '_'
		}
	}
	return masked
}

// keepStrays puts each stray member into the Unknown of its object.
func (d *decoder) keepStrays(s *scene.Scene) error {
	members := map[*scene.Properties][]byte{}
	for _, stray := range d.strays {
		if err := checkVerbatim(stray.value.Raw); err != nil {
			return err
		}
		if owner := d.owner(s, &stray); owner != nil {
			members[owner] = append(members[owner], ","+string(scene.Quote(stray.key.Str))+":"+stray.value.Raw...)
		}
	}
	for owner, text := range members {
		owner.Unknown = scene.JSON("{" + string(text[1:]) + "}")
	}
	return nil
}

// owner returns nil where a list is written twice and the decoder took the other.
func (d *decoder) owner(s *scene.Scene, at *stray) *scene.Properties {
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

func ownerIn(a *scene.Animation, at *stray) *scene.Properties {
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
