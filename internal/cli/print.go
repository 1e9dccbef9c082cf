package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/dustin/go-humanize"
	"github.com/urfave/cli/v2"

	"github.com/scenebatch/scenebatch/diag"
)

// report prints a command's result: as JSON, as text, or under --quiet not at all.
func report[T any](c *cli.Context, result T, text func(w io.Writer)) error {
	if c.Bool("json") {
		return printJSON(result)
	}
	if c.Bool("quiet") {
		return nil
	}
	var page strings.Builder
	text(&page)
	_, err := os.Stdout.WriteString(harmless(page.String()))
	return err
}

func printJSON[T any](value T) error {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return err
	}
	_, err := os.Stdout.WriteString(harmless(text.String()))
	return err
}

func printWarnings(messages []diag.Message) {
	for _, message := range messages {
		fmt.Fprintln(os.Stderr, "warning:", harmlessLine(message.Error()))
	}
}

func printFailure(args []string, err error) {
	// Further lines are indented, so that a line end in a name cannot pose as a new message.
	indent := strings.NewReplacer("\n  ", "\n  ", "\n", "\n  ")
	fmt.Fprintln(os.Stderr, "scenebatch:", indent.Replace(harmless(err.Error())))
	if slices.ContainsFunc(args, asksForJSON) {
		_ = printJSON(map[string]string{"error": err.Error()}) // there is nowhere left to say that this failed
	}
}

// asksForJSON reads an argument itself, since a failure may come before the flags are parsed.
func asksForJSON(arg string) bool {
	name, value, hasValue := strings.Cut(arg, "=")
	on, _ := strconv.ParseBool(value)
	return (name == "--json" || name == "-json") && (on || !hasValue)
}

// harmless keeps the text of a file from steering the terminal, or from reordering
// what it shows. The escapes are those of JSON, so JSON keeps its meaning.
func harmless(text string) string {
	text = strings.ToValidUTF8(text, "\uFFFD")
	var escaped strings.Builder
	for {
		at := strings.IndexFunc(text, steersDisplay)
		if at < 0 {
			return escaped.String() + text
		}
		r, size := utf8.DecodeRuneInString(text[at:])
		fmt.Fprintf(&escaped, `%s\u%04x`, text[:at], r)
		text = text[at+size:]
	}
}

func steersDisplay(r rune) bool {
	if r <= unicode.MaxLatin1 {
		return unicode.IsControl(r) && r != '\n' && r != '\t'
	}
	return unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

// harmlessLine is [harmless] for text in which a line end can only have come from a name.
func harmlessLine(text string) string { return strings.ReplaceAll(harmless(text), "\n", `\n`) }

// number gives small means a decimal, and large ones separators.
func number(value float64) string {
	if value < 100 && value != math.Trunc(value) {
		return fmt.Sprintf("%.1f", value)
	}
	return humanize.Comma(int64(math.Round(value)))
}

func byteSize(bytes float64) string {
	value, prefix := humanize.ComputeSI(bytes)
	return fmt.Sprintf("%g %sB", math.Round(10*value)/10, prefix)
}

// change reads "-94%", "+3%" or, from twice as much on, "38×".
func change(before, after float64) string {
	switch {
	case before == 0 || math.Abs(after-before) < before/200:
		return ""
	case after >= 2*before:
		return number(math.Round(10*after/before)/10) + "×"
	case after > 0 && after < before/100:
		return fmt.Sprintf("%+.1f%%", max(100*(after/before-1), -99.9))
	}
	return fmt.Sprintf("%+.0f%%", 100*(after/before-1))
}

// count returns "1 batch" or "1,024 batches".
func count(n int, singular, plural string) string {
	if n == 1 {
		return "1 " + singular
	}
	return humanize.Comma(int64(n)) + " " + plural
}
