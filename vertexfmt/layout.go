package vertexfmt

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// Attributes carry their glTF names.
const (
	Position  = "POSITION"
	Normal    = "NORMAL"
	Tangent   = "TANGENT"
	Color0    = "COLOR_0"
	TexCoord0 = "TEXCOORD_0"
	TexCoord1 = "TEXCOORD_1"
	Joints0   = "JOINTS_0"
	Weights0  = "WEIGHTS_0"
)

// TexCoord returns the name of a UV set.
func TexCoord(set int) string { return "TEXCOORD_" + strconv.Itoa(set) }

// CompareNames orders attributes: position, normal, tangent, then the rest by name.
func CompareNames(a, b string) int {
	rank := func(name string) uint { return uint(slices.Index([]string{Position, Normal, Tangent}, name)) }
	return cmp.Or(cmp.Compare(rank(a), rank(b)), strings.Compare(a, b))
}

// Attribute is one named part of a vertex.
type Attribute struct {
	Name   string
	Format Format
}

// Layout lists the attributes of a vertex in the order of [CompareNames].
type Layout []Attribute

// With returns the smallest layout that holds both l and a. Like append, it may reuse l.
func (l Layout) With(a Attribute) Layout {
	if i := slices.IndexFunc(l, func(have Attribute) bool { return have.Name == a.Name }); i >= 0 {
		if l[i].Format != a.Format {
			l[i].Format = l[i].Format.Union(a.Format)
		}
		return l
	}
	i, _ := slices.BinarySearchFunc(l, a, func(x, y Attribute) int { return CompareNames(x.Name, y.Name) })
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
