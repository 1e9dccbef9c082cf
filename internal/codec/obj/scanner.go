package obj

import (
	"bytes"
	"fmt"
	"math"
	"strconv"
	"strings"
)

// A scanner reads the statements of unfolded text. Only nextLine passes a line
// feed, and the text ends in one, so no loop needs to watch for its end.
type scanner struct {
	text []byte
	at   int
	line int // how many lie before this one
}

func (s *scanner) more() bool { return s.at < len(s.text) }

func (s *scanner) nextLine() {
	if s.text[s.at] != '\n' {
		s.at += bytes.IndexByte(s.text[s.at:], '\n')
	}
	s.at++
	s.line++
}

// locate names the current line in err, or the first line of a continued statement.
func (s *scanner) locate(err error) error { return fmt.Errorf("line %d: %w", s.line+1, err) }

// isSpace takes in control characters, with which some programs pad their files.
func isSpace(c byte) bool { return c <= ' ' }

// hasArgument skips spaces, and reports whether the statement goes on.
func (s *scanner) hasArgument() bool {
	for text, at := s.text, s.at; ; at++ {
		if c := text[at]; !isSpace(c) || c == '\n' {
			s.at = at
			return c != '\n' && c != '#'
		}
	}
}

// word returns the next argument, which is empty if there is none.
func (s *scanner) word() []byte {
	if !s.hasArgument() {
		return nil
	}
	start := s.at
	for !isSpace(s.text[s.at]) {
		s.at++
	}
	return s.text[start:s.at]
}

// statement returns the word that starts a statement, in lower case. It sees past
// the byte order mark of a file that was appended, and the no-break spaces of text
// from a web page, since a vertex that went unread would shift all after it.
func (s *scanner) statement() string {
	const invisible = "\uFEFF\u00A0"
	for {
		word := s.word()
		visible := bytes.TrimLeft(word, invisible)
		if len(visible) == 0 && len(word) > 0 {
			continue
		}
		statement, rest, _ := bytes.Cut(visible, []byte("\u00A0"))
		if bytes.HasPrefix(statement, []byte("#")) {
			return ""
		}
		s.at -= len(rest)
		return strings.ToLower(string(statement))
	}
}

// name returns the rest of the statement. Names such as "Material #25" are
// common, so here a hash starts a comment only if it stands alone.
func (s *scanner) name() string {
	rest := s.text[s.at:]
	rest = rest[:bytes.IndexByte(rest, '\n')]
	for i := 1; i < len(rest)-1; i++ {
		if rest[i] == '#' && isSpace(rest[i-1]) && isSpace(rest[i+1]) {
			rest = rest[:i]
		}
	}
	return string(bytes.TrimSpace(bytes.TrimRight(rest, "\x00\x1a")))
}

// maxDigits is as many decimal digits as always fit in an int64.
const maxDigits = 18

// powersOfTen are those that a float64 holds exactly.
var powersOfTen = [...]float64{
	1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11,
	1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22,
}

// digits appends the decimal digits at text[at:] to value, and returns their end.
func digits(text []byte, at int, value int64) (int64, int) {
	for ; text[at]-'0' <= 9; at++ {
		value = value*10 + int64(text[at]-'0')
	}
	return value, at
}

// integer reads the one at text[at:], which is zero if there is none, and
// returns its end. It stops short of one that would overflow.
func integer(text []byte, at int) (value int64, end int) {
	sign := int64(1)
	switch text[at] {
	case '-':
		sign, at = -1, at+1
	case '+':
		at++
	}
	value, end = digits(text, at, 0)
	if end-at > maxDigits {
		end = at
	}
	return sign * value, end
}

// numbers reads arguments into dst until either runs out, and says how many.
// Ordinary decimals, which are nearly all of a file, are converted here to within
// one unit in the last place of a float64.
func (s *scanner) numbers(dst []float64) (int, error) {
	text := s.text
	for n := range dst {
		if !s.hasArgument() {
			return n, nil
		}
		// Signs are as good as random, so they are handled without a branch.
		minus := 0
		if text[s.at] == '-' {
			minus = 1
		}
		start := s.at + minus
		value, end := digits(text, start, 0)
		count, decimals := end-start, 0
		if text[end] == '.' {
			start = end + 1
			value, end = digits(text, start, value)
			decimals = end - start
			count += decimals
		}
		if text[end]|0x20 == 'e' {
			exponent, after := integer(text, end+1)
			decimals -= int(min(max(exponent, -99), 99))
			end = after
		}
		if count > 0 && count <= maxDigits && uint(decimals) < uint(len(powersOfTen)) && isSpace(text[end]) {
			dst[n] = float64(value*int64(1-2*minus)) / powersOfTen[decimals]
			s.at = end
			continue
		}
		var err error
		dst[n], err = parseNumber(s.word())
		if err != nil {
			return n, err
		}
	}
	return len(dst), nil
}

// parseNumber reads any spelling of a number. All that is not finite is NaN.
func parseNumber(word []byte) (float64, error) {
	value, err := strconv.ParseFloat(string(word), 64)
	if err != nil {
		value, err = strconv.ParseFloat(normalizeNumber(string(word)), 64)
	}
	switch {
	case math.Abs(value) > math.MaxFloat32:
		return math.NaN(), nil
	case err != nil:
		return 0, fmt.Errorf("%.40q is not a number", word)
	}
	return value, nil
}

// normalizeNumber turns what C runtimes, Fortran and European locales print into what
// strconv reads.
func normalizeNumber(word string) string {
	word = strings.ToLower(word)
	if bare := strings.TrimLeft(word, "+-"); strings.HasPrefix(bare, "1.#") || strings.HasPrefix(bare, "nan") {
		return "nan" // 1.#IND00, 1.#QNAN, -nan(ind)
	}
	word, _, _ = strings.Cut(word, "#")
	word = strings.TrimRight(word, ",f")
	return strings.Replace(strings.Replace(word, ",", ".", 1), "d", "e", 1)
}
