package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// notices returns the licences of Go and of every module that is linked into the program, as those licences demand.
func notices(environment []string) (text []byte, err error) {
	const format = `{{if .Standard}}Go {{.Root}}` +
		`{{else if not .Module.Main}}{{.Module.Path}} {{.Module.Dir}}{{end}}`
	list := exec.Command("go", "list", "-deps", buildTags, "-f", format, ".")
	list.Env, list.Stderr = environment, os.Stderr
	lines, err := list.Output()
	if err != nil {
		return nil, fmt.Errorf("go list: %w", err)
	}
	for _, line := range slices.Compact(slices.Sorted(strings.Lines(string(lines)))) {
		module, dir, _ := strings.Cut(strings.TrimSpace(line), " ")
		files, _ := filepath.Glob(filepath.Join(dir, "LICENSE*")) // the pattern is well formed
		if len(files) == 0 {
			return nil, fmt.Errorf("%s has no licence file", module)
		}
		for _, file := range files {
			licence, err := os.ReadFile(file)
			if err != nil {
				return nil, err
			}
			text = fmt.Appendf(text, "==== %s\n\n%s\n", module, licence)
		}
	}
	return text, nil
}
