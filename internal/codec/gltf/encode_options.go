package gltf

import (
	"fmt"

	"github.com/scenebatch/scenebatch/internal/attrib"
	"github.com/scenebatch/scenebatch/internal/codec/meshopt"
	"github.com/scenebatch/scenebatch/internal/vertexstore"
	"github.com/scenebatch/scenebatch/scene"
	"github.com/scenebatch/scenebatch/vertexfmt"
)

// Options says how data is laid out. The zero value gives each accessor a plain view of its own.
type Options struct {
	// Storage chooses the vertex streams. Formats are those of the scene's accessors.
	Storage vertexstore.Storage
	// Compression, if set, writes EXT_meshopt_compression.
	Compression *Compression
}

// packing returns the filter of a vertex attribute, and the format that loaders will find it in.
func (o *Options) packing(a *scene.Accessor) (meshopt.Packing, vertexfmt.Format) {
	if o.Compression == nil {
		return meshopt.Packing{}, a.Format
	}
	switch packing := a.Packing; {
	case packing.Filter != meshopt.Octahedral:
		return packing, a.Format
	case packing.Precision > 8:
		return packing, vertexstore.AsSnorm16.Format(a.Format.Dimension)
	default:
		return packing, vertexstore.AsSnorm8.Format(a.Format.Dimension)
	}
}

// CheckEncoding fails if glTF, with KHR_mesh_quantization, does not allow an encoding for an attribute.
func CheckEncoding(semantic string, encoding vertexstore.Encoding) error {
	format := encoding.Format(1)
	signed := format.Component.IsSigned()
	switch family := attrib.Family(semantic); {
	case family == "JOINTS":
		return fmt.Errorf("glTF cannot store %s as %s: joints are whole numbers", semantic, encoding)
	case encoding == vertexstore.AsFloat16:
		return fmt.Errorf("glTF cannot store %s as float16; choose another format, or write a .unity3d", semantic)
	case (family == attrib.Normal || family == attrib.Tangent) && !signed:
		return fmt.Errorf("glTF cannot store %s as %s; choose float32, snorm16 or snorm8", semantic, encoding)
	case (family == "COLOR" || family == "WEIGHTS") && signed && format.Normalized:
		return fmt.Errorf("glTF cannot store %s as %s; choose float32, unorm16 or unorm8", semantic, encoding)
	}
	return nil
}
