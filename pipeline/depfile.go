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

// depfile returns one rule in the syntax that Make, Ninja and Bazel all read. Each
// input also gets an empty rule, so that Make goes on when one has been removed.
func depfile(target string, inputs []string) ([]byte, error) {
	escaper := strings.NewReplacer(" ", `\ `, "#", `\#`, "$", "$$", ":", `\:`)
	var names []string
	for i, path := range append([]string{target}, inputs...) {
		// These would end the list, or start a command or a pattern, and no escape suits every reader.
		if strings.ContainsAny(filepath.ToSlash(path), "\n\r\t;=|\\") || i == 0 && strings.Contains(path, "%") {
			return nil, fmt.Errorf("--depfile cannot list %q: rename it without ; = | %% \\ or control characters", path)
		}
		volume := filepath.VolumeName(path)
		names = append(names, volume+escaper.Replace(filepath.ToSlash(path[len(volume):])))
	}
	text := []byte(names[0] + ":")
	for _, name := range names[1:] {
		text = append(text, " \\\n  "+name...)
	}
	text = append(text, '\n')
	for _, name := range names[1:] {
		text = append(text, "\n"+name+":\n"...)
	}
	return text, nil
}
