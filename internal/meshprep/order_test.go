package meshprep_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/scenebatch/scenebatch/internal/attrib"
	"github.com/scenebatch/scenebatch/internal/dev/sample"
	"github.com/scenebatch/scenebatch/internal/geometry"
	"github.com/scenebatch/scenebatch/internal/meshdata"
	"github.com/scenebatch/scenebatch/internal/meshprep"
	"github.com/scenebatch/scenebatch/scene"
)

// Two grids lie in one plane and their cells are shuffled together, so each is on top in some places.
// The first UV of a vertex is its layer.
func TestTrianglesInOnePlaneKeepTheirOrder(t *testing.T) {
	const side, row = 8, 9
	var (
		positions, uvs []float32
		cells          [][]uint32
	)
	for v := range uint32(2 * row * row) {
		x, y, layer := v%row, v/row%row, v/(row*row)
		positions, uvs = append(positions, float32(x), float32(y), 0), append(uvs, float32(layer), 0)
		if x < side && y < side {
			cells = append(cells, []uint32{v, v + 1, v + row, v + 1, v + row + 1, v + row})
		}
	}
	rand.New(rand.NewPCG(1, 2)).Shuffle(len(cells), func(i, k int) { cells[i], cells[k] = cells[k], cells[i] })
	source := &scene.Geometry{
		Attributes: scene.Attributes{}.With(attrib.Position, scene.FloatAccessor(positions, 3)).
			With(attrib.TexCoord0, scene.FloatAccessor(uvs, 2)),
		Indices: scene.IndexAccessor(slices.Concat(cells...), 2*row*row),
	}
	// seen returns the layer that is drawn last in each half of each cell.
	seen := func(g *scene.Geometry) (layers [3 * side][3 * side]float32) {
		p, uv := g.Positions(), g.Attributes.Floats(attrib.TexCoord0)
		for c := range slices.Chunk(meshdata.List(g), 3) {
			x, y := p[3*c[0]]+p[3*c[1]]+p[3*c[2]], p[3*c[0]+1]+p[3*c[1]+1]+p[3*c[2]+1]
			layers[int(x)][int(y)] = uv[2*c[0]]
		}
		return layers
	}
	for _, options := range []meshprep.Options{{}, {ForCompression: true}} {
		l := sample.NewLevel()
		l.AddMesh(source, l.AddMaterial("stone", 1, 1, 1, 1))
		if primitives, _ := prepared(t, l, options); seen(primitives[0].Geometry) != seen(source) {
			t.Errorf("%+v: another layer is on top", options)
		}
	}
}

func TestALargeMeshKeepsItsTrianglesAndShadesFewVertices(t *testing.T) {
	l, ground := sample.NewLevel(), sample.Ground(400, 400)
	l.AddMesh(ground, l.AddMaterial("grass", 1, 1, 1, 1))
	centres := func(g *scene.Geometry) (sums []float32) {
		p := g.Positions()
		for c := range slices.Chunk(meshdata.List(g), 3) {
			sums = append(sums, p[3*c[0]]+p[3*c[1]]+p[3*c[2]]+1201*(p[3*c[0]+2]+p[3*c[1]+2]+p[3*c[2]+2]))
		}
		return slices.Sorted(slices.Values(sums))
	}
	primitives, _ := prepared(t, l, meshprep.Options{})
	g := primitives[0].Geometry
	misses, _ := new(geometry.Scratch).CacheMisses(meshdata.List(g), g.VertexCount())
	if misses > g.Triangles()*65/100 || !slices.Equal(centres(g), centres(ground)) {
		t.Errorf("%d misses for %d triangles, or other triangles", misses, g.Triangles())
	}
}
