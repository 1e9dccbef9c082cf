package cli

import (
	"encoding/csv"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/rivo/uniseg"

	"github.com/scenebatch/scenebatch/internal/table"
	"github.com/scenebatch/scenebatch/pipeline"
	"github.com/scenebatch/scenebatch/stats"
)

// tableCells lays a report out for people: the header, then each figure that is
// not 0 in every file. Each file after the first has a second column, for its change.
func tableCells(r *stats.Report) [][]string {
	cells := [][]string{{"", "", oneLine(r.Files[0].Name)}}
	for _, file := range r.Files[1:] {
		cells[0] = append(cells[0], oneLine(file.Name), "")
	}
	above := ""
	for _, row := range r.Rows {
		if slices.Max(row.Values) == 0 && strings.HasPrefix(row.Key, "indexWidths") {
			continue
		}
		line := []string{row.Label, row.Detail, figure(row.Unit, row.Values[0])}
		if row.Label == above {
			line[0] = ""
		}
		for _, value := range row.Values[1:] {
			line = append(line, figure(row.Unit, value), change(row.Values[0], value))
		}
		cells = append(cells, line)
		above = row.Label
	}
	return cells
}

func figure(unit table.Unit, value float64) string {
	switch unit {
	case table.Bytes:
		return byteSize(value)
	case table.Ratio:
		return fmt.Sprintf("%.2f", value)
	}
	return number(value)
}

const orbitNote = "the views orbit the model, which is seen from outside; --views inside stands in it"

// printCaption says how the figures were counted, and what became of a budget.
func printCaption(w io.Writer, c *pipeline.Comparison, text func(string) string) {
	fmt.Fprintf(w, "\n%s, culled by %s; frame cost is %s × draws + triangles\n",
		count(len(c.Views), "view", "views"), c.Culling, number(c.DrawCost))
	if c.Orbit {
		fmt.Fprintln(w, orbitNote)
	}
	if c.AutoInstancing {
		fmt.Fprintln(w, "the visible nodes of a mesh count as one draw")
	}
	if c.UnculledInstances {
		fmt.Fprintln(w, "instances count in every view")
	}
	for _, file := range c.Checked {
		verdict := "within"
		if slices.ContainsFunc(c.Overruns, func(o stats.Overrun) bool { return o.File == file }) {
			verdict = "over"
		}
		fmt.Fprintf(w, "%s is %s budget\n", text(oneLine(file)), verdict)
	}
	if len(c.Checked) > 0 && len(c.Files) > 1 {
		fmt.Fprintf(w, "%s is the baseline, and was not checked\n", text(oneLine(c.Files[0].Name)))
	}
}

func printTable(w io.Writer, c *pipeline.Comparison) {
	const labelColumns = 2
	cells := tableCells(c.Report)
	widths := make([]int, len(cells[0]))
	for _, line := range cells {
		for k, cell := range line {
			widths[k] = max(widths[k], uniseg.StringWidth(cell))
		}
	}
	for _, line := range cells {
		for k, cell := range line {
			if gap := strings.Repeat(" ", widths[k]-uniseg.StringWidth(cell)); k < labelColumns {
				line[k] = cell + gap
			} else {
				line[k] = " " + gap + cell
			}
		}
		fmt.Fprintln(w, strings.TrimRight(strings.Join(line, " "), " "))
	}
	printCaption(w, c, func(text string) string { return text })
}

func printMarkdown(w io.Writer, c *pipeline.Comparison) {
	cells := tableCells(c.Report)
	for k, name := range cells[0] {
		cells[0][k] = markdownText(name)
	}
	rule := append([]string{"---", "---"}, slices.Repeat([]string{"--:"}, len(cells[0])-2)...)
	for _, line := range slices.Insert(cells, 1, rule) {
		fmt.Fprintf(w, "| %s |\n", strings.Join(line, " | "))
	}
	var caption strings.Builder
	printCaption(&caption, c, markdownText)
	for line := range strings.Lines(strings.TrimPrefix(caption.String(), "\n")) {
		fmt.Fprint(w, "\n", line)
	}
}

func markdownText(text string) string {
	var escaped strings.Builder
	for _, r := range text {
		if strings.ContainsRune("\\`*_[]<>|&~#!$@:", r) {
			escaped.WriteByte('\\')
		}
		escaped.WriteRune(r)
	}
	return escaped.String()
}

// printCSV gives plain numbers under stable keys, and changes as fractions.
func printCSV(w io.Writer, c *pipeline.Comparison) {
	plain := func(value float64) string { return strconv.FormatFloat(math.Round(value*1e4)/1e4+0, 'f', -1, 64) }
	records := [][]string{{"figure", spreadsheetText(c.Files[0].Name)}}
	for _, file := range c.Files[1:] {
		records[0] = append(records[0], spreadsheetText(file.Name), "change of "+file.Name)
	}
	for _, row := range c.Rows {
		record := []string{row.Key, plain(row.Values[0])}
		for i := 1; i < len(c.Files); i++ {
			record = append(record, plain(row.Values[i]), "")
			if fraction, known := c.Files[i].Change[row.Key]; known {
				record[len(record)-1] = plain(fraction)
			}
		}
		records = append(records, record)
	}
	_ = csv.NewWriter(w).WriteAll(records) // w is in memory
}

// spreadsheetText keeps a name from being taken for a formula.
func spreadsheetText(text string) string {
	if strings.IndexAny(text, "=+-@\t\r") == 0 {
		return "'" + text
	}
	return text
}
