package typetree

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"unsafe"
)

// A Class converts between values of T and the bytes that a tree describes.
// It is safe for concurrent use.
type Class[T any] struct {
	Tree *Node
	root *binding
}

// Bind matches a file's tree with the struct T by field name. Fields that T
// lacks are skipped in reading, and those that the tree lacks stay zero.
func Bind[T any](tree *Node) (*Class[T], error) {
	root, err := bind(tree, reflect.TypeFor[T]())
	if err != nil {
		return nil, err
	}
	return &Class[T]{Tree: tree, root: root}, nil
}

type shape uint8

const (
	verbatim shape = iota // the same bytes in the file as in memory
	integer               // a bool, or a whole number of another width
	record
	list
)

// A binding says how one node maps to a Go value.
type binding struct {
	name    string
	shape   shape
	aligned bool
	size    int        // the least number of bytes in the file
	index   int        // the Go field or array item in the parent, or skipped
	parts   []*binding // a record's fields, or a list's item
}

const skipped = -1

// bind maps n to t, which is nil for a field that is to be skipped.
func bind(n *Node, t reflect.Type) (*binding, error) {
	b := &binding{name: n.Name, aligned: n.Flags&Aligned != 0}
	var err error
	switch array := n.array(); {
	case array != nil:
		err = b.bindList(array, t)
	case len(n.Children) > 0:
		err = b.bindRecord(n, t)
	default:
		err = b.bindScalar(n, t)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", n.Name, err)
	}
	return b, nil
}

func (b *binding) bindList(array *Node, t reflect.Type) error {
	var itemType reflect.Type
	switch {
	case len(array.Children) != 2:
		return unexpected(array)
	case t == nil:
	case t.Kind() == reflect.Slice:
		itemType = t.Elem()
	case t.Kind() == reflect.String && array.Children[1].Size == 1:
		itemType = reflect.TypeFor[byte]()
	default:
		return unexpected(array)
	}
	item, err := bind(array.Children[1], itemType)
	if err == nil && t != nil && t.Kind() == reflect.String && !item.isPlain() {
		return unexpected(array)
	}
	b.shape, b.size, b.parts = list, 4, []*binding{item}
	b.aligned = b.aligned || array.Flags&Aligned != 0
	return err
}

func (b *binding) bindRecord(n *Node, t reflect.Type) error {
	if t != nil && t.Kind() != reflect.Struct && t.Kind() != reflect.Array {
		return unexpected(n)
	}
	names := fieldNames(t)
	plain := true
	for i, child := range n.Children {
		index := slices.Index(names, child.Name)
		part, err := bind(child, fieldType(t, index))
		if err != nil {
			return err
		}
		part.index = index
		b.parts = append(b.parts, part)
		b.size += part.size
		plain = plain && part.isPlain() && (t == nil || index == i)
	}
	if !plain || t != nil && (len(names) != len(n.Children) || int(t.Size()) != b.size) {
		b.shape = record
	}
	return nil
}

func (b *binding) bindScalar(n *Node, t reflect.Type) error {
	// Since every leaf takes up a byte, reading takes time in proportion to the data.
	if n.Size < 1 || n.Size > 8 {
		return unexpected(n)
	}
	b.size = int(n.Size)
	if t == nil {
		return nil
	}
	isFloat := n.Type == "float" || n.Type == "double"
	isInteger := t.Kind() >= reflect.Int && t.Kind() <= reflect.Uint64
	switch {
	case int(t.Size()) == b.size && (isFloat && t.Kind() == reflect.Float32 || !isFloat && isInteger):
		b.shape = verbatim
	case !isFloat && (isInteger || t.Kind() == reflect.Bool):
		b.shape = integer
	default:
		return unexpected(n)
	}
	return nil
}

// isPlain reports whether a run of such values can be copied at once.
func (b *binding) isPlain() bool { return b.shape == verbatim && !b.aligned }

func unexpected(n *Node) error {
	return fmt.Errorf("unexpected type %q of %d bytes", n.Type, n.Size)
}

func fieldNames(t reflect.Type) (names []string) {
	switch {
	case t == nil:
	case t.Kind() == reflect.Array:
		names = strings.Fields(infoOf(t).Items)
	default:
		for field := range t.Fields() {
			name, _, _ := strings.Cut(field.Tag.Get("unity"), ",")
			names = append(names, name)
		}
	}
	return names
}

func fieldType(t reflect.Type, index int) reflect.Type {
	switch {
	case index == skipped:
		return nil
	case t.Kind() == reflect.Array:
		return t.Elem()
	}
	return t.Field(index).Type
}

// field returns the part of v that b is bound to, or the zero Value.
func (b *binding) field(v reflect.Value) reflect.Value {
	switch {
	case b.index == skipped:
		return reflect.Value{}
	case v.Kind() == reflect.Array:
		return v.Index(b.index)
	}
	return v.Field(b.index)
}

// memory returns the bytes of a value, or of a list's items, that hold no pointers.
func memory(v reflect.Value, size int) []byte {
	if v.Kind() == reflect.Slice || v.Kind() == reflect.String {
		return unsafe.Slice((*byte)(v.UnsafePointer()), size)
	}
	return unsafe.Slice((*byte)(unsafe.Pointer(v.UnsafeAddr())), size)
}
