// Package report makes the page that shows where the cost of a level lies.
// It shows what it is given, and plans nothing itself.
package report

import (
	"bytes"
	"compress/gzip"
	"context"
	"embed"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/scenebatch/scenebatch/batching"
	"github.com/scenebatch/scenebatch/internal/codec/batchmap"
	"github.com/scenebatch/scenebatch/internal/frame"
	"github.com/scenebatch/scenebatch/internal/parallel"
	"github.com/scenebatch/scenebatch/internal/render"
	"github.com/scenebatch/scenebatch/scene"
	"github.com/scenebatch/scenebatch/stats"
)

//go:embed page
var pageFiles embed.FS

// File is one of the files that were compared.
type File struct {
	Scene *scene.Scene
	// Instances holds the objects of each instanced batch, by its node; other batches have ranges.
	// It is nil unless a map or a plan says that batching made the file.
	Instances map[int][]batchmap.Source

	draws []frame.Draw
	byID  map[[2]int]int // finds a draw by its node and primitive
	level *render.Level
}

func (f *File) setDraws(draws []frame.Draw) {
	f.draws = draws
	f.byID = make(map[[2]int]int, len(draws))
	for i, d := range draws {
		f.byID[[2]int{d.Node, d.Primitive}] = i
	}
}

// Mapped returns a file that has the ranges of its map.
func Mapped(s *scene.Scene, m *batchmap.Map) File {
	file := File{Scene: s, Instances: map[int][]batchmap.Source{}}
	for _, group := range m.Instanced {
		file.Instances[group.Node] = group.Instances
	}
	return file
}

// Planned returns the file that a plan made. It spares the bounds that a map of the plan would need.
func Planned(s *scene.Scene, plan *batching.Plan) File {
	instanced := *plan
	hasRanges := func(b batching.Batch) bool { return !b.Instanced }
	instanced.Batches = slices.DeleteFunc(slices.Clone(plan.Batches), hasRanges)
	return Mapped(s, instanced.Map(s))
}

// HTML returns a comparison of files as one page that needs no other file and no network.
// The run is nil unless it is known how the files were made.
func HTML(ctx context.Context, comparison *stats.Report, files []File, run *Batching) ([]byte, error) {
	// One plan or picture of a dense level can take seconds.
	return parallel.Await(ctx, func() ([]byte, error) { return compose(ctx, comparison, files, run) })
}

func compose(ctx context.Context, comparison *stats.Report, files []File, run *Batching) ([]byte, error) {
	images := render.NewImages()
	if err := parallel.For(ctx, len(files), func(i int) (err error) {
		files[i].setDraws(comparison.Draws(files[i].Scene))
		files[i].level, err = render.New(ctx, files[i].Scene, images, nil)
		return err
	}); err != nil {
		return nil, err
	}
	p, err := newPage(ctx, comparison, &files[0])
	if err != nil {
		return nil, err
	}
	// Each other file has plans and shots, and the figures come last.
	blocks := make([]string, 2*len(files)-1)
	if err := parallel.For(ctx, len(blocks), func(i int) (err error) {
		switch file := 1 + i/2; {
		case file == len(files):
			blocks[i], err = jsonBlock("figures", p.data(files, run))
		case i%2 == 0:
			blocks[i], err = p.planBlocks(ctx, &files[file], file)
		default:
			blocks[i], err = p.shotsBlock(ctx, &files[file], file)
		}
		return err
	}); err != nil {
		return nil, err
	}
	script := pageText("data.js", "text.js", "input.js", "map.js", "plan.js", "heat.js", "scatter.js",
		"search.js", "selection.js", "tables.js", "shots.js", "main.js")
	return []byte(strings.NewReplacer(
		"/* style */", pageText("report.css"), "/* script */", script,
		"<!-- data -->", p.firstPlans+strings.Join(blocks, ""),
	).Replace(pageText("report.html"))), nil
}

func jsonBlock[T any](name string, value T) (string, error) {
	text, err := json.Marshal(value)
	return dataBlock(name, text), err
}

// dataBlock holds data in base64, where no name can become markup.
func dataBlock(name string, data []byte) string {
	var packed bytes.Buffer
	packer, _ := gzip.NewWriterLevel(&packed, 4) // fails only for an unknown level, as writing to memory never does
	_, _ = packer.Write(data)
	_ = packer.Close()
	text := base64.StdEncoding.EncodeToString(packed.Bytes())
	return fmt.Sprintf(`<script type="application/gzip" id="data-%s">%s</script>`, name, text) + "\n"
}

func pageText(names ...string) (text string) {
	for _, name := range names {
		file, _ := pageFiles.ReadFile("page/" + name) // it is compiled in
		text += string(file)
	}
	return text
}
