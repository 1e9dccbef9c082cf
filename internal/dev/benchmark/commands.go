package main

import (
	"slices"
	"strings"
)

// shippingPeer is what a web team runs today.
const shippingPeer = "gltf-transform optimize"

// command returns the command line of a job that turns an input into one output. The job is a command of ours with
// its flags, or begins with a peer: "gltfpack", which is the native one, "gltfpack.js", which is newer, or
// glTF-Transform's "join" or "gltf-transform".
func (b *bench) command(input, job, output string) []string {
	switch words := strings.Fields(job); words[0] {
	case "gltf-transform":
		return []string{
			b.tools(), words[0], words[1], b.input(input), output, "--texture-compress", "webp", "--simplify", "false",
		}
	case "join":
		return []string{b.tools(), "join", b.input(input), output}
	case "gltfpack.js":
		return slices.Concat([]string{b.tools(), "gltfpack", "-i", b.withoutDraco(input), "-o", output}, words[1:])
	case "gltfpack":
		return append(words, "-i", b.withoutDraco(input), "-o", output)
	default:
		return slices.Concat([]string{b.scenebatch()}, words, []string{b.input(input), "-o", output})
	}
}

// withoutDraco returns an input in a form that gltfpack can read.
func (b *bench) withoutDraco(input string) string {
	if !slices.Contains([]string{"dungeon", "race-track", "room"}, input) {
		return b.input(input)
	}
	return b.cached(input+".plain.glb", func(path string) {
		run(b.tools(), "gltf-transform", "cp", b.input(input), path)
	})
}
