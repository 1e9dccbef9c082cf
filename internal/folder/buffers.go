package folder

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/scenebatch/scenebatch/internal/codec/gltf"
	"github.com/scenebatch/scenebatch/internal/refs"
	"github.com/scenebatch/scenebatch/internal/spool"
	"github.com/scenebatch/scenebatch/scene"
)

// writeBuffers writes the data of each mesh and clip, and that of the root.
func (w *writer) writeBuffers(ctx context.Context) error {
	spooled := &spool.Spool{Near: w.stage.Path("")}
	defer spooled.Close()
	if err := w.layOutBuffers(ctx, spooled); err != nil {
		return err
	}
	return w.each(ctx, func(e *entry) error { return w.writePack(ctx, e) })
}

func (w *writer) layOutBuffers(ctx context.Context, spooled *spool.Spool) error {
	layout := func(compressed bool) gltf.Options {
		if compressed {
			return gltf.Options{Storage: w.Storage, Compression: &gltf.Compression{Spool: spooled}}
		}
		return gltf.Options{Storage: w.Storage}
	}
	var layouts []gltf.Options
	for _, mesh := range w.byKind[refs.Mesh] {
		layouts = append(layouts, layout(w.Compress || mesh.Compress))
	}
	w.scene = separateCompressed(w.scene, layouts)
	var err error
	w.library, err = gltf.NewLibrary(ctx, w.scene, layouts, layout(w.Compress))
	if err != nil {
		return err
	}
	w.assign(w.root, w.library.Shared)
	for i, pack := range w.library.Meshes {
		w.assign(w.byKind[refs.Mesh][i], pack)
	}
	for i, pack := range w.library.Animations {
		w.assign(w.byKind[refs.Animation][i], pack)
	}
	return nil
}

// assign names the buffers of a pack after their owner.
func (w *writer) assign(owner *entry, pack *gltf.Pack) {
	owner.pack = pack
	for i, size := range pack.BufferSizes() {
		pack.URIs = append(pack.URIs, Numbered(strings.TrimSuffix(owner.record.File, ".gltf"), i, ".bin"))
		w.loaded += size
	}
}

func (w *writer) writePack(ctx context.Context, e *entry) error {
	if e.pack == nil {
		return nil
	}
	for i, size := range e.pack.BufferSizes() {
		write := func(out io.Writer) error { return e.pack.WriteBuffer(ctx, i, out) }
		file, err := w.stage.Stream(e.pack.URIs[i], size, write)
		if err != nil {
			return err
		}
		e.record.Files = append(e.record.Files, file)
		w.advance(file.Size)
	}
	return nil
}

// separateCompressed gives plain and compressed meshes accessors of their own, so that
// a plain one does not come to need a decoder because it shares data with the other kind.
func separateCompressed(s *scene.Scene, layouts []gltf.Options) *scene.Scene {
	compressed := func(layout gltf.Options) bool { return layout.Compression != nil }
	if !slices.ContainsFunc(layouts, func(l gltf.Options) bool { return compressed(l) != compressed(layouts[0]) }) {
		return s
	}
	firstUse, duplicates := map[*scene.Accessor]bool{}, map[*scene.Accessor]*scene.Accessor{}
	return s.EditPrimitives(func(mesh, _ int, p *scene.Primitive) {
		own := func(a *scene.Accessor) *scene.Accessor {
			if first, seen := firstUse[a]; a == nil || !seen || first == compressed(layouts[mesh]) {
				firstUse[a] = compressed(layouts[mesh])
				return a
			}
			if duplicates[a] == nil {
				duplicates[a] = new(*a)
			}
			return duplicates[a]
		}
		ownAll := func(attributes scene.Attributes) scene.Attributes {
			attributes = slices.Clone(attributes)
			for i := range attributes {
				attributes[i].Accessor = own(attributes[i].Accessor)
			}
			return attributes
		}
		g := scene.Geometry{Mode: p.Mode, Attributes: ownAll(p.Attributes), Indices: own(p.Indices), Recipe: p.Recipe}
		for _, target := range p.Targets {
			g.Targets = append(g.Targets, ownAll(target))
		}
		if g.Indices != p.Indices || !slices.Equal(g.Attributes, p.Attributes) || len(g.Targets) > 0 {
			p.Geometry = &g
		}
	})
}

// Numbered gives "Mesh0.bin", then "Mesh0.1.bin".
func Numbered(stem string, i int, ending string) string {
	if i == 0 {
		return stem + ending
	}
	return fmt.Sprintf("%s.%d%s", stem, i, ending)
}
