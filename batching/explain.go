package batching

import (
	"fmt"
	"slices"
	"strings"

	"github.com/scenebatch/scenebatch/diag"
	"github.com/scenebatch/scenebatch/internal/marks"
	"github.com/scenebatch/scenebatch/scene"
)

// Explain says what became of the objects that match a pattern, and why those
// in different batches did not share one. With an empty pattern it covers every
// object that was left alone, and every batch whose material an earlier one has.
func (p *Plan) Explain(source *scene.Scene, pattern string) (lines []string, warnings []diag.Message, err error) {
	e := explainer{p, source}
	if pattern == "" {
		return e.everything(), nil, nil
	}
	matches, err := marks.Match(source, source.Tree(), []string{pattern})
	if err != nil {
		return nil, nil, fmt.Errorf("--explain: %w", err)
	}
	return e.some(func(o *Object) bool { return matches.Has(source, o.Node) }), matches.Warnings("explain"), nil
}

type explainer struct {
	*Plan
	source *scene.Scene
}

func (e explainer) leftAlone(matches func(*Object) bool) (lines []string) {
	for i := range e.Objects {
		if o := &e.Objects[i]; o.Reason != "" && matches(o) {
			lines = append(lines, fmt.Sprintf("%s stays apart: it is %s", e.object(i), o.Detail))
		}
	}
	return lines
}

func (e explainer) everything() []string {
	lines := e.leftAlone(func(*Object) bool { return true })
	previous := map[string]*Batch{}
	for i := range e.Batches {
		batch := &e.Batches[i]
		material := marks.Stem(e.source.Material(e.Classes[batch.Class].Material).Name())
		if other := previous[material]; other != nil {
			lines = append(lines, fmt.Sprintf("%q and %q are apart: %s", other.Name, batch.Name, e.difference(other, batch)))
		}
		previous[material] = batch
	}
	return lines
}

func (e explainer) some(matches func(*Object) bool) []string {
	lines := e.leftAlone(matches)
	var (
		reasons     []string
		first       *Batch
		firstObject int
	)
	for i := range e.Batches {
		batch := &e.Batches[i]
		found := slices.DeleteFunc(slices.Clone(batch.Objects), func(object int) bool { return !matches(&e.Objects[object]) })
		for _, object := range found {
			lines = append(lines, fmt.Sprintf("%s is in %q", e.object(object), batch.Name))
		}
		switch {
		case len(found) == 0:
		case first == nil:
			first, firstObject = batch, found[0]
		case found[0] == firstObject:
			reasons = append(reasons, fmt.Sprintf("%s is cut between %q and %q: %s", e.object(firstObject), first.Name, batch.Name, e.difference(first, batch)))
		default:
			reasons = append(reasons, fmt.Sprintf("%s and %s share no batch: %s", e.object(firstObject), e.object(found[0]), e.difference(first, batch)))
		}
	}
	return append(lines, reasons...)
}

func (e explainer) object(i int) string {
	o := &e.Objects[i]
	name := scene.Describe(scene.KindNode, o.Node, o.Name)
	if len(e.source.Meshes[e.source.Nodes[o.Node].Mesh].Primitives) > 1 {
		return fmt.Sprintf("%s, primitive %d,", name, o.Primitive)
	}
	return name
}

func (e explainer) difference(first, second *Batch) string {
	x, y := e.aspects(&e.Classes[first.Class]), e.aspects(&e.Classes[second.Class])
	var differences []string
	for i := range x {
		if x[i].value != y[i].value {
			differences = append(differences, fmt.Sprintf("%s (%s; %s)", x[i].name, x[i].value, y[i].value))
		}
	}
	switch {
	case len(differences) > 0:
		return "they differ in " + strings.Join(differences, " and ")
	case first.Instanced || second.Instanced:
		return "an instanced draw holds one mesh, in one place"
	case first.IndexBits == 16 && first.Vertices+second.Vertices > scene.MaxVertices16:
		return "their batches together have more vertices than 16-bit indices address"
	}
	return "they could merge, but one batch would pass a limit on its size, or be drawn out of view at more cost than the draw it saves"
}

type aspect struct{ name, value string }

func (e explainer) aspects(c *Class) []aspect {
	named := func(kind scene.Kind, index int, name func() string) string {
		if index == scene.None {
			return "none"
		}
		return scene.Describe(kind, index, name())
	}
	text := func(value string) string {
		if value == "" {
			return "none"
		}
		return fmt.Sprintf("%q", strings.TrimSpace(value))
	}
	return []aspect{
		{"marked ancestor", named(scene.KindNode, c.Space, func() string { return e.source.Nodes[c.Space].Name })},
		{"scenes", text(c.Scenes)},
		{"volume", text(c.VolumeName) + strings.TrimSuffix(fmt.Sprint(" #", c.Volume+1), " #0")},
		{"group", text(c.Group)},
		{"level of detail", strings.Replace(fmt.Sprint(c.LOD), "-1", "none", 1)},
		{"material", named(scene.KindMaterial, c.Material, func() string { return e.source.Materials[c.Material].Name() })},
		{"material variants", text(c.Variants)},
		{"name, which stands in for a material", text(c.Stem)},
		{"lightmap", text(c.Lightmap)},
		{"attributes", c.Attributes},
		{"need of 32-bit indices", fmt.Sprint(c.Large)},
	}
}
