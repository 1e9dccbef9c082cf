package bundle

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/scenebatch/scenebatch/diag"
	"github.com/scenebatch/scenebatch/internal/codec/assetdir"
	"github.com/scenebatch/scenebatch/internal/codec/gltf"
	"github.com/scenebatch/scenebatch/internal/parallel"
	"github.com/scenebatch/scenebatch/scene"
)

// entry is a sub-asset while its files are written.
type entry struct {
	SubAsset
	Treatment
	record   assetdir.Asset
	pack     *gltf.Pack
	messages []diag.Message
	// remade is set when costly work was done, even if it gave the same files.
	remade bool
}

// folderWriter fills the stage of an asset folder.
type folderWriter struct {
	scene    *scene.Scene
	stage    *assetdir.Stage
	root     *entry
	entries  []*entry // the root first
	byKind   map[scene.Kind][]*entry
	library  *gltf.Library
	rounding *Rounding
	advance  func(bytes int)
}

func (w *folderWriter) fill(ctx context.Context, output *Output) error {
	for _, step := range []func(context.Context) error{w.writeImages, w.writeGeometry, w.writeMeshlets, w.writeDocuments} {
		if err := step(ctx); err != nil {
			return err
		}
	}
	output.Scene, output.Rounding = w.scene, w.rounding
	return w.stage.Seal(ctx, w.account(output))
}

// account adds up the entries in output, and returns their records.
func (w *folderWriter) account(output *Output) []assetdir.Asset {
	records := make([]assetdir.Asset, len(w.entries))
	for i, e := range w.entries {
		records[i], output.Messages = e.record, append(output.Messages, e.messages...)
		if e != w.root && (e.remade || w.stage.Changed(e.record)) {
			output.Redone = append(output.Redone, e.Label)
		}
		for _, file := range e.record.Files {
			output.Size += file.Size
		}
	}
	return records
}

func newFolderWriter(s *scene.Scene, stage *assetdir.Stage, options Options) *folderWriter {
	root := &entry{SubAsset: SubAsset{Label: assetdir.RootLabel}, record: assetdir.Asset{Label: assetdir.RootLabel, Type: "root", File: assetdir.RootName}}
	if options.Claim != nil {
		root.record.Source = options.Claim.Source
	}
	root.Vertices = options.Vertices
	w := &folderWriter{scene: s.Clone(), stage: stage, root: root, entries: []*entry{root}, byKind: map[scene.Kind][]*entry{}}
	for _, asset := range SubAssets(s) {
		e := &entry{SubAsset: asset, Treatment: Treatment{Vertices: options.Vertices, Textures: options.Textures}}
		if options.Treat != nil {
			e.Treatment = options.Treat(asset)
		}
		e.record = assetdir.Asset{Label: asset.Label, Type: cmp.Or(e.Type, asset.Kind.String()), Name: asset.Name, File: asset.Label + ".gltf", Steps: e.Steps}
		w.entries, w.byKind[e.Kind] = append(w.entries, e), append(w.byKind[e.Kind], e)
	}
	if s.Pinned != nil {
		root.messages = append(root.messages, diag.Message{
			ID:     "extension-left-out",
			Text:   fmt.Sprintf("the files of single meshes, materials and animations leave out %s, whose references are unknown", strings.Join(s.Pinned.Extensions, ", ")),
			Remedy: "load " + assetdir.RootName + " or a scene's file where that matters",
		})
	}
	w.advance = progressOver(s, options.Progress)
	return w
}

// progressOver counts the bytes of images and geometry that have been dealt with.
func progressOver(s *scene.Scene, report func(done, total int64)) func(bytes int) {
	if report == nil {
		return func(int) {}
	}
	var (
		mu          sync.Mutex
		done, total int64
	)
	for _, g := range s.Geometries() {
		total += int64(g.Size())
	}
	for _, image := range s.Images {
		total += int64(len(image.Data))
	}
	return func(bytes int) {
		mu.Lock()
		defer mu.Unlock()
		done += int64(bytes)
		report(min(done, total), total)
	}
}

// each works on the entries in parallel.
func (w *folderWriter) each(ctx context.Context, work func(*entry) error) error {
	return parallel.For(ctx, len(w.entries), func(i int) error { return work(w.entries[i]) })
}

func (w *folderWriter) write(e *entry, name string, data []byte) error {
	file, err := w.stage.Write(name, data)
	e.record.Files = append(e.record.Files, file)
	return err
}

func (w *folderWriter) attach(e *entry, attached Attachments) error {
	for _, ending := range slices.Sorted(maps.Keys(attached)) {
		if !strings.HasPrefix(ending, ".") || strings.ContainsAny(ending, `/\`) {
			return fmt.Errorf("%s: %q is not a file name's ending, such as .navmesh", e.Label, ending)
		}
		e.record.Attached = append(e.record.Attached, e.Label+ending)
		if err := w.write(e, e.Label+ending, attached[ending]); err != nil {
			return err
		}
	}
	return nil
}

func (w *folderWriter) writeDocuments(ctx context.Context) error {
	cutter := newCutter(w.scene)
	return w.each(ctx, func(e *entry) error {
		var p part
		switch {
		case e == w.root:
			p = entire(w.scene)
		case e.Kind == scene.KindImage:
			return nil
		default:
			p = cutter.cut(e.object())
			e.record.Needs = w.needs(e, p)
		}
		var imageURIs []string
		for _, i := range p.origins[scene.KindImage] {
			imageURIs = append(imageURIs, w.byKind[scene.KindImage][i].record.File)
		}
		text, err := w.library.Document(p.Scene, imageURIs)
		if err == nil {
			err = w.write(e, e.record.File, text)
		}
		if err != nil {
			return err
		}
		return w.attach(e, e.Attached)
	})
}

// needs returns the type of each other sub-asset in p, by label.
func (w *folderWriter) needs(e *entry, p part) map[string]string {
	needs := map[string]string{}
	for _, kind := range []scene.Kind{scene.KindMesh, scene.KindMaterial, scene.KindImage, scene.KindAnimation} {
		for _, i := range p.origins[kind] {
			if other := w.byKind[kind][i]; other != e {
				needs[other.Label] = other.record.Type
			}
		}
	}
	return needs
}
