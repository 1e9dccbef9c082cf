package gltf

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/scenebatch/scenebatch/diag"
	"github.com/scenebatch/scenebatch/internal/gltfext"
	"github.com/scenebatch/scenebatch/internal/refs"
	"github.com/scenebatch/scenebatch/scene"
	"github.com/scenebatch/scenebatch/vertexfmt"
)

// Resolver returns the content of the side file that a URI names. Its error
// wraps fs.ErrNotExist if there is no such file.
type Resolver func(uri string) ([]byte, error)

type decoder struct {
	*document
	resolve        Resolver
	binary         []byte // the chunk of a GLB
	unknownMembers unknownMembers
	nodes          []scene.Node
	buffers        [][]byte
	views          [][]byte
	accessors      []*scene.Accessor
	messages       []diag.Message
	warned         map[string]int

	files              map[*byte]bool // that have been fetched
	fetched, generated int64          // bytes: of the files, and of what was decompressed or filled in
	rewritten          map[*scene.Accessor]bool

	foreign        func(file []byte) bool
	foreignBuffers map[int]bool
	knownViews     map[int]bool // which of the foreign ones something reads
}

// Decode reads a .glb or .gltf file. The scene shares the memory of data and of
// the side files. Ranges and counts are checked against the bytes present; the
// caller checks the rest with validate.Scene.
func Decode(ctx context.Context, data []byte, resolve Resolver) (*scene.Scene, []diag.Message, error) {
	return DecodeUntrusted(ctx, data, resolve, func([]byte) bool { return false })
}

// DecodeUntrusted is [Decode] for a file that may name someone else's files as its buffers. Of a
// buffer for which foreign is true, the scene keeps only the bytes that a known object reads.
func DecodeUntrusted(
	ctx context.Context, data []byte, resolve Resolver, foreign func(file []byte) bool,
) (*scene.Scene, []diag.Message, error) {
	file, err := split(data)
	if err != nil {
		return nil, nil, err
	}
	d := &decoder{
		resolve: resolve, binary: file.binary, fetched: int64(len(file.binary)),
		warned: map[string]int{}, files: map[*byte]bool{}, rewritten: map[*scene.Accessor]bool{},
		foreign: foreign, foreignBuffers: map[int]bool{}, knownViews: map[int]bool{},
	}
	if err := d.readDocument(ctx, file.json); err != nil {
		return nil, nil, err
	}
	if file.otherChunks > 0 {
		d.warn("glb-chunks", "",
			fmt.Sprintf("%d GLB chunks of unknown type are left out", file.otherChunks), "")
	}
	s := &scene.Scene{
		Asset: scene.JSON(d.Asset), Default: d.Scene.optional(), Properties: d.scene(),
		Textures: verbatims(d.Textures), Samplers: verbatims(d.Samplers), Cameras: verbatims(d.Cameras),
		Declared: d.readDeclarations(),
	}
	for _, step := range []func(*scene.Scene) error{
		d.checkExtensions, d.readBuffers, d.readViews,
		func(s *scene.Scene) error { return d.decompressViews(ctx, s) },
		func(s *scene.Scene) error { return d.readDraco(ctx, s) },
		d.readAccessors, d.readMeshes, d.readNodes, d.readSkins, d.readAnimations, d.readMaterials, d.readImages,
		d.keepUnknown, d.checkReuse, d.maskForeignViews, d.repair,
	} {
		if err := cmp.Or(step(s), ctx.Err()); err != nil {
			return nil, nil, err
		}
	}
	s.Declared.Bounds = d.declaredBounds()
	d.readExtensions(s)
	d.dropEmptyAnimations(s)
	return s, d.messages, nil
}

func (d *decoder) readDocument(ctx context.Context, text []byte) error {
	if err := checkObjectCount(text); err != nil {
		return err
	}
	if !utf8.Valid(text) {
		text = bytes.ToValidUTF8(text, []byte("\ufffd"))
		d.warn("not-utf8", "",
			"its text is not UTF-8, so some letters become \ufffd, as they do in engines", "save it as UTF-8")
	}
	return d.parse(ctx, text)
}

// warn keeps only the first few messages of each ID, since one mistake in an export can repeat endlessly.
func (d *decoder) warn(id, object, text, remedy string) {
	const most = 10
	d.warned[id]++
	if d.warned[id] <= most {
		d.messages = append(d.messages, diag.Message{ID: id, Object: object, Text: text, Remedy: remedy})
	}
}

func verbatims(list []verbatim) []scene.JSON {
	var out []scene.JSON
	for _, value := range list {
		out = append(out, scene.JSON(value))
	}
	return out
}

func (d *decoder) readMaterials(s *scene.Scene) error {
	kinds := []refs.Kind{refs.Material, refs.Texture, refs.Sampler, refs.Camera}
	for k, list := range [][]verbatim{d.Materials, d.Textures, d.Samplers, d.Cameras} {
		if i := slices.IndexFunc(list, func(v verbatim) bool { return !v.isObject() }); i >= 0 {
			return fmt.Errorf("%s %d is not a JSON object", kinds[k], i)
		}
	}
	for _, material := range d.Materials {
		s.Materials = append(s.Materials, scene.Material{JSON: scene.JSON(material)})
	}
	return nil
}

// compressions are decoded on reading, and leave no trace in a scene's JSON.
var compressions = []string{extDraco, extMeshopt, extMeshoptKHR}

// passesThrough reports whether an extension that we cannot renumber is known
// to leave geometry as core glTF defines it, so that a file may require it.
func passesThrough(extension string) bool {
	return slices.ContainsFunc([]string{
		"KHR_interactivity", "KHR_physics_", "KHR_implicit_shapes", "KHR_audio", "EXT_structural_metadata",
		"EXT_instance_features", "OMI_", "MOZ_", "MX_", "NEEDLE_lightmaps", "NEEDLE_components", "BEVY_",
	}, func(prefix string) bool { return strings.HasPrefix(extension, prefix) })
}

func (d *decoder) checkExtensions(*scene.Scene) error {
	for _, name := range d.ExtensionsRequired {
		if !slices.Contains(compressions, name) && !gltfext.Understood(name) && !passesThrough(name) {
			return fmt.Errorf("the file requires the extension %q, which scenebatch does not know; "+
				"export it without that", name)
		}
	}
	return nil
}

// readExtensions records what the file requires, and freezes the indices of the scene if it uses
// an extension that may hide indices.
func (d *decoder) readExtensions(s *scene.Scene) {
	s.SingleRoot = slices.Contains(slices.Concat(d.ExtensionsUsed, d.ExtensionsRequired), gltfext.SingleRoot)
	s.Required = slices.DeleteFunc(d.ExtensionsRequired, func(name string) bool {
		return name == gltfext.Quantization || slices.Contains(compressions, name)
	})
	unknown := slices.DeleteFunc(slices.Concat(d.ExtensionsUsed, s.Required, gltfext.Used(s)),
		func(name string) bool {
			return gltfext.Understood(name) || slices.Contains(compressions, name)
		})
	unknown = append(unknown, gltfext.OpaqueLights(s)...)
	if len(unknown) == 0 {
		return
	}
	slices.Sort(unknown)
	s.Frozen = &scene.Frozen{Extensions: slices.Compact(unknown)}
	d.freeze(s.Frozen)
	d.reportMaskedViews()
}

// freeze lists every view and accessor. Empty ones, which glTF forbids, keep their numbers as a few zeros.
func (d *decoder) freeze(frozen *scene.Frozen) {
	for i, view := range d.BufferViews {
		kept := scene.View{
			Name: view.Name, Data: d.views[i], Stride: view.ByteStride.int(),
			Target: max(view.Target.int(), targetNone), Properties: view.scene(),
		}
		if len(kept.Data) == 0 {
			kept.Data, kept.Stride = make([]byte, 4), 0
		}
		frozen.Views = append(frozen.Views, kept)
	}
	for i, a := range d.Accessors {
		kept := scene.FrozenAccessor{
			Accessor: d.accessors[i], View: a.BufferView.optional(), Offset: a.ByteOffset.int(),
		}
		if kept.Count == 0 {
			kept.Accessor = new(*kept.Accessor)
			kept.Array = vertexfmt.NewArray(kept.Format, 1)
		}
		if a.Sparse != nil || d.accessors[i].Count == 0 || d.rewritten[kept.Accessor] {
			kept.View = scene.None
		}
		frozen.Accessors = append(frozen.Accessors, kept)
	}
}
