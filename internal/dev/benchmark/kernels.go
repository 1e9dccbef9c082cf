package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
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
		{"Tangents, a torus of 1,002,528 triangles", "tangents", "GenerateTorus", b.peerTangents},
		{"Tangents, the torus on one thread", "tangents", "GenerateOneThread", nil},
		{"Meshlets, the torus", "internal/meshlet", "BuildTorus", b.peerMeshlets},
		{"Simplifying a terrain of 999,698 triangles", "simplify", "Terrain", b.peerSimplifier},
		{"Mips of a 4096² texture", "internal/texture", "Mips4096/color", nil},
		{"`process`, 2,000 unchanged sources", "process", "Unchanged2000", nil},
		{"Opening one sub-asset of 10", "process", "Open/Crate/of-10", nil},
		{"Opening one sub-asset of 10,000", "process", "Open/Crate/of-10000", nil},
	} {
		t.measure(k.job, func(r *row) {
			ours, remarks := goBenchmark(k.pkg, k.benchmark)
			peer := ""
			if k.peer != nil {
				milliseconds, remark := k.peer()
				peer = fmt.Sprintf("meshoptimizer %.0f ms, **%.1f×**", milliseconds, milliseconds/1000/ours.Seconds())
				remarks = append(remarks, remark)
			}
			r.add(k.job, code(k.benchmark), duration(ours), peer, strings.Join(remarks, "; "))
		})
	}
	const job = "`runtime/levels.js`, one frame of city"
	t.measure(job, func(r *row) {
		median, remark := b.switchingLevels()
		r.add(job, "`levels.mjs`", duration(median), "", remark)
	})
}

func (b *bench) switchingLevels() (median time.Duration, remark string) {
	city := b.level("city").file(withLevels)
	var frames struct{ Owners, Median, Slow float64 }
	check(json.Unmarshal(run("node", "internal/dev/benchmark/levels.mjs", nodePackages(), city), &frames))
	median = time.Duration(frames.Median * float64(time.Millisecond))
	slow := duration(time.Duration(frames.Slow * float64(time.Millisecond)))
	return median, fmt.Sprintf("the median, in Node; %.0f owners; 99%% of frames within %s", frames.Owners, slow)
}

// goBenchmark returns the time of one benchmark, and the other figures that it reports.
func goBenchmark(pkg, name string) (_ time.Duration, remarks []string) {
	pattern := "^Benchmark" + strings.ReplaceAll(name, "/", "$/^") + "$"
	for line := range strings.Lines(string(run("go", "test", "./"+pkg, "-run=^$", "-bench="+pattern))) {
		fields := strings.Fields(line)
		if len(fields) < 4 || fields[3] != "ns/op" {
			continue
		}
		for i := 4; i+1 < len(fields); i += 2 {
			if !strings.HasSuffix(fields[i+1], "/op") {
				remarks = append(remarks, fields[i]+" "+fields[i+1])
			}
		}
		return time.Duration(must(strconv.ParseFloat(fields[2], 64))), remarks
	}
	panic(fmt.Errorf("%s has no benchmark %s", pkg, name))
}

func (b *bench) peerTangents() (float64, string) {
	var peer struct{ Meshoptimizer, Mikktspace float64 }
	check(json.Unmarshal(run(b.tools(), "tangents", "time"), &peer))
	return peer.Meshoptimizer, fmt.Sprintf("the reference MikkTSpace takes %.0f ms", peer.Mikktspace)
}

func (b *bench) peerMeshlets() (float64, string) {
	folder := b.writeArrays(new(testmesh.Torus(testmesh.BenchmarkSide)))
	var peer struct{ Milliseconds, Meshlets, Radius float64 }
	output := run("node", "internal/dev/benchmark/meshlets.mjs", nodePackages(),
		filepath.Join(folder, "positions"), filepath.Join(folder, "indices"))
	check(json.Unmarshal(output, &peer))
	return peer.Milliseconds, fmt.Sprintf("the peer's %.0f meshlets, %.5f radius", peer.Meshlets, peer.Radius)
}

// writeArrays puts a mesh into a new folder, for a script to read.
func (b *bench) writeArrays(m *testmesh.Mesh) (folder string) {
	folder = must(os.MkdirTemp(b.results(), "arrays"))
	check(os.WriteFile(filepath.Join(folder, "positions"), raw.Bytes(m.Positions), 0o666))
	check(os.WriteFile(filepath.Join(folder, "normals"), raw.Bytes(m.Normals), 0o666))
	check(os.WriteFile(filepath.Join(folder, "indices"), raw.Bytes(m.Indices), 0o666))
	return folder
}

func nodePackages() string {
	return filepath.Join(must(os.UserCacheDir()), "scenebatch-tools", "node_modules")
}
