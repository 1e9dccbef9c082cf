package browser

import (
	"crypto/sha256"
	_ "embed"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/scenebatch/scenebatch/internal/dev/corpus"
)

//go:embed package.json
var manifest []byte

// NodeModules returns the folder of the packages in package.json. It installs them in the user's cache on first use.
func NodeModules(tb testing.TB) string {
	tb.Helper()
	cache, err := os.UserCacheDir()
	orFatal(tb, err)
	cache = filepath.Join(cache, "scenebatch-engines")
	modules := filepath.Join(cache, fmt.Sprintf("%x", sha256.Sum256(manifest)))
	if _, err := os.Stat(modules); err == nil {
		return modules
	}

	// The folder gets its name only once it is whole.
	orFatal(tb, os.MkdirAll(cache, 0o755))
	work, err := os.MkdirTemp(cache, "installing")
	orFatal(tb, err)
	defer func() { _ = os.RemoveAll(work) }()
	orFatal(tb, os.WriteFile(filepath.Join(work, "package.json"), manifest, 0o644))
	npm := exec.CommandContext(tb.Context(), corpus.Program(tb, "npm"),
		"install", "--no-package-lock", "--ignore-scripts", "--no-audit", "--no-fund")
	npm.Dir = work
	if output, err := npm.CombinedOutput(); err != nil {
		tb.Fatalf("npm install: %v\n%s", err, output)
	}
	if err := os.Rename(filepath.Join(work, "node_modules"), modules); !os.IsExist(err) { // or another test was first
		orFatal(tb, err)
	}
	return modules
}

func orFatal(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}
