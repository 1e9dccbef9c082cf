package verify

import (
	"maps"
	"math"
	"slices"
	"strconv"

	"github.com/scenebatch/scenebatch/aabb"
	"github.com/scenebatch/scenebatch/internal/attrib"
	"github.com/scenebatch/scenebatch/internal/gltfext"
	"github.com/scenebatch/scenebatch/scene"
	"github.com/scenebatch/scenebatch/vertexfmt"
)

// compareDeclarations checks what the output says about its own data, which
// engines take on trust. A fault that the source has too is no difference.
func (c *comparison) compareDeclarations() {
	if c.output.Declared != nil {
		c.compareExtensionLists()
		c.compareBounds()
	}
}

// omission is an extension that is missing from a list.
type omission struct{ list, extension string }

func (c *comparison) compareExtensionLists() {
	inherited := c.source.omissions(c.source.Required)
	required := slices.Clone(c.source.Required)
	if c.output.instances() > c.source.instances() {
		required = append(required, gltfext.Instancing) // a loader that passed over it would lose objects
	}
	for _, o := range c.output.omissions(required) {
		if !slices.Contains(inherited, o) {
			c.differ(wholeFile, o.list, "lacks %q, so an engine may misread the output", o.extension)
		}
	}
}

// omissions lists the extensions that v holds and fails to declare. extensionsRequired
// must hold those in required, and those without which the data cannot be read.
func (v *sceneInfo) omissions(required []string) (found []omission) {
	if v.Declared == nil {
		return nil
	}
	needed := map[string]bool{} // true where it must be required
	for _, name := range gltfext.Used(v.Scene) {
		needed[name] = slices.Contains(required, name)
	}
	if v.instances() > 0 {
		needed[gltfext.Instancing] = slices.Contains(required, gltfext.Instancing)
	}
	if slices.ContainsFunc(v.Geometries(), isQuantized) {
		needed[gltfext.Quantization] = true
	}
	for name, hasFallback := range v.Declared.Compressions {
		needed[name] = !hasFallback
	}
	for _, name := range slices.Sorted(maps.Keys(needed)) {
		if !slices.Contains(v.Declared.Used, name) {
			found = append(found, omission{"extensionsUsed", name})
		}
		if needed[name] && !slices.Contains(v.Declared.Required, name) {
			found = append(found, omission{"extensionsRequired", name})
		}
	}
	return found
}

func (v *sceneInfo) instances() (count int) {
	for i := range v.Nodes {
		if instances := v.Nodes[i].Instances; len(instances) > 0 {
			count += instances[0].Count
		}
	}
	return count
}

// isQuantized reports whether g has a format that core glTF does not allow.
func isQuantized(g *scene.Geometry) bool {
	return slices.ContainsFunc(slices.Concat(g.Attributes, slices.Concat(g.Targets...)), func(a scene.Attribute) bool {
		switch attrib.Family(a.Semantic) {
		case attrib.Position, attrib.Normal, attrib.Tangent:
			return !a.Format.Component.IsFloat()
		case "TEXCOORD":
			return !a.Format.Component.IsFloat() && (!a.Format.Normalized || a.Format.Component.IsSigned())
		}
		return false
	})
}

// boundsFault is a declared box that does not hold its positions. It is empty where none is declared.
type boundsFault struct{ declared, actual aabb.Box }

func (c *comparison) compareBounds() {
	var inherited map[boundsFault]bool
	c.output.boundsFaults(c.Tolerance.Position, func(o *object, attribute string, fault boundsFault) {
		if inherited == nil {
			inherited = map[boundsFault]bool{}
			c.source.boundsFaults(0, func(_ *object, _ string, fault boundsFault) { inherited[fault] = true })
		}
		switch declared, actual := fault.declared, fault.actual; {
		case inherited[fault]:
		case declared.IsEmpty():
			c.differ(o.String(), attribute, "has no valid min and max, which engines cull by")
		default:
			c.differ(o.String(), attribute, "lies between %.7g and %.7g, but its min and max, which engines cull by, "+
				"are %.7g and %.7g", actual.Min, actual.Max, declared.Min, declared.Max)
		}
	})
}

// boundsFaults reports each geometry whose positions, or those of a morph
// target, reach further beyond their declared bounds than a tolerance in scene units.
func (v *sceneInfo) boundsFaults(tolerance float64, report func(o *object, attribute string, fault boundsFault)) {
	if v.Declared == nil {
		return
	}
	declarations := make(map[*scene.Accessor]scene.DeclaredBounds, len(v.Declared.Bounds))
	for _, bounds := range v.Declared.Bounds {
		declarations[bounds.Accessor] = bounds
	}
	seen := map[*shape]bool{}
	for _, o := range v.objects {
		if seen[o.shape] {
			continue
		}
		seen[o.shape] = true
		check := func(attribute string, a *scene.Accessor, actual aabb.Box) {
			declared := declaredBox(declarations[a], a.Format)
			slack := matrixRounding * farthest(&actual) // some exporters write six digits
			if maxScale := o.transform.maxScale() * o.frameScale(); maxScale > 0 {
				slack += tolerance / maxScale
			}
			if !new(padded(declared, slack)).Contains(&actual) {
				report(o, attribute, boundsFault{declared, actual})
			}
		}
		check(attrib.Position, o.Attributes.Get(attrib.Position), o.bounds)
		for i, target := range o.Targets {
			if a := target.Get(attrib.Position); a != nil {
				check("POSITION of morph target "+strconv.Itoa(i), a, aabb.Of(a.Floats()))
			}
		}
	}
}

// declaredBox returns bounds as a shader would see them: glTF gives those of normalized values as stored.
func declaredBox(bounds scene.DeclaredBounds, format vertexfmt.Format) (box aabb.Box) {
	low, high := bounds.Min.Get("@this").Array(), bounds.Max.Get("@this").Array()
	if len(low) != 3 || len(high) != 3 {
		return aabb.Empty()
	}
	unit := 1.0
	if bits := 8 * format.Component.Size(); format.Normalized && format.Component.IsSigned() {
		unit = math.Ldexp(1, bits-1) - 1
	} else if format.Normalized {
		unit = math.Ldexp(1, bits) - 1
	}
	for axis := range 3 {
		box.Min[axis], box.Max[axis] = low[axis].Num/unit, high[axis].Num/unit
	}
	return box
}
