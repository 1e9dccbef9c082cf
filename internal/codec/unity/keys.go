package unity

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/scenebatch/scenebatch/internal/usertext"
)

// keyOf returns text as Unity finds it in a bundle: in lower case with forward
// slashes. How Unity folds other letters is not known, so they are escaped as in a URL.
func keyOf(text string) string {
	var key strings.Builder
	for _, b := range []byte(usertext.Fold(text)) {
		if b < ' ' || b > '~' {
			fmt.Fprintf(&key, "%%%02x", b)
		} else {
			key.WriteByte(b)
		}
	}
	return key.String()
}

// meshKey returns a key that no other mesh of the model has. It is the
// model's key and one more path element, so different models cannot clash.
func (c *compiler) meshKey(name string) string {
	return c.model.key + "/" + c.keys.unique(cmp.Or(strings.ReplaceAll(keyOf(name), "/", "_"), "mesh"))
}

// names counts how often each name has been asked for.
type names map[string]int

// unique returns name, or with a number after it if it has been given out before.
func (n names) unique(name string) string {
	candidate := name
	for n[candidate] > 0 {
		n[name]++
		candidate = name + "_" + strconv.Itoa(n[name])
	}
	n[candidate] = 1
	return candidate
}
