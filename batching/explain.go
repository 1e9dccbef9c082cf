package batching

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/scenebatch/scenebatch/batching/internal/plan"
	"github.com/scenebatch/scenebatch/diag"
	"github.com/scenebatch/scenebatch/internal/frame"
	"github.com/scenebatch/scenebatch/internal/marks"
	"github.com/scenebatch/scenebatch/internal/refs"
	"github.com/scenebatch/scenebatch/scene"
)

// Explain says what became of the objects that match a pattern, and why those
// in different batches did not share one. With an empty pattern it covers every
// object that was left alone, and every material that takes several batches.
// Nodes without a mesh are covered if they are marked: without a pattern, those that have children.
func (p *Plan) Explain(source *scene.Scene, pattern string) (lines []string, warnings []diag.Message, err error) {
	e := explainer{p, p.level.Source} // earlier passes keep the numbers of nodes, but not those of materials
	if pattern == "" {
		return e.everything(), nil, nil
	}
	matches, err := marks.Match(source, source.Tree(), []string{pattern})
	if err != nil {
		return nil, nil, fmt.Errorf("--explain: %w", err)
	}
	selected := func(node int) bool { return matches.Has(source, node) }
	lines = e.some(func(o *Object) bool { return selected(o.Node) })
	return append(e.markedEmpties(selected), lines...), matches.Warnings("explain"), nil
}

type explainer struct {
	*Plan
	source *scene.Scene
}

func (e explainer) leftAlone(matches func(*Object) bool) (lines []string) {
	members := make([]int, len(e.Classes))
	for i, class := range e.classOf {
		if reason := e.Objects[i].Reason; reason == "" || reason == plan.Shared || reason == plan.SizeLimit {
			members[class]++
		}
	}
	for i := range e.Objects {
		o := &e.Objects[i]
		if o.Reason == "" || !matches(o) {
			continue
		}
		line := fmt.Sprintf("%s stays apart: it is %s", e.object(i), cmp.Or(e.marksOf(o.Node), o.Detail))
		if blended := e.level.WhyBlended(i); blended != "" && e.level.Marks.Marks[o.Node].Reason != "" {
			line += ", and " + blended
		}
		if class := e.classOf[i]; o.Reason == plan.Shared && members[class] == 1 {
			line += "; nothing else that may merge has its " + e.traits(&e.Classes[class])
		}
		lines = append(lines, line)
	}
	return lines
}

// marksOf completes "it is ..." with every mark of a node, or returns "".
func (e explainer) marksOf(node int) string {
	var details []string
	for _, mark := range e.level.Marks.All(node) {
		details = append(details, mark.Detail)
	}
	return strings.Join(details, ", and ")
}

func (e explainer) markedEmpties(selected func(node int) bool) (lines []string) {
	for i := range e.source.Nodes {
		node := &e.source.Nodes[i]
		if node.Mesh != scene.None || e.level.Marks.Marks[i].Reason == "" || !selected(i) {
			continue
		}
		outcome := "stays"
		if len(node.Children) > 0 {
			outcome = "keeps what is below it apart from the rest"
		}
		lines = append(lines, fmt.Sprintf("%s %s: it is %s",
			refs.Describe(refs.Node, i, node.Name), outcome, e.marksOf(i)))
	}
	return lines
}

// traits lists what sets a class apart.
func (e explainer) traits(c *Class) string {
	var traits []string
	plain := e.aspects(&Class{
		Space: scene.None, Scenes: "0", Volume: scene.None, LOD: -1, Material: scene.None, Attributes: "triangles",
	})
	for i, a := range e.aspects(c) {
		if a != plain[i] {
			traits = append(traits, fmt.Sprintf("%s (%s)", a.name, a.value))
		}
	}
	return cmp.Or(strings.Join(traits, " and "), "lack of a name and a material")
}

func (e explainer) everything() []string {
	lines := e.leftAlone(func(*Object) bool { return true })
	lines = append(lines, e.markedEmpties(func(node int) bool { return len(e.source.Nodes[node].Children) > 0 })...)
	previous := map[string]*Batch{}
	for batches := e.Batches; len(batches) > 0; {
		first, count := &batches[0], 1
		alike := func(b *Batch) bool { return b.Class == first.Class && b.Instanced == first.Instanced }
		for count < len(batches) && alike(&batches[count]) {
			count++
		}
		material := marks.Stem(e.source.Material(e.Classes[first.Class].Material).Name())
		if other := previous[material]; other != nil {
			lines = append(lines, fmt.Sprintf("%q and %q are apart: %s",
				other.Name, first.Name, e.difference(other, first)))
		}
		if count > 1 {
			lines = append(lines, fmt.Sprintf("the %d batches from %q to %q are apart: %s",
				count, first.Name, batches[count-1].Name, e.limit(batches[:count]...)))
		}
		previous[material] = first
		batches = batches[count:]
	}
	return lines
}

func (e explainer) some(matches func(*Object) bool) []string {
	type find struct {
		object int
		batch  *Batch
	}
	var finds []find
	for i := range e.Batches {
		for _, object := range e.Batches[i].Objects {
			if matches(&e.Objects[object]) {
				finds = append(finds, find{object, &e.Batches[i]})
			}
		}
	}
	slices.SortStableFunc(finds, func(x, y find) int { return x.object - y.object })
	lines, compared := e.leftAlone(matches), map[*Batch]bool{}
	var reasons []string
	for _, f := range slices.Compact(finds) {
		lines = append(lines, fmt.Sprintf("%s is in %q", e.object(f.object), f.batch.Name))
		switch first := finds[0]; {
		case f.batch == first.batch || compared[f.batch]:
		case f.object == first.object:
			reasons = append(reasons, fmt.Sprintf("%s is cut between %q and %q: %s",
				e.object(f.object), first.batch.Name, f.batch.Name, e.difference(first.batch, f.batch)))
		default:
			reasons = append(reasons, fmt.Sprintf("%s and %s are in different batches: %s",
				e.object(first.object), e.object(f.object), e.difference(first.batch, f.batch)))
		}
		compared[f.batch] = true
	}
	return append(lines, reasons...)
}

func (e explainer) object(i int) string {
	o := &e.Objects[i]
	name := refs.Describe(refs.Node, o.Node, o.Name)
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
	if len(differences) > 0 {
		return "they differ in " + strings.Join(differences, " and ")
	}
	return e.limit(*first, *second)
}

// limit says why some batches of one class are not one.
func (e explainer) limit(batches ...Batch) string {
	vertices, most := 0, e.options.limits().Vertices(e.Classes[batches[0].Class].Large)
	for _, batch := range batches {
		if batch.Instanced {
			return "an instanced draw holds one mesh, in one area"
		}
		vertices += batch.Vertices
	}
	var reasons []string
	if e.options.MaxExtent > 0 {
		reasons = append(reasons, fmt.Sprintf("one batch would be longer than --max-extent %v", e.options.MaxExtent))
	}
	switch {
	case vertices > most && (len(batches) == 2 || e.options.Culling == frame.CullRange):
		return fmt.Sprintf("together they have %d vertices, and a batch holds at most %d", vertices, most)
	case vertices > most:
		reasons = append(reasons, fmt.Sprintf("a batch holds at most %d of their %d vertices", most, vertices))
	}
	if e.options.Culling != frame.CullRange {
		const pays = "culling them apart saves more triangles than a draw costs (--draw-cost %v)"
		reasons = append(reasons, fmt.Sprintf(pays, e.options.drawCost()))
	} else if len(reasons) == 0 {
		reasons = append(reasons, "they lie too far apart for one run of neighbours, or for one origin")
	}
	return strings.Join(reasons, ", or ")
}

type aspect struct{ name, value string }

func (e explainer) aspects(c *Class) []aspect {
	named := func(kind refs.Kind, index int, name func() string) string {
		if index == scene.None {
			return "none"
		}
		return refs.Describe(kind, index, name())
	}
	text := func(value string) string {
		if value == "" {
			return "none"
		}
		return fmt.Sprintf("%q", strings.TrimSpace(value))
	}
	volume := "none"
	if c.Volume != scene.None {
		volume = fmt.Sprintf("number %d, %q", c.Volume+1, c.VolumeName)
	}
	return []aspect{
		{"marked ancestor", named(refs.Node, c.Space, func() string { return e.source.Nodes[c.Space].Name })},
		{"scenes", text(c.Scenes)},
		{"volume", volume},
		{"group", text(c.Group)},
		{"level of detail", strings.Replace(fmt.Sprint(c.LOD), "-1", "none", 1)},
		{"material", named(refs.Material, c.Material, e.source.Material(c.Material).Name)},
		{"material variants", text(c.Variants)},
		{"name, which takes the place of a material", text(c.Stem)},
		{"lightmap", cmp.Or(c.Lightmap, "none")},
		{"attributes", c.Attributes},
		{"need of 32-bit indices", fmt.Sprint(c.Large)},
		{"lying far from the rest of the level", fmt.Sprint(c.Stray)},
	}
}
