// Command benchmark measures scenebatch beside its peers, in one run, and prints the tables of docs/performance.md,
// docs/simplify.md and the README. Run it from the repository's folder, on a quiet machine that has Debian's gltfpack
// and webp, Node, Chromium and ../shared:
//
//	go run ./internal/dev/benchmark               every table
//	go run ./internal/dev/benchmark -only city    the rows that match
//	go run ./internal/dev/benchmark -write        and put the tables into the pages
//
// A row that fails is marked, the others go on, and the exit code is 1.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/scenebatch/scenebatch/bundle"
)

const page = "docs/performance.md"

// bench is where a run keeps its files, what it was asked for, and what it has measured.
type bench struct {
	work, shared string
	pairs        int
	timings      map[string]timing // by command line
	levels       sync.Map          // *level by name
}

func main() {
	only := flag.String("only", "", "measure only the rows whose table and name match this regular expression")
	work := flag.String("work", filepath.Join(os.TempDir(), "scenebatch-benchmark"),
		"folder for inputs, which are kept between runs, and outputs")
	pairs := flag.Int("pairs", 3, "how often to time each side")
	write := flag.Bool("write", false, "replace the tables that were measured whole, in their pages")
	build := flag.String("build", "", "only write the generated input of this name, to the path that follows")
	flag.Parse()
	log.SetFlags(0)

	b := &bench{pairs: *pairs, timings: map[string]timing{}}
	err := attempt(func() {
		b.work = must(filepath.Abs(*work))
		b.shared = must(filepath.Abs("../shared"))
		if *build != "" {
			check(bundle.Write(context.Background(), b.generators()[*build](), flag.Arg(0), bundle.Options{}))
			return
		}
		check(b.measureTables(must(regexp.Compile(*only)), *write))
	})
	if err != nil {
		log.Fatal(err)
	}
}

func (b *bench) measureTables(only *regexp.Regexp, write bool) error {
	check(os.MkdirAll(b.results(), 0o777))
	defer os.RemoveAll(b.results())
	run("go", "build", "-o", b.scenebatch(), ".")

	var failed []string
	for _, each := range []struct {
		name, page string
		measure    func(*table)
	}{
		// This comes first because a child inherits its parent's peak memory, and other tables make this process large.
		{"speed", page, b.speed},
		// These are timed too, so they come before large results are left for the system to flush.
		{"waiting", page, b.optimizeTimes}, {"kernels", page, b.kernels},
		{"basis", page, b.basisEncoders}, {"webp", page, b.webpEncoders},

		{"shipping", page, b.optimizeCosts}, {"looks", page, b.optimizeLooks}, {"headline", "README.md", b.headline},
		{"cost", page, b.frameCost}, {"options", page, b.optionCosts}, {"work", page, b.equalWork},
		{"atlas", page, b.atlases}, {"babylon", page, b.babylonTarget}, {"ktx2", page, b.textureMemory},
		{"lod", page, b.levelsOfDetail}, {"simplifier", "docs/simplify.md", b.simplifier},
	} {
		t, start := &table{name: each.name, only: only}, time.Now()
		err := attempt(func() {
			each.measure(t)
			if write && !t.partial {
				t.replaceIn(each.page)
			}
		})
		if err != nil {
			t.fail("table", err)
		}
		if len(t.rows) > 0 {
			log.Printf("The table %q took %s.", t.name, time.Since(start).Round(time.Second))
		}
		failed = append(failed, t.failed...)
	}
	if len(failed) > 0 {
		return fmt.Errorf("these failed:\n%s", strings.Join(failed, "\n"))
	}
	return nil
}

func (b *bench) scenebatch() string { return filepath.Join(b.work, "scenebatch") }

func (b *bench) tools() string { return filepath.Join(b.shared, "tools", "run") }

// attempt returns the error at which check or must ended some work, or any other panic.
func attempt(work func()) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v", cause)
		}
	}()
	work()
	return nil
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}
