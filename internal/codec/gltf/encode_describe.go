package gltf

import (
	"fmt"

	"github.com/scenebatch/scenebatch/internal/arrays"
	"github.com/scenebatch/scenebatch/scene"
)

// renumber returns a document's number for a view or a buffer of a storage.
type renumber func(int) int

// describe writes the accessors and the views, for a document that has no others.
func (st *storage) describe(t *text) {
	same := func(number int) int { return number }
	t.objects("accessors", len(st.accessors), func(i int) { st.accessors[i].describe(t, same) })
	t.objects("bufferViews", len(st.views), func(i int) { st.views[i].describe(t, same) })
}

func (a *storedAccessor) describe(t *text, view renumber) {
	t.string("name", a.Name)
	if a.view != scene.None {
		t.int("bufferView", view(a.view))
	}
	t.intUnless("byteOffset", a.offset, 0)
	t.int("componentType", componentTypes[a.format.Component])
	if a.format.Normalized {
		t.verbatim("normalized", "true")
	}
	t.int("count", a.Count)
	if a.Columns > 0 {
		t.string("type", matrixTypes[a.Columns])
	} else {
		t.string("type", vectorTypes[a.Format.Dimension])
	}
	t.floats("min", a.min, 32)
	t.floats("max", a.max, 32)
	if a.sparse.count > 0 {
		t.object("sparse", func() {
			t.int("count", a.sparse.count)
			t.object("indices", func() {
				t.int("bufferView", view(a.sparse.indices))
				t.int("componentType", componentTypes[arrays.IndexFormat(a.Count).Component])
			})
			t.object("values", func() { t.int("bufferView", view(a.sparse.values)) })
		})
	}
	t.properties(a.Properties)
}

func (v *storedView) describe(t *text, buffer renumber) {
	t.string("name", v.Name)
	t.int("buffer", buffer(v.buffer))
	t.intUnless("byteOffset", int(v.offset), 0)
	t.int("byteLength", v.length)
	t.intUnless("byteStride", v.Stride, 0)
	t.intUnless("target", v.Target, targetNone)
	properties := v.Properties
	if v.compression != nil {
		properties.Extensions = properties.Extensions.With(extMeshopt, v.compression.extension(buffer))
	}
	t.properties(properties)
}

// describeBuffers writes the buffers, with their URIs if given.
func (st *storage) describeBuffers(t *text, uris []string) {
	t.objects("buffers", len(st.buffers)+int(min(st.fallbackSize, 1)), func(i int) { st.describeBuffer(t, i, uris) })
}

func (st *storage) describeBuffer(t *text, i int, uris []string) {
	if i == len(st.buffers) {
		t.verbatim("byteLength", scene.JSON(fmt.Sprint(st.fallbackSize)))
		t.verbatim("extensions", `{"`+extMeshopt+`":{"fallback":true}}`)
		return
	}
	t.verbatim("byteLength", scene.JSON(fmt.Sprint(st.buffers[i].size)))
	if uris != nil {
		t.string("uri", uris[i])
	}
}
