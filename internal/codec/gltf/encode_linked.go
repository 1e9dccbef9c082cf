package gltf

import (
	"context"
	"slices"

	"github.com/scenebatch/scenebatch/internal/codec/meshopt"
	"github.com/scenebatch/scenebatch/internal/parallel"
	"github.com/scenebatch/scenebatch/scene"
	"github.com/scenebatch/scenebatch/vertexfmt"
)

// A Library stores the data of a scene once, in a [Pack] for each mesh and
// animation, so that any number of documents can link to it.
type Library struct {
	// Shared holds the data of nodes and skins, and all that is frozen.
	Shared             *Pack
	Meshes, Animations []*Pack

	homes   map[use]home
	filling *Pack
}

// A Pack is the buffers of one owner. Data that several use lies with the first.
type Pack struct {
	// URIs must name each buffer before a document links to it.
	URIs []string

	*storage
}

// home is the place of an accessor, a view or a buffer.
type home struct {
	pack   *Pack
	number int
}

// NewLibrary lays out the data of s: that of each mesh by its own options, and the rest by others.
func NewLibrary(ctx context.Context, s *scene.Scene, meshes []Options, others Options) (*Library, error) {
	l := &Library{homes: map[use]home{}}
	var packs []*Pack
	fill := func(owner *scene.Scene, options Options) *Pack {
		l.filling = &Pack{storage: newStorage(SideFiles, owner.Frozen, options)}
		for use, number := range l.filling.numbers {
			l.homes[use] = home{l.filling, number}
		}
		(&encoder{Scene: owner, text: new(text), storage: l}).writeObjects()
		packs = append(packs, l.filling)
		return l.filling
	}
	l.Shared = fill(&scene.Scene{Nodes: instancedNodes(s), Skins: s.Skins, Frozen: s.Frozen}, others)
	for i := range s.Meshes {
		l.Meshes = append(l.Meshes, fill(&scene.Scene{Meshes: s.Meshes[i : i+1]}, meshes[i]))
	}
	for i := range s.Animations {
		l.Animations = append(l.Animations, fill(&scene.Scene{Animations: s.Animations[i : i+1]}, others))
	}
	return l, parallel.For(ctx, len(packs), func(i int) error { return packs[i].finish(ctx) })
}

// instancedNodes returns the nodes whose instances a document refers to. Those of an empty mesh go with it.
func instancedNodes(s *scene.Scene) (nodes []scene.Node) {
	drawn := func(p scene.Primitive) bool { return !empty(p) }
	for _, node := range s.Nodes {
		if len(node.Instances) == 0 {
			continue
		}
		if node.Mesh == scene.None || slices.ContainsFunc(s.Meshes[node.Mesh].Primitives, drawn) {
			nodes = append(nodes, node)
		}
	}
	return nodes
}

func (l *Library) add(a *scene.Accessor, target int, bounded bool) int {
	at, stored := l.homes[use{a, target}]
	if !stored {
		at.pack = l.filling
	}
	at.number = at.pack.add(a, target, bounded)
	l.homes[use{a, target}] = at
	return at.number
}

// addPrimitive stores what no earlier pack holds of p.
func (l *Library) addPrimitive(p *scene.Primitive) {
	geometry, rest := *p.Geometry, *p
	rest.Geometry = &geometry
	rest.Attributes = slices.DeleteFunc(slices.Clone(p.Attributes), func(a scene.Attribute) bool {
		at, stored := l.homes[use{a.Accessor, targetVertices}]
		return stored && at.pack != l.filling
	})
	if at, stored := l.homes[use{p.Indices, targetIndices}]; stored && at.pack != l.filling {
		if mayRotate(p) || !at.pack.rotatesTriangles(at.number) {
			rest.Indices = nil
		} else {
			l.homes[use{p.Indices, targetIndices}] = home{pack: l.filling}
		}
	}
	l.filling.addPrimitive(&rest)
}

func (l *Library) packing(a *scene.Accessor) (meshopt.Packing, vertexfmt.Format) {
	return l.homes[use{a, targetVertices}].pack.packing(a)
}

// Document returns the JSON of part, whose accessors must be those of the
// library's scene. It may be called from several goroutines.
func (l *Library) Document(part *scene.Scene, imageURIs []string) ([]byte, error) {
	t := text{bytes: []byte{'{'}}
	links := &links{Library: l}
	if part.Frozen != nil {
		for i := range part.Frozen.Accessors {
			links.accessors.number(home{l.Shared, i})
		}
		for i := range part.Frozen.Views {
			links.views.number(home{l.Shared, i})
		}
	}
	e := encoder{Scene: part, text: &t, storage: links}
	e.writeObjects()
	links.describe(&t)
	e.compressed = slices.ContainsFunc(links.views.homes, func(at home) bool {
		return at.pack.views[at.number].compression != nil
	})
	e.writeExtensionLists()
	e.properties(part.Properties)
	t.images(part.Images, nil, imageURIs)
	if t.nonFinite {
		return nil, errNotFinite
	}
	return append(t.bytes, '}'), nil
}

// links gives a document its own numbers for what it uses of a library.
type links struct {
	*Library
	accessors, views, buffers numbering
}

type numbering struct {
	homes   []home
	numbers map[home]int
}

func (n *numbering) number(at home) int {
	if n.numbers == nil {
		n.numbers = map[home]int{}
	}
	if _, known := n.numbers[at]; !known {
		n.numbers[at] = len(n.homes)
		n.homes = append(n.homes, at)
	}
	return n.numbers[at]
}

// in returns the numbering as one pack sees it.
func (n *numbering) in(pack *Pack) renumber {
	return func(number int) int { return n.number(home{pack, number}) }
}

func (l *links) add(a *scene.Accessor, target int, _ bool) int {
	return l.accessors.number(l.homes[use{a, target}])
}

func (*links) addPrimitive(*scene.Primitive) {}

// describe goes from accessors to views to buffers, since each list finds the next.
func (l *links) describe(t *text) {
	t.objects("accessors", len(l.accessors.homes), func(i int) {
		at := l.accessors.homes[i]
		at.pack.accessors[at.number].describe(t, l.views.in(at.pack))
	})
	t.objects("bufferViews", len(l.views.homes), func(i int) {
		at := l.views.homes[i]
		at.pack.views[at.number].describe(t, l.buffers.in(at.pack))
	})
	t.objects("buffers", len(l.buffers.homes), func(i int) {
		at := l.buffers.homes[i]
		at.pack.describeBuffer(t, at.number, at.pack.URIs)
	})
}
