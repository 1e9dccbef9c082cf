package main

import (
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"
)

func TestARowThatFailsLeavesTheOthers(t *testing.T) {
	gains := &table{name: "gains", only: regexp.MustCompile("")}
	gains.columns(1, "Level", "Gain", "Remark")
	names := []string{"hall", "yard", "tower"}
	gains.measureAll(names, func(r *row, i int) {
		r.add(names[i])
		if names[i] == "yard" {
			check(errors.New("no such level"))
		}
		r.addRatio(float64(2 + 3*i))
	})
	gains.addMeans()
	path := filepath.Join(t.TempDir(), "page.md")
	check(os.WriteFile(path, []byte("Before\n<!-- gains -->\nold\n<!-- end -->\nAfter\n"), 0o666))
	gains.replaceIn(path)

	const want = `Before
<!-- gains -->
| Level | Gain | Remark |
|---|--:|--:|
| hall | 2.00× |  |
| yard | *failed* |  |
| tower | 8.00× |  |
| **Geometric mean of 2** | **4.00×** |  |
<!-- end -->
After
`
	if got := string(must(os.ReadFile(path))); got != want {
		t.Errorf("got\n%s", got)
	}
	if !slices.Equal(gains.failed, []string{"gains yard"}) {
		t.Errorf("these failed: %q", gains.failed)
	}
}
