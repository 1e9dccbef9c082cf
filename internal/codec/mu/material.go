package mu

import "strings"

// Material is a shader with its settings. Files before version 4 number their
// shaders; they are given the names that later ones use.
type Material struct {
	Name       string
	Shader     string
	Properties []Property
}

// PropertyKind says which fields of a [Property] hold its value.
type PropertyKind int32

// The kinds of property, as files number them.
const (
	ColorProperty   PropertyKind = iota // Value
	VectorProperty                      // Value
	FloatProperty                       // Value[0]
	RangeProperty                       // Value[0]
	TextureProperty                     // Texture, Scale and Offset
)

// Property is one setting of a shader, such as _MainTex.
type Property struct {
	Name  string
	Kind  PropertyKind
	Value Vec4
	// Texture indexes [Model.Textures]; -1 is none.
	Texture       int32
	Scale, Offset Vec2
}

// numberedShaders gives the properties that follow _MainTex, in file order.
var numberedShaders = [...]struct{ name, properties string }{
	0:  {"", ""},
	1:  {"KSP/Diffuse", ""},
	2:  {"KSP/Specular", "_SpecColor _Shininess"},
	3:  {"KSP/Bumped", "_BumpMap"},
	4:  {"KSP/Bumped Specular", "_BumpMap _SpecColor _Shininess"},
	5:  {"KSP/Emissive/Diffuse", "_Emissive _EmissiveColor"},
	6:  {"KSP/Emissive/Specular", "_SpecColor _Shininess _Emissive _EmissiveColor"},
	7:  {"KSP/Emissive/Bumped Specular", "_BumpMap _SpecColor _Shininess _Emissive _EmissiveColor"},
	8:  {"KSP/Alpha/Cutoff", "_Cutoff"},
	9:  {"KSP/Alpha/Cutoff Bumped", "_BumpMap _Cutoff"},
	10: {"KSP/Alpha/Translucent", ""},
	11: {"KSP/Alpha/Translucent Specular", "_Gloss _SpecColor _Shininess"},
	12: {"KSP/Alpha/Unlit Transparent", "_Color"},
	13: {"KSP/Unlit", "_Color"},
	14: {"KSP/Particles/Alpha Blended", "_Color _InvFade"},
	15: {"KSP/Particles/Additive", "_Color _InvFade"},
	16: {"KSP/Bumped Specular (Mapped)", "_BumpMap _SpecMap _SpecTint _Shininess"},
}

func (d *decoder) material() Material {
	m := Material{Name: d.string()}
	if d.Version >= 4 {
		m.Shader = d.string()
		m.Properties = list(&d.cursor, "properties", 9, func() Property {
			return d.property(d.string(), PropertyKind(d.int32()))
		})
		return m
	}
	number := d.uint32()
	if number >= uint32(len(numberedShaders)) {
		d.fail("material %q has the unknown shader %d", m.Name, int32(number))
		return m
	}
	m.Shader = numberedShaders[number].name
	m.Properties = append(m.Properties, d.property("_MainTex", TextureProperty))
	for name := range strings.FieldsSeq(numberedShaders[number].properties) {
		m.Properties = append(m.Properties, d.property(name, kindByName(name)))
	}
	return m
}

func kindByName(name string) PropertyKind {
	switch {
	case name == "_BumpMap" || name == "_Emissive" || name == "_SpecMap":
		return TextureProperty
	case strings.HasSuffix(name, "Color"):
		return ColorProperty
	}
	return FloatProperty
}

func (d *decoder) property(name string, kind PropertyKind) Property {
	p := Property{Name: name, Kind: kind}
	switch kind {
	case ColorProperty, VectorProperty:
		p.Value = d.vec4()
	case FloatProperty, RangeProperty:
		p.Value[0] = d.float()
	case TextureProperty:
		p.Texture, p.Scale, p.Offset = d.int32(), d.vec2(), d.vec2()
	default:
		d.fail("property %q has the unknown kind %d", name, kind)
	}
	return p
}
