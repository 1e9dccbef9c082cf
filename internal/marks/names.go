package marks

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/scenebatch/scenebatch/scene"
)

const (
	// Godot allows none of the others in a name, and puts the first in their place.
	godotUnderscores = `_.:@/"%`
)

var (
	godotNodeHints = []string{
		"noimp", "col", "convcol", "colonly", "convcolonly", "occ", "occonly", "navmesh", "rigid", "vehicle", "wheel",
	}
	godotMeshHints = []string{"col", "convcol", "occ"}
	gameplayWords  = []string{"collider", "collision", "trigger", "navmesh"}
	unrealPrefixes = []string{"ubx_", "ucp_", "usp_", "ucx_", "socket_"}
)

// withoutDigits is strings.TrimRight for digits, at a tenth of the time. Every node's name goes through it often.
func withoutDigits(name string) string {
	end := len(name)
	for end > 0 && name[end-1]-'0' < 10 {
		end--
	}
	return name[:end]
}

// Stem returns a name without the suffixes that editors give copies: ".001", "_2" and " (1)".
func Stem(name string) string {
	for {
		rest, bracketed := strings.CutSuffix(name, ")")
		stem := withoutDigits(rest)
		cut := 1
		if bracketed {
			cut = 2
		}
		if stem == rest || len(stem) <= cut {
			return name
		}
		switch stem[len(stem)-cut:] {
		case ".", "_", " (":
			name = stem[:len(stem)-cut]
		default:
			return name
		}
	}
}

// NameConvention says what some engine would make of a node's name, or returns "".
func NameConvention(name string) string {
	if level := LODLevel(name); level >= 0 {
		return lodMark(level).Detail
	}
	if found := bareConventions(withoutCounter(name), true); len(found) > 0 {
		return found[0].Detail
	}
	return ""
}

func lodMark(level int) Mark {
	return Mark{Convention, fmt.Sprintf("named as level of detail %d", level), "lod"}
}

// bareConventions returns the marks of a name that has no counter at its end.
func bareConventions(name string, godot bool) (found []Mark) {
	hint := ""
	if godot {
		hint = godotHint(name, godotNodeHints)
	}
	if hint != "" {
		found = append(found, Mark{Convention, fmt.Sprintf("named with the Godot hint %q", hint), hint})
	}
	if _, isShape := unrealPartner(name); isShape {
		found = append(found, Mark{Convention, "named as an Unreal collision shape or socket", "unreal"})
	}
	for _, word := range gameplayWords {
		if word != hint && hasWord(name, word) {
			found = append(found, Mark{Convention, "named as a " + word, word})
		}
	}
	return found
}

// LODLevel returns N for a name such as "Tree_LOD2" or "Tree_LOD2.001", and otherwise -1.
func LODLevel(name string) int {
	const tag = "_lod"
	name = Stem(name)
	prefix := withoutDigits(name)
	if len(prefix) < len(tag) || !strings.EqualFold(prefix[len(prefix)-len(tag):], tag) {
		return -1
	}
	level, err := strconv.Atoi(name[len(prefix):])
	if err != nil {
		return -1
	}
	return level
}

// BlendedByName reports whether Godot would blend a material because of its name.
func BlendedByName(material string) bool {
	return godotHint(withoutCounter(material), []string{"alpha"}) != ""
}

// ColoredByName reports whether Godot would turn on a material's vertex colours because of its name.
func ColoredByName(material string) bool {
	return godotHint(withoutCounter(material), []string{"vcol"}) != ""
}

// withoutCounter trims what Godot does before it looks for a hint.
func withoutCounter(name string) string {
	return strings.TrimRightFunc(name, func(r rune) bool {
		return r <= ' ' || '0' <= r && r <= '9' || strings.ContainsRune(godotUnderscores, r)
	})
}

func godotHint(name string, hints []string) string {
	name = strings.ToLower(name)
	separator := strings.LastIndexAny(name, "-"+godotUnderscores)
	hasDollar := strings.Contains(name, "$")
	for _, hint := range hints {
		if separator >= 0 && name[separator+1:] == hint || hasDollar && strings.Contains(name, "$"+hint) {
			return hint
		}
	}
	return ""
}

// unrealPartner returns the name of the visible mesh that a collision shape belongs to.
func unrealPartner(name string) (partner string, found bool) {
	for _, prefix := range unrealPrefixes {
		if len(name) >= len(prefix) && strings.EqualFold(name[:len(prefix)], prefix) {
			return name[len(prefix):], true
		}
	}
	return "", false
}

// hasWord reports whether an ASCII word stands in name between non-letters or camel-case humps.
func hasWord(name, word string) bool {
	boundary := func(i int) bool {
		before, _ := utf8.DecodeLastRuneInString(name[:i])
		after, _ := utf8.DecodeRuneInString(name[i:])
		hump := unicode.IsLower(before) && unicode.IsUpper(after)
		return hump || !unicode.IsLetter(before) || !unicode.IsLetter(after)
	}
	for i := range len(name) - len(word) + 1 {
		end := i + len(word)
		if name[i]|0x20 == word[0] && strings.EqualFold(name[i:end], word) && boundary(i) && boundary(end) {
			return true
		}
	}
	return false
}

func (f finder) markNames(godot bool) {
	meshHints := make([]string, len(f.s.Meshes))
	for i := 0; i < len(f.s.Meshes) && godot; i++ {
		meshHints[i] = godotHint(withoutCounter(f.s.Meshes[i].Name), godotMeshHints)
	}
	conventions := map[string][]Mark{} // big levels repeat few names
	partners := map[string]bool{}
	for i := range f.s.Nodes {
		node := &f.s.Nodes[i]
		bare := withoutCounter(node.Name)
		found, known := conventions[bare]
		if !known {
			found = bareConventions(bare, godot)
			conventions[bare] = found
		}
		for _, mark := range found {
			f.mark(i, mark)
			if partner, isShape := unrealPartner(node.Name); isShape {
				partners[strings.ToLower(Stem(partner))] = true // a counter may be the shape's or the partner's
			}
		}
		if level := LODLevel(node.Name); level >= 0 {
			f.mark(i, lodMark(level))
		}
		if node.Mesh != scene.None && meshHints[node.Mesh] != "" {
			hint := meshHints[node.Mesh]
			f.mark(i, Mark{Convention, fmt.Sprintf("drawing a mesh named with the Godot hint %q", hint), hint})
		}
	}
	for i := 0; i < len(f.s.Nodes) && len(partners) > 0; i++ {
		if partners[strings.ToLower(Stem(f.s.Nodes[i].Name))] {
			f.mark(i, Mark{Convention, "the visible partner of an Unreal collision shape", "unreal"})
		}
	}
}
