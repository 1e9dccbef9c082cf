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
	encoder := json.NewEncoder(os.Stdout)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

func printWarnings(messages []diag.Message) {
	for _, message := range messages {
		fmt.Fprintln(os.Stderr, "warning:", harmless(message.Error()))
	}
}

func printFailure(args []string, err error) {
	fmt.Fprintln(os.Stderr, "scenebatch:", harmless(err.Error()))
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

// harmless keeps the names in a file from steering the terminal.
func harmless(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return unicode.ReplacementChar
		}
		return r
	}, text)
}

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
