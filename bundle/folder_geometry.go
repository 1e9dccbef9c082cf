package bundle

import (
	"context"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/scenebatch/scenebatch/internal/codec/assetdir"
	"github.com/scenebatch/scenebatch/internal/codec/gltf"
	"github.com/scenebatch/scenebatch/internal/meshlet"
	"github.com/scenebatch/scenebatch/internal/quantize"
	"github.com/scenebatch/scenebatch/internal/raw"
	"github.com/scenebatch/scenebatch/scene"
)

// meshletRevision must rise whenever the same mesh would get other meshlets.
const meshletRevision = 1

func (w *folderWriter) mesh(i int) *entry { return w.byObject[object{scene.KindMesh, i}] }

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
	for i := range w.scene.Meshes {
		vertices := w.mesh(i).Vertices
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
		w.mesh(i).pack = pack
	}
	for i, pack := range w.library.Animations {
		w.byObject[object{scene.KindAnimation, i}].pack = pack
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

// writeMeshlets comes after any rounding of positions, so that the bounds hold for what is stored.
func (w *folderWriter) writeMeshlets(ctx context.Context) error {
	return w.each(ctx, func(e *entry) error {
		if e.kind != scene.KindMesh || e.Meshlets == nil {
			return nil
		}
		mesh := &w.scene.Meshes[e.index]
		if err := w.writeMeshletsOf(ctx, e, mesh); err != nil {
			return fmt.Errorf("%s: %w", scene.Describe(e.kind, e.index, mesh.Name), err)
		}
		return nil
	})
}

func (w *folderWriter) writeMeshletsOf(ctx context.Context, e *entry, mesh *scene.Mesh) error {
	positions, indices := make([][]float32, len(mesh.Primitives)), make([][]uint32, len(mesh.Primitives))
	recipe := fmt.Append(nil, meshletRevision, *e.Meshlets, e.Version)
	for i, p := range mesh.Primitives {
		if p.Triangles() > 0 {
			held := p.Load(nil)
			positions[i], indices[i] = held.Positions(), held.AppendList(nil)
			recipe = fmt.Append(recipe, i, xxh3.Hash128(raw.Bytes(positions[i])), xxh3.Hash128(raw.Bytes(indices[i])))
		}
	}
	e.record.Key = assetdir.Hash(recipe)
	if old, ok := w.stage.Reuse(e.record.Label, e.record.Key, ".meshlets"); ok {
		e.record.Meshlets, e.record.Files = old.Meshlets, append(e.record.Files, old.Files...)
		return nil
	}
	e.remade = true
	for i := range indices {
		if indices[i] == nil {
			continue
		}
		set, err := meshlet.Build(ctx, positions[i], indices[i], meshlet.Limits(*e.Meshlets))
		if err != nil {
			return err
		}
		name := numbered(e.record.Label, i, ".meshlets")
		e.record.Meshlets = append(e.record.Meshlets, assetdir.Meshlets{Primitive: i, File: name, Count: len(set.Meshlets)})
		if err := w.write(e, name, set.Bytes()); err != nil {
			return err
		}
	}
	return nil
}
