package tiling

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// quads returns a rectangle for each pair of corners, which are both its place and its UVs.
func quads(corners ...UV) *Mesh {
	m := new(Mesh)
	for pair := range slices.Chunk(corners, 2) {
		first, low, high := uint32(len(m.UVs)), pair[0], pair[1]
		for _, uv := range []UV{low, {high[0], low[1]}, high, {low[0], high[1]}} {
			m.UVs, m.Points = append(m.UVs, uv), append(m.Points, [3]float32{float32(uv[0]), float32(uv[1])})
		}
		m.Indices = append(m.Indices, first, first+1, first+2, first, first+2, first+3)
	}
	return m
}

func choicesFor(m *Mesh) []Choice {
	survey := NewSurvey([2]bool{true, true})
	survey.Add(m.UVs, m.Indices, 1)
	return survey.Choices()
}

func TestChartsInDifferentTilesShareOneWindow(t *testing.T) {
	m := quads(UV{-0.25, 3.5}, UV{0.25, 3.75}, UV{6.875, -1.5}, UV{7.125, -1.25})
	m.Windows = choicesFor(m)[0].Windows
	if want := [2]Window{{0.75, 0.5, true}, {0.5, 0.25, true}}; m.Windows != want {
		t.Fatalf("got %v, want %v", m.Windows, want)
	}
	vertices, indices := Fold(m, nil)
	if len(vertices) != 8 || len(indices) != 12 || vertices[4].UV != (UV{0.875, 0.5}) {
		t.Errorf("got %v and %v", vertices, indices)
	}
}

func TestLargerWindowsCutLess(t *testing.T) {
	choices := choicesFor(quads(UV{0, 0}, UV{4, 1}))
	var got []float64
	for _, c := range choices {
		got = append(got, c.Windows[0].Size, c.Added)
	}
	if want := []float64{4, 0, 1, 18, 1.5, 18, 2, 6, 3, 6}; !slices.Equal(got, want) {
		t.Errorf("sizes and triangles are %v, want %v", got, want)
	}
}

func TestIslands(t *testing.T) {
	m := quads(UV{0, 0}, UV{0.125, 0.125}, UV{0.875, 0.75}, UV{1, 1}, UV{0.13, 0}, UV{0.25, 0.125})
	want := []Island{{UV{0, 0}, UV{0.25, 0.125}}, {UV{0.875, 0.75}, UV{1, 1}}}
	if got := Islands([]*Mesh{m}, UV{0.02, 0.02}); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

// randomSolid returns the faces of an octahedron, each a mesh with a mapping of its own. One has no UVs.
func randomSolid(random *rand.Rand) (faces []*Mesh) {
	for i := range 8 {
		x, y, z := float32(i&1*2-1), float32(i&2-1), float32(i&4/2-1)
		m := &Mesh{Points: [][3]float32{{3 * x, 0, 0}, {0, 5 * y, 0}, {0, 0, 7 * z}}, Indices: []uint32{0, 1, 2}}
		if x*y*z < 0 {
			m.Indices = []uint32{0, 2, 1}
		}
		faces = append(faces, m)
		if i == 0 {
			continue
		}
		for range 3 {
			uv := UV{12*random.Float64() - 6, 12*random.Float64() - 6}
			if i%2 == 0 { // on the lines, or within rounding of them
				uv = UV{math.Round(uv[0]) + 1e-7*random.NormFloat64(), math.Round(uv[1])}
			}
			m.UVs = append(m.UVs, uv)
		}
		choices := choicesFor(m)
		m.Windows = choices[random.IntN(len(choices))].Windows
	}
	return faces
}

func TestFoldedSolidStaysClosedAndShowsTheSameTexels(t *testing.T) {
	for seed := range uint64(300) {
		faces := randomSolid(rand.New(rand.NewPCG(seed, 0)))
		seams, open := FindSeams(faces), map[[2][3]float32]int{}
		for _, m := range faces {
			vertices, indices := Fold(m, seams)
			positions := Interpolate(slices.Concat(m.Points[0][:], m.Points[1][:], m.Points[2][:]), 3, vertices)
			covered := 0.0
			for triangle := range slices.Chunk(indices, 3) {
				var corners [3]point
				for k, v := range triangle {
					from, to := [3]float32(positions[3*v:]), [3]float32(positions[3*triangle[(k+1)%3]:])
					open[[2][3]float32{from, to}]++
					open[[2][3]float32{to, from}]--
					for i, source := range vertices[v].Sources {
						corners[k].weights[m.Indices[source]] += vertices[v].Weights[i]
					}
				}
				size := area(corners[0], corners[1], corners[2])
				if size <= 0 {
					t.Fatalf("seed %d: a triangle has the area %v", seed, size)
				}
				covered += size
			}
			if math.Abs(covered-1) > 1e-9 {
				t.Fatalf("seed %d: the pieces cover %v of their triangle", seed, covered)
			}
			if m.UVs != nil {
				checkUVs(t, seed, m, vertices)
			}
		}
		for edge, count := range open {
			if count != 0 {
				t.Fatalf("seed %d: the edge %v has no twin", seed, edge)
			}
		}
	}
}

func checkUVs(t *testing.T, seed uint64, m *Mesh, vertices []Vertex) {
	for _, v := range vertices {
		for axis, w := range m.Windows {
			shift := -v.UV[axis]
			for k, source := range v.Sources {
				shift += v.Weights[k] * m.UVs[source][axis]
			}
			outside := v.UV[axis] < w.Min-2*Slack || v.UV[axis] > w.Min+w.Size+2*Slack
			if outside || math.Abs(shift-math.Round(shift)) > 1e-9 {
				t.Fatalf("seed %d: %v, shifted by %v, in the window %v", seed, v.UV, shift, w)
			}
		}
	}
}
