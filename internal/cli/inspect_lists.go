package cli

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/scenebatch/scenebatch/internal/inspect"
	"github.com/scenebatch/scenebatch/scene"
)

// listing prints the contents of a file, with at most some rows in each list.
type listing struct {
	*inspect.Contents
	w    io.Writer
	rows int
}

func (l *listing) print() {
	if l.Generator != "" {
		fmt.Fprintf(l.w, "generator: %q\n", l.Generator)
	}
	if l.Copyright != "" {
		fmt.Fprintf(l.w, "copyright: %q\n", l.Copyright)
	}
	l.printTree()
	l.printMeshes()
	l.table("materials", len(l.Materials), "\t\talpha\tbase colour\ttextures\t", l.printMaterial)
	l.table("textures", len(l.Textures), "", l.printTexture)
	l.table("animations", len(l.Animations), "", func(w io.Writer, i int) {
		a := &l.Animations[i]
		fmt.Fprintf(w, "  %d\t%s\t%s\t%.4g s\n", i, quoted(a.Name), count(a.Channels, "channel", "channels"), a.Seconds)
	})
	l.table("extensions", len(l.Extensions), "", func(w io.Writer, i int) {
		fmt.Fprintf(w, "  %s\t%s\n", oneLine(l.Extensions[i].Name), l.Extensions[i].Role)
	})
}

// table prints a list in columns, unless it is empty.
func (l *listing) table(title string, n int, header string, row func(w io.Writer, i int)) {
	if n == 0 {
		return
	}
	fmt.Fprintf(l.w, "\n%s: %s\n", title, number(float64(n)))
	var text strings.Builder
	columns := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	if header != "" {
		fmt.Fprintln(columns, header)
	}
	for i := range min(n, l.rows) {
		row(columns, i)
	}
	columns.Flush()
	for line := range strings.Lines(text.String()) {
		fmt.Fprintln(l.w, strings.TrimRight(line, " \n"))
	}
	if n > l.rows {
		fmt.Fprintf(l.w, "  … %s more; see --all\n", number(float64(n-l.rows)))
	}
}

// printMeshes spells each layout once, since a level has many meshes and few layouts.
func (l *listing) printMeshes() {
	var layouts []string
	numbers := map[string]int{}
	layoutOf := func(p *inspect.Primitive) int {
		var text strings.Builder
		fmt.Fprintf(&text, "%d bytes\t", p.VertexStride)
		for _, a := range p.Layout {
			text.WriteString(oneLine(a.Name) + " " + a.Format + ", ")
		}
		layout := strings.TrimSuffix(text.String(), ", ")
		if numbers[layout] == 0 {
			layouts = append(layouts, layout)
			numbers[layout] = len(layouts)
		}
		return numbers[layout]
	}
	const header = "\t\tplaced\tdraws\tvertices\tlayout\tindices\tmaterial"
	l.table("meshes", len(l.Meshes), header, func(w io.Writer, i int) {
		mesh := &l.Meshes[i]
		lead := fmt.Sprintf("  %d\t%s\t%s×", i, quoted(mesh.Name), number(float64(mesh.Placements)))
		for _, p := range mesh.Primitives[:min(len(mesh.Primitives), l.rows)] {
			material, vertices := "none", number(float64(p.Vertices))
			if p.Material != scene.None {
				material = fmt.Sprint(p.Material, " ", quoted(l.Materials[p.Material].Name))
			}
			if p.MorphTargets > 0 {
				vertices += ", " + count(p.MorphTargets, "morph", "morphs")
			}
			fmt.Fprintf(w, "%s\t%s\t%s\tL%d\t%s\t%s\n",
				lead, describeElements(&p), vertices, layoutOf(&p), cmp.Or(p.IndexFormat, "none"), material)
			lead = "\t\t"
		}
		if more := len(mesh.Primitives) - l.rows; more > 0 {
			fmt.Fprintf(w, "\t\t\t… %s more\t\t\t\t\n", number(float64(more)))
		}
	})
	for _, mesh := range l.Meshes {
		for k := range mesh.Primitives {
			layoutOf(&mesh.Primitives[k])
		}
	}
	l.table("layouts", len(layouts), "", func(w io.Writer, i int) { fmt.Fprintf(w, "  L%d\t%s\n", i+1, layouts[i]) })
}

// describeElements returns "1 point" or "2 triangles (strip)".
func describeElements(p *inspect.Primitive) string {
	element, order, joined := strings.Cut(p.Mode, "_")
	element = strings.TrimSuffix(element, "s")
	text := count(p.Elements, element, element+"s")
	if joined {
		text += " (" + order + ")"
	}
	return text
}

func (l *listing) printMaterial(w io.Writer, i int) {
	m := &l.Materials[i]
	var slots []string
	for _, slot := range m.Textures {
		text := fmt.Sprint(slot.Name, " ", slot.Texture)
		if slot.TexCoord != 0 {
			text += fmt.Sprintf(" (UV %d)", slot.TexCoord)
		}
		slots = append(slots, text)
	}
	traits := m.Extensions
	if m.DoubleSided {
		traits = slices.Concat([]string{"double-sided"}, traits)
	}
	color := strings.Trim(fmt.Sprintf("%.2f", m.BaseColor), "[]")
	fmt.Fprintf(w, "  %d\t%s\t%s\t%s\t%s\t%s\n", i, quoted(m.Name), strings.ToLower(m.AlphaMode), color,
		oneLine(strings.Join(slots, ", ")), oneLine(strings.Join(traits, ", ")))
}

func (l *listing) printTexture(w io.Writer, i int) {
	t := &l.Textures[i]
	dimensions, size := "", cmp.Or(oneLine(t.File), "missing")
	if t.Width > 0 {
		dimensions = fmt.Sprintf("%d×%d", t.Width, t.Height)
	}
	if t.Bytes > 0 {
		size = byteSize(float64(t.Bytes))
	}
	fmt.Fprintf(w, "  %d\t%s\t%s\t%s\t%s\n", i, quoted(t.Name), oneLine(t.MimeType), dimensions, size)
}

// quoted keeps a name from breaking a line, or from widening a column without end.
func quoted(name string) string { return strconv.Quote(shorten(name, 80)) }

func shorten(text string, runes int) string {
	if short := fmt.Sprintf("%.*s", runes, text); len(short) < len(text) {
		return short + "…"
	}
	return text
}

// oneLine replaces each run of spaces, tabs and line ends with one space. It escapes
// controls already, so that a column is measured as it will be printed.
func oneLine(text string) string { return harmless(strings.Join(strings.Fields(text), " ")) }
