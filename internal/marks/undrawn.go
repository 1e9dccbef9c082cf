package marks

import (
	"slices"
	"strings"
)

var undrawnGodotHints = []string{"noimp", "colonly", "convcolonly", "occonly", "navmesh"}

// Undrawn reports whether a node's name says that players do not see its mesh at full detail: it is a collider,
// a trigger or the like, or a coarser level of detail.
func Undrawn(name string) bool {
	if LODLevel(name) > 0 {
		return true
	}
	name = withoutCounter(name)
	_, unreal := unrealPartner(name)
	return unreal && !strings.HasPrefix(strings.ToLower(name), "socket_") || godotHint(name, undrawnGodotHints) != "" ||
		slices.ContainsFunc(gameplayWords, func(word string) bool { return hasWord(name, word) })
}
