// Package typetree reads and writes Unity objects by their type trees, the
// descriptions of fields that a serialized file carries for each class.
//
// A class is declared once, as a Go struct (see [Declare]). Its tree and its
// serialized layout both derive from that. Reading follows the file's own tree
// and matches fields by name, so one struct serves many versions of the engine.
package typetree

import (
	"encoding/binary"

	"golang.org/x/crypto/md4" //nolint:staticcheck // The format asks for MD4, as a fingerprint only.
)

// Flags are a field's meta flags. Only Aligned affects the layout.
type Flags uint32

const (
	Hidden        Flags = 0x1      // from the editor's inspector
	Aligned       Flags = 0x4000   // padded to a multiple of 4 bytes
	holdsAligned  Flags = 0x8000   // some descendant is Aligned
	NotInMeta     Flags = 0x80000  // left out of .meta files
	OneLine       Flags = 0x200000 // in the editor's text form
	NotAnimatable Flags = 0x800000
)

const variableSize = -1

// A Node describes one field. An array's children are its count and its item.
type Node struct {
	Type, Name string
	Size       int32 // in bytes without padding, or -1 if it varies
	Version    uint16
	IsArray    bool
	Flags      Flags
	Children   []*Node
}

// walk visits the tree, parents first.
func (n *Node) walk(depth int, visit func(n *Node, depth int)) {
	visit(n, depth)
	for _, child := range n.Children {
		child.walk(depth+1, visit)
	}
}

// Hash returns the fingerprint by which the engine tells whether a file's
// layout of a built-in class is its own.
func (n *Node) Hash() [md4.Size]byte {
	var text []byte
	n.walk(0, func(n *Node, _ int) {
		text = append(append(text, n.Type...), n.Name...)
		words := [...]uint32{uint32(n.Size), uint32(n.typeFlags()), uint32(n.Version), uint32(n.Flags & Aligned)}
		for _, word := range words {
			text = binary.LittleEndian.AppendUint32(text, word)
		}
	})
	hash := md4.New()
	hash.Write(text)
	return [md4.Size]byte(hash.Sum(nil))
}

func (n *Node) typeFlags() uint8 {
	if n.IsArray {
		return 1
	}
	return 0
}

// array returns the node that holds n's items, or nil. Strings, vectors and
// maps wrap it, while typeless data is an array itself.
func (n *Node) array() *Node {
	switch {
	case n.IsArray:
		return n
	case len(n.Children) == 1 && n.Children[0].IsArray:
		return n.Children[0]
	}
	return nil
}
