package main

import "strings"

const withLevels = "batch --lod"

// lodCase is a job with --lod. Its gain is on a peer or, without one, on the same job without --lod.
type lodCase struct {
	level, job, peer string
	tooLargeToDraw   bool
}

func (b *bench) levelsOfDetail(t *table) {
	t.columns(3, "Level", "scenebatch", "Against", "Frame cost", "Gain", "Size", "Without `--lod`", "Strays")
	cases := []lodCase{
		{level: "meadow", job: withLevels + " --instancing", tooLargeToDraw: true},
		{level: "city", job: withLevels, peer: mergingPeer, tooLargeToDraw: true},
		{level: "city", job: withLevels + " --merge-materials palette", peer: mergingPeer, tooLargeToDraw: true},
		{level: "city", job: "optimize --lod --size-limit 4x", tooLargeToDraw: true},
		{level: "small meadow", job: withLevels + " --instancing"},
		{level: "small city", job: withLevels},
	}
	for _, level := range thirteenLevels {
		cases = append(cases, lodCase{level: level, job: withLevels})
	}
	var names []string
	for _, c := range cases {
		names = append(names, c.level+" "+c.job)
	}
	t.measureAll(names, func(r *row, i int) { cases[i].measure(r, b.level(cases[i].level)) })
}

func (c lodCase) measure(r *row, l *level) {
	without := strings.Replace(c.job, " --lod", "", 1)
	against, label := without, "No `--lod`"
	if c.peer != "" {
		against, label = c.peer, code(c.peer)
	}
	r.add(l.name, code(c.job), label)
	if l.file(c.job) == l.file(against) {
		r.add("", "Same file", byteCount(sizeOf(l.file(c.job))))
		return
	}
	scores := l.scores(c.job, against)
	r.add(thousands(scores[0].Cost))
	r.addRatio(scores[1].Cost / scores[0].Cost)
	r.add(byteCount(sizeOf(l.file(c.job))), byteCount(sizeOf(l.file(without))))
	if !c.tooLargeToDraw {
		r.addf("%.2f", l.looks(c.job)[0].Strays)
	}
}
