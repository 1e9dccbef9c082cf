package verify

import (
	"fmt"
	"slices"
	"strings"

	"github.com/scenebatch/scenebatch/internal/marks"
	"github.com/scenebatch/scenebatch/vertexfmt"
)

// plan is how the vertices of two objects are compared. It lasts while
// elements come from the same two, which is nearly always.
type plan struct {
	*Options
	source, output    *object
	normals, tangents [2]linear // take each side's directions into one space
	checks            []check
	obstacle          Difference // why no element of the one can stand for one of the other, if so
}

// check compares one attribute at one corner.
type check struct {
	name           string
	agrees         func(j *judge, c *check, source, output uint32) bool
	source, output *column // either may be nil where agrees allows it
	tolerance      float64
	maps           [2]uvMap
	tints          [2][4]float64
}

func (p *plan) update(options *Options, source, output *object) {
	if p.source != source || p.output != output {
		*p = plan{Options: options, source: source, output: output, checks: p.checks[:0]}
		p.build()
	}
}

func (p *plan) build() {
	source, output := p.source, p.output
	// Where nothing was baked, a stretch would only magnify the error of a stored direction.
	p.normals, p.tangents = [2]linear{identity(), identity()}, [2]linear{identity(), identity()}
	if !source.transform.proportional(&output.transform.linear) {
		for which, o := range []*object{source, output} {
			cofactors := o.transform.cofactors()
			p.normals[which], p.tangents[which] = cofactors.times(o.sign), o.transform.linear
		}
	}
	p.checkDraws()
	for _, c := range source.columns {
		if void := c.semantic == vertexfmt.Tangent && p.tangentsAreFree(); output.column(c.name) == nil && !void {
			p.obstruct(c.name, "is lost")
		}
	}
	for _, c := range output.columns {
		if c.name != vertexfmt.Color0 {
			p.checkAttribute(c, source.column(c.name))
		}
	}
	colors := check{
		name: vertexfmt.Color0, agrees: (*judge).sameColor, tolerance: colorRounding + p.Tolerance.Color,
		source: source.column(vertexfmt.Color0), output: output.column(vertexfmt.Color0), tints: [2][4]float64{source.material.tint, output.material.tint},
	}
	if colors.source != nil || colors.output != nil || colors.tints[0] != colors.tints[1] {
		p.checks = append(p.checks, colors)
	}
}

func (p *plan) obstruct(attribute, format string, args ...any) {
	if p.obstacle.Attribute == "" {
		p.obstacle = Difference{Attribute: attribute, Text: fmt.Sprintf(format, args...)}
	}
}

// checkDraws covers what a material takes from the node that draws it.
func (p *plan) checkDraws() {
	source, output := p.source, p.output
	if source.bare && !p.Baked && !p.ignoresMaterialNames() {
		stem, name := marks.Stem(source.side.Nodes[source.node].Name), output.side.Nodes[output.node].Name
		if !strings.HasPrefix(name, stem) && output.label != stem && marks.NameConvention(stem) == "" { // no batch may follow a convention
			p.obstruct("material", "has none, so a game may pick one by the name %q, but is now drawn by %q", stem, name)
		}
	}
	if source.material.thick {
		if was, is := source.transform.scale(), output.transform.scale(); !was.near(is, 1e-4*was.length()) {
			p.obstruct("material", "the thickness of its volume was scaled by %v and is by %v", was, is)
		}
	}
}

// tangentsAreFree reports whether the source's tangents are void. glTF ignores them without normals.
func (p *plan) tangentsAreFree() bool {
	return p.NewTangents || p.source.column(vertexfmt.Normal) == nil
}

// checkAttribute plans for one of the output's attributes. The source may lack it.
func (p *plan) checkAttribute(output namedColumn, source *column) {
	c := check{name: output.name, source: source, output: output.column, tolerance: directionRounding + p.Tolerance.Direction}
	family, _, _ := strings.Cut(output.semantic, "_")
	switch isTarget := output.name != output.semantic; {
	case c.name == vertexfmt.Normal && source != nil:
		c.agrees = (*judge).sameNormal
	case c.name == vertexfmt.Normal && p.source.corners == 3:
		c.agrees = (*judge).flatNormal
	case c.name == vertexfmt.Tangent && source != nil && !p.NewTangents && (!p.tangentsAreFree() || p.output.column(vertexfmt.Normal) == nil):
		c.agrees = (*judge).sameTangent
	case c.name == vertexfmt.Tangent:
		if c.agrees, c.source = (*judge).newTangent, p.source.column(p.source.material.tangentSet); c.source == nil || p.source.corners < 3 ||
			source != nil && !p.NewTangents {
			return
		}
	case family == "TEXCOORD" && !isTarget && (source != nil || c.name == vertexfmt.TexCoord0):
		p.checkUVs(c)
		return
	case source == nil:
		if !p.output.hasFeatures || !strings.HasPrefix(c.name, "_FEATURE_ID_") {
			p.obstruct(c.name, "was added, and has no neutral value")
		}
		return
	case family == "COLOR" && !isTarget:
		c.agrees, c.tolerance, c.tints = (*judge).sameColor, colorRounding+p.Tolerance.Color, [2][4]float64{{1, 1, 1, 1}, {1, 1, 1, 1}}
	case source.Format.Dimension != output.Format.Dimension:
		p.obstruct(c.name, "was %v and is %v", source.Format, output.Format)
		return
	default:
		c.agrees, c.tolerance = (*judge).sameNumbers, p.Tolerance.ofFamily(family)
		if family == "JOINTS" || family == "WEIGHTS" {
			p.checkInfluences(&c)
		}
	}
	p.checks = append(p.checks, c)
}

// checkUVs compares a set as each of its readers sees it: the lightmap, which
// may have had its placement baked, and the material's textures.
func (p *plan) checkUVs(c check) {
	first := len(p.checks)
	add := func(source, output uvMap) {
		if c.maps = [2]uvMap{source, output}; source == output {
			c.maps = [2]uvMap{unmoved(), unmoved()}
		}
		if !slices.ContainsFunc(p.checks[first:], func(other check) bool { return other.maps == c.maps }) {
			p.checks = append(p.checks, c)
		}
	}
	c.agrees, c.tolerance = (*judge).sameUV, rounding+p.Tolerance.TexCoord
	if a, b := p.source.lightmap, p.output.lightmap; a != nil && b != nil && c.name == vertexfmt.TexCoord(a.TexCoord) {
		add(placement(a), placement(b))
	}
	for i, lookup := range p.source.material.lookups {
		if lookup.set == c.name {
			add(lookup.uvMap, p.output.material.lookups[i].uvMap)
		}
	}
	if len(p.checks) == first {
		add(unmoved(), unmoved())
	}
}

func placement(l *marks.Lightmap) uvMap {
	return uvMap{[2]float64{l.Scale[0], 0}, [2]float64{0, l.Scale[1]}, l.Offset}
}
