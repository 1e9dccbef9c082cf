package vertexfmt

import (
	"slices"

	"github.com/scenebatch/scenebatch/internal/attrib"
)

// Attribute is one named part of a vertex.
type Attribute struct {
	Name   string
	Format Format
}

// Layout lists the attributes of a vertex under their glTF names: POSITION, NORMAL, TANGENT, then the rest by name.
type Layout []Attribute

// With returns the smallest layout that holds both l and a. Like append, it may reuse l.
func (l Layout) With(a Attribute) Layout {
	if i := slices.IndexFunc(l, func(have Attribute) bool { return have.Name == a.Name }); i >= 0 {
		if l[i].Format != a.Format {
			l[i].Format = l[i].Format.union(a.Format)
		}
		return l
	}
	i, _ := slices.BinarySearchFunc(l, a, func(x, y Attribute) int { return attrib.Compare(x.Name, y.Name) })
	return slices.Insert(l, i, a)
}

// Union returns the smallest layout that holds every one of layouts.
func Union(layouts ...Layout) Layout {
	var union Layout
	for _, layout := range layouts {
		for _, attribute := range layout {
			union = union.With(attribute)
		}
	}
	return union
}

// Stride returns the bytes in one vertex, with every attribute aligned.
func (l Layout) Stride() int {
	stride := 0
	for _, attribute := range l {
		stride += attribute.Format.Stride()
	}
	return stride
}
