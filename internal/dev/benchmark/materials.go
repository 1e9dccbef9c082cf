package main

import "slices"

func (b *bench) atlases(t *table) {
	t.columns(1, "Level", "Frame cost", "Gain on the best peer", "Gain on `batch`", "GPU memory", "Of `batch`'s")
	b.overLevels(t, thirteenLevels, func(r *row, l *level) {
		ours, peers := []string{"batch --merge-materials atlas", "batch"}, shippingJobs[1:]
		scores, weights := l.scores(slices.Concat(ours, peers)...), l.weights(ours...)
		r.add(thousands(scores[0].Cost))
		r.addRatio(lowestCost(scores[len(ours):], 2000) / scores[0].Cost)
		r.addRatio(scores[1].Cost / scores[0].Cost)
		r.add(byteCount(weights[0].onGPU()))
		r.addRatio(weights[0].onGPU() / weights[1].onGPU())
	})
	t.addMeans()
}

// texturedLevels are those of the thirteen that have images, and one more.
var texturedLevels = []string{
	"dungeon", "museum", "plaza-street", "race-track", "vegetation", "plaza-lobby", "room", "halls", "scrapyard",
}

func (b *bench) textureMemory(t *table) {
	t.columns(1, "Level", "Source", "`--textures ktx2`", "Gain")
	b.overLevels(t, texturedLevels, func(r *row, l *level) {
		weights := l.weights(source, "batch --textures ktx2")
		r.add(byteCount(1000*weights[0].GPUTextureKB), byteCount(1000*weights[1].GPUTextureKB))
		r.addRatio(weights[0].GPUTextureKB / weights[1].GPUTextureKB)
	})
	t.addMeans()
}
