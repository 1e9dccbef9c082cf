package main

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
)

// frameCost compares plain batching with the peers' ways to merge.
func (b *bench) frameCost(t *table) {
	t.columns(1, "Level", "Source", "Better peer", "scenebatch", "Gain", "`colors`", "K = 700", "K = 10,000")
	against := func(peers ...string) func(*row, *level) {
		ours := []string{"batch", "batch --merge-materials colors", "batch --draw-cost 700", "batch --draw-cost 10000"}
		return func(r *row, l *level) {
			scores := l.scores(slices.Concat([]string{source}, ours, peers)...)
			theirs := scores[1+len(ours):]
			r.add(thousands(scores[0].Cost), thousands(lowestCost(theirs, 2000)), thousands(scores[1].Cost))
			for i, drawCost := range []float64{2000, 2000, 700, 10_000} {
				r.addRatio(lowestCost(theirs, drawCost) / scores[1+i].costAt(drawCost))
			}
		}
	}
	b.overLevels(t, eightLevels, against("gltfpack.js -mm -noq", "join"))
	t.addMeans()
	// On large levels, glTF-Transform takes minutes to merge the same way.
	b.overLevels(t, []string{"city", "keep", "baked"}, against(mergingPeer))
}

const mergingPeer = "gltfpack -mm -noq"

func lowestCost(scores []score, drawCost float64) float64 {
	byCost := func(x, y score) int { return cmp.Compare(x.costAt(drawCost), y.costAt(drawCost)) }
	return slices.MinFunc(scores, byCost).costAt(drawCost)
}

// optionCosts measures the options that trade one thing for another.
func (b *bench) optionCosts(t *table) {
	t.columns(3, "Level", "`batch` with", "Against", "Ours", "Theirs", "Gain")
	const instancingPeer = "gltfpack -mi -noq"
	trades := []struct{ level, flags, against string }{
		{"city", "--instancing --size-limit 2x", instancingPeer},
		{"city", "--instancing --size-limit 2x --compress", instancingPeer},
		{"city", "--instancing", instancingPeer},
		{"city", "--merge-materials palette", "batch"},
		{"keep", "--merge-materials palette", "batch"},
	}
	var names []string
	for _, trade := range trades {
		names = append(names, trade.level+" "+trade.flags)
	}
	t.measureAll(names, func(r *row, i int) {
		trade := trades[i]
		l, jobs := b.level(trade.level), []string{"batch " + trade.flags, trade.against}
		scores := l.scores(jobs...)
		r.add(l.name, code(trade.flags), code(trade.against))
		for side, job := range jobs {
			r.add(fmt.Sprintf("cost %s, %s", thousands(scores[side].Cost), byteCount(sizeOf(l.file(job)))))
		}
		r.addRatio(scores[1].Cost / scores[0].Cost)
	})
	ranged := []string{"city", "keep"}
	t.measureAll([]string{"city --culling range", "keep --culling range"}, func(r *row, i int) {
		b.rangeCulling(r, ranged[i])
	})
	t.measure("the eight --compress", b.compressedSizes)
}

func (b *bench) rangeCulling(r *row, level string) {
	output, rangeMap := filepath.Join(b.results(), level+"-ranges.glb"), filepath.Join(b.results(), level+".json")
	run(append(b.command(level, "batch --culling range", output), "--map", rangeMap)...)
	scores := toolRows[score](b, "score", b.input(level), output, "--map", rangeMap)
	curve, ours := scores[2].Draws, scores[len(scores)-1].Draws
	r.add(level, "`--culling range`", "One Hilbert curve")
	r.addf("%.0f draws", ours)
	r.addf("%.0f draws", curve)
	r.addRatio(curve / ours)
}

func (b *bench) compressedSizes(r *row) {
	const peer = "gltfpack.js -mm -cc -kv -vp 16"
	var ours, theirs []float64
	for _, name := range eightLevels {
		ours = append(ours, sizeOf(b.level(name).file("batch --compress")))
		theirs = append(theirs, sizeOf(b.level(name).file(peer)))
	}
	r.add("The eight, geometric mean", "`--compress`", code(peer))
	r.add(byteCount(geometricMean(ours)), byteCount(geometricMean(theirs)))
	r.addRatio(geometricMean(theirs) / geometricMean(ours))
}

// equalWork shows that speed is not bought by leaving out what the peer does.
func (b *bench) equalWork(t *table) {
	t.columns(1, "Level", "Cache misses", "Of the peer's", "Size", "Of the peer's")
	b.overLevels(t, []string{"city", "baked", "plaza-street", "museum"}, func(r *row, l *level) {
		const peer = "gltfpack.js -mm -noq -kv"
		scores, bytes := l.scores("batch", peer), sizeOf(l.file("batch"))
		r.addf("%.3f", scores[0].CacheMisses)
		r.addRatio(scores[0].CacheMisses / scores[1].CacheMisses)
		r.add(byteCount(bytes))
		r.addRatio(bytes / sizeOf(l.file(peer)))
	})
}

func (b *bench) babylonTarget(t *table) {
	t.columns(1, "Level", "Source", "`--target babylon`", "Gain")
	b.overLevels(t, thirteenLevels, func(r *row, l *level) {
		scores := l.scoresWith([]string{"--auto-instancing"}, source, "batch --target babylon")
		r.add(thousands(scores[0].Cost), thousands(scores[1].Cost))
		r.addRatio(scores[0].Cost / scores[1].Cost)
	})
	t.addMeans()
}
