package stats

import (
	"context"

	"github.com/scenebatch/scenebatch/internal/frame"
	"github.com/scenebatch/scenebatch/internal/geometry"
	"github.com/scenebatch/scenebatch/internal/parallel"
	"github.com/scenebatch/scenebatch/scene"
)

// Storage is how a file's geometry lies in a GPU's memory.
type Storage struct {
	IndexWidths IndexWidths `json:"indexWidths"`
	VertexBytes int64       `json:"vertexBytes"` // decoded, with what is shared counted once
	IndexBytes  int64       `json:"indexBytes"`
	// CacheMisses is the vertices shaded for each triangle drawn: 3 at worst, and about 0.5 at best.
	CacheMisses float64 `json:"cacheMisses"`
}

// IndexWidths counts draws by the size of their indices.
type IndexWidths struct {
	None   int `json:"none"`
	Bits8  int `json:"8"`
	Bits16 int `json:"16"`
	Bits32 int `json:"32"`
}

// listScratch is a worker's memory for reading indices.
type listScratch struct {
	loaded  []byte
	indices []uint32
	kernels geometry.Scratch
}

// list returns g's indices as a plain list, which lasts until the next call.
func (s *listScratch) list(g *scene.Geometry) []uint32 {
	s.indices = g.Load(&s.loaded).AppendList(s.indices[:0])
	return s.indices
}

func measureStorage(ctx context.Context, s *scene.Scene, draws []frame.Draw) (storage Storage, err error) {
	counted := map[*scene.Accessor]bool{nil: true}
	count := func(bytes *int64, a *scene.Accessor, size func() int) {
		if !counted[a] {
			counted[a], *bytes = true, *bytes+int64(a.Count*size())
		}
	}
	for _, g := range s.Geometries() {
		count(&storage.IndexBytes, g.Indices, func() int { return indexSize(g) })
		for _, attributes := range append([]scene.Attributes{g.Attributes}, g.Targets...) {
			for _, a := range attributes {
				count(&storage.VertexBytes, a.Accessor, a.Format.Stride)
			}
		}
	}
	var bySize [5]int
	for i := range draws {
		bySize[indexSize(draws[i].Of(s).Geometry)]++
	}
	storage.IndexWidths = IndexWidths{bySize[0], bySize[1], bySize[2], bySize[4]}
	storage.CacheMisses, err = cacheMisses(ctx, s, draws)
	return storage, err
}

func indexSize(g *scene.Geometry) int {
	if g.Indices == nil {
		return 0
	}
	return g.Indices.Format.Size()
}

func cacheMisses(ctx context.Context, s *scene.Scene, draws []frame.Draw) (float64, error) {
	groups := groupBy(draws, func(d *frame.Draw) *scene.Geometry { return d.Of(s).Geometry })
	misses := make([]int, len(groups))
	err := parallel.ForWith(ctx, len(groups), func(scratch *listScratch, i int) error {
		if g := draws[groups[i][0]].Of(s).Geometry; g.Triangles() > 0 {
			misses[i], _ = scratch.kernels.CacheMisses(scratch.list(g), g.VertexCount())
		}
		return nil
	})
	shaded, triangles := 0, 0
	for i, group := range groups {
		for _, k := range group {
			copies := draws[k].Triangles / max(draws[k].Of(s).Triangles(), 1)
			shaded, triangles = shaded+copies*misses[i], triangles+draws[k].Triangles
		}
	}
	return float64(shaded) / float64(max(triangles, 1)), err
}
