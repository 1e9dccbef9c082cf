package main

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
)

// eightLevels are the corpus's levels but the two where the peers gain by merging what must stay apart.
var eightLevels = []string{
	"dungeon", "folio-intro", "fps-map", "museum", "plaza-street", "race-track", "tps-lights", "truck-town",
}

// thirteenLevels add four more real levels and a generated one with 60 tiling textures.
var thirteenLevels = append(slices.Clone(eightLevels), "vegetation", "plaza-lobby", "room", "zdm2", "halls")

// source is the job that leaves a level as it is.
const source = ""

// level makes each result of an input once, and has each tool measure it once, however many tables show it.
type level struct {
	*bench
	name string

	mu      sync.Mutex
	files   map[string]string // by job
	answers map[question]json.RawMessage
}

// question is a tool with its flags, and the file that it is to measure.
type question struct{ tool, file string }

func (b *bench) level(name string) *level {
	l := &level{bench: b, name: name, files: map[string]string{}, answers: map[question]json.RawMessage{}}
	known, _ := b.levels.LoadOrStore(name, l)
	return known.(*level)
}

// results is the folder of what the tables share, which is removed after a run.
func (b *bench) results() string { return filepath.Join(b.work, "results") }

// file returns the result of a job. It is named by its content, so equal results have one path.
func (l *level) file(job string) string {
	l.mu.Lock()
	defer l.mu.Unlock()
	if job == source {
		return l.input(l.name)
	}
	if l.files[job] == "" {
		fresh := filepath.Join(l.results(), l.name+".glb")
		run(l.command(l.name, job, fresh)...)
		path := filepath.Join(l.results(), fmt.Sprintf("%s-%.8x.glb", l.name, digest(fresh)))
		check(os.Rename(fresh, path))
		l.files[job] = path
	}
	return l.files[job]
}

func digest(path string) []byte {
	file, hash := must(os.Open(path)), sha256.New()
	defer file.Close()
	must(io.Copy(hash, file))
	return hash.Sum(nil)
}

// ask returns an independent tool's row for each job. The results that it has not seen go to it in one call, after
// the source, in which it places its views.
func ask[Row any](l *level, jobs []string, tool ...string) []Row {
	var questions []question
	for _, job := range jobs {
		questions = append(questions, question{fmt.Sprint(tool), l.file(job)})
	}
	files := []string{l.file(source)}

	l.mu.Lock()
	defer l.mu.Unlock()
	unanswered := slices.DeleteFunc(slices.Clone(questions), func(q question) bool { return l.answers[q] != nil })
	for _, q := range unanswered {
		if !slices.Contains(files, q.file) {
			files = append(files, q.file)
		}
	}
	if len(unanswered) > 0 {
		for i, answer := range toolRows[json.RawMessage](l.bench, slices.Concat(tool, files)...) {
			l.answers[question{fmt.Sprint(tool), files[i]}] = answer
		}
	}
	rows := make([]Row, len(jobs))
	for i, q := range questions {
		check(json.Unmarshal(l.answers[q], &rows[i]))
	}
	return rows
}

func toolRows[Row any](b *bench, arguments ...string) (rows []Row) {
	check(json.Unmarshal(run(slices.Concat([]string{b.tools()}, arguments, []string{"--json"})...), &rows))
	return rows
}

// score is a row of the tool of that name.
type score struct{ Draws, Triangles, Cost, CacheMisses float64 }

// costAt returns the frame cost for another cost of a draw than the tool's. It does not use Draws, which is rounded.
func (s score) costAt(drawCost float64) float64 {
	return (s.Cost-s.Triangles)/2000*drawCost + s.Triangles
}

func (l *level) scores(jobs ...string) []score { return l.scoresWith(nil, jobs...) }

// scoresWith returns means over three seeds of views for the thirteen, and takes one seed for the large levels.
func (l *level) scoresWith(flags []string, jobs ...string) []score {
	seeds := 1
	if slices.Contains(thirteenLevels, l.name) {
		seeds = 3
	}
	means := make([]score, len(jobs))
	for seed := range seeds {
		tool := append([]string{"score", "--seed", strconv.Itoa(seed + 1)}, flags...)
		for i, s := range ask[score](l, jobs, tool...) {
			means[i].Draws += s.Draws / float64(seeds)
			means[i].Triangles += s.Triangles / float64(seeds)
			means[i].Cost += s.Cost / float64(seeds)
			means[i].CacheMisses = s.CacheMisses
		}
	}
	return means
}

// weight is a row of the tool "weigh".
type weight struct{ GzipKB, GPUGeometryKB, GPUTextureKB float64 }

func (w weight) download() float64 { return 1000 * w.GzipKB }

func (w weight) onGPU() float64 { return 1000 * (w.GPUGeometryKB + w.GPUTextureKB) }

func (l *level) weights(jobs ...string) []weight { return ask[weight](l, jobs, "weigh") }

// look is a row of the tool of that name.
type look struct{ Strays, Shift float64 }

func (l *level) looks(jobs ...string) []look { return ask[look](l, jobs, "look") }

// overLevels adds a row for each level, which starts with its name. Nothing in it may be timed.
func (b *bench) overLevels(t *table, names []string, fill func(r *row, l *level)) {
	t.measureAll(names, func(r *row, i int) {
		r.add(names[i])
		fill(r, b.level(names[i]))
	})
}
