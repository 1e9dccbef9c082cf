package textures

import (
	"context"
	"math"

	"github.com/qmuntal/gltf"

	"github.com/scenebatch/scenebatch/internal/attrib"
	"github.com/scenebatch/scenebatch/internal/geometry"
	"github.com/scenebatch/scenebatch/internal/gltfext"
	"github.com/scenebatch/scenebatch/internal/graph"
	"github.com/scenebatch/scenebatch/internal/meshdata"
	"github.com/scenebatch/scenebatch/internal/parallel"
	"github.com/scenebatch/scenebatch/scene"
)

// coveredAreas returns for each image the largest area in the world that one copy of it is spread over.
// It is 0 for an image on no surface, and infinite where a surface does not tell.
func coveredAreas(ctx context.Context, s *scene.Scene) ([]float64, error) {
	scales, slots := meshScales(s), make([][]scene.Slot, len(s.Materials))
	for i, material := range s.Materials {
		slots[i] = material.Slots()
	}
	type cover struct {
		texture int
		area    float64
	}
	covers := make([][]cover, len(s.Meshes))
	err := parallel.ForWith(ctx, len(s.Meshes), func(m *uvMeter, mesh int) error {
		for i := range s.Meshes[mesh].Primitives {
			p, areas := &s.Meshes[mesh].Primitives[i], map[int]float64{} // by UV set
			for _, material := range gltfext.Materials(p) {
				if material == scene.None {
					continue
				}
				for _, slot := range slots[material] {
					if areas[slot.TexCoord] == 0 {
						areas[slot.TexCoord] = m.areaOfUVSquare(p.Geometry, slot.TexCoord, scales[mesh])
					}
					tiling := math.Abs(slot.Transform.Scale[0] * slot.Transform.Scale[1])
					covers[mesh] = append(covers[mesh], cover{slot.Texture, areas[slot.TexCoord] / tiling})
				}
			}
		}
		return nil
	})
	ofTexture, ofImage := make([]float64, len(s.Textures)), make([]float64, len(s.Images))
	for _, ofMesh := range covers {
		for _, c := range ofMesh {
			ofTexture[c.texture] = max(ofTexture[c.texture], c.area)
		}
	}
	for t, area := range ofTexture {
		for _, image := range s.Texture(t).Images {
			ofImage[image] = max(ofImage[image], area)
		}
	}
	return ofImage, err
}

// meshScales returns the most that any placement stretches each mesh, or 0 if it has none.
func meshScales(s *scene.Scene) []float64 {
	scales, worlds := make([]float64, len(s.Meshes)), s.Worlds(s.Tree())
	for i := range s.Nodes {
		mesh := s.Nodes[i].Mesh
		if mesh == scene.None {
			continue
		}
		for _, placement := range graph.Placements(s, worlds, i) {
			for axis := range 3 {
				scales[mesh] = max(scales[mesh], placement.Col(axis).Vec3().Len())
			}
		}
	}
	return scales
}

// uvMeter is the memory in which one goroutine measures geometry after geometry.
type uvMeter struct {
	metric geometry.UVMetric
	loaded []byte // of a batch
}

func (m *uvMeter) areaOfUVSquare(g *scene.Geometry, set int, scale float64) float64 {
	area := math.Inf(1)
	if scale == 0 || g.ListMode() != gltf.PrimitiveTriangles ||
		g.Attributes.Get(attrib.TexCoord(set)) == nil || g.Attributes.Get(attrib.Position) == nil {
		return area
	}
	g = g.Load(&m.loaded)
	indices := meshdata.List(g)
	meshdata.WithFloats(g, attrib.Position, func(positions []float32) {
		// The metric passes over small triangles. Enlarged, the mesh has none, whatever its unit.
		var reach float32
		for _, v := range positions {
			reach = max(reach, v, -v)
		}
		enlargement := 1e5 / reach
		for i := range positions {
			positions[i] *= enlargement
		}
		m.metric.SetSurface(geometry.Strided{Values: positions, Stride: 3}, indices)
		scale /= float64(enlargement)
	})
	meshdata.WithFloats(g, attrib.TexCoord(set), func(uvs []float32) {
		if measured := m.metric.Of(geometry.Strided{Values: uvs, Stride: 2}); measured != 1 { // 1 says nothing
			area = float64(measured) * scale * scale
		}
	})
	return area
}

// sideForDensity halves the longest side of an image while the area that it covers keeps a density.
func sideForDensity(width, height int, area, density float64) int {
	const smallest, slack = 4, 0.999 // so that rounding does not decide where the density is met exactly
	wanted := area * density * density * slack
	for wanted > 0 && min(width, height)/2 >= smallest && float64(width/2*(height/2)) >= wanted {
		width, height = width/2, height/2
	}
	return max(width, height)
}
