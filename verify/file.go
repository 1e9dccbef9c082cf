package verify

import (
	"bytes"
	"fmt"
	"maps"
	"strconv"

	"github.com/scenebatch/scenebatch/scene"
)

// wholeFile is the object of a difference that belongs to no part of the file.
const wholeFile = "the file"

// compareFiles checks what belongs to no node.
func (c *comparison) compareFiles() {
	source, output := c.source, c.output
	c.expect(wholeFile, "asset", assetFields(source.Asset), assetFields(output.Asset))
	was, is := propertyFields(&source.Properties, scene.ExtLights), propertyFields(&output.Properties, scene.ExtLights)
	c.expect(wholeFile, "extensions", was, is)
	switch {
	case max(len(source.Roots), 1) != max(len(output.Roots), 1):
		c.differ(wholeFile, "scenes", "had %d and has %d", len(source.Roots), len(output.Roots))
	case max(source.Default, 0) != max(output.Default, 0):
		c.differ(wholeFile, "scenes", "the default was %d and is %d", max(source.Default, 0), max(output.Default, 0))
	default:
		for i := range min(len(source.Roots), len(output.Roots)) {
			a, b := &source.Roots[i], &output.Roots[i]
			c.expect(scene.Describe(scene.KindRoot, i, a.Name), "scene", namedFields(a.Name, &a.Properties),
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
	for _, kind := range []scene.Kind{
		scene.KindNode, scene.KindMesh, scene.KindMaterial, scene.KindTexture, scene.KindImage, scene.KindCamera,
	} {
		for i := range c.source.Len(kind) {
			if i >= c.output.Len(kind) || !maps.Equal(c.identify(c.source, kind, i), c.identify(c.output, kind, i)) {
				renumbered(scene.Describe(kind, i, ""))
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
func (c *comparison) identify(v *sceneInfo, kind scene.Kind, i int) fields {
	switch kind {
	case scene.KindNode:
		return fields{"name": v.Nodes[i].Name, "parent": strconv.Itoa(v.tree.Parents[i])}
	case scene.KindMesh:
		return fields{"name": v.Meshes[i].Name}
	case scene.KindMaterial:
		return c.materialFields(v, i)
	case scene.KindTexture:
		return v.textureFields(i)
	case scene.KindImage:
		return fields{"data": v.imageIdentity(i)}
	}
	return v.cameraFields(i)
}
