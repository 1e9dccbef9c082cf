package gltf

import (
	"github.com/scenebatch/scenebatch/scene"
	"github.com/scenebatch/scenebatch/vertexfmt"
)

// LoadedFormat returns the format in which loaders find a vertex attribute that was written with its packing.
func LoadedFormat(a *scene.Accessor) vertexfmt.Format {
	compressing := Options{Compression: &Compression{}}
	_, format := compressing.packing(a)
	return format
}
