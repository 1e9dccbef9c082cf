package batchmap

import (
	"bytes"
	"encoding/json"
	"math"
	"strings"
	"testing"
)

func TestAMapIsWrittenAsItWasRead(t *testing.T) {
	const text = `{"version":1,"batches":[{"mesh":3,"primitive":0,"node":2,"name":"é","volume":"hall","ranges":[` +
		`{"node":7,"primitive":1,"name":"a","first":0,"count":6,"min":[-0.1,0,1e-7],"max":[1,2,3]}]}],` +
		`"instanced":[{"node":4,"name":"b","instances":[{"node":5,"primitive":0,"name":"c"}]}]}` + "\n"
	for _, saved := range []string{text, "\ufeff" + text, strings.Replace(text, ":1,", ":1.0,", 1)} {
		m, err := Decode([]byte(saved))
		if err != nil {
			t.Fatal(err)
		}
		if got, err := Encode(m); err != nil || string(got) != text {
			t.Errorf("%s came back as %s, %v", saved, got, err)
		}
	}
}

func TestOtherFilesAreRefused(t *testing.T) {
	for text, want := range map[string]string{
		`{"version": 2.0, "batches": 5}`: "version 2,",
		`{"version": 1}`:                 "not a map",
		`{"batches": []}`:                "not a map",
		`{"version": 1, "batches": [`:    "not a map",
	} {
		if _, err := Decode([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}

func TestEncodeAgreesWithEncodingJSON(t *testing.T) {
	source := Source{1, 2, "<\"é\n\xff\b\f\x01\x7f&\u2028"}
	r := Range{source, 3, 4, [3]float32{0, -1e-6, 9e-7}, [3]float32{1e21, 0.3, 16777216}}
	batch := Batch{Name: `"ranges":[]`, Group: "g", Ranges: []Range{r, r}}
	m := &Map{Version: Version, Batches: []Batch{batch, batch}}
	want, _ := json.Marshal(m)
	want = bytes.ReplaceAll(want, []byte(`\ufffd`), []byte("\ufffd")) // two spellings of one character
	if got, err := Encode(m); err != nil || string(got) != string(want)+"\n" {
		t.Errorf("got %s, %v, want %s", got, err, want)
	}
	batch.Ranges[0].Max[0] = float32(math.Inf(1))
	if _, err := Encode(m); err == nil {
		t.Error("an infinite bound was written")
	}
}
