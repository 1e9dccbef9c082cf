package gltf

import (
	"github.com/qmuntal/gltf"

	"github.com/scenebatch/scenebatch/vertexfmt"
)

// componentTypes holds glTF's number for each component, and 0 for those it lacks.
var componentTypes = [...]int{
	vertexfmt.Int8: 5120, vertexfmt.Uint8: 5121, vertexfmt.Int16: 5122, vertexfmt.Uint16: 5123,
	vertexfmt.Uint32: 5125, vertexfmt.Float32: 5126,
}

// modes is indexed by glTF's number.
var modes = [...]gltf.PrimitiveMode{
	gltf.PrimitivePoints, gltf.PrimitiveLines, gltf.PrimitiveLineLoop, gltf.PrimitiveLineStrip,
	gltf.PrimitiveTriangles, gltf.PrimitiveTriangleStrip, gltf.PrimitiveTriangleFan,
}

// vectorTypes is indexed by dimension, matrixTypes by columns.
var (
	vectorTypes = [...]string{1: "SCALAR", "VEC2", "VEC3", "VEC4"}
	matrixTypes = [...]string{2: "MAT2", "MAT3", "MAT4"}
)

// The targets of buffer views.
const (
	targetNone     = 0
	targetVertices = 34962
	targetIndices  = 34963
)
