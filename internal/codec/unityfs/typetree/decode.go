package typetree

import (
	"errors"
	"fmt"
	"reflect"
)

var errCutShort = errors.New("the object ends early")

// Decode reads an object. Slices of bytes in the result share data's memory.
func (c *Class[T]) Decode(data []byte) (*T, error) {
	value := new(T)
	d := decoder{data: data}
	if err := d.value(c.root, reflect.ValueOf(value).Elem()); err != nil {
		return nil, err
	}
	return value, nil
}

type decoder struct {
	data []byte
	at   int
}

// value reads into v, or skips the bytes if v is the zero Value.
func (d *decoder) value(b *binding, v reflect.Value) (err error) {
	if b.size > len(d.data)-d.at {
		return errCutShort
	}
	switch b.shape {
	case verbatim:
		if data := d.take(b.size); v.IsValid() {
			copy(memory(v, b.size), data)
		}
	case integer:
		err = setInteger(v, d.take(b.size))
	case list:
		err = d.list(b.parts[0], v)
	case record:
		for _, part := range b.parts {
			if err := d.value(part, part.field(v)); err != nil {
				return fmt.Errorf("%s: %w", part.name, err)
			}
		}
	}
	if b.aligned {
		d.at = min(len(d.data), (d.at+3)&^3)
	}
	return err
}

func (d *decoder) list(item *binding, v reflect.Value) error {
	count := int(int32(le.Uint32(d.take(4))))
	if count < 0 || count > (len(d.data)-d.at)/item.size {
		return errCutShort
	}
	if item.isPlain() {
		setItems(v, count, d.take(count*item.size))
		return nil
	}
	if v.IsValid() {
		resize(v, count)
	}
	for i := range count {
		var element reflect.Value
		if v.IsValid() {
			element = v.Index(i)
		}
		if err := d.value(item, element); err != nil {
			return err
		}
	}
	return nil
}

func (d *decoder) take(n int) []byte {
	d.at += n
	return d.data[d.at-n : d.at : d.at]
}

func setItems(v reflect.Value, count int, data []byte) {
	switch {
	case !v.IsValid() || count == 0:
	case v.Kind() == reflect.String:
		v.SetString(string(data))
	case v.Type().Elem().Kind() == reflect.Uint8:
		v.SetBytes(data)
	default:
		resize(v, count)
		copy(memory(v, len(data)), data)
	}
}

func resize(slice reflect.Value, n int) {
	slice.Grow(max(0, n-slice.Len()))
	slice.SetLen(n)
}

func setInteger(v reflect.Value, data []byte) error {
	var wide [8]byte
	copy(wide[:], data)
	switch n := le.Uint64(wide[:]); {
	case v.Kind() == reflect.Bool:
		v.SetBool(n != 0)
	case v.CanUint() && !v.OverflowUint(n):
		v.SetUint(n)
	case v.CanInt() && !v.OverflowInt(int64(n)):
		v.SetInt(int64(n))
	default:
		return fmt.Errorf("%d is too large", n)
	}
	return nil
}
