package writer

import (
	"context"
	"errors"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/scenebatch/scenebatch/diag"
	"github.com/scenebatch/scenebatch/internal/atomicfile"
	"github.com/scenebatch/scenebatch/internal/codec/unity"
	"github.com/scenebatch/scenebatch/internal/codec/unityfs"
	"github.com/scenebatch/scenebatch/internal/enum"
	"github.com/scenebatch/scenebatch/scene"
)

// UnityOptions applies to the form [Unity].
type UnityOptions struct {
	Platform Platform `toml:"platform" forms:"unity3d" help:"the 'PLAYER' that a .unity3d is for: windows, windows32, macos, linux, android, ios or webgl (default: windows)"`
	LZ4      bool     `toml:"lz4" forms:"unity3d" help:"compress a .unity3d with LZ4"`
}

// Platform is a kind of Unity player. The empty one is "windows".
type Platform string

var (
	platforms   = [...]Platform{"windows", "windows32", "macos", "linux", "android", "ios", "webgl"}
	platformIDs = [...]unityfs.Platform{
		unityfs.Windows, unityfs.Windows32, unityfs.MacOS, unityfs.Linux, unityfs.Android, unityfs.IOS, unityfs.WebGL,
	}
)

// UnmarshalText reads a flag or a setting.
func (p *Platform) UnmarshalText(text []byte) error { return enum.Set(p, text, platforms[:]...) }

// checkUnity refuses the options that a bundle cannot honour.
func (o *Options) checkUnity() error {
	if o.Compress {
		return errors.New("--compress is for glTF; for a .unity3d use --quantize and --lz4")
	}
	return enum.Check("platform", o.Platform)
}

// unityImages is where steps name their side files.
const unityImages = `steps.#(type=="texture")#.uri`

func (o *Output) stageUnity(ctx context.Context, s *scene.Scene, path string, options Options) error {
	model, messages, err := compileAlone(s, path, options)
	if err != nil {
		return atomicfile.Explain(path, err)
	}
	o.Messages = append(o.Messages, messages...)
	return o.stageModels(ctx, []*unity.Model{model}, path, "", options)
}

// compileAlone names the only model of a bundle after it.
func compileAlone(s *scene.Scene, path string, options Options) (*unity.Model, []diag.Message, error) {
	return unity.Compile(s, strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)), path, &options.Storage)
}

func arrangeUnity(models []*unity.Model, path string, options Options) (*unity.Bundle, error) {
	if err := options.checkUnity(); err != nil {
		return nil, err
	}
	platform := platformIDs[max(0, slices.Index(platforms[:], options.Platform))]
	return unity.Arrange(models, filepath.Base(path), platform)
}

func (o *Output) stageModels(ctx context.Context, models []*unity.Model, path, series string, options Options) error {
	bundle, err := arrangeUnity(models, path, options)
	if err != nil {
		return atomicfile.Explain(path, err)
	}
	var reserved int64
	if !options.LZ4 {
		reserved = bundle.Size()
	}
	meshes, err := o.files.Create(path, reserved)
	if err != nil {
		return err
	}
	sides := newSideFiles(path + unity.StepsSuffix)
	steps, err := o.files.Create(sides.document, 0)
	if err != nil {
		return err
	}
	o.main, o.steps = meshes, steps
	counted := &meter{Writer: steps}
	if err := bundle.WriteSteps(counted, series, sides.addImage); err != nil {
		return atomicfile.Explain(path, err)
	}
	size, err := bundle.WriteMeshes(ctx, meshes, unityfs.Packing{LZ4: options.LZ4, Progress: options.Progress})
	if err != nil {
		return atomicfile.Explain(path, err)
	}
	o.Size += size + counted.done + sides.imageSize()
	return atomicfile.Explain(path, o.publish(sides, unityImages))
}

func measureUnity(ctx context.Context, s *scene.Scene, path string, options Options) (int64, error) {
	model, _, err := compileAlone(s, path, options)
	if err != nil {
		return 0, err
	}
	bundle, err := arrangeUnity([]*unity.Model{model}, path, options)
	if err != nil {
		return 0, err
	}
	sides, steps := newSideFiles(path+unity.StepsSuffix), &meter{Writer: io.Discard}
	if err := bundle.WriteSteps(steps, "", sides.addImage); err != nil {
		return 0, err
	}
	size := bundle.Size()
	if options.LZ4 { // Only compressing tells the size.
		size, err = bundle.WriteMeshes(ctx, nowhere{}, unityfs.Packing{LZ4: true})
	}
	return size + steps.done + sides.imageSize(), err
}

type nowhere struct{}

func (nowhere) Write(data []byte) (int, error)          { return len(data), nil }
func (nowhere) Seek(offset int64, _ int) (int64, error) { return offset, nil }
