package stats

import (
	"bytes"
	"compress/gzip"
	"context"
	"embed"
	"encoding/base64"
	"fmt"
	"strings"

	"github.com/goccy/go-json"

	"github.com/scenebatch/scenebatch/batching"
	"github.com/scenebatch/scenebatch/internal/frame"
	"github.com/scenebatch/scenebatch/internal/parallel"
	"github.com/scenebatch/scenebatch/internal/raw"
)

//go:embed page
var pageFiles embed.FS

// HTML returns the report as one page that needs no other file and no network.
// The plan, which may be nil, is one for the first file: it says what is left
// alone and why, and names the objects in the batches of a file that followed it.
func (r *Report) HTML(ctx context.Context, plan *batching.Plan) ([]byte, error) {
	sheet := newSheet(frame.Objects(r.gauge.firstDraws), r.gauge.extent.Up())
	// The figures come first, and then the picture of each file.
	blocks := make([]string, 1+len(r.Files))
	if err := parallel.For(ctx, len(blocks), func(i int) error {
		if i == 0 {
			text, err := json.Marshal(r.pageData(sheet, plan))
			blocks[i] = dataBlock(text)
			return err
		}
		pixels, err := sheet.paint(ctx, &r.Files[i-1])
		blocks[i] = dataBlock(raw.Bytes(pixels))
		return err
	}); err != nil {
		return nil, err
	}
	return []byte(strings.NewReplacer(
		"/* style */", pageText("report.css"),
		"<!-- data -->", strings.Join(blocks, "\n"),
		"/* script */", pageText("data.js", "text.js", "map.js", "plan.js", "heat.js", "scatter.js", "tables.js", "main.js"),
	).Replace(pageText("report.html"))), nil
}

// dataBlock holds data in base64, where no name can become markup.
func dataBlock(data []byte) string {
	var packed bytes.Buffer
	packer, _ := gzip.NewWriterLevel(&packed, 2) // fails only for an unknown level, as writing to memory never does
	_, _ = packer.Write(data)
	_ = packer.Close()
	return fmt.Sprintf(`<script type="application/gzip">%s</script>`, base64.StdEncoding.EncodeToString(packed.Bytes()))
}

func pageText(names ...string) (text string) {
	for _, name := range names {
		file, _ := pageFiles.ReadFile("page/" + name) // it is compiled in
		text += string(file)
	}
	return text
}
