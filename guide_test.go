package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// TestGuide saves the guide's settings, runs its commands and expects what it prints, where … stands for any text.
func TestGuide(t *testing.T) {
	guide, err := os.ReadFile("docs/guide.md")
	if err != nil {
		t.Fatal(err)
	}
	level, _ := filepath.Abs("testdata/manor.glb")
	script, files := fmt.Sprintf("cp '%s' manor.glb\n", level), ""
	codeBlock := regexp.MustCompile("(?s)```(console|toml)\n(.*?)```")
	for i, block := range codeBlock.FindAllStringSubmatch(string(guide), -1) {
		if block[1] == "toml" {
			script += fmt.Sprintf("cp block%d scenebatch.toml\n", i)
			files += fmt.Sprintf("-- block%d --\n%s", i, block[2])
			continue
		}
		command, printed, _ := strings.Cut(strings.TrimSpace(block[2]), "\n")
		toPattern := strings.NewReplacer("\n…", `\n(?s:.*)`, "…", ".*", "\n", `\n`, "'", "''")
		pattern := toPattern.Replace(regexp.QuoteMeta(printed))
		script += fmt.Sprintf("exec %s\nstdout '\\A%s'\n! stderr .\n", strings.TrimPrefix(command, "$ "), pattern)
	}
	script += `grep '"volume":"Kitchen".*"name":"Barrel"' ship/manor.map.json
grep '"scenebatch":\{"lightmap":\{"index":1,"scale":\[1,1\],"offset":\[0,0\]' ship/manor.glb
`
	path := filepath.Join(t.TempDir(), "guide.txtar")
	if err := os.WriteFile(path, []byte(script+files), 0o644); err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{Files: []string{path}})
}
