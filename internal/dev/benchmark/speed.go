package main

import (
	"fmt"
	"slices"
	"strings"
)

// job is a command of ours and the peer's way of doing it. In both, IN stands for the
// input, BATCHED for its batched form, and out/ for the folder of outputs.
type job struct{ input, ours, peer string }

func jobs() []job {
	var list []job
	for _, input := range []string{
		"city", "keep", "baked", "plaza-street", "museum", "tiny", "city×10", "materials", "deep", "terrain",
	} {
		list = append(list, job{input, "batch IN -o out/a.glb", "gltfpack -mm -noq"})
	}
	return append(list, []job{
		{"dungeon", "batch IN -o out/a.glb", "join"},
		{"race-track", "batch IN -o out/a.glb", "join"},
		{"city", "batch IN -o out/a.gltf", "gltfpack -mm -noq"},
		{"city", "batch IN -o out/a.glb --quantize", "gltfpack -mm"},
		{"city", "batch IN -o out/a.glb --compress", "gltfpack -mm -cc"},
		{"keep", "batch IN -o out/a.glb --compress", "gltfpack -mm -cc"},
		{"museum", "batch IN -o out/a.glb --compress", "gltfpack -mm -cc"},
		{"city", "batch IN -o out/a.glb --instancing --size-limit 2x", "gltfpack -mi -noq"},
		{"city", "batch IN -o out/a.glb --culling range --map out/map.json", "gltfpack -mm -noq"},
		{"keep", "batch IN -o out/a.glb --culling range --map out/map.json", "gltfpack -mm -noq"},
		{"city", "batch IN -o out/a.glb --merge-materials palette", "gltfpack -mm -noq"},
		{"city", "batch IN -o out/a.glb --html out/a.html", ""},
		{"city", "batch IN -o out/a.unity3d", ""},
		{"terrain.obj", "import IN -o out/a.glb", "gltfpack -noq"},
		{"museum", "import IN -o out/a.glb", "gltfpack -mm -noq"},
		{"museum", "import IN -o out/museum/", ""},
		{"GameData", "import IN -o out/a.unity3d", ""},
		{"city", "stats IN BATCHED", ""},
		{"city", "stats IN BATCHED --html out/a.html", ""},
		{"city", "verify IN BATCHED", ""},
		{"city", "verify IN BATCHED --pictures", ""},
		{"city", "inspect IN", ""},
	}...)
}

func (b *bench) speed(t *table) {
	t.columns(3, "Input", "scenebatch", "Peer", "Time", "Peer's", "Ratio", "Memory", "Peer's")
	for _, r := range jobs() {
		if !t.wants(r.input + " " + r.ours) {
			continue
		}
		commands := [][]string{b.ours(r.input, r.ours)}
		if r.peer != "" {
			commands = append(commands, b.peer(r.input, r.peer, b.output("peer.glb")))
		}
		samples := b.timeInTurn(commands...)
		cells := []string{
			r.input, "`" + label(r.ours) + "`", "", duration(samples[0].wall), "", "", megabytes(samples[0].peak), "",
		}
		if r.peer != "" {
			cells[2], cells[4], cells[7] = "`"+r.peer+"`", duration(samples[1].wall), megabytes(samples[1].peak)
			cells[5] = fmt.Sprintf("**%.1f×**", samples[1].wall.Seconds()/samples[0].wall.Seconds())
			if samples[1].stopped {
				cells[4], cells[5], cells[7] = "over "+cells[4], "over "+cells[5], ""
			}
		}
		t.add(cells...)
	}
}

func label(command string) string {
	return strings.NewReplacer(
		" IN", "", " BATCHED", "", " -o out/a.glb", "", " out/a.html", "",
		"out/a", "", " out/map.json", "", "out/", "",
	).Replace(command)
}

func (b *bench) ours(input, job string) []string {
	command := []string{b.scenebatch()}
	for word := range strings.FieldsSeq(job) {
		if word == "IN" {
			word = b.input(input)
		} else if word == "BATCHED" {
			word = b.cached(input+".batched.glb", func(path string) {
				run(b.scenebatch(), "batch", b.input(input), "-o", path)
			})
		} else if name, isOutput := strings.CutPrefix(word, "out/"); isOutput {
			word = b.output(name)
		}
		command = append(command, word)
	}
	return command
}

// peer knows "gltfpack", which is the native one, "gltfpack.js", which is newer, and
// glTF-Transform's "join" and "optimize".
func (b *bench) peer(input, job, output string) []string {
	switch words := strings.Fields(job); words[0] {
	case "gltf-transform":
		return []string{
			b.tools(), words[0], words[1], b.input(input), output, "--texture-compress", "webp", "--simplify", "false",
		}
	case "join":
		return []string{b.tools(), "join", b.input(input), output}
	case "gltfpack.js":
		source := b.input(input)
		if input == "dungeon" || input == "race-track" { // it cannot read Draco
			source = b.cached(input+".plain.glb", func(path string) {
				run(b.tools(), "gltf-transform", "cp", b.input(input), path)
			})
		}
		return slices.Concat([]string{b.tools(), "gltfpack", "-i", source, "-o", output}, words[1:])
	default:
		return append(words, "-i", b.input(input), "-o", output)
	}
}
