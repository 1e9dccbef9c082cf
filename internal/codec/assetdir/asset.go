package assetdir

import (
	"slices"
	"strings"
)

// Asset is one sub-asset.
type Asset struct {
	Label string `json:"label"`
	Type  string `json:"type"`
	Name  string `json:"name,omitempty"`
	// Source is set on the root of a processed folder: its path in the tree of sources.
	Source string `json:"source,omitempty"`
	// File is the one to open. It is among Files, unless an equal image owns it.
	File string `json:"file"`
	// Files are those that this sub-asset owns.
	Files []File `json:"files,omitempty"`
	// Needs gives the type of each sub-asset that its file refers to, by label.
	Needs map[string]string `json:"needs,omitempty"`
	// Steps have been applied to it, in this order.
	Steps []string `json:"steps,omitempty"`
	// Key stands for everything that the files were made from. It is set where
	// making them is costly, for [Stage.Reuse].
	Key string `json:"key,omitempty"`

	Chains   []Chain    `json:"chains,omitempty"`
	Meshlets []Meshlets `json:"meshlets,omitempty"`
	// Attached are the files that a program's own steps added.
	Attached []string `json:"attached,omitempty"`
}

// Names returns every file that the asset's record names, once.
func (a *Asset) Names() []string {
	names := a.roles()
	for _, file := range a.Files {
		names = append(names, file.Name)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// roles returns the files that the record gives a purpose. A glTF file names the rest.
func (a *Asset) roles() []string {
	names := append([]string{a.File}, a.Attached...)
	for _, chain := range a.Chains {
		names = append(names, chain.File)
	}
	for _, meshlets := range a.Meshlets {
		names = append(names, meshlets.File)
	}
	return names
}

// kind returns the type that the asset had before any step: "mesh" for Mesh7.
func (a *Asset) kind() string {
	return strings.ToLower(strings.TrimRight(a.Label, "0123456789"))
}

// File is a file that we wrote.
type File struct {
	Name string `json:"name"`
	Size int64  `json:"size"`
	Hash string `json:"hash"`
}

// Chain describes a KTX2 mip chain, and the use that it was filtered for.
type Chain struct {
	File   string `json:"file"`
	Format string `json:"format"`
	Width  int    `json:"width"`
	Height int    `json:"height"`
	Levels int    `json:"levels"`
	Kind   string `json:"kind"`
	Alpha  string `json:"alpha"`
	Cutoff int    `json:"cutoff,omitempty"`
	WrapS  string `json:"wrapS"`
	WrapT  string `json:"wrapT"`
}

// Meshlets describes the meshlets of one primitive.
type Meshlets struct {
	Primitive int    `json:"primitive"`
	File      string `json:"file"`
	Count     int    `json:"count"`
}
