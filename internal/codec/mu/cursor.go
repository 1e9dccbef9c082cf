package mu

import (
	"encoding/binary"
	"fmt"
	"math"
	"strings"
)

// cursor reads values in order. After the first error it yields zeros, so
// callers check err only where they loop.
type cursor struct {
	data []byte
	at   int
	err  error
	nans int
}

func (c *cursor) left() int { return len(c.data) - c.at }

func (c *cursor) fail(format string, args ...any) {
	if c.err == nil {
		c.err = fmt.Errorf("at byte %d: %s", c.at, fmt.Sprintf(format, args...))
		c.at = len(c.data)
	}
}

// take returns a view of the next count items of size bytes each.
func (c *cursor) take(count, size int) []byte {
	if count < 0 || count > c.left()/size {
		c.fail("the file ends too soon")
		return nil
	}
	start := c.at
	c.at += count * size
	return c.data[start:c.at:c.at]
}

// peek returns the word that lies offset bytes ahead, if the file has it.
func (c *cursor) peek(offset int) (word int32, ok bool) {
	if c.left() < offset+4 {
		return 0, false
	}
	return int32(binary.LittleEndian.Uint32(c.data[c.at+offset:])), true
}

func (c *cursor) int32() int32 {
	word, ok := c.peek(0)
	if !ok {
		c.fail("the file ends too soon")
		return 0
	}
	c.at += 4
	return word
}

func (c *cursor) uint32() uint32 { return uint32(c.int32()) }
func (c *cursor) vec2() Vec2     { return Vec2{c.float(), c.float()} }
func (c *cursor) vec3() Vec3     { return Vec3{c.float(), c.float(), c.float()} }
func (c *cursor) vec4() Vec4     { return Vec4{c.float(), c.float(), c.float(), c.float()} }

// float returns a number that JSON can hold.
func (c *cursor) float() float32 {
	f := math.Float32frombits(c.uint32())
	if math.IsNaN(float64(f)) {
		c.nans++
		return 0
	}
	return min(max(f, -math.MaxFloat32), math.MaxFloat32)
}

func (c *cursor) bool() bool {
	b := c.take(1, 1)
	return len(b) == 1 && b[0] != 0
}

func (c *cursor) string() string {
	length, width := binary.Uvarint(c.data[c.at:])
	if width <= 0 || length > uint64(c.left()) {
		c.fail("the file ends too soon")
		return ""
	}
	if length > maxText {
		c.fail("a name of %d bytes is over the limit of %d", length, maxText)
		return ""
	}
	c.at += width
	return strings.ToValidUTF8(string(c.take(int(length), 1)), "\uFFFD")
}

// count reads the length of a list whose items take at least size bytes each.
func (c *cursor) count(what string, size int) int {
	n := int(c.int32())
	if n < 0 || n > c.left()/size {
		c.fail("%d %s do not fit in the %d bytes left", n, what, c.left())
		return 0
	}
	return n
}

// list reads a count and that many items of at least size bytes each.
func list[T any](c *cursor, what string, size int, item func() T) []T {
	items := make([]T, c.count(what, size))
	for i := 0; i < len(items) && c.err == nil; i++ {
		items[i] = item()
	}
	return items
}
