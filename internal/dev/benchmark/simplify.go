package main

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/dustin/go-humanize"

	"github.com/scenebatch/scenebatch/aabb"
	"github.com/scenebatch/scenebatch/internal/attrib"
	"github.com/scenebatch/scenebatch/internal/dev/testmesh"
	"github.com/scenebatch/scenebatch/internal/geometry"
	"github.com/scenebatch/scenebatch/internal/meshdata"
	"github.com/scenebatch/scenebatch/internal/raw"
	"github.com/scenebatch/scenebatch/simplify"
	"github.com/scenebatch/scenebatch/vertexfmt"
)

// simplifierSubjects are patterns of files in the corpus.
var simplifierSubjects = []string{
	"kits/kaykit-dungeon/*.glb", "kits/kenney-roads/*.glb",
	"models/big-mesh.glb", "models/pod.glb", "models/obj-spider/*.obj", "models/obj-sedan/*.obj",
	"levels/dungeon.glb", "levels/folio-areas.glb", "levels/museum.glb", "levels/plaza-street.glb",
	"levels/race-track.glb", "levels/truck-town.glb", "more-levels/room.glb", "more-levels/vegetation.glb",
}

// simplifier compares the triangles that we and meshoptimizer keep at equal measured error. docs/simplify.md has
// the method.
func (b *bench) simplifier(t *table) {
	t.columns(1, "Meshes", "Count", "Triangles", "Ours ÷ peer's, at equal largest distance", "At equal RMS distance")
	names := append([]string{"terrain"}, simplifierSubjects...)
	t.measureAll(names, func(r *row, i int) {
		if names[i] == "terrain" {
			r.add(names[i])
			terrain := testmesh.Terrain(testmesh.TerrainSide, testmesh.Hills)
			b.compareSimplifiers(r, []testmesh.Mesh{terrain}, distances{largest: 4e-4, rms: 5e-5})
		} else {
			r.add(code(names[i]))
			b.compareSimplifiers(r, b.corpusMeshes(names[i]), distances{largest: 4e-3, rms: 5e-4})
		}
	})
}

func (b *bench) compareSimplifiers(r *row, meshes []testmesh.Mesh, tightest distances) {
	var ours, theirs [][]outcome
	triangles := 0
	for _, m := range meshes {
		l := newLadder(m, tightest)
		ours = append(ours, l.ours())
		theirs = append(theirs, b.peerOutcomes(l))
		triangles += len(m.Indices) / 3
	}
	r.add(fmt.Sprint(len(meshes)), humanize.Comma(int64(triangles)))
	r.addf("%.2f", triangleRatio(ours, theirs, tightest, func(d distances) float64 { return d.largest }))
	r.addf("%.2f", triangleRatio(ours, theirs, tightest, func(d distances) float64 { return d.rms }))
}

// corpusMeshes returns an even spread of the primitives with normals in some files, welded and without UVs.
func (b *bench) corpusMeshes(pattern string) (spread []testmesh.Mesh) {
	const leastTriangles, mostMeshes = 50, 16
	var all []testmesh.Mesh
	for _, path := range must(filepath.Glob(filepath.Join(b.shared, "corpus", pattern))) {
		for _, mesh := range load(path).Meshes {
			for _, p := range mesh.Primitives {
				g := p.Load(nil)
				normals := g.Attributes.Get(attrib.Normal)
				if normals == nil || g.Triangles() < leastTriangles {
					continue
				}
				m := testmesh.Mesh{Positions: g.Positions(), Normals: normals.Floats()}
				m.Indices = slices.Clone(meshdata.List(g))
				streams := []vertexfmt.Array{vertexfmt.FloatArray(m.Positions, 3), vertexfmt.FloatArray(m.Normals, 3)}
				new(geometry.Scratch).Weld(m.Indices, streams)
				all = append(all, m)
			}
		}
	}
	count := min(len(all), mostMeshes)
	for i := range count {
		spread = append(spread, all[i*len(all)/count])
	}
	return spread
}

// A ladder is a mesh and the rising errors that each simplifier is asked for, as shares of the mesh's extent.
type ladder struct {
	testmesh.Mesh
	tightest distances
	errors   []float64
	extent   float64
	source   *surface
}

// toleranceSpan is the factor from the tightest tolerance to the loosest.
const toleranceSpan = 8

// outcome is a simplified mesh, as measured.
type outcome struct {
	triangles int
	distances
}

func newLadder(m testmesh.Mesh, tightest distances) *ladder {
	box := aabb.Of(m.Positions)
	l := &ladder{Mesh: m, tightest: tightest, extent: box.Extent()}
	for share := tightest.rms; share < 1; share *= math.Sqrt2 {
		l.errors = append(l.errors, share)
	}
	l.source = newSurface(m.Positions, m.Indices, l.samples())
	return l
}

func (l *ladder) samples() int { return min(max(len(l.Indices)/3, 2000), 20_000) }

// climb measures the result for each error, until one is well past all tolerances.
func (l *ladder) climb(simplified func(rung int) (positions []float32, indices []uint32)) []outcome {
	outcomes := []outcome{{triangles: len(l.Indices) / 3}}
	for rung := range l.errors {
		positions, indices := simplified(rung)
		if len(indices)/3 == outcomes[len(outcomes)-1].triangles {
			continue
		}
		d := l.source.distancesTo(newSurface(positions, indices, l.samples()))
		d = distances{d.largest / l.extent, d.rms / l.extent}
		outcomes = append(outcomes, outcome{len(indices) / 3, d})
		if min(d.largest/l.tightest.largest, d.rms/l.tightest.rms) > 1.5*toleranceSpan {
			break
		}
	}
	return outcomes
}

func (l *ladder) ours() []outcome {
	return l.climb(func(rung int) ([]float32, []uint32) {
		result := reduce(&l.Mesh, l.errors[rung]*l.extent)
		return result.Positions, result.Indices
	})
}

func reduce(m *testmesh.Mesh, maxError float64) simplify.Result {
	mesh := simplify.Mesh{Positions: m.Positions, Indices: m.Indices, KeepParts: true}
	mesh.Attributes = []simplify.Attribute{{Values: m.Normals, Weight: 1}}
	return must(must(simplify.New(mesh)).Reduce(context.Background(), maxError))
}

func (b *bench) peerOutcomes(l *ladder) []outcome {
	var goals []peerGoal
	for _, share := range l.errors {
		goals = append(goals, peerGoal{Error: share})
	}
	folder := b.writeArrays(&l.Mesh)
	runPeerSimplifier(folder, goals)
	return l.climb(func(rung int) ([]float32, []uint32) {
		return l.Positions, raw.As[uint32](must(os.ReadFile(filepath.Join(folder, strconv.Itoa(rung)))))
	})
}

// triangleRatio divides the triangles that two simplifiers need to keep all meshes within a tolerance. It returns
// the geometric mean over the span of tolerances.
func triangleRatio(ours, theirs [][]outcome, tightest distances, kind func(distances) float64) float64 {
	const tolerances = 48
	var sum float64
	for i := range tolerances {
		tolerance := kind(tightest) * math.Pow(toleranceSpan, float64(i)/(tolerances-1))
		within := func(o outcome) bool { return kind(o.distances) <= tolerance }
		sum += math.Log(fewestTriangles(ours, within) / fewestTriangles(theirs, within))
	}
	return math.Exp(sum / tolerances)
}

func fewestTriangles(meshes [][]outcome, allowed func(outcome) bool) (total float64) {
	for _, outcomes := range meshes {
		fewest := math.MaxInt
		for _, o := range outcomes {
			if allowed(o) {
				fewest = min(fewest, o.triangles)
			}
		}
		total += float64(fewest)
	}
	return total
}

// peerGoal is where meshoptimizer stops: at whichever it reaches first.
type peerGoal struct {
	Triangles int     `json:"triangles"`
	Error     float64 `json:"error"`
}

// runPeerSimplifier leaves the indices for each goal in the file that has its number.
func runPeerSimplifier(folder string, goals []peerGoal) (leastMilliseconds float64) {
	output := run("node", "internal/dev/benchmark/simplify.mjs", nodePackages(), folder,
		string(must(json.Marshal(goals))))
	check(json.Unmarshal(output, &leastMilliseconds))
	return leastMilliseconds
}

// peerSimplifier times meshoptimizer down to as many triangles of the terrain as we keep.
func (b *bench) peerSimplifier() (float64, string) {
	terrain := testmesh.Terrain(testmesh.TerrainSide, testmesh.Hills)
	goal := peerGoal{Triangles: len(reduce(&terrain, testmesh.TerrainError).Indices) / 3, Error: 1}
	return runPeerSimplifier(b.writeArrays(&terrain), slices.Repeat([]peerGoal{goal}, 5)), "the peer stops at as many"
}
