package gltf

import (
	"math"
	"slices"
	"strconv"

	"github.com/tidwall/gjson"

	"github.com/scenebatch/scenebatch/scene"
)

// text builds compact JSON. Members with a default value are left out, and
// verbatim JSON goes in as it is. An empty key means an element of an array.
type text struct {
	bytes     []byte
	nonFinite bool
}

func (t *text) key(key string) {
	if n := len(t.bytes); n > 0 && t.bytes[n-1] != '{' && t.bytes[n-1] != '[' {
		t.bytes = append(t.bytes, ',')
	}
	if key != "" {
		t.bytes = append(gjson.AppendJSONString(t.bytes, key), ':')
	}
}

func (t *text) object(key string, members func()) {
	t.key(key)
	t.bytes = append(t.bytes, '{')
	members()
	t.bytes = append(t.bytes, '}')
}

// array leaves out an empty array, which glTF forbids.
func (t *text) array(key string, n int, element func(i int)) {
	if n == 0 {
		return
	}
	t.key(key)
	t.bytes = append(t.bytes, '[')
	for i := range n {
		element(i)
	}
	t.bytes = append(t.bytes, ']')
}

func (t *text) objects(key string, n int, members func(i int)) {
	t.array(key, n, func(i int) {
		const room = 1024
		if cap(t.bytes)-len(t.bytes) < room { // append grows by a quarter, and would copy a long text five times over
			t.bytes = slices.Grow(t.bytes, len(t.bytes))
		}
		t.object("", func() { members(i) })
	})
}

func (t *text) verbatim(key string, value scene.JSON) {
	if value != "" {
		t.key(key)
		t.bytes = append(t.bytes, value...)
	}
}

func (t *text) verbatims(key string, values []scene.JSON) {
	t.array(key, len(values), func(i int) { t.verbatim("", values[i]) })
}

func (t *text) string(key, value string) {
	if value != "" {
		t.key(key)
		t.bytes = gjson.AppendJSONString(t.bytes, value)
	}
}

func (t *text) strings(key string, values []string) {
	t.array(key, len(values), func(i int) { t.verbatim("", scene.Quote(values[i])) })
}

func (t *text) int(key string, value int) {
	t.key(key)
	t.bytes = strconv.AppendInt(t.bytes, int64(value), 10)
}

func (t *text) intUnless(key string, value, absent int) {
	if value != absent {
		t.int(key, value)
	}
}

func (t *text) ints(key string, values []int) {
	t.array(key, len(values), func(i int) { t.int("", values[i]) })
}

// floats writes the shortest digits that give back each value at a size of 32 or 64 bits.
func (t *text) floats(key string, values []float64, bits int) {
	t.array(key, len(values), func(i int) {
		t.key("")
		t.nonFinite = t.nonFinite || math.IsNaN(values[i]) || math.IsInf(values[i], 0)
		t.bytes = strconv.AppendFloat(t.bytes, values[i], 'g', -1, bits)
	})
}

func (t *text) properties(p scene.Properties) {
	t.verbatim("extensions", p.Extensions)
	t.verbatim("extras", p.Extras)
	if p.Unknown != "" {
		t.verbatim("", p.Unknown[1:len(p.Unknown)-1])
	}
}
