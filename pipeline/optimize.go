package pipeline

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/scenebatch/scenebatch/bundle"
	"github.com/scenebatch/scenebatch/internal/enum"
	"github.com/scenebatch/scenebatch/internal/gltfext"
	"github.com/scenebatch/scenebatch/internal/gpumemory"
	"github.com/scenebatch/scenebatch/internal/pass/textures"
	"github.com/scenebatch/scenebatch/internal/sizing"
	"github.com/scenebatch/scenebatch/internal/viewset"
	"github.com/scenebatch/scenebatch/scene"
)

// Optimize is [Batch] with other defaults: all that makes a level cheaper to download, hold and draw, as far as the
// target loads it. The output looks the same as the source, but is not exact. The default target is [Web].
func Optimize(ctx context.Context, input, output string, options Options) (*Result, error) {
	options.Target = cmp.Or(options.Target, Web)
	options.optimizing = true
	return Batch(ctx, input, output, options)
}

// skippable is what [Optimize] turns on, by the names that --skip takes.
var skippable = []string{"clean", "materials", "instancing", "textures", "compress"}

func (o *Options) checkSkipped() error {
	for _, name := range o.Skip {
		if err := enum.Set(new(string), []byte(name), skippable...); err != nil {
			return fmt.Errorf("--skip: %w", err)
		}
	}
	return nil
}

// withOptimizeDefaults turns on what the target and the output form load, unless it is set otherwise or skipped.
func (o Options) withOptimizeDefaults(form bundle.Form, source *scene.Scene) Options {
	wanted := func(name string) bool {
		return !slices.ContainsFunc(o.Skip, func(skipped string) bool { return enum.Is(skipped, name) })
	}
	o.Clean = o.Clean || wanted("clean")
	if wanted("textures") {
		o.MaxTextureSize = cmp.Or(o.MaxTextureSize, o.Target.maxTextureSize())
		o.Textures = cmp.Or(o.Textures, o.textureMode(source))
	}
	if wanted("materials") {
		o.MergeMaterials = cmp.Or(o.MergeMaterials, "atlas")
	}
	if o.Target.preset().coreOnly || form == bundle.Unity {
		return o
	}
	if o.Target == Unity {
		// Its loader makes an object of each instance, and needs a further package for meshopt.
		o.Quantize = o.Quantize || wanted("compress")
		return o
	}
	o.Instancing = o.Instancing || wanted("instancing")
	o.Compress = o.Compress || wanted("compress")
	return o
}

// maxTextureSize is 0 where the engine has import settings of its own, or the device has memory to spare.
func (t Target) maxTextureSize() int {
	if t == Desktop || t == Unity || t.preset().coreOnly {
		return 0
	}
	return 2048
}

// webTextureBudget is the GPU memory that a page can count on in a phone's browser.
const webTextureBudget = 256e6

// textureMode is KTX2 where GPU memory is short, and otherwise whatever is the smallest download.
func (o *Options) textureMode(source *scene.Scene) textures.Mode {
	switch {
	// Godot reads WebP, but converts every image on import, so it would save nothing and shut out other tools.
	case !o.Target.loadsWebP() || o.Target == Godot:
		return textures.Core
	case o.Target == Mobile || o.Target == VR:
		return textures.KTX2
	case o.Target == Desktop && o.MaxGPUMemory == sizing.Size{}:
		return textures.WebP
	}
	bytes := gpumemory.OfTextures(source, gpumemory.RGBA8)
	if bytes > cmp.Or(o.MaxGPUMemory.Of(bytes), webTextureBudget) {
		return textures.KTX2
	}
	return textures.WebP
}

// effect is what a level costs after one pass. The Bytes of any but the last are an estimate.
type effect struct {
	Pass string `json:"pass"`
	totals
}

// effects measures the scene after each pass that changed it. Compression, which the writer does, comes last.
func (r *run) effects(views *viewset.Set, final totals) (effects []effect) {
	for _, stage := range r.report.Stages {
		mean := final.Mean
		if stage.Scene != r.scene {
			mean = views.Mean(stage.Scene)
		}
		size := sizing.Plain(stage.Scene, r.job.Form)
		effects = append(effects, effect{stage.Name, totalsOf(stage.Scene, mean, size, gpumemory.RGBA8)})
	}
	if r.Compress {
		return append(effects, effect{"compress", final})
	}
	effects[len(effects)-1].totals = final
	return effects
}

// loaderNeeds says what a loader must know or be given for the extensions that scenebatch writes.
func (r *run) loaderNeeds() (needs []string) {
	if r.job.Form == bundle.Unity {
		return nil
	}
	if r.Compress {
		needs = append(needs, "a meshopt decoder (EXT_meshopt_compression)")
	} else if r.Quantize || r.Precision > 0 {
		needs = append(needs, gltfext.Quantization)
	}
	used := gltfext.Used(r.scene)
	if slices.Contains(used, "KHR_texture_basisu") {
		needs = append(needs, "a Basis transcoder (KHR_texture_basisu)")
	}
	if slices.Contains(used, "EXT_texture_webp") {
		needs = append(needs, "EXT_texture_webp")
	}
	if slices.ContainsFunc(r.scene.Nodes, func(node scene.Node) bool { return len(node.Instances) > 0 }) {
		needs = append(needs, gltfext.Instancing)
	}
	return needs
}
