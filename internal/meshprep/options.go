package meshprep

import (
	"slices"

	"github.com/scenebatch/scenebatch/internal/attrib"
	"github.com/scenebatch/scenebatch/internal/enum"
	"github.com/scenebatch/scenebatch/scene"
)

// Options says what preparing adds. The zero value is the default.
type Options struct {
	Tangents       TangentMode
	TangentWeights TangentWeights

	// FlatNormals gives normals to all triangles that have none.
	FlatNormals bool
	// NeverDerived says that the engine derives no tangents, so none can be left to it.
	NeverDerived bool
	// ForCompression orders triangles so that they compress well, and welds
	// vertices whose normals and tangents differ by less than quantization keeps.
	ForCompression bool
}

// TangentMode says which meshes get tangents. The empty value is MissingTangents.
type TangentMode string

// The tangent modes.
const (
	MissingTangents TangentMode = "missing"
	AllTangents     TangentMode = "all"
	NoTangents      TangentMode = "none"
)

// UnmarshalText reads a flag or a setting.
func (m *TangentMode) UnmarshalText(text []byte) error {
	return enum.Set(m, text, MissingTangents, AllTangents, NoTangents)
}

// TangentWeights picks how triangles count toward a tangent. The empty value is ByAngle.
type TangentWeights string

// The weightings.
const (
	ByAngle TangentWeights = "angle"
	ByArea  TangentWeights = "area"
)

// UnmarshalText reads a flag or a setting.
func (w *TangentWeights) UnmarshalText(text []byte) error { return enum.Set(w, text, ByAngle, ByArea) }

// adjust turns what a material needs into what g will be given. If that leaves
// the material without its tangents, it names the attribute that g lacks.
func (o *Options) adjust(needs Needs, g *scene.Geometry) (_ Needs, obstacle string) {
	has := func(semantic string) bool { return g.Attributes.Get(semantic) != nil }
	needs.Normals = o.FlatNormals
	authored := has(attrib.Tangent) && has(attrib.Normal)
	morphsTangents := slices.ContainsFunc(g.Targets, func(target scene.Attributes) bool {
		return target.Get(attrib.Tangent) != nil
	})
	switch {
	case !has(attrib.TexCoord(needs.TangentSet)):
		obstacle = attrib.TexCoord(needs.TangentSet)
	case !has(attrib.Normal) && (len(g.Targets) > 0 || has(attrib.Joints0) || !needs.Tangents):
		obstacle = attrib.Normal // stored flat normals would not follow a deforming mesh
	}
	switch {
	case o.Tangents == NoTangents, authored && (o.Tangents != AllTangents || morphsTangents || obstacle != ""),
		!needs.Tangents && (o.Tangents != AllTangents || obstacle != ""):
		return needs.withoutTangents(), ""
	case obstacle != "":
		return needs.withoutTangents(), obstacle
	}
	needs.Tangents, needs.FreshTangents = true, authored
	return needs, ""
}
