// Package corpus gives tests and benchmarks the real files and independent
// tools that lie in a folder named "shared" beside the repository.
package corpus

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// Root returns the repository's folder.
func Root(tb testing.TB) string {
	tb.Helper()
	dir, err := os.Getwd()
	for ; err == nil && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		// A go.mod would not tell, as the browser tests have their own.
		if _, err := os.Stat(filepath.Join(dir, ".ci")); err == nil {
			return dir
		}
	}
	tb.Fatalf("no repository above the working directory (%v)", err)
	return ""
}

// Missing skips the test for want of something, or fails it where
// SCENEBATCH_FULL_TESTS is set, as it is in CI.
func Missing(tb testing.TB, what string) {
	tb.Helper()
	if os.Getenv("SCENEBATCH_FULL_TESTS") != "" {
		tb.Fatalf("missing: %s", what)
	}
	tb.Skipf("missing: %s", what)
}

// Glob returns the files that match a pattern such as "corpus/levels/*.glb".
func Glob(tb testing.TB, pattern string) []string {
	tb.Helper()
	files, _ := filepath.Glob(filepath.Join(Root(tb), "..", "shared", pattern))
	if len(files) == 0 {
		Missing(tb, "../shared/"+pattern)
	}
	return files
}

// Path returns one file, such as "corpus/levels/museum.glb".
func Path(tb testing.TB, name string) string {
	tb.Helper()
	return Glob(tb, name)[0]
}

// Program returns the path of an installed program. Tests that run other
// programs are slow, so they run only where SCENEBATCH_FULL_TESTS is set.
func Program(tb testing.TB, name string) string {
	tb.Helper()
	if os.Getenv("SCENEBATCH_FULL_TESTS") == "" {
		tb.Skipf("set SCENEBATCH_FULL_TESTS=1 to run %s", name)
	}
	path, err := exec.LookPath(name)
	if err != nil {
		Missing(tb, name)
	}
	return path
}

// Tool runs one of the independent tools, such as "same", and returns its
// standard output. It fails the test unless the tool exits with 0.
func Tool(tb testing.TB, args ...string) []byte {
	tb.Helper()
	cmd := exec.CommandContext(tb.Context(), Program(tb, Path(tb, "tools/run")), args...)
	cmd.Stderr = tb.Output()
	out, err := cmd.Output()
	if err != nil {
		tb.Fatalf("%v: %v\n%s", args, err, out)
	}
	return out
}
