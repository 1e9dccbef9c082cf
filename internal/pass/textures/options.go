package textures

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"github.com/scenebatch/scenebatch/bundle"
	"github.com/scenebatch/scenebatch/internal/enum"
)

// Images is the options of the pass.
type Images struct {
	Textures       Mode    `toml:"textures" help:"store images by 'MODE': webp, core (PNG and JPEG), ktx2 (compressed on the GPU, as etc1s or uastc, which force one form) or copy (as they are); in an asset folder also mips (its default) or bc, which add KTX2 files"`
	TextureQuality int     `toml:"texture-quality" help:"how near webp, core and ktx2 stay to each image, as 'N' from 1 to 100, which is exact (default: 80)"`
	MaxTextureSize int     `toml:"max-texture-size" help:"reduce images until no side is above 'N' texels"`
	TexelDensity   float64 `toml:"texel-density" help:"halve each image while its surfaces keep 'N' texels to a unit of length"`
}

const defaultQuality, exactQuality = 80, 100

// Validate reports options that are out of range.
func (o *Images) Validate() error {
	problems := []error{enum.Check("textures", o.Textures)}
	if o.TextureQuality < 0 || o.TextureQuality > exactQuality {
		problems = append(problems, fmt.Errorf("--texture-quality must be from 1 to 100, not %d", o.TextureQuality))
	}
	if o.MaxTextureSize < 0 {
		problems = append(problems, fmt.Errorf("--max-texture-size must be positive, not %d", o.MaxTextureSize))
	}
	if !(o.TexelDensity >= 0) || math.IsInf(o.TexelDensity, 0) {
		problems = append(problems, fmt.Errorf("--texel-density must be a positive number, not %v", o.TexelDensity))
	}
	return errors.Join(problems...)
}

// tolerance is the error that the quality allows, in percent of that of the default.
func (o *Images) tolerance() int {
	if o.TextureQuality == exactQuality {
		return 0
	}
	return 100 + 4*(defaultQuality-cmp.Or(o.TextureQuality, defaultQuality))
}

// Mode says how images are stored. The empty value is Mips in an asset folder, and elsewhere Copy.
type Mode string

const (
	Copy  Mode = "copy"  // as they are
	WebP  Mode = "webp"  // under EXT_texture_webp
	Core  Mode = "core"  // as PNG and JPEG, which glTF has without an extension
	KTX2  Mode = "ktx2"  // under KHR_texture_basisu, each as ETC1S or UASTC
	ETC1S Mode = "etc1s" // under KHR_texture_basisu, in its small form
	UASTC Mode = "uastc" // under KHR_texture_basisu, in its faithful form
	Mips  Mode = "mips"  // as they are, each beside a KTX2 mip chain of 8-bit RGBA
	BC    Mode = "bc"    // as they are, each beside a KTX2 mip chain in BC7, or BC5 for a normal map
)

// UnmarshalText reads a flag or a setting.
func (m *Mode) UnmarshalText(text []byte) error {
	return enum.Set(m, text, WebP, Core, KTX2, ETC1S, UASTC, Copy, Mips, BC)
}

// Forms returns the output forms that the mode has an effect on.
func (m Mode) Forms() []string {
	if m == Mips || m == BC {
		return []string{string(bundle.Folder)}
	}
	return []string{string(bundle.GLB), string(bundle.GLTF), string(bundle.Folder)}
}

// IsBasis reports whether the mode writes KHR_texture_basisu.
func (m Mode) IsBasis() bool { return m == KTX2 || m == ETC1S || m == UASTC }

// Encodes reports whether the mode gives images another encoding, and so heeds a quality.
func (m Mode) Encodes() bool { return codecs[m] != nil }
