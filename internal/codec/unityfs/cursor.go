package unityfs

import (
	"bytes"
	"encoding/binary"
)

var (
	le = binary.LittleEndian
	be = binary.BigEndian
)

// A cursor reads the tables of an archive or a serialized file. Once the data
// has run out it gives zeros, so that one check at the end suffices.
type cursor struct {
	data     []byte
	order    binary.ByteOrder
	at       int
	cutShort bool
}

func (c *cursor) bytes(n int64) []byte {
	if n < 0 || n > int64(len(c.data)-c.at) {
		c.at, c.cutShort = len(c.data), true
		return nil
	}
	c.at += int(n)
	return c.data[c.at-int(n) : c.at : c.at]
}

func (c *cursor) word(n int64) []byte {
	if data := c.bytes(n); data != nil {
		return data
	}
	return make([]byte, n)
}

func (c *cursor) u8() uint8   { return c.word(1)[0] }
func (c *cursor) u16() uint16 { return c.order.Uint16(c.word(2)) }
func (c *cursor) u32() int64  { return int64(c.order.Uint32(c.word(4))) }
func (c *cursor) i64() int64  { return int64(c.order.Uint64(c.word(8))) }

func (c *cursor) text() string {
	text := c.bytes(int64(bytes.IndexByte(c.data[c.at:], 0)))
	c.bytes(1)
	return string(text)
}

// count reads the length of a list whose items take at least itemSize bytes.
func (c *cursor) count(itemSize int) int {
	n := c.u32()
	if n > int64((len(c.data)-c.at)/itemSize) {
		c.at, c.cutShort = len(c.data), true
		return 0
	}
	return int(n)
}

func (c *cursor) align(multiple int) {
	c.bytes(int64(alignUp(c.at, multiple) - c.at))
}

// A region hands out parts of some bytes. Parts that overlap would let a small
// file ask for any amount of work, so their sizes may not add up to more than the whole.
type region struct {
	data  []byte
	taken int64
}

func (r *region) part(offset, size int64) (part []byte, ok bool) {
	length := int64(len(r.data))
	if offset < 0 || size < 0 || offset > length-size || size > length-r.taken {
		return nil, false
	}
	r.taken += size
	return r.data[offset : offset+size : offset+size], true
}

func appendText(dst []byte, text string) []byte {
	return append(append(dst, text...), 0)
}

func appendPadding(dst []byte, multiple int) []byte {
	return append(dst, make([]byte, alignUp(len(dst), multiple)-len(dst))...)
}
