package gltf

import (
	"slices"

	"github.com/scenebatch/scenebatch/scene"
)

// unchecked is a JSON value that is never written out, and so may be anything.
type unchecked string

func (u *unchecked) UnmarshalJSON(text []byte) error {
	*u = unchecked(text)
	return nil
}

// readDeclarations must come before decompression, which takes its extensions off the document.
func (d *decoder) readDeclarations() *scene.Declared {
	declared := &scene.Declared{
		Used: slices.Clone(d.ExtensionsUsed), Required: slices.Clone(d.ExtensionsRequired),
		Compressions: map[string]bool{},
	}
	note := func(extension string, hasFallback bool) {
		if all, seen := declared.Compressions[extension]; all || !seen {
			declared.Compressions[extension] = hasFallback
		}
	}
	for i := range d.BufferViews {
		view := &d.BufferViews[i]
		for _, name := range meshoptExtensions {
			if view.Extensions != "" && scene.JSON(view.Extensions).Get(name).Exists() {
				buffer := view.Buffer.int()
				note(name, buffer >= 0 && buffer < len(d.Buffers) && d.Buffers[buffer].URI != "")
			}
		}
	}
	for _, mesh := range d.Meshes {
		for _, p := range mesh.Primitives {
			if p.Extensions != "" && scene.JSON(p.Extensions).Get(extDraco).Exists() {
				i := p.Attributes["POSITION"].int()
				note(extDraco, i >= 0 && i < len(d.Accessors) && d.Accessors[i].BufferView.optional() != scene.None)
			}
		}
	}
	return declared
}

func (d *decoder) declaredBounds() (bounds []scene.DeclaredBounds) {
	for i := range d.Accessors {
		if a := &d.Accessors[i]; a.Type == vectorTypes[3] {
			declared := scene.DeclaredBounds{Accessor: d.accessors[i], Min: scene.JSON(a.Min), Max: scene.JSON(a.Max)}
			bounds = append(bounds, declared)
		}
	}
	return bounds
}
