// Command benchmark measures scenebatch beside its peers, in one run, and prints
// the tables of docs/performance.md and docs/simplify.md. Run it from the
// repository's folder, on a quiet machine that has Debian's gltfpack, Node and ../shared:
//
//	go run ./internal/dev/benchmark               every table
//	go run ./internal/dev/benchmark -only city    the rows that match
//	go run ./internal/dev/benchmark -write        and put the tables into the pages
package main

import (
	"context"
	"flag"
	"log"
	"os"
	"path/filepath"
	"regexp"

	"github.com/scenebatch/scenebatch/bundle"
)

const (
	page         = "docs/performance.md"
	simplifyPage = "docs/simplify.md"
)

// bench is where a run keeps its files, and what it was asked for.
type bench struct {
	work, shared string
	only         *regexp.Regexp
	pairs        int
}

func main() {
	only := flag.String("only", "", "measure only the rows whose table and name match this regular expression")
	work := flag.String("work", filepath.Join(os.TempDir(), "scenebatch-benchmark"),
		"folder for inputs, which are kept between runs, and outputs")
	pairs := flag.Int("pairs", 5, "how often to time each side")
	write := flag.Bool("write", false, "replace the tables that were measured whole, in their pages")
	build := flag.String("build", "", "only write the generated input of this name, to the path that follows")
	flag.Parse()
	log.SetFlags(0)
	if *build != "" {
		check(bundle.Write(context.Background(), generated()[*build](), flag.Arg(0), bundle.Options{}))
		return
	}

	b := &bench{
		work: must(filepath.Abs(*work)), shared: must(filepath.Abs("../shared")),
		only: must(regexp.Compile(*only)), pairs: *pairs,
	}
	check(os.MkdirAll(b.work, 0o777))
	run("go", "build", "-o", b.scenebatch(), ".")
	for _, each := range []struct {
		name, page string
		measure    func(*table)
	}{
		{"speed", page, b.speed}, {"waiting", page, b.optimizeTimes},
		{"shipping", page, b.optimizeCosts}, {"looks", page, b.optimizeLooks},
		{"cost", page, b.frameCost}, {"options", page, b.optionCosts}, {"work", page, b.equalWork},
		// These make this process large, and a child that is measured would inherit its peak.
		{"kernels", page, b.kernels}, {"simplifier", simplifyPage, b.simplifier},
	} {
		t := &table{name: each.name, only: b.only}
		each.measure(t)
		if *write && !t.partial {
			t.replaceIn(each.page)
		}
	}
}

func (b *bench) scenebatch() string { return filepath.Join(b.work, "scenebatch") }

func (b *bench) tools() string { return filepath.Join(b.shared, "tools", "run") }

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}
