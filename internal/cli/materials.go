package cli

import (
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/scenebatch/scenebatch/internal/codec/batchmap"
)

// printMaterials says which names went into each new material. --json and the map list them all.
func printMaterials(w io.Writer, merged []batchmap.Material) {
	const shown = 6
	for _, material := range merged {
		var names []string
		for _, source := range material.Sources[:min(shown, len(material.Sources))] {
			if source.Name == "" {
				names = append(names, fmt.Sprint("material ", source.Material))
			} else {
				names = append(names, strconv.Quote(source.Name))
			}
		}
		if len(material.Sources) > shown {
			names = append(names, "…")
		}
		fmt.Fprintf(w, "%s merged into %q: %s\n",
			count(len(material.Sources), "material", "materials"), material.Name, strings.Join(names, ", "))
	}
}
