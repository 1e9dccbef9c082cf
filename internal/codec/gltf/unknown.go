package gltf

import (
	"slices"

	"github.com/tidwall/gjson"

	"github.com/scenebatch/scenebatch/scene"
)

// stray is a member that glTF 2.0 does not define, which the lean structs pass over.
type stray struct {
	list             string // "" for the document itself
	index, primitive int    // primitive is scene.None unless the member is a primitive's
	key, value       gjson.Result
}

// definedMembers lists the members of each kind of object, besides name, extensions and extras.
func definedMembers(list string) []string {
	switch list {
	case "":
		return []string{"asset", "extensionsUsed", "extensionsRequired", "scene", "scenes", "nodes", "meshes", "accessors",
			"bufferViews", "buffers", "materials", "textures", "samplers", "cameras", "images", "skins", "animations"}
	case "scenes":
		return []string{"nodes"}
	case "nodes":
		return []string{"mesh", "translation", "rotation", "scale", "children", "matrix", "camera", "skin", "weights"}
	case "meshes":
		return []string{"primitives", "weights"}
	case "primitives":
		return []string{"attributes", "indices", "material", "mode", "targets"}
	case "images":
		return []string{"uri", "mimeType", "bufferView"}
	case "skins":
		return []string{"joints", "skeleton", "inverseBindMatrices"}
	case "animations":
		return []string{"channels", "samplers"}
	}
	return nil
}

// findStrays needs no valid JSON, so it can run beside the decoder.
func findStrays(text string) []stray {
	var strays []stray
	var scan func(object gjson.Result, kind string, defined []string, at stray)
	scan = func(object gjson.Result, kind string, defined []string, at stray) {
		object.ForEach(func(key, value gjson.Result) bool {
			named := key.Str == "name" && kind != "" && kind != "primitives"
			switch {
			case named || key.Str == "extensions" || key.Str == "extras" || key.Type != gjson.String:
			case !slices.Contains(defined, key.Str):
				at.key, at.value = key, value
				strays = append(strays, at)
			case kind == "" || key.Str == "primitives":
				members := definedMembers(key.Str)
				if members == nil {
					break
				}
				value.ForEach(func(i, element gjson.Result) bool {
					within := stray{list: key.Str, index: int(i.Num), primitive: scene.None}
					if kind != "" {
						within = stray{list: at.list, index: at.index, primitive: int(i.Num)}
					}
					scan(element, key.Str, members, within)
					return true
				})
			}
			return true
		})
	}
	scan(gjson.Parse(text), "", definedMembers(""), stray{})
	return strays
}

// keepStrays puts each stray member into the Unknown of its object.
func keepStrays(s *scene.Scene, strays []stray) error {
	members := map[*scene.Properties][]byte{}
	for _, stray := range strays {
		if err := checkVerbatim(stray.value.Raw); err != nil {
			return err
		}
		if owner := stray.owner(s); owner != nil {
			members[owner] = append(members[owner], ","+string(scene.Quote(stray.key.Str))+":"+stray.value.Raw...)
		}
	}
	for owner, text := range members {
		owner.Unknown = scene.JSON("{" + string(text[1:]) + "}")
	}
	return nil
}

// owner returns nil where a list is written twice and the decoder took the other.
func (at stray) owner(s *scene.Scene) *scene.Properties {
	switch i := at.index; {
	case at.list == "":
		return &s.Properties
	case at.list == "scenes" && i < len(s.Roots):
		return &s.Roots[i].Properties
	case at.list == "nodes" && i < len(s.Nodes):
		return &s.Nodes[i].Properties
	case at.list == "meshes" && i < len(s.Meshes) && at.primitive == scene.None:
		return &s.Meshes[i].Properties
	case at.list == "meshes" && i < len(s.Meshes) && at.primitive < len(s.Meshes[i].Primitives):
		return &s.Meshes[i].Primitives[at.primitive].Properties
	case at.list == "images" && i < len(s.Images):
		return &s.Images[i].Properties
	case at.list == "skins" && i < len(s.Skins):
		return &s.Skins[i].Properties
	case at.list == "animations" && i < len(s.Animations):
		return &s.Animations[i].Properties
	}
	return nil
}
