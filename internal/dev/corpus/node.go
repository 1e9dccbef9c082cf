package corpus

import (
	"cmp"
	"os"
	"path/filepath"
	"testing"
)

// NodePackage returns the folder of one of the npm packages of the independent
// tools, such as "three", and installs them if need be.
func NodePackage(tb testing.TB, name string) string {
	tb.Helper()
	Program(tb, "node")
	cache := cmp.Or(os.Getenv("XDG_CACHE_HOME"), filepath.Join(os.Getenv("HOME"), ".cache"))
	home := filepath.Join(cache, "scenebatch-tools")
	if _, err := os.Stat(filepath.Join(home, "installed.json")); err != nil {
		Tool(tb, "esbuild", "--version")
	}
	return filepath.Join(home, "node_modules", name)
}
