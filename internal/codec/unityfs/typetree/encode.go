package typetree

import "reflect"

// Size returns the number of bytes that [Class.Encode] writes.
func (c *Class[T]) Size(value *T) int {
	return c.encode(&encoder{}, value)
}

// Encode writes an object of a class from [Declare] to the start of dst, and returns its size.
func (c *Class[T]) Encode(dst []byte, value *T) int {
	return c.encode(&encoder{dst: dst}, value)
}

// Place points field, a part of value, at the size bytes of dst that Encode
// would write it to. Bulk data can thus be produced where it belongs, and is
// not copied. Fields are placed in their order.
func (c *Class[T]) Place(dst []byte, value *T, field *[]byte, size int) {
	e := encoder{sought: field}
	c.encode(&e, value)
	*field = dst[e.found : e.found+size : e.found+size]
}

func (c *Class[T]) encode(e *encoder, value *T) int {
	e.value(c.root, reflect.ValueOf(value).Elem())
	return e.at
}

// An encoder without dst only measures.
type encoder struct {
	dst    []byte
	at     int
	sought *[]byte
	found  int // where the items of sought start
}

func (e *encoder) value(b *binding, v reflect.Value) {
	var word [4]byte
	switch b.shape {
	case verbatim:
		e.put(memory(v, b.size))
	case integer: // In a declared class, only a bool.
		e.put(memory(v, 1))
	case record:
		for _, part := range b.parts {
			e.value(part, part.field(v))
			if e.found > 0 {
				return
			}
		}
	case list:
		le.PutUint32(word[:], uint32(v.Len()))
		e.put(word[:])
		e.items(b.parts[0], v)
	}
	if b.aligned {
		clear(word[:])
		e.put(word[:-e.at&3])
	}
}

func (e *encoder) items(item *binding, v reflect.Value) {
	switch {
	case e.sought != nil && v.UnsafeAddr() == reflect.ValueOf(e.sought).Pointer():
		e.found = e.at
	case item.isPlain():
		e.put(memory(v, v.Len()*item.size))
	default:
		for i := range v.Len() {
			e.value(item, v.Index(i))
		}
	}
}

func (e *encoder) put(data []byte) {
	if e.dst != nil && len(data) > 0 && &data[0] != &e.dst[e.at] {
		copy(e.dst[e.at:], data)
	}
	e.at += len(data)
}
