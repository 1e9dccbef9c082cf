package obj

import (
	"fmt"
	"math"
	"strings"

	"github.com/scenebatch/scenebatch/internal/vec"
)

// Property is something about a surface that a material may give a value, a texture or both.
type Property uint8

// The properties, with their statements. A texture's statement starts with "map_".
const (
	Ambient            Property = iota // Ka
	Diffuse                            // Kd
	Specular                           // Ks
	Emissive                           // Ke
	TransmissionFilter                 // Tf
	Shininess                          // Ns, the specular exponent
	RefractiveIndex                    // Ni
	Opacity                            // d
	Transparency                       // Tr, meant as 1 - d
	Illumination                       // illum, the number of a lighting model
	Roughness                          // Pr
	Metallic                           // Pm
	Sheen                              // Ps
	Clearcoat                          // Pc
	ClearcoatRoughness                 // Pcr
	Anisotropy                         // aniso
	AnisotropyRotation                 // anisor

	// The rest have only textures, and their statements need no prefix.

	Bump         // bump: heights by the format, but normals from many exporters
	Normal       // norm
	Displacement // disp
	Decal        // decal
	Reflection   // refl
	Occlusion    // ao
	RMA          // roughness, metallic and occlusion in one image
	ORM          // occlusion, roughness and metallic in one image
	properties
)

var statements = [properties]string{
	"Ka", "Kd", "Ks", "Ke", "Tf", "Ns", "Ni", "d", "Tr", "illum", "Pr", "Pm", "Ps", "Pc", "Pcr", "aniso", "anisor",
	"bump", "norm", "disp", "decal", "refl", "ao", "RMA", "ORM",
}

// String returns the property's statement.
func (p Property) String() string { return statements[p] }

// Material is what an MTL file says about a surface, without defaults.
type Material struct {
	Name     string
	Values   map[Property][3]float64 // a single number is held three times
	Textures map[Property]Texture
}

// Texture is an image and its options, with the format's defaults for those not given.
type Texture struct {
	File           string     // as it is spelled, backslashes included
	Offset         [3]float64 // -o
	Scale          [3]float64 // -s
	Turbulence     [3]float64 // -t
	Clamp          bool       // -clamp
	BlendU, BlendV bool       // -blendu, -blendv
	BumpMultiplier float64    // -bm
	Base, Gain     float64    // -mm
	Channel        string     // -imfchan
}

// DecodeMaterials reads an MTL file. It passes over statements that it does not
// know, and colours that are given as spectra.
func DecodeMaterials(data []byte) ([]Material, error) {
	var materials []Material
	for s := (scanner{text: unfold(plainText(data))}); s.more(); s.nextLine() {
		statement := s.statement()
		if statement == "newmtl" {
			materials = append(materials, Material{s.name(), map[Property][3]float64{}, map[Property]Texture{}})
		} else if len(materials) > 0 {
			if err := materials[len(materials)-1].read(&s, statement); err != nil {
				return nil, s.locate(err)
			}
		}
	}
	return materials, nil
}

func (m *Material) read(s *scanner, statement string) error {
	statement, isMap := strings.CutPrefix(statement, "map_")
	property, known := propertyOf(statement)
	if !known {
		return nil
	}
	if isMap || property >= Bump {
		texture, err := s.texture()
		if texture.File != "" && texture.File != "." { // Blender's name for an image that has no file
			m.Textures[property] = texture
		}
		return err
	}
	value, given, err := s.value()
	if given {
		m.Values[property] = value
	}
	return err
}

func propertyOf(statement string) (Property, bool) {
	switch statement {
	case "kn", "normal":
		return Normal, true
	case "kt":
		return TransmissionFilter, true
	case "opacity":
		return Opacity, true
	case "emissive":
		return Emissive, true
	}
	for property, name := range statements {
		if strings.EqualFold(name, statement) {
			return Property(property), true
		}
	}
	return 0, false
}

// value reads a number or a colour.
func (s *scanner) value() (v [3]float64, given bool, err error) {
	start := s.at
	form := strings.ToLower(string(s.word()))
	switch form {
	case "spectral":
		return v, false, nil
	case "xyz", "-halo":
	default:
		s.at = start
	}
	n, err := s.numbers(v[:1])
	if err != nil || n == 0 {
		return v, false, err
	}
	if s.optionalNumbers(&v[1], &v[2]) < 2 {
		v[1], v[2] = v[0], v[0]
	}
	if form == "xyz" { // CIE XYZ to linear sRGB
		xyz := vec.New(v[0], v[1], v[2])
		v = [3]float64{
			xyz.Dot(vec.New(3.2406, -1.5372, -0.4986)),
			xyz.Dot(vec.New(-0.9689, 1.8758, 0.0415)),
			xyz.Dot(vec.New(0.0557, -0.2040, 1.0570)),
		}
	}
	return v, !math.IsNaN(v[0]), nil
}

// optionalNumbers reads arguments into dst while they are numbers, and says how many were.
func (s *scanner) optionalNumbers(dst ...*float64) int {
	for n := range dst {
		start := s.at
		value, err := parseNumber(s.word())
		if err != nil || math.IsNaN(value) {
			s.at = start
			return n
		}
		*dst[n] = value
	}
	return len(dst)
}

// texture reads options and a file name, which may have spaces. The format puts
// the options first, but some exporters put them last.
func (s *scanner) texture() (Texture, error) {
	t := Texture{Scale: [3]float64{1, 1, 1}, BlendU: true, BlendV: true, BumpMultiplier: 1, Gain: 1}
	if err := t.readOptions(s); err != nil {
		return t, err
	}
	start := s.at
	for s.word() != nil {
		end := s.at
		if trial := t; trial.readOptions(s) == nil && s.at > end && !s.hasArgument() {
			trial.File = unquote(strings.TrimSpace(string(s.text[start:end])))
			return trial, nil
		}
	}
	s.at = start
	t.File = unquote(s.name())
	return t, nil
}

// readOptions stops before the first word that is not an option.
func (t *Texture) readOptions(s *scanner) error {
	for {
		start := s.at
		option := strings.ToLower(string(s.word()))
		var ok bool
		switch option {
		case "-o":
			ok = s.optionalNumbers(&t.Offset[0], &t.Offset[1], &t.Offset[2]) > 0
		case "-s":
			ok = s.optionalNumbers(&t.Scale[0], &t.Scale[1], &t.Scale[2]) > 0
		case "-t":
			ok = s.optionalNumbers(&t.Turbulence[0], &t.Turbulence[1], &t.Turbulence[2]) > 0
		case "-mm":
			ok = s.optionalNumbers(&t.Base, &t.Gain) > 0
		case "-bm":
			ok = s.optionalNumbers(&t.BumpMultiplier) > 0
		case "-clamp":
			ok = s.onOrOff(&t.Clamp)
		case "-blendu":
			ok = s.onOrOff(&t.BlendU)
		case "-blendv":
			ok = s.onOrOff(&t.BlendV)
		case "-imfchan":
			t.Channel = strings.ToLower(string(s.word()))
			ok = t.Channel != ""
		// The rest mean nothing in glTF.
		case "-boost", "-texres":
			ok = s.optionalNumbers(new(float64)) > 0
		case "-cc":
			ok = s.onOrOff(new(bool))
		case "-type", "-colorspace":
			ok = s.word() != nil
		default:
			s.at = start
			return nil
		}
		if !ok {
			return fmt.Errorf("the texture option %s lacks a valid value", option)
		}
	}
}

func (s *scanner) onOrOff(dst *bool) bool {
	word := strings.ToLower(string(s.word()))
	*dst = word == "on" || word == "1" || word == "true"
	return *dst || word == "off" || word == "0" || word == "false"
}
