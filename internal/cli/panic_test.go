package cli

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/urfave/cli/v2"

	"github.com/scenebatch/scenebatch/internal/parallel"
)

func TestAPanicIsAFailureOfOneLine(t *testing.T) {
	stderr, err := os.Create(filepath.Join(t.TempDir(), "stderr"))
	if err != nil {
		t.Fatal(err)
	}
	defer stderr.Close()
	defer func(original *os.File) { os.Stderr = original }(os.Stderr)
	os.Stderr = stderr

	app := newApp()
	app.Command("batch").Action = func(c *cli.Context) error {
		return parallel.For(c.Context, 8, func(int) error { panic("two\nlines") })
	}
	code := run(t.Context(), app, []string{"scenebatch", "batch", "level.glb", "-o", "out.glb"})
	printed, _ := os.ReadFile(stderr.Name())
	want := regexp.MustCompile(`^scenebatch: level.glb: internal error at cli/panic_test.go:\d+: two lines\n$`)
	if code != 1 || !want.Match(printed) {
		t.Errorf("exit code %d, and printed %q", code, printed)
	}
}
