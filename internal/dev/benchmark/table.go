package main

import (
	"fmt"
	"log"
	"math"
	"os"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
)

// table is Markdown that is printed as it grows.
type table struct {
	name, header string
	width        int
	only         *regexp.Regexp
	rows         []row
	partial      bool     // some rows were not asked for
	failed       []string // table and name of each row
}

type row struct {
	cells  []string
	ratios map[int]float64 // by column
}

func (r *row) add(cells ...string) { r.cells = append(r.cells, cells...) }

func (r *row) addf(format string, value float64) { r.add(fmt.Sprintf(format, value)) }

// addRatio adds a cell that counts toward the mean of its column.
func (r *row) addRatio(ratio float64) {
	if r.ratios == nil {
		r.ratios = map[int]float64{}
	}
	r.ratios[len(r.cells)] = ratio
	r.add(times(ratio))
}

// columns takes the headings. Those from the numeric one on are set to the right.
func (t *table) columns(numeric int, headings ...string) {
	rule := strings.Repeat("---|", numeric) + strings.Repeat("--:|", len(headings)-numeric)
	t.width = len(headings)
	t.header = t.line(headings) + "|" + rule + "\n"
}

func (t *table) wants(name string) bool {
	wanted := t.only.MatchString(t.name + " " + name)
	t.partial = t.partial || !wanted
	return wanted
}

// measure adds one row, with the machine to itself.
func (t *table) measure(name string, fill func(r *row)) {
	t.measureAll([]string{name}, func(r *row, _ int) { fill(r) })
}

// measureAll adds rows that time nothing, and so can share the machine.
func (t *table) measureAll(names []string, fill func(r *row, i int)) {
	rows, errs := make([]row, len(names)), make([]error, len(names))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, name := range names {
		if t.wants(name) {
			group.Go(func() error {
				errs[i] = attempt(func() { fill(&rows[i], i) })
				return nil
			})
		}
	}
	check(group.Wait())
	for i, r := range rows {
		if errs[i] != nil {
			t.fail(names[i], errs[i])
			t.add(row{cells: []string{names[i], "*failed*"}})
		} else if len(r.cells) > 0 {
			t.add(r)
		}
	}
}

func (t *table) fail(name string, err error) {
	log.Printf("%s %s: %v", t.name, name, err)
	t.failed = append(t.failed, t.name+" "+name)
}

func (t *table) add(r row) {
	if len(t.rows) == 0 {
		fmt.Print("\n", t.header)
	}
	fmt.Print(t.line(r.cells))
	t.rows = append(t.rows, r)
}

// addMeans adds the geometric mean of each column of ratios, over the rows so far that have any.
func (t *table) addMeans() {
	columns, count := map[int][]float64{}, 0
	for _, r := range t.rows {
		for column, ratio := range r.ratios {
			columns[column] = append(columns[column], ratio)
			count = max(count, len(columns[column]))
		}
	}
	if count < 2 {
		return
	}
	cells := make([]string, t.width)
	cells[0] = fmt.Sprintf("**Geometric mean of %d**", count)
	for column, ratios := range columns {
		cells[column] = "**" + times(geometricMean(ratios)) + "**"
	}
	t.add(row{cells: cells})
}

func geometricMean(values []float64) float64 {
	var sum float64
	for _, value := range values {
		sum += math.Log(value)
	}
	return math.Exp(sum / float64(len(values)))
}

// line leaves the cells that are missing at the end of a row empty.
func (t *table) line(cells []string) string {
	return "| " + strings.Join(slices.Concat(cells, make([]string, t.width-len(cells))), " | ") + " |\n"
}

func (t *table) replaceIn(path string) {
	begin, end := "<!-- "+t.name+" -->\n", "<!-- end -->"
	before, rest, found := strings.Cut(string(must(os.ReadFile(path))), begin)
	_, after, closed := strings.Cut(rest, end)
	if !found || !closed {
		check(fmt.Errorf("%s has no place for the table %q", path, t.name))
	}
	text := t.header
	for _, r := range t.rows {
		text += t.line(r.cells)
	}
	check(os.WriteFile(path, []byte(before+begin+text+end+after), 0o666))
}
