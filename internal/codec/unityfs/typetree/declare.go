package typetree

import (
	"reflect"
	"strings"
)

// Info is what a tree says of a struct or a fixed array besides its fields.
type Info struct {
	Name    string
	Version uint16 // 0 stands for 1
	Flags   Flags
	Items   string // the names of a fixed array's items, separated by spaces
}

// Described is a type that the engine knows by more than its Go name.
type Described interface {
	UnityType() Info
}

// A Pair is an entry of a map, which may hold a key more than once.
type Pair[K, V any] struct {
	Key   K `unity:"first"`
	Value V `unity:"second"`
}

// UnityType implements [Described].
func (Pair[K, V]) UnityType() Info { return Info{Name: "pair"} }

// Declare derives a class from the struct T, whose fields have tags such as
// `unity:"m_KeepIndices,hidden,aligned"`. After the name come flags, or
// "typeless" for bytes that are no vector. Fields are numbers, strings, slices,
// structs and [Described] arrays; a slice of [Pair] is a map.
func Declare[T any]() *Class[T] {
	class, err := Bind[T](describe(reflect.TypeFor[T](), "Base", 0))
	if err != nil {
		panic(err) // A tree fits the type that it came from.
	}
	return class
}

func describe(t reflect.Type, name string, flags Flags) *Node {
	info := infoOf(t)
	n := &Node{Type: info.Name, Name: name, Version: max(info.Version, 1), Flags: flags | info.Flags}
	inherited := n.Flags &^ Aligned
	switch t.Kind() {
	case reflect.Struct:
		for field := range t.Fields() {
			n.adopt(describeField(field, inherited))
		}
	case reflect.Array:
		for item := range strings.FieldsSeq(info.Items) {
			n.adopt(describe(t.Elem(), item, inherited))
		}
	case reflect.String:
		array := describeArray(reflect.TypeFor[byte](), inherited|Hidden|Aligned)
		n.Type, array.Children[1].Type = "string", "char"
		n.adopt(array)
	case reflect.Slice:
		n.Type = "map"
		if infoOf(t.Elem()).Name != "pair" {
			n.Type, inherited = "vector", inherited|Aligned
		}
		n.adopt(describeArray(t.Elem(), inherited))
	default:
		n.Type, n.Size = scalarName(t.Kind()), int32(t.Size())
	}
	return n
}

func describeField(field reflect.StructField, flags Flags) *Node {
	name, options, _ := strings.Cut(field.Tag.Get("unity"), ",")
	for option := range strings.SplitSeq(options, ",") {
		switch option {
		case "hidden":
			flags |= Hidden
		case "aligned":
			flags |= Aligned
		case "notinmeta":
			flags |= NotInMeta
		case "notanimatable":
			flags |= NotAnimatable
		case "typeless":
			n := describeArray(field.Type.Elem(), flags|Aligned)
			n.Type, n.Name = "TypelessData", name
			return n
		}
	}
	return describe(field.Type, name, flags)
}

func describeArray(item reflect.Type, flags Flags) *Node {
	n := &Node{Type: "Array", Name: "Array", Version: 1, IsArray: true, Flags: flags, Size: variableSize}
	n.adopt(describe(reflect.TypeFor[int32](), "size", flags&^Aligned))
	n.adopt(describe(item, "data", flags&^Aligned))
	return n
}

func (n *Node) adopt(child *Node) {
	n.Children = append(n.Children, child)
	if n.Size == variableSize || child.Size == variableSize {
		n.Size = variableSize
	} else {
		n.Size += child.Size
	}
	if child.Flags&(Aligned|holdsAligned) != 0 {
		n.Flags |= holdsAligned
	}
}

func infoOf(t reflect.Type) Info {
	if described, ok := reflect.TypeAssert[Described](reflect.Zero(t)); ok {
		return described.UnityType()
	}
	return Info{Name: t.Name()}
}

func scalarName(kind reflect.Kind) string {
	switch kind {
	case reflect.Bool:
		return "bool"
	case reflect.Uint8:
		return "UInt8"
	case reflect.Uint16:
		return "UInt16"
	case reflect.Int32:
		return "int"
	case reflect.Uint32:
		return "unsigned int"
	case reflect.Int64:
		return "SInt64"
	case reflect.Float32:
		return "float"
	}
	panic("typetree: no Unity type for " + kind.String())
}
