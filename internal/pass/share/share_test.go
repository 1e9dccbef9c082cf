package share

import (
	"slices"
	"testing"

	"github.com/qmuntal/gltf"

	"github.com/scenebatch/scenebatch/internal/attrib"
	"github.com/scenebatch/scenebatch/internal/dev/sample"
	"github.com/scenebatch/scenebatch/scene"
	"github.com/scenebatch/scenebatch/vertexfmt"
)

func TestOnlyEqualGeometryBecomesOne(t *testing.T) {
	edit := func(semantic string, change func(*scene.Accessor)) func(*scene.Mesh) {
		return func(m *scene.Mesh) { change(m.Primitives[0].Attributes.Get(semantic)) }
	}
	flipBit := func(a *scene.Accessor) { a.Data[len(a.Data)/2] ^= 1 }
	interleave := func(a *scene.Accessor) {
		wide := vertexfmt.Array{Format: a.Format, Count: a.Count, Stride: 2 * a.Stride}
		for one := range slices.Chunk(a.Data, a.Stride) {
			wide.Data = append(append(wide.Data, one...), one...)
		}
		a.Array = wide
	}
	for name, test := range map[string]struct {
		change func(*scene.Mesh)
		want   int
	}{
		"name and extras":  {func(m *scene.Mesh) { m.Name, m.Extras = "other", `{"a":1}` }, 1},
		"stride":           {edit(attrib.Position, interleave), 1},
		"inner position":   {edit(attrib.Position, flipBit), 2},
		"normal":           {edit(attrib.Normal, flipBit), 2},
		"accessor extras":  {edit(attrib.Normal, func(a *scene.Accessor) { a.Extras = "1" }), 2},
		"index":            {func(m *scene.Mesh) { flipBit(m.Primitives[0].Indices) }, 2},
		"mode":             {func(m *scene.Mesh) { m.Primitives[0].Mode = gltf.PrimitiveLines }, 2},
		"morph target":     {func(m *scene.Mesh) { m.Primitives[0].Targets = []scene.Attributes{nil} }, 2},
		"strange addition": {func(m *scene.Mesh) { m.Primitives[0].Extensions = `{"X_outline":{"indices":3}}` }, 2},
	} {
		l := sample.NewLevel()
		l.AddMesh(sample.Ball(1, 4), scene.None)
		test.change(&l.Meshes[l.AddMesh(sample.Ball(1, 4), scene.None)])
		out := withEqualAsOne(l.Scene)
		if got := len(out.Geometries()); got != test.want {
			t.Errorf("another %s: %d geometries, want %d", name, got, test.want)
		}
		if out.Meshes[1].Name != l.Meshes[1].Name || out.Meshes[1].Extras != l.Meshes[1].Extras {
			t.Errorf("another %s: the mesh has changed", name)
		}
		if len(l.Geometries()) != 2 {
			t.Errorf("another %s: the source has changed", name)
		}
	}
}
