package bundle

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/scenebatch/scenebatch/diag"
	"github.com/scenebatch/scenebatch/internal/atomicfile"
	"github.com/scenebatch/scenebatch/internal/codec/assetdir"
	"github.com/scenebatch/scenebatch/internal/codec/gltf"
	"github.com/scenebatch/scenebatch/internal/confine"
	"github.com/scenebatch/scenebatch/internal/enum"
	"github.com/scenebatch/scenebatch/internal/parallel"
	"github.com/scenebatch/scenebatch/scene"
)

// SubAsset is an object that has a file of its own in an asset folder.
type SubAsset struct {
	Kind  scene.Kind
	Index int
	Label string // such as "Mesh0"
	Name  string
}

// SubAssets lists the scenes, meshes, materials, images and animations of s.
func SubAssets(s *scene.Scene) []SubAsset {
	var list []SubAsset
	add := func(kind scene.Kind, name func(i int) string) {
		for i := range s.Len(kind) {
			list = append(list, SubAsset{kind, i, object{kind, i}.label(), name(i)})
		}
	}
	add(scene.KindRoot, func(i int) string { return s.Roots[i].Name })
	add(scene.KindMesh, func(i int) string { return s.Meshes[i].Name })
	add(scene.KindMaterial, func(i int) string { return s.Materials[i].Name() })
	add(scene.KindImage, func(i int) string { return s.Images[i].Name })
	add(scene.KindAnimation, func(i int) string { return s.Animations[i].Name })
	return list
}

// Extract returns a sub-asset of s as its own file in an asset folder would hold it.
func Extract(s *scene.Scene, asset SubAsset) *scene.Scene {
	return newCutter(s).cut(object{asset.Kind, asset.Index}).Scene
}

// entry is a sub-asset while its files are written.
type entry struct {
	object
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
	byObject map[object]*entry
	library  *gltf.Library
	rounding *Rounding
	advance  func(bytes int)
}

// stagedFolder is an asset folder that has not replaced the one at path yet.
type stagedFolder struct {
	*assetdir.Stage
	path    string
	claimed bool // by the caller, who releases it
}

func (f *stagedFolder) close() {
	if !f.claimed {
		f.Close()
	}
}

func stageFolder(ctx context.Context, s *scene.Scene, path string, options Options) (*Output, error) {
	if err := enum.Check("textures", options.Textures); err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(options.Inputs, func(input string) bool { return liesIn(input, path) }); i >= 0 {
		return nil, fmt.Errorf("%s would be replaced, but it holds the input %s; choose another folder", path, filepath.Base(options.Inputs[i]))
	}
	folder := &stagedFolder{path: path, claimed: options.Claim != nil}
	var err error
	if folder.claimed {
		folder.Stage = options.Claim.stage
	} else if folder.Stage, err = assetdir.Begin(ctx, path); err != nil {
		return nil, err
	}
	output := &Output{Staged: folder.Path(assetdir.RootName), files: atomicfile.NewSet(options.Inputs), folder: folder}
	if err = folder.Check(); err == nil {
		err = newFolderWriter(s, folder.Stage, options).fill(ctx, output)
	}
	if err != nil {
		output.Discard()
		return nil, err
	}
	return output, nil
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
			output.Redone = append(output.Redone, e.record.Label)
		}
		for _, file := range e.record.Files {
			output.Size += file.Size
		}
	}
	return records
}

func newFolderWriter(s *scene.Scene, stage *assetdir.Stage, options Options) *folderWriter {
	root := &entry{record: assetdir.Asset{Label: assetdir.RootLabel, Type: "root", File: assetdir.RootName}}
	if options.Claim != nil {
		root.record.Source = options.Claim.Source
	}
	root.Vertices = options.Vertices
	w := &folderWriter{scene: s.Clone(), stage: stage, root: root, entries: []*entry{root}, byObject: map[object]*entry{}}
	for _, asset := range SubAssets(s) {
		e := &entry{object: object{asset.Kind, asset.Index}, Treatment: Treatment{Vertices: options.Vertices, Textures: options.Textures}}
		if options.Treat != nil {
			e.Treatment = options.Treat(asset)
		}
		e.record = assetdir.Asset{Label: asset.Label, Type: cmp.Or(e.Type, asset.Kind.String()), Name: asset.Name, File: asset.Label + ".gltf", Steps: e.Steps}
		w.entries, w.byObject[e.object] = append(w.entries, e), e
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
			return fmt.Errorf("%s: %q is not a file name's ending, such as .navmesh", e.record.Label, ending)
		}
		e.record.Attached = append(e.record.Attached, e.record.Label+ending)
		if err := w.write(e, e.record.Label+ending, attached[ending]); err != nil {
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
			p = part{w.scene, everything(w.scene)}
		case e.kind == scene.KindImage:
			return nil
		default:
			p = cutter.cut(e.object)
			e.record.Needs = w.needs(e, p)
		}
		var imageURIs []string
		for _, i := range p.sources(scene.KindImage) {
			imageURIs = append(imageURIs, w.byObject[object{scene.KindImage, i}].record.File)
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
	for _, o := range p.objects {
		if other := w.byObject[o]; other != nil && other != e && o.kind != scene.KindRoot {
			needs[other.record.Label] = other.record.Type
		}
	}
	return needs
}

// liesIn reports whether file is directly in folder, which need not exist, by any of their names.
func liesIn(file, folder string) bool {
	file, errA := confine.Resolve(file)
	folder, errB := confine.Resolve(folder)
	if errA != nil || errB != nil {
		return false
	}
	a, _ := os.Stat(filepath.Dir(file)) // nil, and the same as no other, if it is not there
	b, _ := os.Stat(folder)
	return filepath.Dir(file) == folder || os.SameFile(a, b)
}
