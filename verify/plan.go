package verify

import (
	"fmt"
	"slices"
	"strings"

	"github.com/scenebatch/scenebatch/internal/attrib"
	"github.com/scenebatch/scenebatch/internal/marks"
)

// plan is how the vertices of two objects are compared. It lasts while
// elements come from the same two, which is nearly always.
type plan struct {
	*Options
	source, output    *object
	normals, tangents [2]linear // take the directions of source and output into one space
	checks            []check
	conflict          Difference // why none of their elements can be paired, if so
}

// check compares one attribute at one corner.
type check struct {
	name           string
	agrees         func(cr *comparer, c *check, source, output uint32) bool
	source, output *reader // either may be nil where agrees allows it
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
	for _, c := range source.readers {
		ignored := c.semantic == attrib.Tangent && p.ignoresTangents()
		if output.reader(c.name) == nil && !ignored && !p.mayLose(c.name) {
			p.reject(c.name, "is lost")
		}
	}
	for _, c := range output.readers {
		if c.name != attrib.Color0 && !p.unread(c.name) {
			p.checkAttribute(c, source.reader(c.name))
		}
	}
	colors := check{
		name: attrib.Color0, agrees: (*comparer).sameColor, tolerance: colorRounding + p.Tolerance.Color,
		source: source.reader(attrib.Color0), output: output.reader(attrib.Color0),
		tints: [2][4]float64{source.material.tint, output.material.tint},
	}
	if colors.source != nil || colors.output != nil || colors.tints[0] != colors.tints[1] {
		p.checks = append(p.checks, colors)
	}
}

func (p *plan) reject(attribute, format string, args ...any) {
	if p.conflict.Attribute == "" {
		p.conflict = Difference{Attribute: attribute, Text: fmt.Sprintf(format, args...)}
	}
}

// checkDraws covers what a material takes from the node that draws it.
func (p *plan) checkDraws() {
	source, output := p.source, p.output
	if source.noMaterial && !p.Baked && !p.ignoresMaterialNames() {
		stem, name := marks.Stem(source.info.Nodes[source.node].Name), output.info.Nodes[output.node].Name
		// A batch cannot take a name that an engine reads as an instruction.
		if !strings.HasPrefix(name, stem) && output.label != stem && marks.NameConvention(stem) == "" {
			p.reject("material", "has none, so a game may pick one by the name %q, but is now drawn by %q", stem, name)
		}
	}
	if source.material.hasVolume {
		if was, is := source.transform.scale(), output.transform.scale(); !was.near(is, 1e-4*was.length()) {
			p.reject("material", "the thickness of its volume was scaled by %v and is by %v", was, is)
		}
	}
}

// ignoresTangents reports whether the source's tangents may change or go. glTF ignores them without normals.
func (p *plan) ignoresTangents() bool {
	return p.NewTangents || p.source.reader(attrib.Normal) == nil
}

// checkAttribute plans for one of the output's attributes. The source may lack it.
func (p *plan) checkAttribute(output namedReader, source *reader) {
	c := check{name: output.name, source: source, output: output.reader}
	c.tolerance = directionRounding + p.Tolerance.Direction
	keepsTangents := source != nil && !p.NewTangents
	family, _, _ := strings.Cut(output.semantic, "_")
	switch isTarget := output.name != output.semantic; {
	case c.name == attrib.Normal && source != nil:
		c.agrees = (*comparer).sameNormal
	case c.name == attrib.Normal && p.source.corners == 3:
		c.agrees = (*comparer).flatNormal
	case c.name == attrib.Tangent && keepsTangents &&
		(!p.ignoresTangents() || p.output.reader(attrib.Normal) == nil):
		c.agrees = (*comparer).sameTangent
	case c.name == attrib.Tangent:
		c.agrees = (*comparer).newTangent
		c.source = p.source.reader(p.source.material.tangentSet)
		if c.source == nil || p.source.corners < 3 || keepsTangents {
			return
		}
	case family == "TEXCOORD" && !isTarget && (source != nil || c.name == attrib.TexCoord0):
		p.checkUVs(c)
		return
	case source == nil:
		if !p.output.hasFeatures || !strings.HasPrefix(c.name, "_FEATURE_ID_") {
			p.reject(c.name, "was added, and has no neutral value")
		}
		return
	case family == "COLOR" && !isTarget:
		c.agrees, c.tolerance = (*comparer).sameColor, colorRounding+p.Tolerance.Color
		c.tints = [2][4]float64{{1, 1, 1, 1}, {1, 1, 1, 1}}
	case source.Format.Dimension != output.Format.Dimension:
		p.reject(c.name, "was %v and is %v", source.Format, output.Format)
		return
	default:
		c.agrees, c.tolerance = (*comparer).sameNumbers, p.Tolerance.ofFamily(family)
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
		c.maps = [2]uvMap{source, output}
		if source == output {
			c.maps = [2]uvMap{identityUV(), identityUV()}
		}
		if !slices.ContainsFunc(p.checks[first:], func(other check) bool { return other.maps == c.maps }) {
			p.checks = append(p.checks, c)
		}
	}
	c.agrees, c.tolerance = (*comparer).sameUV, rounding+p.Tolerance.TexCoord
	if a, b := p.source.lightmap, p.output.lightmap; a != nil && b != nil && c.name == attrib.TexCoord(a.TexCoord) {
		add(placement(a), placement(b))
	}
	for i, lookup := range p.source.material.lookups {
		if lookup.set == c.name {
			add(lookup.uvMap, p.output.material.lookups[i].uvMap)
		}
	}
	if len(p.checks) == first {
		add(identityUV(), identityUV())
	}
}

func placement(l *marks.Lightmap) uvMap {
	return uvMap{[2]float64{l.Scale[0], 0}, [2]float64{0, l.Scale[1]}, l.Offset}
}
