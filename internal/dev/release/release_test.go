package main

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"strings"
	"testing"
)

var (
	link      = regexp.MustCompile(`\]\(([^)#:]+)[)#]`)
	namedFile = regexp.MustCompile("[ `=]((?:testdata|examples|runtime)/[\\w./-]*\\w)")
)

func TestArchiveHoldsWhatTheManualNames(t *testing.T) {
	files, err := companions(os.DirFS("../../.."), "top")
	if err != nil {
		t.Fatal(err)
	}
	for page, file := range files {
		if path.Ext(page) != ".md" || path.Base(page) == "architecture.md" { // which describes the repository
			continue
		}
		for folder, pattern := range map[string]*regexp.Regexp{path.Dir(page) + "/": link, "top": namedFile} {
			for _, match := range pattern.FindAllSubmatch(file.Data, -1) {
				if _, err := fs.Stat(files, path.Join(folder, string(match[1]))); err != nil {
					t.Errorf("%s names %s, which is not shipped", page, match[1])
				}
			}
		}
	}
	if mode := files["top/examples"].Mode; mode != fs.ModeDir|0o755 {
		t.Errorf("a folder of folders has the mode %v", mode)
	}
}

func TestNoticesHoldTheLicencesOfGoAndOfLinkedModulesOnly(t *testing.T) {
	t.Chdir("../../..")
	text, err := notices(os.Environ())
	if err != nil {
		t.Fatal(err)
	}
	for heading, want := range map[string]int{
		"==== Go\n": 1, "==== github.com/tidwall/gjson\n": 1, "==== github.com/rogpeppe/go-internal\n": 0,
	} {
		if got := strings.Count(string(text), heading); got != want {
			t.Errorf("%q stands %d times", heading, got)
		}
	}
}
