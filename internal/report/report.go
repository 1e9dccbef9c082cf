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
	"slices"
	"strings"

	"github.com/scenebatch/scenebatch/batching"
	"github.com/scenebatch/scenebatch/internal/codec/batchmap"
	"github.com/scenebatch/scenebatch/internal/frame"
	"github.com/scenebatch/scenebatch/internal/parallel"
	"github.com/scenebatch/scenebatch/internal/raw"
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
// The plan, which may be nil, is the one that made the second file of the first.
func HTML(ctx context.Context, comparison *stats.Report, files []File, plan *batching.Plan) ([]byte, error) {
	parallel.Ranges(len(files), 1, func(i, _ int) { files[i].draws = comparison.Draws(files[i].Scene) })
	objects := frame.Objects(files[0].draws)
	extent := frame.ExtentOf(files[0].Scene, objects)
	p := page{
		Report: comparison, sources: newSources(&files[0]),
		frusta: frame.NewFrusta(comparison.Views, extent.Span()), projection: newProjection(objects, extent.Up()),
	}
	// The figures come first, and then the picture of each file.
	blocks := make([]string, 1+len(files))
	if err := parallel.For(ctx, len(blocks), func(i int) error {
		if i == 0 {
			text, err := json.Marshal(p.data(files, plan))
			blocks[i] = dataBlock(text)
			return err
		}
		pixels, err := p.projection.render(ctx, &files[i-1])
		blocks[i] = dataBlock(raw.Bytes(pixels))
		return err
	}); err != nil {
		return nil, err
	}
	script := pageText("data.js", "text.js", "map.js", "plan.js", "heat.js", "scatter.js", "tables.js", "main.js")
	return []byte(strings.NewReplacer(
		"/* style */", pageText("report.css"), "<!-- data -->", strings.Join(blocks, "\n"), "/* script */", script,
	).Replace(pageText("report.html"))), nil
}

// dataBlock holds data in base64, where no name can become markup.
func dataBlock(data []byte) string {
	var packed bytes.Buffer
	packer, _ := gzip.NewWriterLevel(&packed, 2) // fails only for an unknown level, as writing to memory never does
	_, _ = packer.Write(data)
	_ = packer.Close()
	return `<script type="application/gzip">` + base64.StdEncoding.EncodeToString(packed.Bytes()) + "</script>"
}

func pageText(names ...string) (text string) {
	for _, name := range names {
		file, _ := pageFiles.ReadFile("page/" + name) // it is compiled in
		text += string(file)
	}
	return text
}
