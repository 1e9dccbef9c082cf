package batching

import (
	"fmt"
	"slices"
	"strings"

	"github.com/scenebatch/scenebatch/diag"
	"github.com/scenebatch/scenebatch/internal/marks"
	"github.com/scenebatch/scenebatch/scene"
)

const plainPrefix = "batch"

// namer numbers the names of batches.
type namer struct {
	next    map[string]int  // by prefix
	taken   map[string]bool // by the nodes that stay
	oneStem bool            // all classes have the same, so a baked model can be named by it
}

func (a *assembler) newNamer() namer {
	n := namer{next: map[string]int{}, taken: map[string]bool{}}
	n.oneStem = !slices.ContainsFunc(a.classes, func(c *class) bool { return c.Stem != a.classes[0].Stem })
	for i, stays := range a.stays {
		if stays {
			n.taken[a.source.Nodes[i].Name] = true
		}
	}
	return n
}

// name returns a name for a batch that no other node has.
func (a *assembler) name(f *finished) string {
	prefix, suffix := a.prefix(f), ""
	if c := a.classes[f.class]; c.LOD >= 0 && (c.Space == scene.None || a.level.Instructions[c.Space].LOD != c.LOD) {
		suffix = fmt.Sprint("_LOD", c.LOD) // levels that were merged on request can still be told apart
	}
	for {
		name := fmt.Sprintf("%s_%d%s", prefix, a.namer.next[prefix], suffix)
		if a.namer.next[prefix]++; !a.namer.taken[name] {
			return name
		}
	}
}

// prefix says what a batch holds, unless an engine would read something into that.
func (a *assembler) prefix(f *finished) string {
	c, prefix := a.classes[f.class], plainPrefix
	switch material := a.materials.at(c.Material).name; {
	case c.Stem != "" && (!a.Bake || a.namer.oneStem):
		prefix = stemPrefix(c.Stem)
	case a.Bake:
		prefix = "model"
	case a.packs(f):
		prefix = "combined"
	case material != "":
		prefix += "_" + material
	}
	if marks.NameConvention(prefix+"_0") != "" {
		return plainPrefix
	}
	return prefix
}

// stemPrefix starts with the stem, since the game may pick a material by how a name starts.
func stemPrefix(stem string) string {
	switch {
	case stem == plainPrefix || strings.HasSuffix(stem, "_"+plainPrefix) || strings.HasSuffix(stem, "-"+plainPrefix):
		return stem // an earlier run's batch
	case marks.NameConvention(stem+"_"+plainPrefix) != "":
		return stem + "-" + plainPrefix // "Socket_" would be one of Unreal's prefixes
	}
	return stem + "_" + plainPrefix
}

// reportLostNames says which materials' names a game will no longer find on the merged objects.
func (a *assembler) reportLostNames() {
	var renamed []string
	reported := make([]bool, len(a.source.Materials))
	check := func(material int, name string) {
		if old := a.materials.at(material).name; old != "" && old != name && !reported[material] {
			reported[material], renamed = true, append(renamed, fmt.Sprintf("%q into %q", old, name))
		}
	}
	for _, batch := range a.plan.Batches {
		p := &a.out.Meshes[batch.Mesh].Primitives[batch.Primitive]
		name, variants := a.out.Material(p.Material).Name(), variantsOf(p)
		for _, i := range batch.Objects {
			check(a.objects[i].primitive.Material, name)
			for k, own := range variantsOf(a.objects[i].primitive) { // a class has the same variants
				check(own.material, a.materials.at(variants[k].material).name)
			}
		}
	}
	if len(renamed) == 0 {
		return
	}
	const shown = 8
	if len(renamed) > shown {
		renamed = append(renamed[:shown], fmt.Sprintf("and %d more", len(renamed)-shown))
	}
	a.plan.Messages = append(a.plan.Messages, diag.Message{
		ID: "materials-merged", Text: "materials were merged: " + strings.Join(renamed, ", "),
		Remedy: "if the game looks them up by name, pass --merge-materials none",
	})
}
