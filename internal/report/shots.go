package report

import (
	"bytes"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"image"
	"image/jpeg"
	"math"

	"github.com/scenebatch/scenebatch/internal/parallel"
	"github.com/scenebatch/scenebatch/internal/visdiff"
)

// shot is two files from one view. The pictures are data URLs.
type shot struct {
	Title     string  `json:"title"`
	Differing float64 `json:"differing"` // in percent of the pixels
	Before    string  `json:"before"`
	After     string  `json:"after"`
}

// shotsBlock returns the view in which a file differs most from the first, and a typical one.
func (p *page) shotsBlock(ctx context.Context, file *File, index int) (string, error) {
	pair, err := p.shots(ctx, file)
	if err != nil {
		return "", err
	}
	return jsonBlock(fmt.Sprint("shots-", index), pair)
}

// shooting returns what to compare and the width of the pictures. It asks less of a level that is slow to draw.
func (p *page) shooting() (options visdiff.Options, width int) {
	const manyTriangles, heap, fewViews, fullWidth, leastWidth = 2e6, 100, 4, 880, 160
	triangles := 0
	for i := range p.sources.draws {
		triangles += p.sources.draws[i].Triangles
	}
	options.ViewsOnly = triangles > manyTriangles || p.overdraw > heap
	count := min(visdiff.DefaultViews, len(p.Views))
	if options.ViewsOnly {
		count = min(count, fewViews, 1+int(fewViews*heap/max(p.overdraw, heap)))
	}
	for i := range count {
		options.Views = append(options.Views, p.Views[i*len(p.Views)/count])
	}
	if p.overdraw > heap {
		return options, int(max(fullWidth*math.Sqrt(heap/p.overdraw), leastWidth))
	}
	return options, fullWidth
}

func (p *page) shots(ctx context.Context, file *File) ([]shot, error) {
	first := p.sources.File
	options, width := p.shooting()
	result, err := visdiff.Compare(ctx, first.level, file.level, options)
	if errors.Is(err, visdiff.ErrTooManyTexels) {
		return []shot{}, nil // the rest of the page needs no images
	}
	if err != nil || result.Worst == nil {
		return []shot{}, err
	}
	chosen := []*visdiff.Shot{result.Worst, result.Typical}
	pair := []shot{{Title: "Worst view"}, {Title: "Typical view"}}
	return pair, parallel.For(ctx, len(pair), func(i int) error {
		before, after, _ := chosen[i].Pictures(first.level, file.level, width)
		pair[i].Differing = chosen[i].Differing
		pair[i].Before = dataURL(before)
		pair[i].After = dataURL(after)
		return nil
	})
}

func dataURL(picture image.Image) string {
	var file bytes.Buffer
	_ = jpeg.Encode(&file, picture, &jpeg.Options{Quality: 90}) // fails only for a picture over 65,535 pixels wide
	return "data:image/jpeg;base64," + base64.StdEncoding.EncodeToString(file.Bytes())
}
