package main

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// shippingJobs are our way to ready a level for the web, and those of the peers.
var shippingJobs = []string{"optimize", shippingPeer, "gltfpack.js -mm -cc", "gltfpack.js -mi -cc"}

func (b *bench) optimizeCosts(t *table) {
	t.columns(1, "Level", "Frame cost", "Of the peer's", "Download", "Of the peer's", "GPU memory", "Of the peer's")
	b.overLevels(t, thirteenLevels, func(r *row, l *level) {
		scores, weights := l.scores(shippingJobs...), l.weights(shippingJobs...)
		r.add(thousands(scores[0].Cost))
		r.addRatio(scores[0].Cost / scores[1].Cost)
		r.add(byteCount(weights[0].download()))
		r.addRatio(weights[0].download() / weights[1].download())
		r.add(byteCount(weights[0].onGPU()))
		r.addRatio(weights[0].onGPU() / weights[1].onGPU())
	})
	t.addMeans()
}

func (b *bench) optimizeLooks(t *table) {
	t.columns(1, "Level", "Strays", "Peer's", "`-mm -cc`", "`-mi -cc`", "Shift", "Peer's")
	b.overLevels(t, thirteenLevels, func(r *row, l *level) {
		jobs := slices.Clone(shippingJobs)
		if l.file(withLevels) != l.file("batch") {
			jobs = append(jobs, withLevels) // which spares a later table from drawing the source again
		}
		looks := l.looks(jobs...)
		for i := range shippingJobs {
			r.addf("%.2f", looks[i].Strays)
		}
		r.addf("%.2f", looks[0].Shift)
		r.addf("%.2f", looks[1].Shift)
	})
}

// shippingTimes takes the native gltfpack in place of the one in WebAssembly.
func (b *bench) shippingTimes(level string) []timing {
	var commands [][]string
	for _, job := range shippingJobs {
		commands = append(commands, b.command(level, strings.Replace(job, ".js", "", 1), b.output("a.glb")))
	}
	return b.timeInTurn(commands...)
}

func (b *bench) optimizeTimes(t *table) {
	t.columns(1, "Level", "Time", "Of the peer's", "Of `-mm -cc`'s", "Of `-mi -cc`'s", "`verify --pictures`")
	for _, name := range thirteenLevels {
		t.measure(name, func(r *row) {
			timings := b.shippingTimes(name)
			r.add(name, timings[0].String())
			for _, peer := range timings[1:] {
				r.addRatio(timings[0].wall.Seconds() / peer.wall.Seconds())
			}
			verify := []string{b.scenebatch(), "verify", "--pictures", b.input(name), b.level(name).file("batch")}
			r.add(b.timeInTurn(verify)[0].String())
		})
	}
	t.addMeans()
}

// headline sums up the three tables above.
func (b *bench) headline(t *table) {
	t.columns(1, "Tool", "Frame cost", "Download", "GPU memory", "Pixels that differ", "Time")
	levels := slices.DeleteFunc(slices.Clone(thirteenLevels), func(name string) bool { return !t.wants(name) })
	if len(levels) == 0 {
		return
	}
	for i, tool := range []string{
		"`scenebatch optimize`", "glTF-Transform's `optimize`", "`gltfpack -mm -cc`", "`gltfpack -mi -cc`",
	} {
		var costs, downloads, memories, strays, seconds []float64
		for _, name := range levels {
			l := b.level(name)
			scores, weights := l.scores(shippingJobs...), l.weights(shippingJobs...)
			costs = append(costs, scores[i].Cost/scores[0].Cost)
			downloads = append(downloads, weights[i].download()/weights[0].download())
			memories = append(memories, weights[i].onGPU()/weights[0].onGPU())
			strays = append(strays, l.looks(shippingJobs...)[i].Strays)
			seconds = append(seconds, b.shippingTimes(name)[i].wall.Seconds())
		}
		slices.Sort(strays)
		t.add(row{cells: []string{
			tool, times(geometricMean(costs)), times(geometricMean(downloads)), times(geometricMean(memories)),
			fmt.Sprintf("%.2f%%", strays[len(strays)/2]),
			duration(time.Duration(geometricMean(seconds) * float64(time.Second))),
		}})
	}
}
