package obj

import (
	"bytes"
	"strings"

	"github.com/scenebatch/scenebatch/internal/usertext"
)

// plainText returns data without a byte order mark, in an encoding that extends
// ASCII, and with lines that end in a line feed.
func plainText(data []byte) []byte {
	text := bytes.TrimPrefix(data, []byte("\uFEFF"))
	// Decoding copies, so it is kept for what starts as a UTF-16 mark does.
	if len(text) > 0 && text[0] >= 0xFE {
		text = usertext.Decode(text)
	}
	// Programs from the classic Mac OS end lines with a carriage return alone.
	first, _, _ := bytes.Cut(text, []byte("\n"))
	if bytes.IndexByte(bytes.TrimSpace(first), '\r') >= 0 {
		text = bytes.ReplaceAll(text, []byte("\r"), []byte("\n"))
	}
	return text
}

// cutContinuation returns line without the backslash that joins the next line
// to it, if it has one. In a comment that is just the end of a Windows path.
func cutContinuation(line []byte) (rest []byte, continued bool) {
	rest, continued = bytes.CutSuffix(bytes.TrimRight(line, " \t\r\n"), []byte(`\`))
	return rest, continued && bytes.IndexByte(rest, '#') < 0
}

// unfold returns text with each statement on one line, and a line feed at its
// end. Blank lines replace the continuations, so line numbers still hold.
func unfold(text []byte) []byte {
	if bytes.HasSuffix(text, []byte("\n")) && bytes.IndexByte(text, '\\') < 0 {
		return text
	}
	unfolded := make([]byte, 0, len(text)+1)
	pending := 0
	for line := range bytes.Lines(text) {
		if rest, continued := cutContinuation(line); continued {
			unfolded = append(append(unfolded, rest...), ' ')
			pending++
			continue
		}
		unfolded = append(unfolded, line...)
		for ; pending > 0; pending-- {
			unfolded = append(unfolded, '\n')
		}
	}
	if !bytes.HasSuffix(unfolded, []byte("\n")) {
		unfolded = append(unfolded, '\n')
	}
	return unfolded
}

// fileNames splits the argument of mtllib. Spaces separate names, but exporters also
// write them within a name, so only one that follows the extension counts.
func fileNames(list string) []string {
	var names []string
	start, end := 0, 0
	for word := range strings.FieldsSeq(list) {
		end += strings.Index(list[end:], word) + len(word)
		if end == len(list) || strings.HasSuffix(strings.ToLower(unquote(word)), ".mtl") {
			names = append(names, unquote(strings.TrimSpace(list[start:end])))
			start = end
		}
	}
	return names
}

func unquote(name string) string { return strings.Trim(name, `"`) }
