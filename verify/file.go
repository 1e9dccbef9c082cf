package verify

import (
	"bytes"
	"fmt"
	"maps"
	"strconv"

	"github.com/scenebatch/scenebatch/internal/gltfext"
	"github.com/scenebatch/scenebatch/internal/refs"
	"github.com/scenebatch/scenebatch/scene"
)

// wholeFile is the object of a difference that belongs to no part of the file.
const wholeFile = "the file"

// compareFiles checks what belongs to no node.
func (c *comparison) compareFiles() {
	source, output := c.source, c.output
	c.expect(wholeFile, "asset", assetFields(source.Asset), assetFields(output.Asset))
	was, is := propertyFields(&source.Properties, gltfext.Lights), propertyFields(&output.Properties, gltfext.Lights)
	c.expect(wholeFile, "extensions", was, is)
	switch {
	case max(len(source.Roots), 1) != max(len(output.Roots), 1):
		c.differ(wholeFile, "scenes", "had %d and has %d", len(source.Roots), len(output.Roots))
	case max(source.Default, 0) != max(output.Default, 0):
		c.differ(wholeFile, "scenes", "the default was %d and is %d", max(source.Default, 0), max(output.Default, 0))
	default:
		for i := range min(len(source.Roots), len(output.Roots)) {
			a, b := &source.Roots[i], &output.Roots[i]
			c.expect(refs.Describe(refs.Root, i, a.Name), "scene", namedFields(a.Name, &a.Properties),
				namedFields(b.Name, &b.Properties))
		}
	}
	c.compareSingleRoot()
	if source.Frozen != nil && len(source.Frozen.Extensions) > 0 {
		c.compareNumbering(source.Frozen.Extensions[0])
	}
}

func assetFields(asset scene.JSON) fields {
	return flatten(asset.Without("generator").Without("version").Without("minVersion"))
}

func namedFields(name string, p *scene.Properties) fields {
	f := propertyFields(p)
	f["name"] = strconv.Quote(name)
	return f
}

// compareNumbering checks that every index still means the same object, since
// those in an unknown extension cannot be told from other numbers.
func (c *comparison) compareNumbering(extension string) {
	renumbered := func(object string) {
		c.differ(object, "index", "is no longer at its index, by which %q may refer to it", extension)
	}
	for _, kind := range []refs.Kind{
		refs.Node, refs.Mesh, refs.Material, refs.Texture, refs.Image, refs.Camera,
	} {
		for i := range refs.Count(c.source.Scene, kind) {
			if i >= refs.Count(c.output.Scene, kind) ||
				!maps.Equal(c.identify(c.source, kind, i), c.identify(c.output, kind, i)) {
				renumbered(refs.Describe(kind, i, ""))
				break
			}
		}
	}
	source, output := c.source.Frozen, c.output.Frozen
	if output == nil {
		output = new(scene.Frozen)
	}
	for i, accessor := range source.Accessors {
		if i >= len(output.Accessors) || !sameValues(accessor.Accessor, output.Accessors[i].Accessor, 0) {
			renumbered(fmt.Sprint("accessor ", i))
			break
		}
	}
	for i, view := range source.Views {
		if i >= len(output.Views) || !bytes.Equal(view.Data, output.Views[i].Data) {
			renumbered(fmt.Sprint("buffer view ", i))
			break
		}
	}
}

// identify returns enough of an object to tell it from the others of its kind.
func (c *comparison) identify(v *sceneInfo, kind refs.Kind, i int) fields {
	switch kind {
	case refs.Node:
		return fields{"name": v.Nodes[i].Name, "parent": strconv.Itoa(v.tree.Parents[i])}
	case refs.Mesh:
		return fields{"name": v.Meshes[i].Name}
	case refs.Material:
		return c.materialFields(v, i)
	case refs.Texture:
		return v.textureFields(i)
	case refs.Image:
		if v.ignoresTextures {
			return nil
		}
		return fields{"data": v.imageIdentity(i)}
	}
	return v.cameraFields(i)
}
