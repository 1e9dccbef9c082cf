package stats

// Row is one figure across the files of a report.
type Row struct {
	Key    string    `json:"key"`    // stable, and its path in a [Column]'s JSON: "perView.draws.mean"
	Label  string    `json:"label"`  // "draws per view"
	Detail string    `json:"detail"` // tells apart the rows of one label: "mean"
	Unit   Unit      `json:"unit"`
	Values []float64 `json:"values"`
}

// Unit says how a figure reads.
type Unit string

// The units.
const (
	Count Unit = "count"
	Bytes Unit = "bytes"
	Ratio Unit = "ratio"
)

// Rows returns the figures in the order in which tables show them.
func (r *Report) Rows() (rows []Row) {
	for i := range r.Files {
		for k, row := range r.Files[i].rows() {
			if i == 0 {
				rows = append(rows, row)
			} else {
				rows[k].Values = append(rows[k].Values, row.Values...)
			}
		}
	}
	return rows
}

func (c *Column) rows() (rows []Row) {
	add := func(key, label, detail string, unit Unit, value float64) {
		rows = append(rows, Row{key, label, detail, unit, []float64{value}})
	}
	spread := func(key, label string, s Spread) {
		add("perView."+key+".mean", label, "mean", Count, s.Mean)
		add("perView."+key+".p95", label, "95%", Count, s.P95)
		add("perView."+key+".worst", label, "worst", Count, s.Worst)
	}
	spread("frameCost", "frame cost", c.PerView.FrameCost)
	spread("draws", "draws per view", c.PerView.Draws)
	spread("triangles", "triangles per view", c.PerView.Triangles)
	add("perView.outOfViewTriangles.mean", "triangles out of view", "mean", Count, c.PerView.OutOfView.Mean)
	add("perView.materialSwitches.mean", "material switches", "mean", Count, c.PerView.MaterialSwitches.Mean)
	add("perView.shaderSwitches.mean", "shader switches", "mean", Count, c.PerView.ShaderSwitches.Mean)
	add("triangles", "triangles in all", "", Count, float64(c.Triangles))
	add("draws", "draws in all", "", Count, float64(c.Draws))
	add("indexWidths.8", "draws by index width", "8-bit", Count, float64(c.IndexWidths.Bits8))
	add("indexWidths.16", "draws by index width", "16-bit", Count, float64(c.IndexWidths.Bits16))
	add("indexWidths.32", "draws by index width", "32-bit", Count, float64(c.IndexWidths.Bits32))
	add("indexWidths.none", "draws by index width", "none", Count, float64(c.IndexWidths.None))
	add("cacheMisses", "cache misses a triangle", "", Ratio, c.CacheMisses)
	add("vertexBytes", "vertex bytes", "", Bytes, float64(c.VertexBytes))
	add("indexBytes", "index bytes", "", Bytes, float64(c.IndexBytes))
	add("bytes", "file size", "", Bytes, float64(c.Bytes))
	return rows
}
