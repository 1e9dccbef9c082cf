// Package attrib holds the names that glTF gives to vertex attributes.
package attrib

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// The attributes that scenebatch works on.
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

// Compare orders attributes: position, normal, tangent, then the rest by name.
func Compare(a, b string) int {
	rank := func(name string) uint { return uint(slices.Index([]string{Position, Normal, Tangent}, name)) }
	return cmp.Or(cmp.Compare(rank(a), rank(b)), strings.Compare(a, b))
}

// Family returns an attribute's name without its set: "COLOR" for "COLOR_1".
// It is "" for a custom attribute.
func Family(attribute string) string {
	family, _, _ := strings.Cut(attribute, "_")
	return family
}

// Interned returns the program's own copy of a usual name, which compares without a read from memory.
func Interned(name string) string {
	usual := [...]string{Position, Normal, TexCoord0, Tangent, Color0, TexCoord1}
	if i := slices.Index(usual[:], name); i >= 0 {
		return usual[i]
	}
	return name
}
