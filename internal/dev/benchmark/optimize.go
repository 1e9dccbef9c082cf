package main

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
)

// thirteenLevels add four more real levels and a generated one with 60 tiling textures.
var thirteenLevels = append(slices.Clone(eightLevels), "vegetation", "plaza-lobby", "room", "zdm2", "halls")

// shippingPeer is what a web team runs today.
const shippingPeer = "gltf-transform optimize"

// weight is a row of the independent tool's, in kB.
type weight struct{ GzipKB, GPUGeometryKB, GPUTextureKB float64 }

func (w weight) onGPU() float64 { return w.GPUGeometryKB + w.GPUTextureKB }

// rowsOf runs an independent tool that prints a list.
func rowsOf[Row any](b *bench, arguments ...string) (rows []Row) {
	check(json.Unmarshal(run(slices.Concat([]string{b.tools()}, arguments, []string{"--json"})...), &rows))
	return rows
}

// overThirteen adds a row for each level, and one of their geometric means. Each figure is ours and the peer's.
func overThirteen(t *table, formats []string, measure func(level string) [][2]float64) {
	logs, counted := make([]float64, len(formats)), 0
	for _, level := range thirteenLevels {
		if !t.wants(level) {
			continue
		}
		cells := []string{level}
		for i, figure := range measure(level) {
			cells = append(cells, fmt.Sprintf(formats[i], figure[0]), times(figure[0] / figure[1])[0])
			logs[i] += math.Log(figure[0]/figure[1]) / float64(len(thirteenLevels))
		}
		t.add(cells...)
		counted++
	}
	if counted == len(thirteenLevels) {
		cells := []string{"**geometric mean**"}
		for _, log := range logs {
			cells = append(cells, "", "**"+times(math.Exp(log))[0]+"**")
		}
		t.add(cells...)
	}
}

func (b *bench) optimizeCosts(t *table) {
	t.columns(1, "Level", "Frame cost", "Of the peer's", "Download", "Of the peer's", "GPU memory", "Of the peer's")
	overThirteen(t, []string{"%.1fk", "%.0f kB", "%.2f MB"}, func(level string) [][2]float64 {
		outputs := b.results(level, "optimize", shippingPeer)
		scores, weights := b.scores(level, outputs), rowsOf[weight](b, "weigh", outputs[0], outputs[1])
		return [][2]float64{
			{scores[1].Cost / 1000, scores[2].Cost / 1000},
			{weights[0].GzipKB, weights[1].GzipKB},
			{weights[0].onGPU() / 1000, weights[1].onGPU() / 1000},
		}
	})
}

func (b *bench) optimizeTimes(t *table) {
	t.columns(1, "Level", "Time", "Of the peer's")
	overThirteen(t, []string{"%.0f ms"}, func(level string) [][2]float64 {
		samples := b.timeInTurn(
			b.ours(level, "optimize IN -o out/a.glb"), b.peer(level, shippingPeer, b.output("peer.glb")))
		return [][2]float64{{1000 * samples[0].wall.Seconds(), 1000 * samples[1].wall.Seconds()}}
	})
}

func (b *bench) optimizeLooks(t *table) {
	t.columns(1, "Level", "Strays", "Peer's", "Shift", "Peer's")
	for _, level := range thirteenLevels {
		if !t.wants(level) {
			continue
		}
		outputs := b.results(level, "optimize", shippingPeer)
		rows := rowsOf[struct{ Strays, Shift float64 }](b, "look", b.input(level), outputs[0], outputs[1])
		ours, peer := rows[len(rows)-2], rows[len(rows)-1]
		cells := []string{level}
		for _, figure := range []float64{ours.Strays, peer.Strays, ours.Shift, peer.Shift} {
			cells = append(cells, fmt.Sprintf("%.2f", figure))
		}
		t.add(cells...)
	}
}
