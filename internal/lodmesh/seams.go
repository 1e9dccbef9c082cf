package lodmesh

import (
	"context"
	"math"
	"slices"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/scenebatch/scenebatch/aabb"
	"github.com/scenebatch/scenebatch/internal/geometry"
	"github.com/scenebatch/scenebatch/internal/meshdata"
	"github.com/scenebatch/scenebatch/internal/parallel"
	"github.com/scenebatch/scenebatch/internal/raw"
	"github.com/scenebatch/scenebatch/internal/vec"
	"github.com/scenebatch/scenebatch/scene"
	"github.com/scenebatch/scenebatch/vertexfmt"
)

// Placed is triangle geometry, and each transform into the world that it is drawn with.
type Placed struct {
	Geometry *scene.Geometry
	Worlds   []*mgl64.Mat4
}

// edgesPerMesh bounds the search in a mesh that is placed very often. Its first placements then speak for the rest.
const edgesPerMesh = 1 << 17

// placedEdge is an open edge of one placement.
type placedEdge struct {
	key        uint64 // equal for edges with the same ends in the world
	mesh, edge int32
	placement  int32
}

// Seams returns for each mesh the vertices to lock, or nil: those on an open edge that is also an open edge of
// another mesh or placement. Such surfaces continue each other, and would crack if either side moved. Points are the
// same if they round alike on a grid of some spacing.
func Seams(ctx context.Context, meshes []Placed, spacing float64) ([][]bool, error) {
	open, placed := make([][][2]uint32, len(meshes)), make([][]placedEdge, len(meshes))
	err := parallel.ForWith(ctx, len(meshes), func(kernels *geometry.Scratch, i int) error {
		g := meshes[i].Geometry.Load(nil)
		open[i] = openEdges(kernels, g.Positions(), meshdata.List(g))
		placed[i] = meshes[i].place(int32(i), open[i], spacing)
		return nil
	})
	if err != nil {
		return nil, err
	}
	locks := make([][]bool, len(meshes))
	lock := func(e placedEdge) {
		if locks[e.mesh] == nil {
			locks[e.mesh] = make([]bool, meshes[e.mesh].Geometry.VertexCount())
		}
		for _, vertex := range open[e.mesh][e.edge] {
			locks[e.mesh][vertex] = true
		}
	}
	firsts := map[uint64]*placedEdge{}
	for _, edges := range placed {
		for i := range edges {
			e := &edges[i]
			if first := firsts[e.key]; first == nil {
				firsts[e.key] = e
			} else if first.mesh != e.mesh || first.placement != e.placement {
				lock(*first)
				lock(*e)
			}
		}
	}
	return locks, nil
}

// openEdges returns the edges that have a triangle on one side only, with vertices at one position taken as joined.
func openEdges(kernels *geometry.Scratch, positions []float32, indices []uint32) (open [][2]uint32) {
	indices = slices.Clone(indices)
	kernels.Weld(indices, []vertexfmt.Array{vertexfmt.FloatArray(positions, 3)})
	edges := make([]uint64, 0, len(indices))
	for t := range slices.Chunk(indices, 3) {
		for k, from := range t {
			to := t[(k+1)%3]
			edges = append(edges, uint64(min(from, to))<<32|uint64(max(from, to)))
		}
	}
	slices.Sort(edges)
	for i, edge := range edges {
		if (i == 0 || edges[i-1] != edge) && (i == len(edges)-1 || edges[i+1] != edge) {
			open = append(open, [2]uint32{uint32(edge >> 32), uint32(edge)})
		}
	}
	return open
}

func (p *Placed) place(mesh int32, open [][2]uint32, spacing float64) (edges []placedEdge) {
	if len(open) == 0 {
		return nil
	}
	points := raw.Cast[[3]float32](p.Geometry.Positions())
	for placement, world := range p.Worlds {
		if placement > 1 && len(edges) >= edgesPerMesh {
			break
		}
		for i, ends := range open {
			from, to := cellOf(&points[ends[0]], world, spacing), cellOf(&points[ends[1]], world, spacing)
			edges = append(edges, placedEdge{from + to, mesh, int32(i), int32(placement)})
		}
	}
	return edges
}

// offGrid shifts a grid, so that round coordinates lie well inside their cells.
const offGrid = math.Phi

// Snapped returns positions in which those that only rounding parts are equal, and none has moved by more than some
// distance on an axis. The two sides of such a seam would otherwise be simplified apart.
func Snapped(positions []float32, most float64) []float32 {
	const ofSize = 1e-4
	box := aabb.Of(positions)
	spacing := min(ofSize*box.Extent(), most)
	if !(spacing > 0) {
		return positions
	}
	cells := make([]float32, len(positions))
	for i, at := range positions {
		cells[i] = float32(math.Floor((float64(at)-box.Min[i%3])/spacing + offGrid))
	}
	firsts, _ := new(geometry.Scratch).FirstEqual(vertexfmt.FloatArray(cells, 3))
	snapped := cells // which have served
	for vertex, first := range firsts {
		copy(snapped[3*vertex:][:3], positions[3*first:])
	}
	return snapped
}

// cellOf returns a hash of the grid cell that a point is placed in.
func cellOf(point *[3]float32, world *mgl64.Mat4, spacing float64) (hash uint64) {
	p := vec.Widen(point)
	for axis := range 3 {
		placed := world[axis]*p.X + world[4+axis]*p.Y + world[8+axis]*p.Z + world[12+axis]
		hash = (hash ^ uint64(int64(math.Floor(placed/spacing+offGrid)))) * 0x9e3779b97f4a7c15
		hash ^= hash >> 29
	}
	return hash
}
