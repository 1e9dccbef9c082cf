package meshopt

import (
	"bytes"
	_ "embed"
	"encoding/json"
	"flag"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/scenebatch/scenebatch/internal/dev/corpus"
	"github.com/scenebatch/scenebatch/internal/raw"
)

var update = flag.Bool("update", false, "make testdata/vectors.json anew with the reference encoder")

//go:embed testdata/reference.mjs
var referenceScript string

// vector is a job for the reference implementation, and its result.
type vector struct {
	Stream
	Version    int    `json:"version,omitempty"`
	Bits       int    `json:"bits,omitempty"`
	Source     []byte `json:"source,omitempty"`
	Compressed []byte `json:"compressed"`
	Decoded    []byte `json:"decoded"`
}

func runReference(t *testing.T, jobs []vector) (results []vector) {
	t.Helper()
	input, _ := json.Marshal(jobs)
	cmd := exec.CommandContext(t.Context(), corpus.Program(t, "node"), "--input-type=module", "-e", referenceScript)
	cmd.Dir, cmd.Stdin, cmd.Stderr = filepath.Dir(corpus.NodePackage(t, "meshoptimizer")),
		bytes.NewReader(input), t.Output()
	output, err := cmd.Output()
	if err == nil {
		err = json.Unmarshal(output, &results)
	}
	if err != nil || len(results) != len(jobs) {
		t.Fatalf("%d results for %d jobs: %v", len(results), len(jobs), err)
	}
	return results
}

// encodingJobs asks for every mode, version and filter.
func encodingJobs(seed uint64, size int) []vector {
	var jobs []vector
	for _, s := range samples(seed, size) {
		jobs = append(jobs, vector{Stream: s.Stream, Source: s.data})
		if s.Mode == Attributes {
			jobs = append(jobs, vector{Stream: s.Stream, Source: s.data, Version: 1})
		}
	}
	random, count := rand.New(rand.NewPCG(seed, 1)), size/4
	filtered := func(filter Filter, stride, maxBits int, values []float32) {
		jobs = append(jobs, vector{
			Stream: Stream{Attributes, filter, count, stride}, Version: 1, Bits: 4 + random.IntN(maxBits-3),
			Source: raw.Bytes(values),
		})
	}
	colors := unitVectors(random, count, 4)
	for i := range colors {
		colors[i] = abs(colors[i])
	}
	for _, stride := range []int{4, 8} {
		filtered(Octahedral, stride, 2*stride, unitVectors(random, count, 3))
		filtered(Color, stride, 2*stride, colors)
	}
	filtered(Quaternion, 8, 16, unitVectors(random, count, 4))
	filtered(Exponential, 16, 24, unitVectors(random, count, 4))
	return jobs
}

// checkDecoding allows the one unit in the last place that the filters may differ by.
func checkDecoding(t *testing.T, v vector) {
	t.Helper()
	got, err := v.Decode(v.Compressed)
	same := bytes.Equal(got, v.Decoded)
	switch {
	case v.Filter == NoFilter || v.Filter == Exponential:
	case v.Stride == 4:
		same = slices.EqualFunc(got, v.Decoded, func(a, b byte) bool { return a-b+1 <= 2 })
	default:
		same = slices.EqualFunc(raw.As[uint16](got), raw.As[uint16](v.Decoded),
			func(a, b uint16) bool { return a-b+1 <= 2 })
	}
	if err != nil || !same {
		t.Errorf("%+v, version %d, %d bits: differs from the reference decoder (error: %v)",
			v.Stream, v.Version, v.Bits, err)
	}
}

func storedVectors(tb testing.TB) (vectors []vector) {
	tb.Helper()
	text, err := os.ReadFile("testdata/vectors.json")
	if err == nil {
		err = json.Unmarshal(text, &vectors)
	}
	if err != nil {
		tb.Fatal(err)
	}
	return vectors
}

func TestDecodeStoredVectors(t *testing.T) {
	if *update {
		text, _ := json.Marshal(runReference(t, encodingJobs(3, 48)))
		err := os.WriteFile("testdata/vectors.json", bytes.ReplaceAll(text, []byte("},"), []byte("},\n")), 0o666)
		if err != nil {
			t.Fatal(err)
		}
	}
	for _, v := range storedVectors(t) {
		checkDecoding(t, v)
	}
}

func TestDecodeWhatTheReferenceEncodes(t *testing.T) {
	var jobs []vector
	for seed := range uint64(20) {
		jobs = append(jobs, encodingJobs(seed, 2000)...)
	}
	for _, v := range runReference(t, jobs) {
		checkDecoding(t, v)
	}
}

func TestReferenceDecodesWhatWeEncode(t *testing.T) {
	var all []sample
	var jobs []vector
	for seed := range uint64(20) {
		all = append(all, samples(seed, 2000)...)
	}
	for _, s := range all {
		jobs = append(jobs, vector{Stream: s.Stream, Compressed: s.Append(nil, s.data)},
			vector{Stream: s.Stream, Source: s.data})
	}
	results := runReference(t, jobs)
	ours, theirs := map[Mode]int{}, map[Mode]int{}
	for i, s := range all {
		if !s.matches(results[2*i].Decoded) {
			t.Errorf("sample %d, %+v: the reference decodes something else", i, s.Stream)
		}
		ours[s.Mode] += len(results[2*i].Compressed)
		theirs[s.Mode] += len(results[2*i+1].Compressed)
	}
	for mode := range ours {
		t.Logf("%s: %d bytes, the reference %d", mode, ours[mode], theirs[mode])
		if ours[mode] > theirs[mode]*101/100 {
			t.Errorf("%s: over 1%% larger than the reference", mode)
		}
	}
}
