package verify

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/scenebatch/scenebatch/internal/attrib"
	"github.com/scenebatch/scenebatch/internal/gltfext"
	"github.com/scenebatch/scenebatch/internal/marks"
	"github.com/scenebatch/scenebatch/scene"
)

// compareNodes checks that the nodes that must stay did, and that no others gained a role.
func (c *comparison) compareNodes() {
	skins := map[[2]int]bool{}
	names := map[string]bool{}
	for _, node := range c.source.tree.Order {
		names[c.source.Nodes[node].Name] = true
		if partner := c.source.partners[node]; partner != scene.None {
			c.comparePlace(node, partner)
			c.compareContent(node, partner)
			pair := [2]int{c.source.Nodes[node].Skin, c.output.Nodes[partner].Skin}
			if !skins[pair] && c.source.drawsAnything(node) { // glTF allows no empty mesh, and no skin without one
				skins[pair] = true
				c.compareSkins(node, pair[0], pair[1])
			}
		} else if whyKept := c.source.whyKept(node); whyKept != "" {
			c.differ(c.source.describe(node), "node", "is lost, although it is %s", whyKept)
		}
	}
	for _, node := range c.output.tree.Order {
		if role := c.gainedRole(node, names); role != "" {
			c.differ(c.output.describe(node), "node", "is %s, unlike any node of the source that it could stand for",
				role)
		}
	}
}

// gainedRole names an effect on the picture or the game that a node of the output has and the source lacks.
func (c *comparison) gainedRole(i int, sourceNames map[string]bool) string {
	node, mark := &c.output.Nodes[i], c.output.level.Marks[i]
	switch {
	case c.output.anchors[i]:
		return ""
	case slices.Contains([]marks.Reason{marks.Animated, marks.Skinned, marks.Joint, marks.LOD}, mark.Reason):
		return mark.Detail
	case gltfext.Hidden(node):
		return "hidden by KHR_node_visibility"
	case c.output.partners[i] != scene.None:
		return ""
	case attachment(node) != "":
		return attachment(node)
	case c.output.level.Driven[i]:
		return "the target of an animation"
	case mark.Reason == marks.Convention && len(c.Merge) > 0 && marks.LODLevel(node.Name) >= 0:
		return "" // a batch of levels that were merged on request
	case (mark.Reason == marks.Extras || mark.Reason == marks.Convention) && !sourceNames[node.Name]:
		return mark.Detail
	}
	return ""
}

func (c *comparison) comparePlace(node, partner int) {
	source, output, name := c.source, c.output, c.source.describe(node)
	switch {
	case source.scenes[node] != output.scenes[partner]:
		c.differ(name, "scenes", "%s", sceneChange(source.scenes[node], output.scenes[partner]))
	case source.id(source.frames[node]) != output.id(output.frames[partner]):
		c.differ(name, "parent", "%s", c.frameChange(source.frames[node], output.frames[partner]))
	default:
		tolerance := c.roundings[source.frames[node]]
		change := transformChange(source.placed[node], output.placed[partner], tolerance)
		reason := source.level.Marks[node].Reason
		if change == "" && (source.level.Driven[node] || reason == marks.Joint) {
			change = c.restChange(node, partner, tolerance)
		}
		if change != "" {
			c.differ(name, "transform", "%s", change)
		}
	}
}

// restChange covers a node whose own translation, rotation or scale is replaced
// by a clip or the game. Each must be as it was, and so must the space it is given in.
func (c *comparison) restChange(node, partner int, tolerance float64) string {
	if change := transformChange(c.source.above(node), c.output.above(partner), tolerance); change != "" {
		return "the space that it moves in has changed: " + change
	}
	a, b := c.source.Nodes[node].Transform, c.output.Nodes[partner].Transform
	if a.Matrix != nil || b.Matrix != nil {
		return ""
	}
	// A scale could hide a rotation, or look like one.
	a.Scale, b.Scale = scene.Identity().Scale, scene.Identity().Scale
	return transformChange(a.Mat4(), b.Mat4(), rounding*a.Translation.Len())
}

func sceneChange(source, output string) string {
	return fmt.Sprintf("was in the scenes [%s] and is in [%s]", source, output)
}

func (c *comparison) frameChange(source, output int) string {
	return fmt.Sprintf("followed %s and now follows %s", c.source.describe(source), c.output.describe(output))
}

func transformChange(source, output mgl64.Mat4, tolerance float64) string {
	a, b := affineOf(&source), affineOf(&output)
	if !a.origin.near(b.origin, tolerance) {
		return fmt.Sprintf("was at %v and is at %v", a.origin, b.origin)
	}
	for i, axis := range a.axes() {
		if other := b.axes()[i]; !axis.near(other, matrixRounding*axis.length()) {
			return fmt.Sprintf("its %c axis was %v and is %v", 'X'+i, axis, other)
		}
	}
	return ""
}

func (c *comparison) compareContent(node, partner int) {
	name, a, b := c.source.describe(node), &c.source.Nodes[node], &c.output.Nodes[partner]
	c.expect(name, "camera", c.source.cameraFields(a.Camera), c.output.cameraFields(b.Camera))
	c.expect(name, "light", c.source.lightFields(a), c.output.lightFields(b))
	if !c.source.anchors[node] {
		return
	}
	c.expect(name, "extras", c.source.nodeExtras(a), c.output.nodeExtras(b))
	c.expect(name, "extensions", c.source.extensionFields(a), c.output.extensionFields(b))
	if a.Mesh != scene.None && b.Mesh != scene.None {
		c.expect(name, "mesh", c.source.meshFields(a), c.output.meshFields(b))
		c.compareOrder(name, &c.source.Meshes[a.Mesh], &c.output.Meshes[b.Mesh])
	}
	for _, attribute := range a.Instances {
		// The others place the instances, which are compared as they are drawn.
		custom := attribute.Semantic
		if strings.HasPrefix(custom, "_") && !sameValues(attribute.Accessor, b.Instances.Get(custom), 0) {
			c.differ(name, custom, "the values of its instances have changed")
		}
	}
}

func (v *sceneInfo) cameraFields(camera int) fields {
	if camera == scene.None {
		return nil
	}
	return flatten(v.Cameras[camera])
}

func (v *sceneInfo) lightFields(node *scene.Node) fields {
	index := node.Extensions.Get(gltfext.Lights + ".light")
	if !index.Exists() {
		return nil
	}
	return flatten(scene.JSON(v.Extensions.Get(fmt.Sprint(gltfext.Lights, ".lights.", index.Int())).Raw))
}

func (v *sceneInfo) extensionFields(node *scene.Node) fields {
	withoutExtras := scene.Properties{Extensions: node.Extensions, Unknown: node.Unknown}
	f := propertyFields(&withoutExtras, gltfext.Lights, marks.ExtLightmap)
	var levels []int
	for _, level := range node.Extensions.Get("MSFT_lod.ids").Array() {
		levels = append(levels, v.id(int(level.Int())))
	}
	if levels != nil {
		f["extensions.MSFT_lod.ids"] = fmt.Sprint(levels)
	}
	return f
}

func (v *sceneInfo) meshFields(node *scene.Node) fields {
	mesh := &v.Meshes[node.Mesh]
	f := propertyFields(&mesh.Properties)
	if mesh.Name != "" {
		f["name"] = strconv.Quote(mesh.Name)
	}
	weights := node.Weights
	if len(weights) == 0 {
		weights = mesh.Weights
	}
	for i, weight := range weights {
		if weight != 0 {
			f[fmt.Sprint("weights.", i)] = fmt.Sprint(float32(weight))
		}
	}
	return f
}

// compareOrder checks the primitives whose extensions may count on the order of their vertices.
func (c *comparison) compareOrder(name string, source, output *scene.Mesh) {
	ordered := func(mesh *scene.Mesh) (geometries []*scene.Geometry) {
		for _, p := range mesh.Primitives {
			for extension := range p.Extensions.Members() {
				if !gltfext.Understood(extension) {
					geometries = append(geometries, p.Load(nil))
					break
				}
			}
		}
		return geometries
	}
	if a, b := ordered(source), ordered(output); len(a) == len(b) && !slices.EqualFunc(a, b, c.sameOrder) {
		c.differ(name, "indices", "a primitive was reordered, although its extension may count on the order")
	}
}

func (c *comparison) sameOrder(source, output *scene.Geometry) bool {
	was, is := source.Attributes.Get(attrib.Position), output.Attributes.Get(attrib.Position)
	return source.Mode == output.Mode && sameValues(source.Indices, output.Indices, 0) &&
		sameValues(was, is, c.Tolerance.Position)
}

func (c *comparison) compareSkins(node, source, output int) {
	name := c.source.describe(node)
	if change := c.source.skinFields(source).change(c.output.skinFields(output)); change != "" {
		c.differ(name, "skin", "%s", change)
		return
	}
	if source == scene.None {
		return
	}
	a, b := &c.source.Skins[source], &c.output.Skins[output]
	for k, joint := range a.Joints {
		bind := inverseBind(a, k)
		if change := transformChange(bind, inverseBind(b, k), matrixRounding*bind.Col(3).Len()); change != "" {
			c.differ(name, "skin", "the inverse bind matrix of %s has changed: %s", c.source.describe(joint), change)
			return
		}
	}
}

func (v *sceneInfo) skinFields(index int) fields {
	if index == scene.None {
		return nil
	}
	skin := &v.Skins[index]
	f := propertyFields(&skin.Properties)
	f["joints"] = fmt.Sprint("a list of ", len(skin.Joints))
	for k, joint := range skin.Joints {
		f[fmt.Sprint("joints.", k)] = fmt.Sprint("node ", v.id(joint))
	}
	return f
}

func inverseBind(skin *scene.Skin, joint int) mgl64.Mat4 {
	m := mgl64.Ident4()
	if binds := newReader(skin.InverseBinds); binds != nil {
		for i := range m {
			m[i] = binds.at(uint32(joint), i)
		}
	}
	return m
}
