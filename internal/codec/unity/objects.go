package unity

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/scenebatch/scenebatch/internal/gltfext"
	"github.com/scenebatch/scenebatch/internal/marks"
	"github.com/scenebatch/scenebatch/internal/refs"
	"github.com/scenebatch/scenebatch/scene"
)

const extVisibility = "KHR_node_visibility"

// An object is what became of a node.
type object struct {
	written  bool
	number   int
	name     string
	pathHash uint32
	ownParts
}

// ownParts is a node's extras, with what extras.unity holds for the steps taken out.
type ownParts struct {
	tag        string
	layer      *int64
	renderer   scene.JSON
	components []scene.JSON
	extras     scene.JSON
}

// splitExtras makes few passes, since clips make extras long.
func splitExtras(extras scene.JSON) (parts ownParts) {
	unity := extras.Get("unity")
	if !unity.IsObject() {
		return ownParts{extras: extras}
	}
	var rest []string
	for key, value := range scene.JSON(unity.Raw).Members() {
		switch {
		case key == "tag" && value.Type == gjson.String:
			parts.tag = value.Str
		case key == "layer" && value.Type == gjson.Number:
			parts.layer = new(value.Int())
		case key == "renderer" && value.IsObject():
			parts.renderer = scene.JSON(value.Raw)
		case key == "components" && value.IsArray():
			for _, component := range value.ForEach { // quicker than Array
				parts.components = append(parts.components, scene.JSON(component.Raw))
			}
		default:
			rest = append(rest, member(key, value.Raw))
		}
	}
	if rest != nil {
		parts.extras = extras.With("unity", objectOf(rest))
	} else if len(extras) > len(`{"unity":}`)+len(unity.Raw) {
		parts.extras = extras.Without("unity")
	}
	return parts
}

// addObjects writes the hierarchy, parents first, and returns the nodes that are shown.
func (c *compiler) addObjects() (shown []int) {
	wanted := make([]bool, len(c.Nodes))
	shown = c.Shown()
	for _, node := range shown {
		wanted[node] = true
	}
	// Joints need not be in the scene that they deform.
	seen := make([]bool, len(c.Skins))
	for _, node := range shown {
		if skin := c.Nodes[node].Skin; skin != scene.None && !seen[skin] {
			seen[skin] = true
			for _, joint := range c.Skins[skin].Joints {
				c.markPath(wanted, joint)
			}
		}
	}
	var order []int
	for _, node := range c.tree.Order {
		if wanted[node] {
			order = append(order, node)
		} else {
			c.lose(refs.Node, node, "nodes that are not in the default scene")
		}
	}
	c.nameObjects(order)
	for number, node := range order {
		c.addObject(node, number)
	}
	return shown
}

// markPath marks a node and its ancestors.
func (c *compiler) markPath(marks []bool, node int) {
	for ; node != scene.None && !marks[node]; node = c.tree.Parents[node] {
		marks[node] = true
	}
}

// nameObjects keeps every name, unless a clip could not find its object by it.
func (c *compiler) nameObjects(order []int) {
	animated := make([]bool, len(c.Nodes))
	for _, animation := range c.Animations {
		if !marks.IsProxy(animation.Extras) {
			for _, channel := range animation.Channels {
				c.markPath(animated, channel.Node)
			}
		}
	}
	siblings := map[int]names{}
	for _, node := range order {
		if parent := c.tree.Parents[node]; animated[node] && siblings[parent] == nil {
			siblings[parent] = names{}
		}
	}
	for _, node := range order {
		c.objects[node].name = c.Nodes[node].Name
		if taken := siblings[c.tree.Parents[node]]; taken != nil && !animated[node] {
			taken[c.Nodes[node].Name] = 1
		}
	}
	for _, node := range order {
		if animated[node] {
			name := cmp.Or(strings.ReplaceAll(c.Nodes[node].Name, "/", "_"), "node")
			c.objects[node].name = siblings[c.tree.Parents[node]].unique(name)
		}
	}
}

func (c *compiler) addObject(index, number int) {
	node, o := &c.Nodes[index], &c.objects[index]
	o.written, o.number, o.ownParts = true, number, splitExtras(node.Extras)
	step := objectStep{
		Type: typeObject, Name: o.name, Parent: scene.None, Inactive: gltfext.Hidden(node),
		Tag: o.tag, Layer: o.layer, Extras: json.RawMessage(o.extras),
		GLTFLightmap: json.RawMessage(node.Extensions.Get(marks.ExtLightmap).Raw),
	}
	if parent := c.tree.Parents[index]; parent != scene.None {
		step.Parent = c.objects[parent].number
		o.pathHash = childHash(c.objects[parent].pathHash, "/")
	}
	o.pathHash = childHash(o.pathHash, o.name)
	if o.name != node.Name {
		step.SourceName = &node.Name
	}
	var exact bool
	step.placement, exact = placementOf(node.Transform)
	if !exact {
		c.lose(refs.Node, index, "the shear of a transform")
	}
	c.add(&step)
}

func member(key, value string) string { return string(scene.Quote(key)) + ":" + value }

func objectOf(members []string) scene.JSON { return scene.JSON("{" + strings.Join(members, ",") + "}") }
