package report

import (
	"cmp"
	"slices"

	"github.com/scenebatch/scenebatch/internal/refs"
	"github.com/scenebatch/scenebatch/scene"
)

// origin is what a draw was made of, where that is known.
type origin struct {
	Objects []object `json:"objects,omitempty"` // of a batch
	Source  *int     `json:"source,omitempty"`  // of any other draw: itself in the first file
}

// object is a draw of the first file, or where that file lacks it a name.
type object struct {
	Source int    `json:"source"`
	Name   string `json:"name,omitempty"`
}

// sources finds objects among the draws of the first file.
type sources struct{ *File }

// find looks an object up by its id. The name only tells whether the first file is the one that the id refers to.
func (s sources) find(node, primitive int, name string) object {
	if i, drawn := s.byID[[2]int{node, primitive}]; drawn && s.Scene.Nodes[node].Name == name {
		return object{Source: i}
	}
	return object{scene.None, cmp.Or(name, refs.Describe(refs.Node, node, ""))}
}

// trace returns the origin of each of a file's draws.
func (s sources) trace(file *File) []origin {
	origins := make([]origin, len(file.draws))
	merged := map[int]bool{}
	for i, d := range file.draws {
		o := &origins[i]
		for _, r := range d.Of(file.Scene).Ranges {
			o.Objects = append(o.Objects, s.find(r.Node, r.Primitive, r.Name))
		}
		for _, instance := range file.Instances[d.Node] {
			o.Objects = append(o.Objects, s.find(instance.Node, instance.Primitive, instance.Name))
		}
		for _, object := range o.Objects {
			merged[object.Source] = true
		}
	}
	// Batching keeps the order of nodes and primitives, so the draws that remain on both sides pair up.
	before := s.drawsByNode(func(i int) bool { return !merged[i] })
	after := file.drawsByNode(func(i int) bool { return origins[i].Objects == nil })
	sameName := func(a, b []int) bool { return s.nodeName(a[0]) == file.nodeName(b[0]) }
	if file.Instances == nil || !slices.EqualFunc(before, after, sameName) {
		return origins
	}
	for node, draws := range after {
		for k, i := range draws {
			switch len(before[node]) {
			case len(draws):
				origins[i].Source = &before[node][k]
			case 1: // it was split for 16-bit indices
				origins[i].Source = &before[node][0]
			}
		}
	}
	return origins
}

// drawsByNode returns the indices of the wanted draws, with those of each node together.
func (f *File) drawsByNode(wanted func(draw int) bool) (nodes [][]int) {
	previous := scene.None
	for i, d := range f.draws {
		if !wanted(i) {
			continue
		}
		if d.Node != previous {
			nodes = append(nodes, nil)
			previous = d.Node
		}
		nodes[len(nodes)-1] = append(nodes[len(nodes)-1], i)
	}
	return nodes
}

func (f *File) nodeName(draw int) string { return f.Scene.Nodes[f.draws[draw].Node].Name }

// name returns the name of one of a file's draws. An unnamed node goes by its number in the first file. Where that
// is not known, the name says whose number it is.
func (s sources) name(file *File, draw int, o origin, fileName string) string {
	if name := file.nodeName(draw); name != "" {
		return name
	}
	if o.Source != nil {
		file = s.File
		draw = *o.Source
	}
	node := file.draws[draw].Node
	name := refs.Describe(refs.Node, node, "")
	if file != s.File {
		name += " of " + fileName
	}
	if mesh := file.Scene.Meshes[file.Scene.Nodes[node].Mesh].Name; mesh != "" {
		name += " (" + mesh + ")"
	}
	return name
}
