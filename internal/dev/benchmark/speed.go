package main

import (
	"fmt"
	"os"
	"strings"
)

// race is a command of ours and the peer's way of doing it. In ours, IN stands for the input, BATCHED for its
// batched form, and out/ for the folder of outputs.
type race struct{ input, ours, peer string }

func races() []race {
	const batch = "batch IN -o out/a.glb"
	var list []race
	for _, input := range []string{
		"city", "keep", "baked", "plaza-street", "museum", "tiny", "city×10", "materials", "deep", "terrain",
	} {
		list = append(list, race{input, batch, mergingPeer})
	}
	return append(list, []race{
		{"parts", batch, ""},
		{"dungeon", batch, "join"},
		{"city", batch + " --compress", "gltfpack -mm -cc"},
		{"keep", batch + " --compress", "gltfpack -mm -cc"},
		{"museum", batch + " --compress", "gltfpack -mm -cc"},
		{"city", batch + " --instancing --size-limit 2x", "gltfpack -mi -noq"},
		{"city", batch + " --culling range --map out/map.json", mergingPeer},
		{"city", batch + " --merge-materials palette", mergingPeer},
		{"city", batch + " --lod", mergingPeer},
		{"halls", batch + " --merge-materials atlas", ""},
		{"museum", batch + " --textures ktx2", ""},
		{"terrain", batch + " --simplify 0.01", ""},
		{"city", batch + " --html out/a.html", ""},
		{"city", "batch IN -o out/a.unity3d", ""},
		{"terrain.obj", "import IN -o out/a.glb", "gltfpack -noq"},
		{"museum", "import IN -o out/a.glb", mergingPeer},
		{"museum", "import IN -o out/museum/", ""},
		{"GameData", "import IN -o out/a.unity3d", ""},
		{"city", "stats IN BATCHED", ""},
		{"city", "verify IN BATCHED", ""},
		{"city", "verify IN BATCHED --pictures", ""},
		{"city", "inspect IN", ""},
	}...)
}

func (b *bench) speed(t *table) {
	t.columns(3, "Input", "scenebatch", "Peer", "Time", "Peer's", "Ratio", "Memory", "Peer's", "Input's size")
	for _, each := range races() {
		t.measure(each.input+" "+label(each.ours), func(r *row) {
			b.timeRace(r, each)
			r.add(byteCount(sizeOf(b.input(each.input))))
		})
	}
	for _, edit := range []string{"", "one texture edited", "one mesh edited"} {
		input := strings.TrimSuffix("halls, "+edit, ", ")
		t.measure(input+" "+processJob, func(r *row) {
			ours := b.timeProcess(input)
			r.add(input, code(processJob), "", ours.String(), "", "", byteCount(float64(ours.peak)), "")
			r.add(byteCount(sizeOf(b.input(input))))
		})
	}
}

func (b *bench) timeRace(r *row, each race) {
	r.add(each.input, code(label(each.ours)))
	if each.peer == "" {
		ours := b.timeInTurn(b.expand(each))[0]
		r.add("", ours.String(), "", "", byteCount(float64(ours.peak)), "")
		return
	}
	timings := b.timeInTurn(b.expand(each), b.command(each.input, each.peer, b.output("a.glb")))
	ours, peer := timings[0], timings[1]
	ratio, peerPeak := fmt.Sprintf("**%.1f×**", peer.wall.Seconds()/ours.wall.Seconds()), byteCount(float64(peer.peak))
	if peer.stopped {
		ratio, peerPeak = "over "+ratio, "over "+peerPeak
	}
	r.add(code(each.peer), ours.String(), peer.String(), ratio, byteCount(float64(ours.peak)), peerPeak)
}

func label(command string) string {
	return strings.NewReplacer(
		" IN", "", " BATCHED", "", " -o out/a.glb", "", " out/a.html", "",
		"out/a", "", " out/map.json", "", "out/", "",
	).Replace(command)
}

func (b *bench) expand(each race) []string {
	command := []string{b.scenebatch()}
	for word := range strings.FieldsSeq(each.ours) {
		if word == "IN" {
			word = b.input(each.input)
		} else if word == "BATCHED" {
			word = b.level(each.input).file("batch")
		} else if name, isOutput := strings.CutPrefix(word, "out/"); isOutput {
			word = b.output(name)
		}
		command = append(command, word)
	}
	return command
}

const processJob = "process --textures ktx2 --compress"

// timeProcess times the first run on halls, or the run after halls was replaced by an edited form.
func (b *bench) timeProcess(input string) timing {
	path := b.output("level.glb")
	command := append([]string{b.scenebatch()}, strings.Fields(processJob)...)
	command = append(command, path, "-o", b.output("processed"))
	save := func(name string) { check(os.WriteFile(path, must(os.ReadFile(b.input(name))), 0o666)) }
	var runs []timing
	for range b.pairs + 1 {
		b.clearOutputs()
		if input != "halls" {
			save("halls")
			run(command...)
		}
		save(input)
		runs = append(runs, b.timeOnce(command))
	}
	return median(runs)
}
