package main

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
)

// eightLevels are the corpus's levels but the two where the peers gain by merging what must stay apart.
var eightLevels = []string{
	"dungeon", "folio-intro", "fps-map", "museum", "plaza-street", "race-track", "tps-lights", "truck-town",
}

// score is a row of the independent tool's.
type score struct {
	Name                             string
	Draws, Cost, FileMB, CacheMisses float64
}

// scores returns the rows for an input and some outputs, with draws and cost as means over three seeds of views.
func (b *bench) scores(input string, outputs []string, flags ...string) []score {
	const seeds = 3
	var means []score
	for seed := range seeds {
		var rows []score
		command := slices.Concat([]string{b.tools(), "score", b.input(input)}, outputs, flags)
		check(json.Unmarshal(run(append(command, "--json", "--seed", strconv.Itoa(seed+1))...), &rows))
		for i, row := range rows {
			if seed == 0 {
				means = append(means, score{Name: row.Name, FileMB: row.FileMB, CacheMisses: row.CacheMisses})
			}
			means[i].Draws += row.Draws / seeds
			means[i].Cost += row.Cost / seeds
		}
	}
	return means
}

// results runs jobs on an input, and returns their outputs. Ours start with "batch" or "optimize".
func (b *bench) results(input string, jobs ...string) (outputs []string) {
	b.clearOutputs()
	for i, job := range jobs {
		name := fmt.Sprint(i, ".glb")
		if strings.HasPrefix(job, "batch") || strings.HasPrefix(job, "optimize") {
			run(b.ours(input, job+" IN -o out/"+name)...)
		} else {
			run(b.peer(input, job, b.output(name))...)
		}
		outputs = append(outputs, b.output(name))
	}
	return outputs
}

// peersOf leaves out glTF-Transform on big levels, where it takes minutes to merge the same way.
func peersOf(level string) []string {
	if slices.Contains(eightLevels, level) {
		return []string{"gltfpack.js -mm -noq", "join"}
	}
	return []string{"gltfpack -mm -noq"}
}

// gains returns the frame cost of the source, the better peer and each job,
// and how many times lower each job's is than the peer's.
func (b *bench) gains(level string, drawCost int, jobs ...string) (source, peer float64, costs, gains []float64) {
	flags, peers := []string{"--draw-cost", strconv.Itoa(drawCost)}, peersOf(level)
	for i := range jobs {
		jobs[i] += " " + strings.Join(flags, " ")
	}
	rows := b.scores(level, b.results(level, slices.Concat(peers, jobs)...), flags...)
	peer = min(rows[1].Cost, rows[len(peers)].Cost)
	for _, row := range rows[1+len(peers):] {
		costs, gains = append(costs, row.Cost), append(gains, peer/row.Cost)
	}
	return rows[0].Cost, peer, costs, gains
}

func (b *bench) frameCost(t *table) {
	t.columns(1, "Level", "Source", "Better peer", "scenebatch", "Gain",
		"`equal`", "`colors`", "K = 700", "K = 10,000")
	logs, counted := make([]float64, 5), 0
	for _, level := range append(slices.Clone(eightLevels), "city", "keep", "baked") {
		if !t.wants(level) {
			continue
		}
		source, peer, costs, gains := b.gains(level, 2000,
			"batch", "batch --merge-materials equal", "batch --merge-materials colors")
		for _, drawCost := range []int{700, 10_000} {
			_, _, _, more := b.gains(level, drawCost, "batch")
			gains = append(gains, more...)
		}
		t.add(append([]string{level, thousands(source), thousands(peer), thousands(costs[0])}, times(gains...)...)...)
		if !slices.Contains(eightLevels, level) {
			continue
		}
		for i, gain := range gains {
			logs[i] += math.Log(gain) / float64(len(eightLevels))
		}
		counted++
		if counted == len(eightLevels) {
			for i := range logs {
				logs[i] = math.Exp(logs[i])
			}
			t.add(append([]string{"**the eight, geometric mean**", "", "", ""}, times(logs...)...)...)
		}
	}
}

// optionCosts measures the options that trade one thing for another.
func (b *bench) optionCosts(t *table) {
	t.columns(3, "Level", "scenebatch", "Against", "Ours", "Theirs", "Gain")
	const limited = "--instancing --size-limit 2x"
	for _, job := range []string{limited, limited + " --compress", "--instancing"} {
		if t.wants("city " + job) {
			rows := b.scores("city", b.results("city", "batch "+job, "gltfpack -mi -noq"))
			show := func(s score) string { return fmt.Sprintf("cost %s, %.1f MB", thousands(s.Cost), s.FileMB) }
			t.add("city", "`"+job+"`", "`gltfpack -mi -noq`",
				show(rows[1]), show(rows[2]), times(rows[2].Cost / rows[1].Cost)[0])
		}
	}
	for _, level := range []string{"city", "keep"} {
		if t.wants(level + " --culling range") {
			outputs := b.results(level, "batch --culling range --map out/map.json")
			rows := b.scores(level, outputs, "--map", b.output("map.json"))
			curve, ours := rows[2].Draws, rows[len(rows)-1].Draws
			t.add(level, "`--culling range`", "one Hilbert curve",
				fmt.Sprintf("%.0f draws", ours), fmt.Sprintf("%.0f draws", curve), times(curve / ours)[0])
		}
	}
	if !t.wants("the eight --compress") {
		return
	}
	const peer = "gltfpack.js -mm -cc -kv -vp 16"
	var ours, theirs float64
	for _, level := range eightLevels {
		outputs := b.results(level, "batch --compress", peer)
		ours, theirs = ours+math.Log(fileSize(outputs[0]))/8, theirs+math.Log(fileSize(outputs[1]))/8
	}
	t.add("the eight, geometric mean", "`--compress`", "`"+peer+"`",
		fmt.Sprintf("%.0f kB", math.Exp(ours)/1000), fmt.Sprintf("%.0f kB", math.Exp(theirs)/1000),
		times(math.Exp(theirs - ours))[0])
}

// equalWork shows that speed is not bought by leaving out what the peer does.
func (b *bench) equalWork(t *table) {
	t.columns(1, "Level", "Cache misses", "Peer's", "Change", "Size", "Peer's", "Change")
	for _, level := range []string{"city", "keep", "baked", "plaza-street", "museum"} {
		if !t.wants(level) {
			continue
		}
		rows := b.scores(level, b.results(level, "batch", "gltfpack.js -mm -noq -kv"))
		compare := func(format string, ours, theirs float64) []string {
			change := fmt.Sprintf("%+.1f%%", 100*(ours/theirs-1))
			return []string{fmt.Sprintf(format, ours), fmt.Sprintf(format, theirs), change}
		}
		t.add(slices.Concat([]string{level}, compare("%.3f", rows[1].CacheMisses, rows[2].CacheMisses),
			compare("%.1f MB", rows[1].FileMB, rows[2].FileMB))...)
	}
}

func fileSize(path string) float64 { return float64(must(os.Stat(path)).Size()) }

func thousands(cost float64) string {
	return humanize.CommafWithDigits(math.Round(cost/100)/10, 1) + "k"
}

func times(gains ...float64) (cells []string) {
	for _, gain := range gains {
		cells = append(cells, fmt.Sprintf("%.2f×", gain))
	}
	return cells
}
