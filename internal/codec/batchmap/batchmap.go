// Package batchmap reads and writes the map file, which says where every merged
// primitive went. docs/map.md describes the format.
package batchmap

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/scenebatch/scenebatch/internal/usertext"
)

// Version is the version of the format.
const Version = 1

// Map is the content of a map file.
type Map struct {
	Version   float64     `json:"version"` // JSON has one kind of number, so 1.0 is 1
	Batches   []Batch     `json:"batches"`
	Instanced []Instances `json:"instanced,omitempty"`
	Materials []Material  `json:"materials,omitempty"`
}

// Material is one of the output that stands for several of the source. No other has its name.
type Material struct {
	Name    string           `json:"name"`
	Sources []SourceMaterial `json:"sources"`
}

// SourceMaterial is a material of the source.
type SourceMaterial struct {
	Material int    `json:"material"`
	Name     string `json:"name"`
}

// Batch is one batch. Mesh, Primitive and Node index the output.
type Batch struct {
	Mesh      int     `json:"mesh"`
	Primitive int     `json:"primitive"`
	Node      int     `json:"node"`
	Name      string  `json:"name"`
	Volume    string  `json:"volume,omitempty"`
	Group     string  `json:"group,omitempty"`
	Ranges    []Range `json:"ranges"` // the place of each is its id under --ids
}

// Source is a primitive on a node of the source.
type Source struct {
	Node      int    `json:"node"`
	Primitive int    `json:"primitive"`
	Name      string `json:"name"`
}

// Range is a run of a batch's indices, with its bounds in the batch node's space.
type Range struct {
	Source
	First int        `json:"first"`
	Count int        `json:"count"`
	Min   [3]float32 `json:"min"`
	Max   [3]float32 `json:"max"`
}

// Instances is one instanced node of the output.
type Instances struct {
	Node      int      `json:"node"`
	Name      string   `json:"name"`
	Instances []Source `json:"instances"`
}

// Decode reads a map file.
func Decode(text []byte) (*Map, error) {
	const notAMap = "this is not a map that `batch --map` wrote"
	m := new(Map)
	err := json.Unmarshal(usertext.Decode(text), m)
	switch {
	case m.Version > Version:
		return nil, fmt.Errorf("this map is version %v, and this scenebatch reads up to %d; update it",
			m.Version, Version)
	case err != nil:
		return nil, fmt.Errorf("%s: %w", notAMap, err)
	case m.Version < 1 || m.Batches == nil:
		return nil, errors.New(notAMap)
	}
	return m, nil
}
