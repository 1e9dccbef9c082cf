package marks

import (
	"slices"
	"strings"
	"unicode"

	"github.com/scenebatch/scenebatch/internal/usertext"
)

const markPrefix = "mark:"

// Pattern returns what makes --merge lift m and no other mark, or "" if nothing can.
func (m Mark) Pattern() string {
	switch {
	case m.Subject == "":
		return ""
	case m.Reason == Extras && m.Subject != unnamedProperty:
		return "property:" + literal(m.Subject)
	}
	return markPrefix + literal(m.Subject)
}

// literal returns a glob for a name. Any one character stands for what
// a pattern cannot spell or a terminal must not be sent.
func literal(name string) string {
	var glob strings.Builder
	letters := []rune(name)
	for i, r := range letters {
		atEnd := i == 0 || i == len(letters)-1
		switch {
		case strings.ContainsRune("*?[{", r):
			glob.WriteString("[" + string(r) + "]")
		case strings.ContainsRune("=}", r), !unicode.IsPrint(r), r == ' ' && atEnd:
			glob.WriteByte('?')
		default:
			glob.WriteRune(r)
		}
	}
	return glob.String()
}

// subjects are the patterns mark:SUBJECT of --merge.
type subjects struct {
	patterns []string
	used     []bool
	lifted   map[string]bool // big levels repeat few subjects
}

func newSubjects(patterns []string) *subjects {
	s := &subjects{lifted: map[string]bool{}}
	for _, pattern := range patterns {
		if strings.HasPrefix(usertext.Fold(pattern), markPrefix) {
			s.patterns = append(s.patterns, pattern)
		}
	}
	s.used = make([]bool, len(s.patterns))
	return s
}

func (s *subjects) lift(subject string) bool {
	if len(s.patterns) == 0 {
		return false
	}
	lifted, known := s.lifted[subject]
	if known {
		return lifted
	}
	for i, pattern := range s.patterns {
		if MatchName(pattern, markPrefix+subject) {
			s.used[i], lifted = true, true
		}
	}
	s.lifted[subject] = lifted
	return lifted
}

// dropUsed takes the patterns that have lifted something off a list of unmatched ones.
func (s *subjects) dropUsed(unmatched []string) []string {
	return slices.DeleteFunc(unmatched, func(pattern string) bool {
		i := slices.Index(s.patterns, pattern)
		return i >= 0 && s.used[i]
	})
}
