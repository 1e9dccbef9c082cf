package folder

import (
	"slices"
	"strconv"
	"strings"

	"github.com/scenebatch/scenebatch/internal/gltfext"
	"github.com/scenebatch/scenebatch/internal/marks"
	"github.com/scenebatch/scenebatch/internal/refs"
	"github.com/scenebatch/scenebatch/scene"
)

// SubAsset is an object that has a file of its own in an asset folder.
type SubAsset struct {
	Kind  refs.Kind
	Index int
	Label string // such as "Mesh0"
	Name  string
}

// SubAssets lists the scenes, meshes, materials, images and animations of s.
func SubAssets(s *scene.Scene) []SubAsset {
	var list []SubAsset
	add := func(kind refs.Kind, name func(i int) string) {
		for i := range refs.Count(s, kind) {
			list = append(list, SubAsset{kind, i, Label(kind, i), name(i)})
		}
	}
	add(refs.Root, func(i int) string { return s.Roots[i].Name })
	add(refs.Mesh, func(i int) string { return s.Meshes[i].Name })
	add(refs.Material, func(i int) string { return s.Materials[i].Name() })
	add(refs.Image, func(i int) string { return s.Images[i].Name })
	add(refs.Animation, func(i int) string { return s.Animations[i].Name })
	return list
}

// Extract returns a sub-asset of s as its own file in an asset folder would hold it.
func Extract(s *scene.Scene, asset SubAsset) *scene.Scene {
	return newCutter(s).cut(asset.object()).Scene
}

func (a SubAsset) object() refs.Object { return refs.Object{Kind: a.Kind, Index: a.Index} }

// Label returns what a sub-asset and its files are called, such as "Mesh0".
func Label(kind refs.Kind, index int) string {
	name := kind.String()
	return strings.ToUpper(name[:1]) + name[1:] + strconv.Itoa(index)
}

// A part is a scene of its own, cut out of a larger one.
type part struct {
	*scene.Scene
	origins refs.Origins
}

// entire returns all of s as a part.
func entire(s *scene.Scene) part {
	p := part{Scene: s}
	for kind := range p.origins {
		for i := range refs.Count(s, refs.Kind(kind)) {
			p.origins[kind] = append(p.origins[kind], i)
		}
	}
	return p
}

func extract(s *scene.Scene, chosen map[refs.Object]bool) (p part) {
	p.Scene, p.origins = refs.Extract(s, chosen)
	return p
}

// cutter cuts sub-assets out of a scene, each in a time that follows its own size.
type cutter struct {
	whole *scene.Scene
	// plain lacks the extensions that may hide indices, which could not be renumbered.
	plain *scene.Scene
	rig   *scene.Scene // see newRig
}

func newCutter(s *scene.Scene) *cutter {
	c := &cutter{whole: s, plain: s}
	if s.Frozen != nil {
		c.plain = withoutExtensions(s, s.Frozen.Extensions)
	}
	if len(s.Animations) > 0 {
		c.rig = newRig(c.plain)
	}
	return c
}

// newRig returns s with each node bare of all that no animation needs, and with its
// hierarchy upside down, so that a node takes its ancestors along and not its children.
func newRig(s *scene.Scene) *scene.Scene {
	rig := s.Clone()
	for i, node := range s.Nodes {
		rig.Nodes[i] = scene.NewNode(node.Name)
		rig.Nodes[i].Transform = node.Transform
	}
	for _, animation := range s.Animations {
		for _, channel := range animation.Channels {
			kind, i, property, ok := refs.Target(&channel)
			if ok && kind == refs.Node && !slices.Contains([]string{"translation", "rotation", "scale"}, property) {
				rig.Nodes[i] = s.Nodes[i]
			}
		}
	}
	for i, parents := range reversedEdges(s.Nodes) {
		rig.Nodes[i].Children = parents
	}
	return rig
}

// reversedEdges returns for each node those that list it as a child.
func reversedEdges(nodes []scene.Node) [][]int {
	reversed := make([][]int, len(nodes))
	for i := range nodes {
		for _, child := range nodes[i].Children {
			reversed[child] = append(reversed[child], i)
		}
	}
	return reversed
}

// cut returns an object with all that it needs to load alone.
func (c *cutter) cut(o refs.Object) part {
	switch o.Kind {
	case refs.Root:
		return c.root(o)
	case refs.Animation:
		return c.clip(o)
	}
	p := extract(c.plain, refs.Reachable(c.plain, o))
	p.Properties = scene.Properties{Extensions: c.plain.Extensions.Without(gltfext.Lights)}
	if o.Kind == refs.Mesh {
		node := scene.NewNode(p.Meshes[0].Name)
		node.Mesh = 0
		if marks.NameConvention(node.Name) != "" {
			node.Name = "" // an engine would act on a name such as Cart_wheel, which means nothing on a mesh
		}
		p.Nodes, p.Roots, p.Default = []scene.Node{node}, []scene.Root{{Nodes: []int{0}}}, 0
	}
	return p
}

// root comes with the channels that animate it.
func (c *cutter) root(o refs.Object) part {
	s := *c.whole
	s.Default = o.Index
	if s.Frozen != nil {
		return entire(&s)
	}
	reached := refs.Reachable(&s, o)
	s.Animations = slices.Clone(s.Animations)
	for i := range s.Animations {
		animation := &s.Animations[i]
		animation.Channels = slices.DeleteFunc(slices.Clone(animation.Channels), func(channel scene.Channel) bool {
			kind, index, _, ok := refs.Target(&channel)
			return ok && !reached[refs.Object{Kind: kind, Index: index}]
		})
		if len(animation.Channels) > 0 {
			reached[refs.Object{Kind: refs.Animation, Index: i}] = true
		}
	}
	return extract(&s, reached)
}

// clip comes with the nodes that it drives and their ancestors, by whose names
// an engine binds it.
func (c *cutter) clip(o refs.Object) part {
	p := extract(c.rig, refs.Reachable(c.rig, o))
	var tops []int
	for i, children := range reversedEdges(p.Nodes) {
		if parents := p.Nodes[i].Children; len(parents) == 0 {
			tops = append(tops, i)
		}
		p.Nodes[i].Children = children
	}
	p.Roots, p.Default = []scene.Root{{Nodes: tops}}, 0
	return p
}
