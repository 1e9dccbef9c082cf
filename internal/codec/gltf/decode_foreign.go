package gltf

import (
	"fmt"
	"slices"

	"github.com/scenebatch/scenebatch/internal/imagetype"
	"github.com/scenebatch/scenebatch/internal/refs"
	"github.com/scenebatch/scenebatch/scene"
	"github.com/scenebatch/scenebatch/vertexfmt"
)

// isForeign reports whether a view's bytes come from a file that need not belong to the model.
func (d *decoder) isForeign(view int) bool {
	if view < 0 || view >= len(d.BufferViews) {
		return false
	}
	return d.foreignBuffers[d.BufferViews[view].Buffer.int()]
}

// maskForeignViews leaves in each foreign view only what meshes, instances, skins, animations and
// images read, and zeros elsewhere. A model can declare any file to be its buffer, and both
// frozen views and the gaps between elements would carry that file into the output.
func (d *decoder) maskForeignViews(s *scene.Scene) error {
	if len(d.foreignBuffers) == 0 {
		return nil
	}
	for i, view := range d.views {
		if d.isForeign(i) {
			d.views[i] = make([]byte, len(view))
		}
	}
	used := usedAccessors(s)
	for i, a := range d.accessors {
		d.maskAccessor(a, &d.Accessors[i], used[a])
	}
	for i := range s.Images {
		image, view := &s.Images[i], d.Images[i].BufferView.optional()
		if !d.isForeign(view) || image.Data == nil {
			continue
		}
		length := copy(d.views[view], image.Data[:imageLength(image.Data)])
		if length > 0 {
			image.Data = d.views[view][:length]
			d.knownViews[view] = true
			continue
		}
		image.Data, image.URI = nil, imagetype.NotAnImage
		d.warn("foreign-data", refs.Describe(refs.Image, i, image.Name),
			"left out: it is no whole PNG, JPEG, WebP or KTX2, and its file lies outside the model's folder",
			foreignRemedy)
	}
	return nil
}

const foreignRemedy = "if the buffer's file belongs to the model, move it into the model's folder"

// maskAccessor moves an accessor onto the masked views, and takes its elements along if it is used.
func (d *decoder) maskAccessor(a *scene.Accessor, source *accessor, used bool) {
	views := []int{source.BufferView.optional()}
	if source.Sparse != nil {
		views = append(views, source.Sparse.Indices.BufferView.optional(), source.Sparse.Values.BufferView.optional())
	}
	if a.Count == 0 || !slices.ContainsFunc(views, d.isForeign) {
		return
	}
	for _, view := range views {
		d.knownViews[view] = d.knownViews[view] || used
	}
	if source.Sparse != nil {
		if !used {
			a.Array = vertexfmt.NewArray(a.Format, a.Count)
		}
		return
	}
	unmasked := a.Array
	a.Data = d.views[views[0]][source.ByteOffset.int():][:len(a.Data)]
	if used {
		for i := range a.Count {
			copy(a.Element(i), unmasked.Element(i))
		}
	}
}

func usedAccessors(s *scene.Scene) map[*scene.Accessor]bool {
	used := map[*scene.Accessor]bool{}
	for _, g := range s.Geometries() {
		used[g.Indices] = true
		for _, a := range slices.Concat(g.Attributes, slices.Concat(g.Targets...)) {
			used[a.Accessor] = true
		}
	}
	for _, transform := range transformUsages(s) {
		used[transform.Accessor] = true
	}
	return used
}

// reportMaskedViews names the views of a frozen scene that only an unknown extension could have read.
func (d *decoder) reportMaskedViews() {
	for i, view := range d.views {
		if d.isForeign(i) && !d.knownViews[i] && len(view) > 0 {
			d.warn("foreign-data", fmt.Sprint("buffer view ", i),
				"it becomes zeros: nothing known reads it, and its file lies outside the model's folder", foreignRemedy)
		}
	}
}
