package marks

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/scenebatch/scenebatch/internal/gltfext"
	"github.com/scenebatch/scenebatch/internal/usertext"
	"github.com/scenebatch/scenebatch/scene"
)

// unnamedProperty stands for extras that are no object, and for a member without a name.
const unnamedProperty = "extras"

// markContent marks the nodes that carry data for the game, themselves or in their mesh.
func (f finder) markContent(lifted properties) {
	c := content{lifted: lifted, details: map[Mark]string{}}
	meshes := make([][]Mark, len(f.s.Meshes))
	for i := range f.s.Meshes {
		mesh := &f.s.Meshes[i]
		meshes[i] = c.appendMarks(nil, &mesh.Properties, " on its mesh")
		for k := range mesh.Primitives {
			meshes[i] = c.appendMarks(meshes[i], &mesh.Primitives[k].Properties, " on a primitive", gltfext.Variants)
		}
		meshes[i] = distinct(meshes[i])
	}
	var found []Mark
	for i := range f.s.Nodes {
		node := &f.s.Nodes[i]
		mergeable := []string{gltfext.Lights, extStatic, ExtLightmap}
		if lightmap := f.Instructions[i].Lightmap; lightmap == nil || !lightmap.IsExtension {
			mergeable = mergeable[:2] // what cannot be baked would be lost
		}
		found = c.appendMarks(found[:0], &node.Properties, "", mergeable...)
		if node.Mesh != scene.None {
			found = append(found, meshes[node.Mesh]...)
		}
		for _, mark := range found {
			f.mark(i, mark)
		}
	}
}

// content finds the marks among extensions and extras.
type content struct {
	lifted  properties
	details map[Mark]string // big levels repeat few properties
}

func (c content) appendMarks(dst []Mark, p *scene.Properties, where string, mergeable ...string) []Mark {
	if *p == (scene.Properties{}) {
		return dst
	}
	add := func(reason Reason, format, subject string) {
		subject = cmp.Or(subject, unnamedProperty)
		key := Mark{reason, where, subject}
		if c.details[key] == "" {
			c.details[key] = fmt.Sprintf(format, subject) + where
		}
		dst = append(dst, Mark{reason, c.details[key], subject})
	}
	for _, name := range unmergeable(p, mergeable) {
		add(Extension, "carrying %q", name)
	}
	for _, key := range c.lifted.remaining(p.Extras) {
		add(Extras, "carrying the custom property %q", key)
	}
	return dst
}

// unmergeable lists the extensions and unknown members of p, except for some.
func unmergeable(p *scene.Properties, mergeable []string) (names []string) {
	for _, members := range []scene.JSON{p.Extensions, p.Unknown} {
		for name := range members.Members() {
			if !slices.Contains(mergeable, name) {
				names = append(names, name)
			}
		}
	}
	return names
}

// remaining lists the custom properties in extras that the patterns do not cover.
func (ps properties) remaining(extras scene.JSON) []string {
	value := gjson.Parse(string(extras))
	switch {
	case value.IsObject():
		return ps.appendRemaining(nil, extras, "", 0)
	case isEmpty(value):
		return nil
	}
	return []string{unnamedProperty}
}

func (ps properties) appendRemaining(dst []string, object scene.JSON, prefix string, depth int) []string {
	for key, value := range object.Members() {
		path := prefix + key
		switch {
		case isBookkeeping(key, value), depth == 0 && isInstruction(key, value):
		case ps.cover(usertext.Fold(prefix), key, value, depth):
		case slices.Contains(wrappers, path) && value.IsObject():
			dst = ps.appendRemaining(dst, scene.JSON(value.Raw), path+".", depth+1)
		default:
			dst = append(dst, path)
		}
	}
	return dst
}

// CustomProperty returns the first key of extras that is neither an exporter's
// bookkeeping nor an instruction, or "extras" for a value that is no object.
func CustomProperty(extras scene.JSON) (key string, found bool) {
	if keys := properties(nil).remaining(extras); len(keys) > 0 {
		return keys[0], true
	}
	return "", false
}

// CarriesData reports whether a node holds anything of its own that would be lost with it, such as a light.
func CarriesData(node *scene.Node) bool {
	if node.Properties == (scene.Properties{}) {
		return false
	}
	_, hasProperty := CustomProperty(node.Extras)
	return hasProperty || len(unmergeable(&node.Properties, []string{extStatic, ExtLightmap})) > 0
}
