package main

import (
	"encoding/json"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"time"

	"github.com/scenebatch/scenebatch/internal/dev/testmesh"
	"github.com/scenebatch/scenebatch/internal/raw"
)

// kernels runs the Go benchmarks of what no command shows by itself.
func (b *bench) kernels(t *table) {
	t.columns(5, "Job", "Benchmark", "Time", "Peer", "Remark")
	for _, k := range []struct {
		job, pkg, benchmark string
		peer                func() (milliseconds float64, remark string)
	}{
		{"tangents, torus of 1,002,528 triangles", "tangents", "GenerateTorus", b.peerTangents},
		{"tangents, one thread", "tangents", "GenerateOneThread", nil},
		{"tangents, unindexed", "tangents", "GenerateUnindexed", nil},
		{"tangents, shuffled", "tangents", "GenerateShuffled", nil},
		{"tangents, a hard-surface map", "tangents", "GenerateHardSurface", nil},
		{"tangents, 10,000 tiny meshes", "tangents", "GenerateTinyMeshes", nil},
		{"tangents, a fan of 100,000", "tangents", "GenerateFan", nil},
		{"meshlets, the torus", "internal/meshlet", "BuildTorus", b.peerMeshlets},
		{"simplifying a terrain of 999,698 triangles", "simplify", "Terrain", b.peerSimplifier},
		{"mips of a 4096² texture", "internal/texture", "Mips4096", nil},
		{"`process`, 2,000 unchanged sources", "process", "Unchanged2000", nil},
		{"one sub-asset by label", "process", "Open", nil},
	} {
		if !t.wants(k.job) {
			continue
		}
		for _, result := range goBenchmark(k.pkg, k.benchmark) {
			peer := ""
			if k.peer != nil {
				milliseconds, remark := k.peer()
				ratio := milliseconds / 1000 / result.time.Seconds()
				peer = fmt.Sprintf("meshoptimizer %.0f ms, **%.1f×**", milliseconds, ratio)
				result.remarks = append(result.remarks, remark)
			}
			t.add(k.job, "`"+result.name+"`", duration(result.time), peer, strings.Join(result.remarks, "; "))
		}
	}
	if job := "`runtime/levels.js`, one frame of city"; t.wants(job) {
		median, remark := b.switchingLevels()
		t.add(job, "`levels.mjs`", duration(median), "", remark)
	}
}

func (b *bench) switchingLevels() (median time.Duration, remark string) {
	city := b.results("city", "batch --lod")[0]
	var frames struct{ Owners, Median, Slow float64 }
	check(json.Unmarshal(run("node", "internal/dev/benchmark/levels.mjs", nodePackages(), city), &frames))
	median = time.Duration(frames.Median * float64(time.Millisecond))
	slow := duration(time.Duration(frames.Slow * float64(time.Millisecond)))
	return median, fmt.Sprintf("the median, in Node; %.0f owners; 99%% of frames within %s", frames.Owners, slow)
}

type benchmarkResult struct {
	name    string
	time    time.Duration
	remarks []string
}

func goBenchmark(pkg, name string) (results []benchmarkResult) {
	output := run("go", "test", "./"+pkg, "-run=^$", "-bench=^Benchmark"+name+"$", "-benchtime=2s")
	for line := range strings.Lines(string(output)) {
		fields := strings.Fields(line)
		if len(fields) < 4 || fields[3] != "ns/op" {
			continue
		}
		name := strings.TrimSuffix(strings.TrimPrefix(fields[0], "Benchmark"), fmt.Sprint("-", runtime.GOMAXPROCS(0)))
		result := benchmarkResult{name: name, time: time.Duration(must(strconv.ParseFloat(fields[2], 64)))}
		for i := 4; i+1 < len(fields); i += 2 {
			if !strings.HasSuffix(fields[i+1], "/op") {
				result.remarks = append(result.remarks, fields[i]+" "+fields[i+1])
			}
		}
		results = append(results, result)
	}
	if results == nil {
		log.Fatalf("%s has no benchmark %s", pkg, name)
	}
	return results
}

func (b *bench) peerTangents() (float64, string) {
	var peer struct{ Meshoptimizer, Mikktspace float64 }
	check(json.Unmarshal(run(b.tools(), "tangents", "time"), &peer))
	return peer.Meshoptimizer, fmt.Sprintf("the reference MikkTSpace takes %.0f ms", peer.Mikktspace)
}

func (b *bench) peerMeshlets() (float64, string) {
	b.writeArrays(new(testmesh.Torus(testmesh.BenchmarkSide)))
	var peer struct{ Milliseconds, Meshlets, Radius float64 }
	output := run("node", "internal/dev/benchmark/meshlets.mjs", nodePackages(),
		b.output("positions"), b.output("indices"))
	check(json.Unmarshal(output, &peer))
	return peer.Milliseconds, fmt.Sprintf("the peer's %.0f meshlets, %.5f radius", peer.Meshlets, peer.Radius)
}

// writeArrays replaces the outputs by a mesh, for a script to read.
func (b *bench) writeArrays(m *testmesh.Mesh) {
	b.clearOutputs()
	check(os.WriteFile(b.output("positions"), raw.Bytes(m.Positions), 0o666))
	check(os.WriteFile(b.output("normals"), raw.Bytes(m.Normals), 0o666))
	check(os.WriteFile(b.output("indices"), raw.Bytes(m.Indices), 0o666))
}

func nodePackages() string {
	return filepath.Join(must(os.UserCacheDir()), "scenebatch-tools", "node_modules")
}
