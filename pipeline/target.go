package pipeline

import (
	"cmp"
	"fmt"

	"github.com/scenebatch/scenebatch/batching"
	"github.com/scenebatch/scenebatch/internal/codec/gltf"
	"github.com/scenebatch/scenebatch/internal/enum"
	"github.com/scenebatch/scenebatch/internal/frame"
	"github.com/scenebatch/scenebatch/internal/pass"
	"github.com/scenebatch/scenebatch/internal/pass/textures"
	"github.com/scenebatch/scenebatch/internal/sizing"
)

// Target is a platform or an engine. It fills in the options that were not set.
type Target string

// The targets.
const (
	Web     Target = "web"
	Mobile  Target = "mobile"
	VR      Target = "vr"
	Desktop Target = "desktop"
	Godot   Target = "godot"
	Bevy    Target = "bevy"
	Unity   Target = "unity"

	Babylon    Target = "babylon"
	PlayCanvas Target = "playcanvas"
)

// UnmarshalText reads a flag or a setting.
func (t *Target) UnmarshalText(text []byte) error {
	return enum.Set(t, text, Web, Mobile, VR, Desktop, Godot, Bevy, Unity, Babylon, PlayCanvas)
}

type preset struct {
	drawCost   float64
	sizeLimit  sizing.Size
	culling    batching.Culling
	instancing bool // used where the size limit demands it
	coreOnly   bool // the engine loads no instancing, quantization or compression

	autoInstancing, unculledInstances bool
}

// preset's draw costs are each platform's published triangle budget over its
// budget of draws.
func (t Target) preset() preset {
	// No level below these bytes is worth constraining.
	tight, loose := sizing.Size{Bytes: 16e6, Factor: 4}, sizing.Size{Bytes: 64e6, Factor: 8}
	switch t {
	case Web:
		return preset{drawCost: 3000, sizeLimit: tight, culling: frame.CullSphere, instancing: true}
	case Mobile:
		return preset{drawCost: 700, sizeLimit: tight}
	case VR:
		return preset{drawCost: 3500, sizeLimit: loose}
	case Godot, Bevy:
		return preset{drawCost: 1000, sizeLimit: loose, coreOnly: true, autoInstancing: true}
	case Babylon:
		return preset{drawCost: 2000, sizeLimit: loose, culling: frame.CullSphere, autoInstancing: true}
	case PlayCanvas:
		return preset{drawCost: 2000, sizeLimit: loose, unculledInstances: true}
	}
	return preset{drawCost: 2000}
}

// namesEngine tells an engine from a kind of device, which any engine may run on. Web stands for three.js.
func (t Target) namesEngine() bool { return t != "" && t != Mobile && t != VR && t != Desktop }

func (t Target) tangents() pass.Derivation {
	switch t {
	case Web, Babylon, PlayCanvas:
		return pass.PerPixel
	case Godot, Bevy:
		return pass.MikkTSpace
	}
	return pass.NotDerived
}

// loadsWebP is false for Unity too, whose usual loader has no EXT_texture_webp.
func (t Target) loadsWebP() bool { return t != Bevy && t != Unity }

func (t Target) check(o *Options) error {
	if o.Textures == textures.WebP && !t.loadsWebP() {
		return fmt.Errorf("--target %s cannot load what --textures webp writes; use --textures core", t)
	}
	if o.Textures.IsBasis() && t == Bevy { // it decodes the format, but does not know the extension
		return fmt.Errorf("--target %s cannot load what --textures %s writes; use --textures core", t, o.Textures)
	}
	if o.LOD && (t == Unity || t.preset().coreOnly) {
		return fmt.Errorf("--target %s has no tested way to switch the levels that --lod writes, "+
			"so it would draw full detail from a larger file; leave --lod out", t)
	}
	if flag := o.beyondCore(); t.preset().coreOnly && flag != "" {
		return fmt.Errorf("--target %s cannot load what %s writes; leave one of them out", t, flag)
	}
	return nil
}

// withTargetDefaults fills in the options that were not set.
func (o Options) withTargetDefaults() Options {
	if o.Target == "" {
		return o
	}
	preset := o.Target.preset()
	o.DrawCost = cmp.Or(o.DrawCost, &preset.drawCost)
	o.SizeLimit = cmp.Or(o.SizeLimit, preset.sizeLimit)
	o.Culling = cmp.Or(o.Culling, preset.culling)
	o.AutoInstancing = o.AutoInstancing || preset.autoInstancing
	o.UnculledInstances = o.UnculledInstances || preset.unculledInstances
	return o
}

// beyondCore returns a flag that makes glTF output require an extension, or "".
func (o *Options) beyondCore() string {
	switch {
	case o.Instancing:
		return "--instancing"
	case o.Compress:
		return "--compress"
	case o.Quantize:
		return "--quantize"
	case o.Precision > 0:
		return "--precision"
	}
	for _, choice := range o.Formats {
		if gltf.NeedsQuantization(choice.Semantic(), choice.Encoding().Format(1)) {
			return "--vertex-format " + string(choice)
		}
	}
	return ""
}
