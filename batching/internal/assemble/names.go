package assemble

import (
	"fmt"
	"strings"

	"github.com/scenebatch/scenebatch/batching/internal/classify"
	"github.com/scenebatch/scenebatch/batching/internal/plan"
	"github.com/scenebatch/scenebatch/diag"
	"github.com/scenebatch/scenebatch/internal/marks"
	"github.com/scenebatch/scenebatch/scene"
)

const plainPrefix = "batch"

// namer numbers the names of batches.
type namer struct {
	next  map[string]int  // by prefix
	taken map[string]bool // by the nodes that stay
}

func newNamer(source *scene.Scene, stays []bool) namer {
	n := namer{next: map[string]int{}, taken: map[string]bool{}}
	for i := range stays {
		if stays[i] {
			n.taken[source.Nodes[i].Name] = true
		}
	}
	return n
}

// name returns a name that no other node has. It drops a prefix that an engine would read something into.
func (n namer) name(prefix, suffix string) string {
	if marks.NameConvention(prefix+"_0") != "" {
		prefix = plainPrefix
	}
	for {
		name := fmt.Sprintf("%s_%d%s", prefix, n.next[prefix], suffix)
		n.next[prefix]++
		if !n.taken[name] {
			return name
		}
	}
}

// lodSuffix tells apart levels of detail that were merged on request.
func (a *assembler) lodSuffix(c *classify.Class) string {
	if c.LOD < 0 || c.Space != scene.None && a.level.Marks.Instructions[c.Space].LOD == c.LOD {
		return ""
	}
	return fmt.Sprint("_LOD", c.LOD)
}

// stemPrefix starts with the stem, if there is one, since the game may pick a material by how a name starts.
func stemPrefix(stem, otherwise string) string {
	switch {
	case stem == "":
		return otherwise
	case stem == plainPrefix || strings.HasSuffix(stem, "_"+plainPrefix) || strings.HasSuffix(stem, "-"+plainPrefix):
		return stem // an earlier run's batch
	case marks.NameConvention(stem+"_"+plainPrefix) != "":
		return stem + "-" + plainPrefix // "Socket_" would be one of Unreal's prefixes
	}
	return stem + "_" + plainPrefix
}

// lostNames says which materials' names a game will no longer find on the merged objects.
func (a *assembler) lostNames(batches []plan.Batch, locations []Location) []diag.Message {
	var renamed []string
	materials, reported := a.level.Materials, make([]bool, len(a.source.Materials))
	check := func(material int, name string) {
		if old := materials.At(material).Name; old != "" && old != name && !reported[material] {
			reported[material] = true
			renamed = append(renamed, fmt.Sprintf("%q into %q", old, name))
		}
	}
	for i, at := range locations {
		p := &a.out.Meshes[at.Mesh].Primitives[at.Primitive]
		name, variants := a.out.Material(p.Material).Name(), classify.VariantsOf(p)
		for _, piece := range batches[i].Pieces {
			check(piece.Source.Material, name)
			for k, own := range classify.VariantsOf(piece.Source) { // a class has the same variants
				check(own.Material, materials.At(variants[k].Material).Name)
			}
		}
	}
	if len(renamed) == 0 {
		return nil
	}
	const shown = 8
	if len(renamed) > shown {
		renamed = append(renamed[:shown], fmt.Sprintf("and %d more", len(renamed)-shown))
	}
	return []diag.Message{{
		ID: "materials-merged", Text: "materials were merged: " + strings.Join(renamed, ", "),
		Remedy: "if the game looks them up by name, pass --merge-materials none",
	}}
}
