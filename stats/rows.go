package stats

import (
	"github.com/scenebatch/scenebatch/internal/table"
)

// tabulate fills in r.Rows and each file's Change.
func (r *Report) tabulate() {
	r.Rows = r.Files[0].rows()
	for i := 1; i < len(r.Files); i++ {
		c := &r.Files[i]
		c.Change = map[string]float64{}
		for k, own := range c.rows() {
			row := &r.Rows[k]
			row.Values = append(row.Values, own.Values...)
			if row.Values[0] != 0 {
				c.Change[row.Key] = row.Values[i]/row.Values[0] - 1
			}
		}
	}
}

func (c *Column) rows() (rows []table.Row) {
	add := func(key, label, detail string, unit table.Unit, value float64) {
		rows = append(rows, table.Row{Key: key, Label: label, Detail: detail, Unit: unit, Values: []float64{value}})
	}
	spread := func(key, label string, s Spread) {
		add("perView."+key+".mean", label, "mean", table.Count, s.Mean)
		add("perView."+key+".p95", label, "95%", table.Count, s.P95)
		add("perView."+key+".worst", label, "worst", table.Count, s.Worst)
	}
	spread("frameCost", "frame cost", c.PerView.FrameCost)
	spread("draws", "draws per view", c.PerView.Draws)
	spread("triangles", "triangles per view", c.PerView.Triangles)
	add("perView.outOfViewTriangles.mean", "triangles out of view", "mean", table.Count, c.PerView.OutOfView.Mean)
	add("perView.materialSwitches.mean", "material switches", "mean", table.Count, c.PerView.MaterialSwitches.Mean)
	add("perView.shaderSwitches.mean", "shader switches", "mean", table.Count, c.PerView.ShaderSwitches.Mean)
	add("triangles", "triangles in all", "", table.Count, float64(c.Triangles))
	add("draws", "draws in all", "", table.Count, float64(c.Draws))
	add("indexWidths.8", "draws by index width", "8-bit", table.Count, float64(c.IndexWidths.Bits8))
	add("indexWidths.16", "draws by index width", "16-bit", table.Count, float64(c.IndexWidths.Bits16))
	add("indexWidths.32", "draws by index width", "32-bit", table.Count, float64(c.IndexWidths.Bits32))
	add("indexWidths.none", "draws by index width", "none", table.Count, float64(c.IndexWidths.None))
	add("cacheMisses", "cache misses a triangle", "", table.Ratio, c.CacheMisses)
	add("vertexBytes", "vertex bytes", "", table.Bytes, float64(c.VertexBytes))
	add("indexBytes", "index bytes", "", table.Bytes, float64(c.IndexBytes))
	add("gpuGeometryBytes", "GPU memory", "geometry", table.Bytes, float64(c.GPUGeometryBytes))
	add("gpuTextureBytes", "GPU memory", "textures", table.Bytes, float64(c.GPUTextureBytes))
	add("bytes", "file size", "", table.Bytes, float64(c.Bytes))
	return rows
}
