// Package folder takes a scene apart into the files of an asset folder, as docs/asset-folder.md describes them.
// Package assetdir stages those files, lists them and swaps them in.
package folder

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/scenebatch/scenebatch/diag"
	"github.com/scenebatch/scenebatch/internal/codec/assetdir"
	"github.com/scenebatch/scenebatch/internal/codec/gltf"
	"github.com/scenebatch/scenebatch/internal/parallel"
	"github.com/scenebatch/scenebatch/internal/refs"
	"github.com/scenebatch/scenebatch/internal/spool"
	"github.com/scenebatch/scenebatch/internal/vertexstore"
	"github.com/scenebatch/scenebatch/scene"
)

// Options says how a folder is laid out.
type Options struct {
	Storage  vertexstore.Storage
	Compress bool
	// Source, if set, is recorded in the manifest.
	Source string
	// Assets holds what is particular to single sub-assets, by label.
	Assets map[string]AssetOptions
	// Progress, if set, is told how many bytes of how many have been written.
	Progress func(done, total int64)
}

// AssetOptions is what the rules of process say about one sub-asset.
type AssetOptions struct {
	Type     string   // what the manifest calls it, if not by its kind
	Steps    []string // that the manifest says were applied
	Compress bool
	Attached Attachments
}

// Attachments holds files by the ending that follows their owner's label, such as ".navmesh".
type Attachments map[string][]byte

// Written is what a sealed stage holds.
type Written struct {
	Size     int64
	Loaded   int64    // the part of Size that is the root scene and the files that it refers to
	Redone   []string // the labels of the sub-assets that are new, differ or were made anew
	Messages []diag.Message
}

// Write fills a stage with s and seals it. It lists the files that passes have derived there too.
func Write(ctx context.Context, stage *assetdir.Stage, s *scene.Scene, options Options) (Written, error) {
	w := newWriter(stage, s, options)
	for _, step := range []func(context.Context) error{w.writeImages, w.writeBuffers, w.writeDocuments} {
		if err := step(ctx); err != nil {
			return Written{}, err
		}
	}
	records, written := w.account(w.entries)
	written.Loaded = w.loaded
	if s.Frozen != nil {
		written.Messages = []diag.Message{{
			ID: "extension-left-out",
			Text: fmt.Sprintf("the files of single meshes, materials and animations leave out %s, "+
				"whose references are unknown", strings.Join(s.Frozen.Extensions, ", ")),
			Remedy: "load " + assetdir.RootName + " or a scene's file where that matters",
		}}
	}
	return written, stage.Seal(ctx, records)
}

// Measure returns [Written.Loaded] without writing a folder. Compressed data may be spooled in the folder near.
func Measure(ctx context.Context, s *scene.Scene, near string, options Options) (int64, error) {
	w, spooled := newWriter(nil, s, options), &spool.Spool{Near: near}
	defer spooled.Close()
	if _, err := w.nameImages(); err != nil {
		return 0, err
	}
	if err := w.layOutBuffers(ctx, spooled); err != nil {
		return 0, err
	}
	root, err := w.document(entire(w.scene))
	return w.loaded + int64(len(root)), err
}

type writer struct {
	Options
	scene   *scene.Scene
	stage   *assetdir.Stage
	root    *entry
	entries []*entry // the root first
	byKind  map[refs.Kind][]*entry
	library *gltf.Library
	loaded  int64 // see [Written.Loaded]
	advance func(bytes int64)
}

// entry is a sub-asset while its files are written.
type entry struct {
	SubAsset
	AssetOptions
	derived assetdir.Derived
	record  assetdir.Asset
	pack    *gltf.Pack
}

func newWriter(stage *assetdir.Stage, s *scene.Scene, options Options) *writer {
	root := &entry{SubAsset: SubAsset{Label: assetdir.RootLabel}}
	root.record = assetdir.Asset{Label: root.Label, Type: "root", File: assetdir.RootName, Source: options.Source}
	w := &writer{
		Options: options, scene: s, stage: stage,
		root: root, entries: []*entry{root}, byKind: map[refs.Kind][]*entry{},
	}
	for _, asset := range SubAssets(s) {
		e := &entry{SubAsset: asset, AssetOptions: options.Assets[asset.Label]}
		if stage != nil {
			e.derived = stage.Derived(asset.Label)
		}
		e.record = assetdir.Asset{
			Label: e.Label, Type: cmp.Or(e.Type, e.Kind.String()), Name: e.Name, File: e.Label + ".gltf",
			Steps: e.Steps, Key: e.derived.Key, Chains: e.derived.Chains, Meshlets: e.derived.Meshlets,
		}
		w.entries = append(w.entries, e)
		w.byKind[e.Kind] = append(w.byKind[e.Kind], e)
	}
	var bytes int64
	for _, g := range s.Geometries() {
		bytes += int64(g.Size())
	}
	w.advance = parallel.Progress(bytes, options.Progress)
	return w
}

// account returns the records of some entries, and their sums.
func (w *writer) account(entries []*entry) (records []assetdir.Asset, written Written) {
	for _, e := range entries {
		records = append(records, e.record)
		if e != w.root && (e.derived.Remade || w.stage.Changed(e.record)) {
			written.Redone = append(written.Redone, e.Label)
		}
		for _, file := range e.record.Files {
			written.Size += file.Size
		}
	}
	return records, written
}

// each works on the entries in parallel.
func (w *writer) each(ctx context.Context, work func(*entry) error) error {
	return parallel.For(ctx, len(w.entries), func(i int) error { return work(w.entries[i]) })
}

// complete writes the file that opens e, which its record lists after the derived ones.
func (w *writer) complete(e *entry, data []byte) error {
	e.record.Files = append(e.record.Files, e.derived.Files...)
	if err := w.write(e, e.record.File, data); err != nil {
		return err
	}
	return w.attach(e)
}

func (w *writer) write(e *entry, name string, data []byte) error {
	file, err := w.stage.Write(name, data)
	e.record.Files = append(e.record.Files, file)
	return err
}

func (w *writer) attach(e *entry) error {
	for _, ending := range slices.Sorted(maps.Keys(e.Attached)) {
		if !strings.HasPrefix(ending, ".") || strings.ContainsAny(ending, `/\`) {
			return fmt.Errorf("%s: %q is not a file name's ending, such as .navmesh", e.Label, ending)
		}
		e.record.Attached = append(e.record.Attached, e.Label+ending)
		if err := w.write(e, e.Label+ending, e.Attached[ending]); err != nil {
			return err
		}
	}
	return nil
}

func (w *writer) writeDocuments(ctx context.Context) error {
	cutter := newCutter(w.scene)
	return w.each(ctx, func(e *entry) error {
		var p part
		switch {
		case e == w.root:
			p = entire(w.scene)
		case e.Kind == refs.Image:
			return nil
		default:
			p = cutter.cut(e.object())
			e.record.Needs = w.needs(e, p)
		}
		text, err := w.document(p)
		if err != nil {
			return err
		}
		if e == w.root {
			w.loaded += int64(len(text))
		}
		return w.complete(e, text)
	})
}

func (w *writer) document(p part) ([]byte, error) {
	var imageURIs []string
	for _, i := range p.origins[refs.Image] {
		imageURIs = append(imageURIs, w.byKind[refs.Image][i].record.File)
	}
	return w.library.Document(p.Scene, imageURIs)
}

// needs returns the type of each other sub-asset in p, by label.
func (w *writer) needs(e *entry, p part) map[string]string {
	needs := map[string]string{}
	for _, kind := range []refs.Kind{refs.Mesh, refs.Material, refs.Image, refs.Animation} {
		for _, i := range p.origins[kind] {
			if other := w.byKind[kind][i]; other != e {
				needs[other.Label] = other.record.Type
			}
		}
	}
	return needs
}
