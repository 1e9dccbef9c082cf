// Package table is the form in which the terminal and the page both get the figures of a comparison.
package table

// Row is one figure across the files of a report.
type Row struct {
	Key    string    `json:"key"`    // stable, and its path in a file's JSON: "perView.draws.mean"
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
