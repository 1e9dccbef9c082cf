package main

import (
	"fmt"
	"log"
	"os"
	"regexp"
	"strings"
)

// table is Markdown that is printed as it grows.
type table struct {
	name, header string
	only         *regexp.Regexp
	text         strings.Builder
	partial      bool
}

func (t *table) wants(row string) bool {
	wanted := t.only.MatchString(t.name + " " + row)
	t.partial = t.partial || !wanted
	return wanted
}

// columns takes the headings. Those from the numeric one on are set to the right.
func (t *table) columns(numeric int, headings ...string) {
	rule := strings.Repeat("---|", numeric) + strings.Repeat("--:|", len(headings)-numeric)
	t.header = line(headings) + "|" + rule + "\n"
}

func (t *table) add(cells ...string) {
	text := line(cells)
	if t.text.Len() == 0 {
		text = t.header + text
		fmt.Println()
	}
	fmt.Print(text)
	t.text.WriteString(text)
}

func line(cells []string) string { return "| " + strings.Join(cells, " | ") + " |\n" }

func (t *table) replaceIn(path string) {
	begin, end := "<!-- "+t.name+" -->\n", "<!-- end -->"
	before, rest, found := strings.Cut(string(must(os.ReadFile(path))), begin)
	_, after, closed := strings.Cut(rest, end)
	if !found || !closed {
		log.Fatalf("%s has no place for the table %q", path, t.name)
	}
	check(os.WriteFile(path, []byte(before+begin+t.text.String()+end+after), 0o666))
}
