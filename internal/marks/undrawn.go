package marks

import (
	"slices"
	"strings"
)

var undrawnGodotHints = []string{"noimp", "colonly", "convcolonly", "occonly", "navmesh"}

// Undrawn reports whether a node's name says that players do not see its mesh at full detail: it is a collider,
// a trigger or the like, or a coarser level of detail.
// Only a level of detail stays so once its mark is lifted, since its batch is named like it. A nil l lifts none.
func (l *Level) Undrawn(node int, name string) bool {
	if LODLevel(name) > 0 {
		return true
	}
	if l != nil && !slices.ContainsFunc(l.All(node), func(mark Mark) bool { return mark.Reason == Convention }) {
		return false
	}
	name = withoutCounter(name)
	_, unreal := unrealPartner(name)
	return unreal && !strings.HasPrefix(strings.ToLower(name), "socket_") || godotHint(name, undrawnGodotHints) != "" ||
		slices.ContainsFunc(gameplayWords, func(word string) bool { return hasWord(name, word) })
}
