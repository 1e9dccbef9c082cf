package gltf

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unsafe"

	"github.com/scenebatch/scenebatch/diag"
	"github.com/scenebatch/scenebatch/scene"
)

// Resolver returns the content of the side file that a URI names. Its error
// wraps fs.ErrNotExist if there is no such file.
type Resolver func(uri string) ([]byte, error)

type decoder struct {
	*document
	resolve   Resolver
	buffers   [][]byte
	views     [][]byte
	accessors []*scene.Accessor
	messages  []diag.Message
}

// Decode reads a .glb or .gltf file. The scene shares the memory of data and of
// the side files. Ranges and counts are checked against the bytes present; the
// caller checks the rest with [scene.Scene.Validate].
func Decode(ctx context.Context, data []byte, resolve Resolver) (*scene.Scene, []diag.Message, error) {
	file, err := split(data)
	if err != nil {
		return nil, nil, err
	}
	strays := make(chan []stray, 1)
	go func() { strays <- findStrays(unsafe.String(unsafe.SliceData(file.json), len(file.json))) }()
	d := &decoder{resolve: resolve}
	if d.document, err = parse(file.json); err != nil {
		return nil, nil, err
	}
	if file.otherChunks > 0 {
		d.messages = append(d.messages, diag.Message{ID: "glb-chunks", Text: fmt.Sprintf("%d GLB chunks of unknown type are left out", file.otherChunks)})
	}
	s := &scene.Scene{
		Asset: scene.JSON(d.Asset), Default: d.Scene.optional(), Properties: d.properties.scene(),
		Textures: verbatims(d.Textures), Samplers: verbatims(d.Samplers), Cameras: verbatims(d.Cameras),
	}
	for _, step := range []func() error{
		d.checkExtensions,
		func() error { return d.readBuffers(file.binary) },
		d.readViews,
		func() error { return d.decompressViews(ctx, s) },
		func() error { return d.readDraco(ctx, s) },
		d.readAccessors,
		func() error { return d.readMeshes(s) },
		func() error { return d.readNodes(s) },
		func() error { return d.readSkins(s) },
		func() error { return d.readAnimations(s) },
		func() error { return d.readMaterials(s) },
		func() error { return d.readImages(s) },
		func() error { return keepStrays(s, <-strays) },
		ctx.Err,
	} {
		if err := step(); err != nil {
			return nil, nil, err
		}
	}
	d.readExtensions(s)
	return s, d.messages, nil
}

func verbatims(list []verbatim) []scene.JSON {
	var out []scene.JSON
	for _, value := range list {
		out = append(out, scene.JSON(value))
	}
	return out
}

func (d *decoder) readMaterials(s *scene.Scene) error {
	for name, list := range map[string][]verbatim{"material": d.Materials, "texture": d.Textures, "sampler": d.Samplers, "camera": d.Cameras} {
		if i := slices.IndexFunc(list, func(v verbatim) bool { return !strings.HasPrefix(string(v), "{") }); i >= 0 {
			return fmt.Errorf("%s %d is not a JSON object", name, i)
		}
	}
	for _, material := range d.Materials {
		s.Materials = append(s.Materials, scene.Material{JSON: scene.JSON(material)})
	}
	return nil
}

// compressions are decoded on reading, and leave no trace in a scene's JSON.
var compressions = []string{extDraco, "EXT_meshopt_compression", "KHR_meshopt_compression"}

// passesThrough reports whether an extension that we cannot renumber is known
// to leave geometry as core glTF defines it, so that a file may require it.
func passesThrough(extension string) bool {
	return slices.ContainsFunc([]string{
		"KHR_interactivity", "KHR_physics_", "KHR_implicit_shapes", "KHR_audio", "EXT_lights_", "EXT_structural_metadata",
		"EXT_instance_features", "OMI_", "MOZ_", "MX_", "NEEDLE_lightmaps", "NEEDLE_components", "BEVY_",
	}, func(prefix string) bool { return strings.HasPrefix(extension, prefix) })
}

func (d *decoder) checkExtensions() error {
	for _, name := range d.ExtensionsRequired {
		if !slices.Contains(compressions, name) && !scene.Understood(name) && !passesThrough(name) {
			return fmt.Errorf("the file requires the extension %q, which scenebatch does not know; export it without that", name)
		}
	}
	return nil
}

// readExtensions records what the file requires, and pins the scene if it uses
// an extension that may hide indices.
func (d *decoder) readExtensions(s *scene.Scene) {
	s.Required = slices.DeleteFunc(d.ExtensionsRequired, func(name string) bool {
		return name == scene.ExtQuantization || slices.Contains(compressions, name)
	})
	unknown := slices.DeleteFunc(slices.Concat(d.ExtensionsUsed, s.Required, s.ExtensionsUsed()), func(name string) bool {
		return scene.Understood(name) || slices.Contains(compressions, name)
	})
	if len(unknown) == 0 {
		return
	}
	slices.Sort(unknown)
	s.Pinned = &scene.Pinned{Extensions: slices.Compact(unknown)}
	for i, view := range d.BufferViews {
		s.Pinned.Views = append(s.Pinned.Views, scene.View{
			Name: view.Name, Data: d.views[i], Stride: view.ByteStride.int(), Target: view.Target.int(), Properties: view.scene(),
		})
	}
	for i, a := range d.Accessors {
		pinned := scene.PinnedAccessor{Accessor: d.accessors[i], View: a.BufferView.optional(), Offset: a.ByteOffset.int()}
		if a.Sparse != nil {
			pinned.View = scene.None
		}
		s.Pinned.Accessors = append(s.Pinned.Accessors, pinned)
	}
}
