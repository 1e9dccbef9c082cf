package batchmap

import (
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
