package pipeline

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/scenebatch/scenebatch/bundle"
)

func (j *job) addDepfile(_ context.Context, output *bundle.Output) error {
	if j.Depfile == "" {
		return nil
	}
	text, err := depfile(j.output, j.Inputs)
	if err != nil {
		return err
	}
	return output.Add(j.Depfile, text)
}

// depfile returns one rule in the syntax that Make, Ninja and Bazel all read.
func depfile(target string, inputs []string) ([]byte, error) {
	escaper := strings.NewReplacer(" ", `\ `, "#", `\#`, "$", "$$", ":", `\:`)
	var text []byte
	for i, path := range append([]string{target}, inputs...) {
		// These would end the list and start a command or a rule, and no escape suits every reader.
		if strings.ContainsAny(filepath.ToSlash(path), "\n\r\t;=|\\") {
			return nil, fmt.Errorf("--depfile cannot list %q: rename it without ; = | \\ or control characters", path)
		}
		volume := filepath.VolumeName(path)
		if i > 0 {
			text = append(text, " \\\n  "...)
		}
		text = append(text, volume+escaper.Replace(filepath.ToSlash(path[len(volume):]))...)
		if i == 0 {
			text = append(text, ':')
		}
	}
	return append(text, '\n'), nil
}
