package bundle

import (
	"context"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strings"

	"github.com/scenebatch/scenebatch/internal/codec/assetdir"
	"github.com/scenebatch/scenebatch/internal/codec/gltf"
	"github.com/scenebatch/scenebatch/internal/quantize"
	"github.com/scenebatch/scenebatch/scene"
)

// writeGeometry converts the meshes, a class of equal treatment at a time, and writes all buffers.
func (w *folderWriter) writeGeometry(ctx context.Context) error {
	classes, classOf := w.vertexClasses()
	if len(classes) > 1 {
		separate(w.scene, classOf)
	}
	var results []*quantize.Result
	for c := range classes {
		class := &classes[c]
		class.only = func(mesh int) bool { return classOf[mesh] == c }
		converted, err := class.convert(ctx, w.scene, w.stage.Path(assetdir.RootName), Folder)
		if err != nil {
			return err
		}
		defer class.release()
		w.scene, w.root.messages = converted.Scene, append(w.root.messages, converted.Messages...)
		if class.Lossy() {
			results, w.rounding = append(results, converted), new(Rounding)
		}
	}
	layouts := make([]gltf.Options, len(classOf))
	for mesh, c := range classOf {
		layouts[mesh] = classes[c].layout
	}
	var err error
	if w.library, err = gltf.NewLibrary(ctx, w.scene, layouts, classes[0].layout); err == nil {
		err = w.writeBuffers(ctx)
	}
	for _, result := range results {
		*w.rounding = Rounding{max(w.rounding.Precision, result.Precision), max(w.rounding.WorstError, result.WorstError())}
	}
	return err
}

// vertexClasses returns the distinct ways of storing vertices, the root's first, and that of each mesh.
func (w *folderWriter) vertexClasses() (classes []Options, classOf []int) {
	classes = []Options{{Vertices: w.root.Vertices}}
	for _, mesh := range w.byKind[scene.KindMesh] {
		vertices := mesh.Vertices
		c := slices.IndexFunc(classes, func(class Options) bool { return reflect.DeepEqual(class.Vertices, vertices) })
		if c < 0 {
			c, classes = len(classes), append(classes, Options{Vertices: vertices})
		}
		classOf = append(classOf, c)
	}
	return classes, classOf
}

// separate gives each class of meshes accessors of its own, so that a plain mesh
// does not come to need a decoder because it shares data with a compressed one.
func separate(s *scene.Scene, classOf []int) {
	type classed struct {
		*scene.Accessor
		class int
	}
	firstClass, copies := map[*scene.Accessor]int{}, map[classed]*scene.Accessor{}
	for m, class := range classOf {
		own := func(a *scene.Accessor) *scene.Accessor {
			if first, seen := firstClass[a]; a == nil || !seen || first == class {
				firstClass[a] = class
				return a
			}
			if copies[classed{a, class}] == nil {
				copies[classed{a, class}] = new(*a)
			}
			return copies[classed{a, class}]
		}
		ownAll := func(attributes scene.Attributes) scene.Attributes {
			attributes = slices.Clone(attributes)
			for i := range attributes {
				attributes[i].Accessor = own(attributes[i].Accessor)
			}
			return attributes
		}
		s.Meshes[m].Primitives = slices.Clone(s.Meshes[m].Primitives)
		for i := range s.Meshes[m].Primitives {
			p := &s.Meshes[m].Primitives[i]
			g := scene.Geometry{Mode: p.Mode, Attributes: ownAll(p.Attributes), Indices: own(p.Indices), Recipe: p.Recipe}
			for _, target := range p.Targets {
				g.Targets = append(g.Targets, ownAll(target))
			}
			if g.Indices != p.Indices || !slices.Equal(g.Attributes, p.Attributes) || len(g.Targets) > 0 {
				p.Geometry = &g
			}
		}
	}
}

func (w *folderWriter) writeBuffers(ctx context.Context) error {
	w.root.pack = w.library.Shared
	for i, pack := range w.library.Meshes {
		w.byKind[scene.KindMesh][i].pack = pack
	}
	for i, pack := range w.library.Animations {
		w.byKind[scene.KindAnimation][i].pack = pack
	}
	return w.each(ctx, func(e *entry) error {
		if e.pack == nil {
			return nil
		}
		for i, size := range e.pack.BufferSizes() {
			name := numbered(strings.TrimSuffix(e.record.File, ".gltf"), i, ".bin")
			file, err := w.stage.Stream(name, size, func(out io.Writer) error { return e.pack.WriteBuffer(ctx, i, out) })
			if err != nil {
				return err
			}
			e.record.Files, e.pack.URIs = append(e.record.Files, file), append(e.pack.URIs, name)
			w.advance(int(file.Size))
		}
		return nil
	})
}

// numbered gives "Mesh0.bin", then "Mesh0.1.bin".
func numbered(stem string, i int, ending string) string {
	if i == 0 {
		return stem + ending
	}
	return fmt.Sprintf("%s.%d%s", stem, i, ending)
}
